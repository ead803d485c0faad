//! Compiles pieces of C, and runs each as a thread that tracks dependencies.

use bytecode::FunctionId;
use graph::{Address, Area, Bound, Origin, ThreadId};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use weakmem_vm::{
    Action, Atomic, Bits, Denied, Dependencies, Ending, Entry, Input, Memory, Operation, Options,
    Program, ReadId, Reads, Serial, Tag, Thread, Touch, Vocabulary,
};

/// The names that a litmus test has as parameters are addresses here.
const PRELUDE: &str = "
#include <assert.h>
#include <lkmm.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
int words[2]; atomic_t counter; spinlock_t lock; struct srcu_struct domain;
#define x (&words[0])
#define y (&words[1])
#define a (&counter)
#define l (&lock)
#define s (&domain)
int main(void) { return 0; }
";

/// The registers that each piece has.
pub const REGISTERS: &str = "int r0 = 0; int r1 = 0; int r2 = 0;";

/// What a thread did. A read-modify-write is one step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Steps {
    /// As `litmus` names their events.
    pub texts: Vec<String>,
    /// The relations that have pairs.
    pub relations: BTreeMap<&'static str, BTreeSet<(u32, u32)>>,
}

impl Steps {
    /// As in `0>1 0>2`.
    pub fn show(&self, relation: &str) -> String {
        let pairs = self.relations.get(relation).into_iter().flatten();
        Vec::from_iter(pairs.map(|(from, to)| format!("{from}>{to}"))).join(" ")
    }
}

/// A memory in which only plain accesses to globals are events.
#[derive(Default)]
struct Recorder {
    bytes: HashMap<u64, u8>,
    on: Dependencies,
    tag: Option<Tag>,
    last_read: Option<ReadId>,
    steps: Steps,
}

impl Recorder {
    fn step(&mut self, text: String) {
        let Dependencies { address, data, expected, control, branches, .. } = &self.on;
        let place = self.steps.texts.len() as u32;
        let none = Reads::default();
        let data = if text.contains("W[") || text == "W" { data } else { &none };
        let names = ["addr", "data", "casdep", "ctrl", "branches"];
        for (name, reads) in names.into_iter().zip([address, data, expected, control, branches]) {
            for read in reads.iter() {
                self.steps.relations.entry(name).or_default().insert((read.0, place));
            }
        }
        self.steps.texts.push(text);
        self.last_read = Some(ReadId(place));
    }

    fn plain(&mut self, text: &str, address: Address) {
        self.last_read = None;
        if address.area() == Some(Area::Global) {
            self.step(text.into());
        }
    }
}

impl Memory for Recorder {
    fn read(&mut self, at: Address, size: u8, _: Option<Serial>, _: Touch) -> Result<Bits, Denied> {
        self.plain("R", at);
        let bytes = (0..size.into()).rev().map(|it| self.bytes.get(&at.offset(it).0).unwrap_or(&0));
        Ok(Bits { value: bytes.fold(0, |all, &it| all << 8 | u128::from(it)), undefined: 0 })
    }

    fn write(&mut self, at: Address, size: u8, bits: Bits, _: Touch) -> Result<(), Denied> {
        self.plain("W", at);
        self.bytes.extend((at.0..).zip(bits.value.to_le_bytes()).take(size.into()));
        Ok(())
    }

    fn depends(&mut self, on: &Dependencies) {
        self.on = on.clone();
    }

    fn last_read(&mut self) -> Option<ReadId> {
        self.last_read
    }

    fn tagged(&mut self, tag: Tag) {
        self.tag = Some(tag);
    }

    fn allocate(&mut self, _: Address, _: u64, _: Origin) -> Result<(), Denied> {
        Ok(())
    }

    fn size_of(&mut self, _: Address, _: Origin) -> Result<u64, Denied> {
        Err(Denied)
    }

    fn end(&mut self, _: Address, _: Ending, _: Origin) -> Result<(), Denied> {
        Ok(())
    }

    fn is_retired(&mut self, _: Address) -> bool {
        false
    }

    fn poll(&mut self) -> Result<(), Denied> {
        Ok(())
    }

    fn used(&mut self, _: Serial) {}
    fn compared(&mut self, _: Address, _: Address) {}
    fn output(&mut self, _: &[u8], _: Origin) {}
    fn bounded(&mut self, _: Bound) {}
}

/// `atomic` is the access and what it read, unless the step is a fence.
fn text(tag: Tag, atomic: Option<(Atomic, u128)>) -> String {
    let names = tag.names().join(",");
    let Some((atomic, old)) = atomic else {
        return format!("{}[{names}]", if matches!(tag, Tag::SyncSrcu(_)) { "SRCU" } else { "F" });
    };
    match (tag, atomic.operation, atomic.stores(old)) {
        (Tag::Lock, _, Some(_)) => "LockRead LockWrite".into(),
        (Tag::Lock, _, None) => "LockFail".into(),
        (Tag::Unlock, ..) => "Unlock".into(),
        (Tag::IsLocked, ..) => if old == 0 { "SeeUnlocked" } else { "SeeLocked" }.into(),
        (_, _, None) => format!("R[{names}]"),
        (_, Operation::Store(_), _) => format!("W[{names}]"),
        _ => format!("R[{names}] W[{names}]"),
    }
}

pub struct Pieces {
    program: Program,
    functions: Vec<FunctionId>,
}

impl Pieces {
    /// `shared` holds the functions that they call.
    pub fn compile<'a>(shared: &str, pieces: impl Iterator<Item = &'a str>) -> Pieces {
        let function = |(place, code)| {
            format!("void *piece{place}(void *_) {{ {REGISTERS} {code} return 0; }}\n")
        };
        let functions = Vec::from_iter(pieces.enumerate().map(function));
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("pieces.c");
        std::fs::write(&file, [PRELUDE, shared, "\n", &functions.concat()].concat()).unwrap();
        let request = llvm::Request { files: vec![file], ..llvm::Request::default() };
        let frontend = llvm::load(&request).unwrap_or_else(|error| panic!("{error}")).program;
        let id = |place| {
            let name = format!("piece{place}");
            FunctionId(frontend.symbols().iter().position(|it| it.name == name).unwrap() as u32)
        };
        let functions = (0..functions.len()).map(id).collect();
        let vocabulary = Vocabulary::Kernel;
        let options = Options { tracks_dependencies: true, vocabulary, ..Options::default() };
        Pieces { program: Program::new(frontend, options), functions }
    }

    /// The steps of a piece whose atomic reads get what `answer` says, and the action that ends it.
    pub fn run(&self, piece: usize, mut answer: impl FnMut() -> u128) -> (Steps, Action) {
        let function = self.functions[piece];
        let entry =
            Entry { function, argument: 0, time: 0, is_crowd: false, is_scoped: false, seat: None };
        let mut thread = Thread::spawned(&self.program, ThreadId(1), entry);
        let (mut memory, mut input) = (Recorder::default(), Input::default());
        loop {
            let atomic = match thread.resume(&self.program, input, &mut memory).action {
                Action::Atomic(it) if matches!(it.operation, Operation::Store(_)) => Some((it, 0)),
                Action::Atomic(it) => Some((it, answer())),
                Action::Fence(_) => None,
                last => return (memory.steps, last),
            };
            input.value = atomic.map_or(0, |it| it.1);
            let tag = memory.tag.take().expect("each access and each fence has a tag");
            memory.step(text(tag, atomic));
        }
    }
}
