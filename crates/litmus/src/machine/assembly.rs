//! What assembly dialects share: reading a table of code, and following its jumps.

pub(crate) use super::export::Export;
pub(crate) use super::listing::{Names, Target};

use super::listing::{self, Listing};
use super::{Builder, DEFAULT_UNROLL, Data, Machine, NamedRegister, Register, Setup, Thread};
use super::{CodeLabel, quoting, words};
use crate::executable::{self, Executable, Piece, RegisterId, Threads};
use crate::format::table::Table;
use crate::format::{Cursor, Frame, Location, Sections};
use crate::test::Code;
use crate::{Label, Program, Settings, Test, Value};
use rustc_hash::FxHashMap;
use source::Diagnostic;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::Range;

/// The sets of features that are refused. Models name them, and they are empty.
const EMPTY_SETS: [&str; 8] =
    ["T", "TLBI", "CutOff", "FAULT", "FAULT-RD", "FAULT-WR", "EXC-ENTRY", "EXC-RET"];

/// An instruction with no label has a number for its address, as in herd7: each thread's code
/// starts at a multiple of the first, and each instruction takes the second.
const THREAD_BYTES: i64 = 10_000;
const INSTRUCTION_BYTES: i64 = 4;

/// Where a thread goes after an instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flow {
    Next,
    /// Backwards, this counts towards the bound on loops.
    Jump(Target),
    /// A jump that does not count.
    FreeJump(Target),
    /// To the address in a register.
    Indirect(Data),
    /// To the end of the thread.
    Exit,
}

/// An assembly language. A value of the type holds what a test says beyond its instructions.
pub(crate) trait Dialect: Debug + Default + Send + Sync + 'static {
    type Instruction: Debug + Send + Sync;
    /// What a run remembers besides its registers.
    type State: Default;

    const MACHINE: Machine;
    /// The numbers of the registers that can stand for a `%name`.
    const SYMBOLIC: Range<u16>;

    /// The register with this name in an initial state or a condition. States sort by its number.
    fn register(name: &str) -> Option<Register>;

    /// Its name in a state.
    fn register_name(register: Register) -> String;

    /// The register that a token of the code names.
    fn register_in_code(token: &str) -> Option<Register> {
        Self::register(token)
    }

    /// For the token `prefix%name` and the register chosen for it: what [`Dialect::parse`] sees and
    /// prints, and what the hash has in its place.
    fn spell_symbolic(register: Register, prefix: &str, name: &str) -> (String, String) {
        (prefix.to_string() + &Self::register_name(register), format!("{prefix}%{name}"))
    }

    /// Whether a word is a prefix, so that a `;` after it ends no row.
    fn is_prefix(_word: &str) -> bool {
        false
    }

    /// Reads an instruction, and gives its text as herd7 hashes it.
    fn parse(
        cell: &mut Cursor,
        names: &mut Names,
    ) -> Result<(Self::Instruction, String), Diagnostic>;

    /// The text of an instruction as a value, from its text in the hash, if it can be a value.
    fn quote(_hashed: &str) -> Option<String> {
        None
    }

    /// Reads what it wants of the info lines, and takes the lines after the last row.
    fn read_extras(&mut self, _frame: &Frame, _trailer: &mut Cursor) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Why an instruction is wrong under these settings, whether or not it is reached.
    fn check(&self, _instruction: &Self::Instruction, _settings: &Settings) -> Result<(), String> {
        Ok(())
    }

    /// Declares the sets and classes that depend on the test.
    fn declare(&self, _builder: &mut Builder, _settings: &Settings) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Makes the events of an instruction.
    fn step(
        &self,
        thread: &mut Thread,
        state: &mut Self::State,
        instruction: &Self::Instruction,
    ) -> Flow;

    /// The machine's number for a general register.
    fn general(_register: Register) -> Option<RegisterId> {
        None
    }

    /// An instruction for a real assembler, or why it cannot be run.
    fn export(&self, _: &Self::Instruction, _: &Export) -> Result<Vec<Piece>, String> {
        Err("there is no harness for this architecture".into())
    }

    /// Changes the finished program.
    fn amend(&self, _program: &mut Program, _settings: &Settings) -> Result<(), Diagnostic> {
        Ok(())
    }
}

#[derive(Debug)]
struct Assembly<D: Dialect> {
    dialect: D,
    frame: Frame,
    hash: String,
    names: Names,
    threads: Vec<Listing<D::Instruction>>,
    /// The text of each thread, as it is hashed.
    lines: Vec<Vec<String>>,
    /// By the place of a label: the instruction that a load from there gets.
    readable: BTreeMap<usize, String>,
}

