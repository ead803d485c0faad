//! Litmus tests in C: C11's atomics, and the primitives of the Linux kernel.
//!
//! The events and their links are those of herd7 7.58. Departures: a tag that the bell file does
//! not declare is an error, and C11's functions without `_explicit` need no macro file.
//!
//! `parse` reads the code, `lower` expands its macros, and `run` makes the events of a path.

mod call;
mod calls;
pub(crate) mod code;
mod export;
pub(crate) mod functions;
pub(crate) mod lex;
mod lower;
mod macros;
pub(crate) mod parse;
mod parts;
mod primitives;
mod run;
pub(crate) mod syntax;
mod thin_air;
pub(crate) mod types;

pub use calls::Calls;
pub use macros::Macros;
pub(crate) use thin_air::ThinAir;

use crate::bell::{self, Extras};
use crate::executable::{Executable, RegisterId, Threads};
use crate::format::{Constant, Frame, Initial, Location, Section, Sections, Type};
use crate::machine::{Builder, DEFAULT_UNROLL, Machine, NamedRegister, Setup, words};
use crate::test::Code;
use crate::{Program, Settings, Size, Test};
use lex::Token;
use lower::Lowering;
use parse::Parser;
use run::Run;
use source::Diagnostic;
use std::sync::{Arc, OnceLock};
use syntax::Thread;

const MACHINE: Machine = Machine {
    word: Size::Word,
    sets: parts::SETS,
    po_within_instructions: true,
    rmw_across_instructions: false,
    ..Machine::USUAL
};

#[derive(Debug)]
struct Source {
    /// Its initial state also gives each parameter its value.
    frame: Frame,
    threads: Vec<Thread>,
    extras: Extras,
    hash: String,
    calls: Calls,
}

pub(crate) fn read(sections: &Sections) -> Result<Box<dyn Code>, Diagnostic> {
    let mut frame = Frame::parse(sections)?;
    let Section { file, text, line } = sections.code;
    let mut parser = Parser::new(file, text, line);
    let mut threads = Vec::new();
    let ends = |token| match token {
        Token::Name(word) => bell::KEYS.contains(&word),
        _ => token == Token::End,
    };
    parser.lexer.skip_outer_comments()?;
    while threads.is_empty() || !ends(parser.lexer.token) {
        parser.thread_name(threads.len())?;
        threads.push(parser.thread()?);
        parser.lexer.skip_outer_comments()?;
    }
    let rest = Section { file, text: &text[parser.lexer.start..], line: parser.lexer.line };
    let extras = Extras::parse(&mut rest.cursor(&rest.tokens()?))?;
    let hash = frame.hash(&threads.iter().enumerate().map(hashed).collect::<Vec<_>>());
    for (number, thread) in threads.iter().enumerate() {
        frame.init.extend(thread.parameters.iter().map(|parameter| Initial {
            location: Location::Register(number, parameter.name.to_string()),
            kind: Type::Default,
            value: Constant::Pointer(parameter.name.to_string(), 0),
            line: parameter.line,
        }));
    }
    Ok(Box::new(Source { frame, threads, extras, hash, calls: parser.calls }))
}

/// A thread as the hash takes it: all in one cell.
fn hashed((number, thread): (usize, &Thread)) -> Vec<String> {
    let mut text = format!("P{number}(");
    for (place, parameter) in thread.parameters.iter().enumerate() {
        let comma = if place == 0 { "" } else { ", " };
        text.extend([comma, &parameter.spelling, " ", &parameter.name]);
    }
    text.extend([") {\n", &thread.text, "\n}\n"]);
    vec![text]
}

/// Whether numbers have 128 bits. They are kept in 64, and what could overflow those is refused.
fn is_wide(settings: &Settings) -> bool {
    settings.variants.contains("s128")
}

/// The frame, with types of 64 bits for those of 128.
fn narrowed(frame: &Frame) -> Frame {
    let mut frame = frame.clone();
    for item in &mut frame.init {
        if let Type::Named(name) | Type::Atomic(name) | Type::Array(name, _) = &mut item.kind
            && name.contains("int128")
        {
            *name = if name.contains("uint") { "uint64_t" } else { "int64_t" }.to_owned();
        }
    }
    frame
}

