//! The x86 tests in `../shared/corpus/litmus`, where that folder exists, as programs in C. The stateful
//! engine has to reach the final states that `weakmem litmus` lists under `tso`, and so make its
//! observation. `litmus_corpus` holds those against herd7's. It takes every third test, or all with `WEAKMEM_SLOW=1`.

#[allow(dead_code)]
mod support;

use itertools::Itertools;
use litmus::{Binary, Constraint, Path, Program, Settings, Slot, Term, TermId, Test, Unary, Value};
use std::collections::BTreeSet;
use support::Run;
use weakmem::stateful::{self, Buffering};
use weakmem::{Monitor, Request, Verdict};

/// Each place of the test is a global, and so is each value that its condition needs.
struct Translation<'a> {
    program: &'a Program,
    path: &'a Path,
}

fn place(address: litmus::Address) -> String {
    format!("m{}_{}", address.variable.0, address.offset)
}

impl Translation<'_> {
    fn term(&self, TermId(id): TermId) -> Option<String> {
        Some(match self.path.terms[id as usize] {
            Term::Constant(Value::Integer(number)) => format!("{number}ll"),
            Term::Constant(Value::Address(address)) => place(address),
            Term::Read(event) => format!("r{}", event.0),
            Term::Unary(Unary::Mask(size), it) => {
                format!("(uint{}_t){}", size.bits(), self.term(it)?)
            }
            Term::Unary(Unary::SignExtend(size), it) => {
                format!("(int{}_t){}", size.bits(), self.term(it)?)
            }
            Term::Unary(Unary::Wrap, it) => format!("(int32_t){}", self.term(it)?),
            Term::Unary(Unary::Not, it) => format!("!{}", self.term(it)?),
            Term::Binary(op, left, right) => {
                let signs = [
                    (Binary::Add, "+"),
                    (Binary::Subtract, "-"),
                    (Binary::Equal, "=="),
                    (Binary::And, "&"),
                ];
                let sign = signs.iter().find(|it| it.0 == op)?.1;
                format!("({} {sign} {})", self.term(left)?, self.term(right)?)
            }
            _ => return None,
        })
    }

    fn statements(&self) -> Option<Vec<String>> {
        let Translation { program, path } = self;
        let swaps = path.pairs.iter().filter(|it| program.relations[usize::from(it.0.0)] == "rmw");
        let swaps = Vec::from_iter(swaps.map(|it| (it.1.0 as usize, it.2.0 as usize)));
        let mut lines = Vec::new();
        for (index, event) in
            path.events.iter().enumerate().filter(|it| swaps.iter().all(|swap| swap.1 != it.0))
        {
            let Some(address) = event.access.address else {
                let is_full =
                    event.sets.iter().any(|it| program.sets[usize::from(it.0)] == "MFENCE");
                lines.extend(
                    is_full.then(|| "atomic_thread_fence(memory_order_seq_cst);".to_owned()),
                );
                continue;
            };
            let (address, swap) = (self.term(address)?, swaps.iter().find(|it| it.0 == index));
            lines.push(match (swap, event.access.writes) {
                (Some(swap), _) => {
                    let new = self.term(path.events[swap.1].access.writes?)?;
                    format!("int64_t r{index} = __atomic_exchange_n(&{address}, {new}, __ATOMIC_RELAXED);")
                }
                (None, Some(value)) => format!("{address} = {};", self.term(value)?),
                (None, None) => format!("int64_t r{index} = {address};"),
            });
        }
        for constraint in &path.constraints {
            let holds = match *constraint {
                Constraint::Holds(it) => self.term(it)?,
                Constraint::Fails(it) => format!("!{}", self.term(it)?),
                Constraint::Equal(left, right) => {
                    format!("{} == {}", self.term(left)?, self.term(right)?)
                }
            };
            lines.push(format!("__VERIFIER_assume({holds});"));
        }
        for &(slot, term) in &path.finals {
            lines.push(format!("slot{} = {};", slot.0, self.term(term)?));
        }
        Some(lines)
    }
}

