//! The languages of programs.

use crate::{Read, briefly, file};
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
