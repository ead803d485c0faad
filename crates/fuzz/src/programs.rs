//! The languages of programs.

use crate::{Read, briefly, either, file};
use bytecode::{FunctionId, Object};
use llvm::Language;
use source::Site;
use std::collections::BTreeSet;
use weakmem::proof::Program as _;

/// Parses, links and lowers IR, and asks its debug information about each line and each global.
pub fn ir(bytes: &[u8]) -> Read {
    let request = llvm::Request { files: vec![file("input.ll", bytes)], ..Default::default() };
    let program = llvm::load(&request)?.program;
    for (id, _) in (0..).zip(program.symbols()).filter(|it| it.1.defined) {
        program.lower(FunctionId(id));
    }
    let mut start = 0;
    for line in bytes.split_inclusive(|&it| it == b'\n') {
        let site = Site((start + line.len() - line.trim_ascii_start().len()) as u32);
        if line.starts_with(b" ") {
            program.locate(site);
            program.name(Object::Local(site), 4, 4);
            program.name(Object::Heap(site), 4, 4);
        }
        start += line.len();
    }
    for global in program.globals() {
        program.name(Object::Global(global.address), global.size / 2, 4);
    }
    Ok(())
}

/// Lowers a statement of inline assembly, for each processor and with operands of each width. The first
/// line has its constraints as IR spells them, and the others its template.
pub fn inline(bytes: &[u8]) -> Read {
    let end = bytes.iter().position(|&it| it == b'\n').unwrap_or(bytes.len());
    let (constraints, template) = bytes.split_at(end);
    let escaped = |text: &[u8]| String::from_iter(text.iter().map(|it| format!("\\{it:02X}")));
    let statement = format!("\"{}\", \"{}\"", escaped(template), escaped(constraints));
    let constraints = String::from_utf8_lossy(constraints);
    let function = |word: &str| {
        let (mut results, mut arguments) = (Vec::new(), Vec::new());
        for constraint in constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~'))
        {
            match constraint {
                _ if constraint.contains('*') => {
                    arguments.push(format!("ptr elementtype({word}) %p"))
                }
                _ if constraint.starts_with('=') => results.push(word),
                "i" | "n" => arguments.push(format!("{word} 1")),
                _ => arguments.push(format!("{word} %v")),
            }
        }
        let result = match results[..] {
            [] => "void".to_owned(),
            [only] => only.to_owned(),
            _ => format!("{{ {} }}", results.join(", ")),
        };
        let call = format!("call {result} asm sideeffect {statement}({})", arguments.join(", "));
        let name = if results.is_empty() { "" } else { "%r = " };
        format!("define void @{word}(ptr %p, {word} %v) {{\n  {name}{call}\n  ret void\n}}\n")
    };
    let functions = ["i8", "i32", "i64"].map(function).concat();
    either(["x86_64", "aarch64"].map(|processor| {
        let target = format!("target triple = \"{processor}-unknown-linux-gnu\"");
        ir(format!("{target}\n{functions}define i32 @main() {{\n  ret i32 0\n}}\n").as_bytes())
    }))
}

/// Looks for the places that `repair` could edit, in one of its languages.
pub fn code(bytes: &[u8]) -> Read {
    repair::count_places(bytes, [Language::C, Language::Cpp, Language::Rust][bytes.len() % 3]);
    Ok(())
}

/// Compiles RMM, writes it back with some writes locked, and takes the first step of each process.
pub fn rmm(bytes: &[u8]) -> Read {
    let mut program = rmm::Program::parse("input.rmm", bytes.to_owned())?;
    let locked = BTreeSet::from_iter(program.writes().iter().step_by(2).map(|it| it.site));
    program.text_with_locked(&locked);
    briefly(|stop| {
        for process in program.roots() {
            if !stop.load(std::sync::atomic::Ordering::Relaxed) {
                let start = program.process(process).start;
                program.steps(start, &mut |_, variable| vec![*variable.initial.start()])?;
            }
        }
        Ok(())
    })
}
