//! A thread in assembly as a function, which no compiler looks into.
//!
//! The function loads the thread's registers from its frame, runs the test's instructions, and
//! stores the registers back. A backward jump takes a detour that counts it.

use super::frame::{Frame, Word};
use super::isa::{Isa, X86};
use super::refusal;
use itertools::Itertools;
use litmus::executable::{Executable, Instruction, Piece};
use source::Diagnostic;

/// Assemblers quote one of these two before the test's line, when they complain of an instruction.
pub const LINE_SIGNS: [&str; 2] = ["litmus-line:", "/* line "];

pub fn functions<I: Isa>(
    test: &Executable,
    threads: &[Vec<Instruction>],
) -> Result<(String, Vec<Frame>), Diagnostic> {
    let (condition, name) = I::MACHINE;
    let mut text = format!("#if !({condition})\n#error \"this test needs {name}\"\n#endif\n\n");
    let mut frames = Vec::new();
    for (thread, code) in threads.iter().enumerate() {
        let used = code.iter().flat_map(|it| &it.pieces).filter_map(|piece| match *piece {
            Piece::Register(it, _) | Piece::Indirect(it) => Some(Word::Register(it)),
            Piece::Variable(it) => Some(Word::Address(it)),
            Piece::Text(_) | Piece::Target(_) => None,
        });
        let frame = Frame::new(test, thread, used);
        let isa = I::new(&Vec::from_iter(frame.registers())).ok_or_else(|| {
            refusal(test, format!("P{thread} has too many registers: the harness needs a few"))
        })?;
        let lines = Function { isa, thread, frame: &frame }.lines(code);
        let lines = lines.iter().map(|it| format!("    \"{it}\\n\"\n")).join("");
        text += &format!("void wm_p{thread}(uint64_t *frame);\n__asm__(\n{lines});\n\n");
        frames.push(frame);
    }
    Ok((text, frames))
}

struct Function<'a, I> {
    isa: I,
    thread: usize,
    frame: &'a Frame,
}

impl<I: Isa> Function<'_, I> {
    fn label(&self, kind: &str, at: usize) -> String {
        format!(".Lwm_p{}_{kind}{at}", self.thread)
    }

    fn byte(&self, word: Word) -> usize {
        8 * self.frame.place(word)
    }

    fn lines(&self, code: &[Instruction]) -> Vec<String> {
        let (Function { isa, thread, frame }, end) = (self, self.label("at", code.len()));
        let registers = || frame.registers().map(|it| (it, self.byte(Word::Register(it))));
        let mut lines = Vec::from([".pushsection .text", ".p2align 6"].map(String::from));
        lines.extend([format!(".globl wm_p{thread}"), format!("wm_p{thread}:")]);
        lines.extend(isa.enter());
        lines.extend(registers().map(|(it, byte)| isa.load(it, byte)));
        let mut detours = Vec::new();
        for (at, instruction) in code.iter().enumerate() {
            lines.push(self.label("at", at) + ":");
            let mut text = String::new();
            for piece in &instruction.pieces {
                text += &match *piece {
                    Piece::Text(ref text) => text.clone(),
                    Piece::Register(it, width) => isa.name(it, width),
                    Piece::Variable(it) => {
                        lines.push(X86::fetch(self.byte(Word::Address(it))));
                        X86::fetched(None)
                    }
                    Piece::Indirect(it) => {
                        lines.push(X86::fetch(X86::ORIGIN));
                        X86::fetched(Some(&isa.whole(it)))
                    }
                    Piece::Target(target) if target > at => self.label("at", target),
                    Piece::Target(target) => {
                        detours.push(self.label("back", at) + ":");
                        detours.extend(isa.lap(&self.label("at", target), &end));
                        self.label("back", at)
                    }
                };
            }
            let line = instruction.line;
            lines.extend([
                format!(r#"# {line} \"litmus-line\""#),
                format!("{text} /* line {line} */"),
            ]);
        }
        lines.push(end + ":");
        lines.extend(registers().map(|(it, byte)| isa.store(it, byte)));
        lines.extend(isa.leave().into_iter().chain(detours).chain([".popsection".into()]));
        lines
    }
}