/// `None` if C cannot express the test. A thread with branches guesses its path.
/// `LFENCE` and `SFENCE` order nothing that TSO does not.
fn in_c(program: &Program) -> Option<String> {
    let mut lines =
        ["pthread.h", "stdatomic.h", "stdint.h"].map(|it| format!("#include <{it}>")).to_vec();
    lines.push("void __VERIFIER_assume(int); _Bool __VERIFIER_nondet_bool(void);".into());
    let initial = Translation { program, path: &program.initial };
    for event in &program.initial.events {
        let (place, value) =
            (initial.term(event.access.address?)?, initial.term(event.access.writes?)?);
        lines.push(format!("volatile int64_t {place} = {value};"));
    }
    lines.extend((0..program.condition.slots.len()).map(|slot| format!("int64_t slot{slot};")));
    for (thread, paths) in program.threads.iter().enumerate() {
        lines.push(format!("void *p{thread}(void *unused) {{"));
        for (index, path) in paths.iter().enumerate() {
            lines.push(
                if index + 1 < paths.len() { "if (__VERIFIER_nondet_bool()) {" } else { "{" }
                    .into(),
            );
            lines.extend(Translation { program, path }.statements()?);
            lines.push("return 0; }".into());
        }
        lines.push("}".into());
    }
    let threads = 0..program.threads.len();
    lines.push(format!("int main(void) {{ pthread_t t[{}];", threads.len()));
    lines.extend(threads.clone().map(|it| format!("pthread_create(&t[{it}], 0, p{it}, 0);")));
    lines.extend(threads.map(|it| format!("pthread_join(t[{it}], 0);")));
    for (slot, what) in program.condition.slots.iter().enumerate() {
        if let Slot::Memory(address) = what {
            lines.push(format!("slot{slot} = {};", place(*address)));
        }
    }
    Some(lines.join("\n") + "\n}\n")
}

/// The final states as herd7 prints them, and the observation.
fn outcome(test: &Program, source: &std::path::Path) -> (BTreeSet<String>, &'static str) {
    let request = Request { files: vec![source.into()], ..Request::default() };
    let program = weakmem::load(&request).expect("it compiles").program;
    let slot = |slot| {
        program
            .globals()
            .iter()
            .find(|it| it.name == format!("slot{slot}"))
            .map(|it| (it.address, 8))
    };
    let watched = Vec::from_iter((0..test.condition.slots.len()).filter_map(slot));
    let settings = stateful::Settings::new(Buffering::Queued);
    let (outcome, survey) = statespace::survey(&program, &settings, &Monitor::default(), &watched);
    assert_eq!((outcome.verdict, survey.errors), (Verdict::Ok, BTreeSet::new()));
    let (mut states, mut truths) = (BTreeSet::new(), BTreeSet::new());
    for state in survey.final_states {
        let values = Vec::from_iter(state.memory.iter().map(|&it| Value::Integer(it as i64)));
        let known = Vec::from_iter(values.iter().copied().map(Some));
        if test.condition.keeps(&known) == Some(true) {
            states.insert(test.condition.state(&values).to_string());
            truths.extend(test.condition.holds(&known));
        }
    }
    let observation = match (truths.contains(&true), truths.contains(&false)) {
        (true, true) => "Sometimes",
        (true, false) => "Always",
        (false, _) => "Never",
    };
    (states, observation)
}

#[test]
fn each_x86_test_in_c_has_the_final_states_of_x86() {
    let Ok(tests) = support::root().join("../shared/corpus/litmus/x86/tests").read_dir() else {
        return;
    };
    let folder = tempfile::tempdir().expect("a folder");
    let source = folder.path().join("test.c");
    let mut checked = 0;
    let step = if std::env::var_os("WEAKMEM_SLOW").is_some() { 1 } else { 3 };
    for path in tests.map(|it| it.expect("an entry").path()).sorted().step_by(step) {
        let text = std::fs::read_to_string(&path).expect("a test");
        let (variants, names) = (&BTreeSet::new(), &BTreeSet::from(["rmw".to_owned()]));
        let (unroll, registers, bell, hexadecimal, macros) = Default::default();
        let settings = Settings { unroll, variants, registers, bell, names, hexadecimal, macros };
        let program =
            Test::parse("test", &text).and_then(|it| it.program(&settings)).expect("it parses");
        std::fs::write(&source, in_c(&program).expect("C can express it"))
            .expect("room for a file");

        let block =
            Run::of(support::weakmem("litmus", folder.path()).args(["--model", "tso"]).arg(&path))
                .stdout;
        let states =
            block.lines().skip(2).take_while(|it| !matches!(*it, "Ok" | "No")).map(str::to_owned);
        let observation =
            block.lines().find_map(|it| it.strip_prefix("Observation ")?.split(' ').nth(1));
        assert_eq!(
            outcome(&program, &source),
            (states.collect(), observation.expect("one")),
            "{path:?}"
        );
        checked += 1;
    }
    assert!(checked > 300 / step);
}