pub(crate) fn read<D: Dialect>(sections: &Sections) -> Result<Box<dyn Code>, Diagnostic> {
    let mut frame = Frame::parse(sections)?;
    let mut tokens = sections.code.tokens()?;
    let mut previous = "";
    tokens.retain(|token| {
        let before = std::mem::replace(&mut previous, token.text);
        token.text != ";" || !D::is_prefix(before)
    });
    let Table { columns, mut trailer } = Table::parse(&sections.code, &tokens)?;
    let mut dialect = D::default();
    dialect.read_extras(&frame, &mut trailer)?;
    if !trailer.is_empty() {
        let (word, language) = (trailer.peek(), sections.language);
        return Err(trailer.error(format!("`{word}:` is not supported in {language} tests")));
    }
    let mut names = Names::new(&frame, &columns)?;
    let read = |(thread, column)| listing::read::<D>(&frame, thread, column, &mut names);
    let (threads, lines): (Vec<_>, Vec<_>) =
        columns.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    let hash = frame.hash(&lines);
    let readable = quoting::readable::<D>(&names, &lines);
    quoting::normalize::<D>(&mut frame, &mut names)?;
    Ok(Box::new(Assembly { dialect, hash, frame, names, threads, lines, readable }))
}

/// The register that a word stands for in the code or outside it, in either case.
fn any_spelling<D: Dialect>(word: &str) -> Option<Register> {
    [word.to_uppercase(), word.to_lowercase()].iter().find_map(|word| {
        let in_code = || D::register_in_code(word).or(D::register_in_code(&format!("%{word}")));
        D::register(word).or_else(in_code)
    })
}

impl<D: Dialect> Code for Assembly<D> {
    fn program(&self, settings: &Settings) -> Result<Program, Diagnostic> {
        for (instruction, line) in self.threads.iter().flat_map(|it| &it.instructions) {
            self.dialect.check(instruction, settings).map_err(|it| self.frame.error(*line, it))?;
        }
        let variables: Vec<_> = self.names.variables.iter().map(String::as_str).collect();
        let labels = self.names.labels.iter().enumerate().map(|(place, (name, at))| CodeLabel {
            thread: at.thread,
            name,
            instruction: self.readable.get(&place).map(String::as_str),
        });
        let labels: Vec<_> = labels.collect();
        let mut builder = Builder::new(&Setup {
            frame: &self.frame,
            settings,
            machine: D::MACHINE,
            threads: self.threads.len(),
            variables: &variables,
            labels: &labels,
            sizes: &self.names.sizes,
            register: &|location| self.named_register(location),
            respell: |name| any_spelling::<D>(name).map(D::register_name),
        })?;
        for name in EMPTY_SETS {
            builder.declare_set(name);
        }
        self.dialect.declare(&mut builder, settings)?;
        for (number, listing) in self.threads.iter().enumerate() {
            let sets: Vec<Label> =
                listing.sets.iter().map(|it| builder.declare_set(it.clone())).collect();
            builder.thread(|thread| {
                self.run(thread, number)?;
                thread.name_non_pointer("is it missing from the initial state?", |register| {
                    let symbolic = listing.symbolic.iter().find(|(_, it)| **it == register);
                    Some(match symbolic {
                        Some((name, _)) => format!("%{name}"),
                        None => format!("{number}:{}", D::register_name(register)),
                    })
                });
                thread.path.events.iter_mut().for_each(|event| event.sets.extend_from_slice(&sets));
                Ok(())
            })?;
        }
        builder.warn_of_strangers(|it| {
            let mut words = self.lines[it.thread].iter().flat_map(|line| words(line));
            words.any(|word| any_spelling::<D>(word) == Some(it.register))
        });
        let mut program = builder.finish(self.hash.clone());
        program.warnings.extend(self.names.quirks.iter().cloned());
        self.dialect.amend(&mut program, settings)?;
        Ok(program)
    }

    fn executable(&self, test: &Test, settings: &Settings) -> Result<Executable, Diagnostic> {
        let program = &self.program(settings)?;
        let thread = |(listing, lines): (&Listing<D::Instruction>, &Vec<String>)| {
            let end = listing.instructions.len();
            let texts = lines.iter().filter(|it| !it.ends_with(':'));
            let export = |((instruction, line), text): (&(_, u32), &String)| {
                let text = &listing.with_chosen_registers::<D>(text);
                let export = Export { program, text, end, general: D::general };
                match self.dialect.export(instruction, &export) {
                    Ok(pieces) => Ok(executable::Instruction { line: *line, pieces }),
                    Err(why) => {
                        Err(self.frame.error(*line, format!("`{text}` cannot be run: {why}")))
                    }
                }
            };
            listing.instructions.iter().zip(texts).map(export).collect()
        };
        let threads = self.threads.iter().zip(&self.lines).map(thread).collect::<Result<_, _>>()?;
        let unroll = settings.unroll.unwrap_or(DEFAULT_UNROLL);
        program.executable(test, unroll, Threads::Assembly(threads), |_, register| {
            (D::register_name(register), D::general(register))
        })
    }
}

