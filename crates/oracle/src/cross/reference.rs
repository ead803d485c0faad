//! What `litmus` says of a program, under the built-in cat files.

use super::ast::{Location, Program, REGISTERS, THREADS};
use super::outcome::{BITS, Outcome, Outcomes};
use super::text::litmus::{self as in_c, Names};
use crate::{Failure, Fault};
use cat::{Library, Origin, Variants};
use graph::ErrorKind;
use litmus::{Settings, Test};
use model::{BuiltIn, Cat, Model};
use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

/// The files of `sc` and `tso` define no race. This is the one of the manual.
const RACES: Origin = Origin::Text {
    name: "races.cat",
    text: "let hb = (po | [A]; rf; [A])+
        let conflict = [M \\ IW]; loc & ext & (W * M | M * W); [M \\ IW]
        undefined_unless empty conflict \\ A * A \\ (hb | hb^-1) as data-race",
};

/// In a test, what a compare-and-swap expects is in memory, and in a program it is in a register. RC11's
/// SC axiom would take its accesses for events at another location. So they are hidden from the model,
/// and are only coherent.
const WITHOUT_EXPECTED: [Origin; 2] = [
    Origin::Text {
        name: "hide.cat",
        text: "enum plain = 'd\nlet M = M & (A | IW | loc2events('d))",
    },
    Origin::Text { name: "coherent.cat", text: "acyclic po-loc | rf | co | fr" },
];

/// For each model, its file as it is, and as [amended](is_amended).
static MODELS: LazyLock<[[Cat; 2]; 4]> = LazyLock::new(|| {
    Model::ALL.map(|model| {
        let file = BuiltIn::named(model.name()).expect("each model has a file").cat.origin();
        let (before, after) = match (model, WITHOUT_EXPECTED) {
            (Model::Sc | Model::Tso, _) => (Vec::new(), vec![RACES]),
            (Model::Rc11 | Model::Ra, [before, after]) => (vec![before], vec![after]),
        };
        [Default::default(), (before, after)].map(|(before, after)| {
            let syntax = Library::default().load(&before, &file, &after, &Variants::new());
            Cat::new(syntax.expect("it parses"))
        })
    })
});

fn is_amended(program: &Program, model: Model) -> bool {
    match model {
        Model::Sc | Model::Tso => program.has_plain(),
        Model::Rc11 => program.has_swap(),
        Model::Ra => false,
    }
}

/// All that a program can do under a model.
#[derive(Clone, Debug, Default)]
pub struct Behaviour {
    /// Of the executions that end.
    pub outcomes: Outcomes,
    pub executions: u64,
    pub errors: BTreeSet<ErrorKind>,
}

/// One for each of [`Model::ALL`].
pub struct Reference([Behaviour; 4]);

impl std::ops::Index<Model> for Reference {
    type Output = Behaviour;

    fn index(&self, model: Model) -> &Behaviour {
        &self.0[model as usize]
    }
}

impl Reference {
    pub fn of(program: &Program) -> Result<Reference, Failure> {
        let cats = Model::ALL.map(|it| &MODELS[it as usize][usize::from(is_amended(program, it))]);
        let names = cats.iter().flat_map(|it| it.names()).cloned().collect();
        let test = read(&in_c::test(program), &names)?;
        let [rc11, ra, sc, tso] = cats.map(|cat| simulate(program, (&test, &in_c::NAMES), cat));
        Ok(Reference([rc11?, ra?, sc?, tso?]))
    }
}

/// That of a test in another dialect, under `tso`.
pub fn under_tso(program: &Program, text: &str, names: &Names) -> Result<Behaviour, Failure> {
    let cat = &MODELS[Model::Tso as usize][0];
    simulate(program, (&read(text, cat.names())?, names), cat)
}

fn read(text: &str, names: &BTreeSet<String>) -> Result<litmus::Program, Failure> {
    let (variants, (unroll, registers, bell, hexadecimal, macros)) =
        (&Variants::new(), Default::default());
    let settings = Settings { unroll, variants, registers, bell, names, hexadecimal, macros };
    let test = Test::parse("cross.litmus", text).and_then(|it| it.program(&settings));
    test.map_err(|it| Failure::wrong(Fault::Refused, it))
}

fn simulate(
    program: &Program,
    (test, names): (&litmus::Program, &Names),
    cat: &Cat,
) -> Result<Behaviour, Failure> {
    let found = simulate::run(test, cat, &Default::default(), &AtomicBool::new(false));
    let found = found.map_err(|it| Failure::wrong(Fault::Refused, it))?.expect("nothing stops it");
    let mut behaviour = Behaviour { executions: found.satisfying, ..Behaviour::default() };
    behaviour.errors.extend(found.undefined.then_some(ErrorKind::DataRace));
    for state in &found.states {
        let state = State::parse(&state.to_string(), names);
        match state.stuck(program).reduce(|all, it| all && it) {
            None => _ = behaviour.outcomes.insert(state.outcome(program)),
            Some(true) => _ = behaviour.errors.insert(ErrorKind::Livelock),
            Some(false) => {}
        }
    }
    Ok(behaviour)
}

#[derive(Default)]
struct State {
    /// By location.
    memory: [u8; 5],
    /// By thread, in the order of their [`Names`].
    registers: [[u8; REGISTERS as usize + 1]; THREADS],
}

impl State {
    /// From a line such as `0:r0=1; [x]=2;`.
    fn parse(line: &str, names: &Names) -> State {
        let mut state = State::default();
        for (name, value) in line.split(';').filter_map(|it| it.split_once('=')) {
            let name = name.trim_matches([' ', '[', ']']);
            let slot = match name.split_once(':') {
                Some((thread, name)) => {
                    let register = names.iter().position(|it| *it == name).expect("a register");
                    &mut state.registers[thread.parse::<usize>().expect("a thread")][register]
                }
                None => {
                    let location = (0..5).find(|&it| name.starts_with(Location(it).name()));
                    &mut state.memory[usize::from(location.expect("a location"))]
                }
            };
            *slot = value.parse().expect("a small number");
        }
        state
    }

    /// For each thread that is stuck, whether the last value of its location would keep it so.
    fn stuck(&self, program: &Program) -> impl Iterator<Item = bool> {
        (0..program.threads.len()).filter_map(|thread| {
            let stuck = usize::from(self.registers[thread][usize::from(REGISTERS)]);
            let (_, at, test) = program.waits(thread).find(|it| it.0 + 1 == stuck)?;
            Some(test.holds(self.memory[usize::from(at.0)]))
        })
    }

    fn outcome(&self, program: &Program) -> Outcome {
        let part = |values: &[u8]| values.iter().rfold(0, |all, &it| all << BITS | u64::from(it));
        let memory =
            Vec::from_iter(program.observed.iter().map(|it| self.memory[usize::from(it.0)]));
        let threads = self.registers.iter().map(|it| part(&it[..REGISTERS.into()]));
        Outcome::of([part(&memory)].into_iter().chain(threads))
    }
}