impl Source {
    /// The registers of a thread that the initial state and the condition name.
    fn named_registers(&self, thread: usize) -> impl Iterator<Item = &str> {
        let observed = self.frame.question.observed().into_iter().map(|place| &place.location);
        let locations = self.frame.init.iter().map(|item| &item.location).chain(observed);
        locations.filter_map(move |location| match location {
            Location::Register(owner, name) if *owner == thread => Some(name.as_str()),
            _ => None,
        })
    }
}

impl Code for Source {
    fn calls(&self) -> Option<&Calls> {
        Some(&self.calls)
    }

    fn executable(&self, test: &Test, settings: &Settings) -> Result<Executable, Diagnostic> {
        if is_wide(settings) {
            return Err(self.frame.error(test.line, "numbers of 128 bits cannot be run"));
        }
        let mut lowering = Lowering::new(&self.frame.file, settings);
        let (mut routines, mut names) = (Vec::new(), Vec::new());
        for (number, thread) in self.threads.iter().enumerate() {
            let (steps, registers) = lowering.thread(thread, self.named_registers(number))?;
            routines.push(export::routine(&self.frame.file, &steps, registers.len() as u32)?);
            names.push(registers);
        }
        let unroll = settings.unroll.unwrap_or(DEFAULT_UNROLL);
        let threads = Threads::Routines(routines);
        self.program(settings)?.executable(test, unroll, threads, |thread, register| {
            let name = names[thread].iter().find(|it| *it.1 == register).map_or("", |it| it.0);
            (name.into(), Some(RegisterId(register.0.into())))
        })
    }

    fn program(&self, settings: &Settings) -> Result<Program, Diagnostic> {
        let mut lowering = Lowering::new(&self.frame.file, settings);
        let lower = |(number, thread)| lowering.thread(thread, self.named_registers(number));
        let (threads, registers): (Vec<_>, Vec<_>) =
            self.threads.iter().enumerate().map(lower).collect::<Result<_, _>>()?;
        let wide = is_wide(settings).then(|| narrowed(&self.frame));
        let mut builder = Builder::new(&Setup {
            frame: wide.as_ref().unwrap_or(&self.frame),
            settings,
            machine: if wide.is_some() { Machine { word: Size::Quad, ..MACHINE } } else { MACHINE },
            threads: threads.len(),
            variables: &[],
            labels: &[],
            sizes: &[],
            register: &|location| {
                let Location::Register(thread, name) = location else { return None };
                let register = *registers.get(*thread)?.get(name.as_str())?;
                Some(NamedRegister { thread: *thread, register, rank: 0, name: name.clone() })
            },
            respell: |_| None,
        })?;
        let (atomic, other) = (builder.declare_set("A"), builder.declare_set("NA"));
        let tags = bell::declare_tags(&mut builder, settings.bell, &lowering.tags);
        let mut decisions = vec![Vec::new(); threads.len()];
        for ((steps, decisions), names) in threads.iter().zip(&mut decisions).zip(&registers) {
            builder.thread(|thread| {
                let mut run = Run { thread, tags: &tags, decisions: Vec::new(), place: 0 };
                run.body(steps)?;
                run.thread.name_non_pointer("is it a parameter of the thread?", |register| {
                    Some((*names.iter().find(|(_, other)| **other == register)?.0).to_owned())
                });
                decisions.extend(run.thread.is_kept().then_some(run.decisions));
                Ok(())
            })?;
        }
        builder.warn_of_strangers(|it| words(&self.threads[it.thread].text).any(|w| w == it.name));
        let mut program = builder.finish(self.hash.clone());
        for path in program.threads.iter_mut().flatten().chain([&mut program.initial]) {
            let events = path.events.iter_mut().filter(|event| !event.sets.contains(&atomic));
            events.for_each(|event| event.sets.push(other));
        }
        self.extras.apply(&mut program, settings)?;
        let unroll = settings.unroll.unwrap_or(DEFAULT_UNROLL);
        let reads = OnceLock::new();
        program.thin_air = Some(Arc::new(ThinAir { threads, decisions, unroll, reads }));
        Ok(program)
    }
}