impl<D: Dialect> Assembly<D> {
    fn named_register(&self, location: &Location) -> Option<NamedRegister> {
        let (thread, register) = match location {
            Location::Register(thread, name) => (*thread, D::register(name)?),
            Location::Variable(_) => return None,
            Location::Symbolic(name) => {
                let threads = self.threads.iter().enumerate();
                let mut users =
                    threads.filter_map(|(it, code)| Some((it, *code.symbolic.get(name)?)));
                users.next().filter(|_| users.next().is_none())?
            }
        };
        Some(NamedRegister { thread, register, rank: register.0, name: D::register_name(register) })
    }

    fn run(&self, thread: &mut Thread, number: usize) -> Result<(), Diagnostic> {
        let bound = thread.settings().unroll.unwrap_or(DEFAULT_UNROLL);
        let mut state = D::State::default();
        let mut rounds = FxHashMap::<i64, u32>::default();
        let mut at = Target { thread: number, index: 0, label: None };
        while let Some((instruction, line)) =
            self.threads[at.thread].instructions.get(at.index as usize)
        {
            thread.begin((at.index as usize * self.threads.len() + at.thread) as u32, *line)?;
            let flow = self.dialect.step(thread, &mut state, instruction);
            let next = match flow {
                Flow::Next => Some(at.moved(1)),
                Flow::Jump(target) | Flow::FreeJump(target) => Some(target),
                Flow::Indirect(address) => self.follow(thread, address),
                Flow::Exit => break,
            };
            let Some(next) = next.filter(|&next| self.is_code(next)) else {
                thread.refuse("a jump to something that is not an instruction");
                break;
            };
            let backwards =
                next.thread == number && (next.thread, next.index) <= (at.thread, at.index);
            if backwards && !matches!(flow, Flow::Next | Flow::FreeJump(_)) {
                let round = rounds.entry(next.index).or_default();
                *round += 1;
                if *round > bound {
                    thread.cut(self.describe(next));
                    break;
                }
            }
            if thread.is_impossible() {
                break;
            }
            at = next;
        }
        Ok(())
    }

    fn is_code(&self, target: Target) -> bool {
        let code = self.threads.get(target.thread);
        code.is_some_and(|code| (0..=code.instructions.len() as i64).contains(&target.index))
    }

    fn describe(&self, target: Target) -> String {
        match self.names.labelled(target).label {
            Some(place) => self.names.labels[place].0.clone(),
            None => format!("##{}", address_of(target)),
        }
    }

    /// Where an indirect jump goes. If that depends on a read, it forks over the exported labels.
    fn follow(&self, thread: &mut Thread, address: Data) -> Option<Target> {
        let place = match thread.known(address) {
            Some(Value::Integer(number)) => {
                let owner = usize::try_from(number / THREAD_BYTES - 1).ok()?;
                let index = number % THREAD_BYTES / INSTRUCTION_BYTES;
                let target = Target { thread: owner, index, label: None };
                return (address_of(target) == number).then_some(target);
            }
            Some(value) => thread.context.layout.as_label(value)?,
            None if self.names.exported.is_empty() => return None,
            None => {
                let exported = &self.names.exported;
                let place = *exported.iter().nth(thread.choose(exported.len()))?;
                let label = thread.code_address(self.names.labels[place].1);
                thread.assume_equal(address, label);
                place
            }
        };
        Some(self.names.labels[place].1)
    }
}

fn address_of(target: Target) -> i64 {
    let start = (target.thread as i64 + 1) * THREAD_BYTES;
    start.wrapping_add(target.index.wrapping_mul(INSTRUCTION_BYTES))
}

impl Thread<'_> {
    /// A return to a caller that is not in the test. It ends the thread with `-variant telechat`.
    pub fn leave(&mut self, mnemonic: &str) -> Flow {
        if !self.has_variant("telechat") {
            self.refuse(format!(
                "`{mnemonic}` has nowhere to go; with `-variant telechat` it ends the thread"
            ));
        }
        Flow::Exit
    }

    /// The address of a place in the code: its label, or else a number.
    pub fn code_address(&mut self, target: Target) -> Data {
        match target.label {
            Some(place) => self.constant(self.context.layout.label(place)),
            None => self.integer(address_of(target)),
        }
    }
}
