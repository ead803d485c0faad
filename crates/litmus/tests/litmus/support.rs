use source::Diagnostic;
use std::collections::BTreeSet;
use weakmem_litmus::{EventIndex, Path, Program, Settings, Slot, Term, Test, Value};

/// The relations that the imagined model uses.
const NAMES: &str = "rmw amo addr data ctrl iico_data iico_ctrl iico_order rf-reg si";

#[derive(Default)]
pub struct Options {
    pub registers: bool,
    pub hexadecimal: bool,
    pub unroll: Option<u32>,
}

pub fn build_with(text: &str, options: &Options) -> Result<Program, Diagnostic> {
    let test = Test::parse("t.litmus", text)?;
    test.program(&Settings {
        unroll: options.unroll,
        variants: &test.variants.iter().cloned().collect(),
        registers: options.registers,
        bell: None,
        names: &NAMES.split(' ').map(String::from).collect(),
        hexadecimal: options.hexadecimal,
        macros: None,
    })
}

pub fn build(text: &str) -> Program {
    build_with(text, &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// Why a test is refused, at once or on some path.
pub fn refusal(text: &str) -> String {
    let on_a_path = |program: Program| {
        program.threads.into_iter().flatten().find_map(|path| match path.ending {
            weakmem_litmus::Ending::Refused(error) => Some(error),
            _ => None,
        })
    };
    build_with(text, &Options::default()).map_or_else(Some, on_a_path).expect("refused").to_string()
}

/// A test of one thread. `code` has `;` between instructions, and the first of them is in line 1
/// as far as [`pairs`] is concerned.
pub fn single(info: &str, init: &str, code: &str, condition: &str) -> String {
    let rows = code.replace(';', ";\n");
    format!("AArch64 T\n{info}\n{{ 0:X10=x; 0:X11=y; {init} }}\nP0;\n{rows};\n{condition}")
}

const LINES_BEFORE_CODE: u32 = 4;

/// The pairs of a relation, with each event as its text and its instruction's number: `R1>W3`.
pub fn pairs(program: &Program, path: &Path, relation: &str) -> String {
    let name = |index: EventIndex| {
        let event = &path.events[index.0 as usize];
        format!("{}{}", event.text, event.line - LINES_BEFORE_CODE)
    };
    let pairs = path.pairs.iter().filter(|pair| program.relations[pair.0.0 as usize] == relation);
    let pairs: BTreeSet<_> = pairs.map(|pair| name(pair.1) + ">" + &name(pair.2)).collect();
    Vec::from_iter(pairs).join(" ")
}

/// The final state of a program whose one path observes only registers, and reads nothing.
pub fn final_state(program: &Program) -> String {
    let [path] = &program.threads[0][..] else { panic!("one path") };
    assert!(program.condition.slots.iter().all(|slot| *slot == Slot::Register));
    let mut values = vec![Value::Integer(0); path.finals.len()];
    for &(slot, term) in &path.finals {
        let Term::Constant(value) = path.terms[term.0 as usize] else { panic!("a constant") };
        values[slot.0 as usize] = value;
    }
    program.condition.state(&values).to_string()
}
