//! Makes an error of a panic that leaves `main`.
//!
//! The program starts through the real `std::rt`, which would catch the panic and exit with 101. So
//! the closure through which it calls `main` is wrapped in a function that catches the panic first.

use super::demangle;
use std::ops::Range;

const WRAPPER: &str = include_str!("../../runtime/rust_main.ll");

/// Adds the wrapper to a module. One with no Rust `main` is left as it is.
pub fn guard_main(mut module: String) -> Result<String, String> {
    let is_closure = |name: &str| {
        name.strip_prefix("std::rt::lang_start::").is_some_and(|rest| rest.contains("{closure"))
    };
    let Some(closure) = definition(&module, "2rt10lang_start", is_closure) else {
        return match definition(&module, "2rt10lang_start", |it| it.ends_with("lang_start")) {
            Some(_) => Err(unknown("the caller of `main`")),
            None => Ok(module),
        };
    };
    let symbol = |name: &str| {
        let found = definition(&module, name, |path| path.ends_with(name));
        found.map(|range| &module[range]).ok_or_else(|| unknown(&format!("`{name}`")))
    };
    let wrapper = WRAPPER
        .replace("@TAKE_PAYLOAD", symbol("__rust_panic_cleanup")?)
        .replace("@PAYLOAD_AS_STR", symbol("payload_as_str")?)
        .replace("@CALLER_OF_MAIN", &module[closure.clone()]);
    let is_enable = |path: &str| path == "std::sys::thread_local::guard::key::enable";
    let wrapper = match definition(&module, "5guard3key6enable", is_enable) {
        Some(enable) => wrapper.replace("@MAKE_THREAD_KEY", &module[enable]),
        None => wrapper.replace("call void @MAKE_THREAD_KEY()", ""),
    };
    module.replace_range(closure, "@weakmem.main");
    Ok(module + &wrapper)
}

fn unknown(what: &str) -> String {
    format!("this version of Rust is not supported: its standard library lacks {what}")
}

/// Where `@symbol` stands in the definition of a function whose path is wanted. Only symbols with
/// `part` in them are looked at.
fn definition(module: &str, part: &str, wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    module.match_indices(part).find_map(|(at, _)| {
        let line = module[..at].rfind('\n')? + 1;
        let start = line + module[line..at].strip_prefix("define ")?.find('@')? + "define ".len();
        let end = start + module[start..].find('(')?;
        wanted(&demangle(module[start + 1..end].trim_matches('"'))?).then_some(start..end)
    })
}
