//! How the C++ runtime ends an execution with an error.

use super::Body::Rust;
use super::Table;
use crate::machine::{Flow, Machine};
use graph::{ErrorKind, Origin};
use source::Site;

pub(super) const TABLE: Table =
    &[("__weakmem_fail", Rust(fail)), ("__weakmem_terminate", Rust(terminate))];

fn text(m: &mut Machine, argument: usize) -> Flow<String> {
    Ok(String::from_utf8_lossy(&m.string(argument)?).into_owned())
}

/// Takes a message.
fn fail(m: &mut Machine) -> Flow<u128> {
    let (message, site) = (text(m, 0)?, m.origin().site);
    fail_at(m, site, message)
}

/// Takes the mangled type of an exception, and its `what()` or null.
fn terminate(m: &mut Machine) -> Flow<u128> {
    let mangled = text(m, 0)?;
    let demangled = cpp_demangle::Symbol::new(&*mangled).ok().and_then(|it| it.demangle().ok());
    let name = demangled.as_ref().unwrap_or(&mangled);
    let mut message = format!("an exception of type `{name}` ends the program");
    if m.pointer(1)?.0 != 0 {
        message = format!("{message}: {}", text(m, 1)?);
    }
    let site = m.private.raised.map_or(m.origin().site, |(_, site)| site);
    fail_at(m, site, message)
}

fn fail_at(m: &Machine, site: Site, message: String) -> Flow<u128> {
    let mut stop = m.fault(ErrorKind::Assertion, message, None);
    stop.origin = Origin { site, call: None };
    Err(stop)
}
