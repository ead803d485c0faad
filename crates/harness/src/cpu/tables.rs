//! The tables by which the runtime knows a test. `runtime/harness.h` declares them.

use super::frame::{Frame, Word};
use super::refusal;
use crate::harmless;
use itertools::Itertools;
use litmus::executable::{Executable, Probe};
use litmus::{Address, Size, Value};
use source::Diagnostic;

/// `WM_ARENA`, and the least that the runtime sets aside for a variable.
const ARENA: u32 = 1 << 22;
const WIDEST_GAP: u32 = 256;

/// Pairs need an alignment of 16 bytes. A pointer just past a variable must not be another's.
fn pitch(test: &Executable) -> u32 {
    test.variables.iter().map(|it| it.bytes() + 1).fold(1, u32::max).next_multiple_of(16)
}

/// A number has `size`, with zeros above it.
fn value(value: Value, size: Size) -> String {
    match value {
        Value::Address(Address { variable, offset }) => {
            format!("{{WM_POINTER, {}, (uint64_t){offset}}}", variable.0)
        }
        Value::Integer(number) => format!("{{WM_NUMBER, 0, {:#x}}}", size.mask(number)),
        Value::Unknown(_) | Value::Instruction(_) => unreachable!("an executable has only data"),
    }
}

/// It ends with a row that is not used, since C has no empty array.
fn array(declaration: &str, rows: impl Iterator<Item = String>, filler: &str) -> String {
    let rows = rows.map(|it| format!("    {it},\n")).join("");
    format!("static const {declaration}[] = {{\n{rows}    {filler}\n}};\n")
}

pub fn tables(test: &Executable, frames: &[Frame]) -> Result<String, Diagnostic> {
    if test.variables.len() as u64 * u64::from(pitch(test).max(WIDEST_GAP)) > ARENA.into() {
        return Err(refusal(test, "the test has too much memory to be run"));
    }
    let mut text = String::new();
    for (thread, frame) in frames.iter().enumerate() {
        let words = frame.0.iter().map(|word| match word {
            Word::Register(register) => {
                let initial = test.registers[thread].get(register);
                value(initial.copied().unwrap_or(Value::Integer(0)), test.word)
            }
            Word::Address(variable) => format!("{{WM_ADDRESS, {}, 0}}", variable.0),
        });
        text += &array(&format!("struct wm_value wm_frame_{thread}"), words, "{0}");
    }
    let threads = frames.iter().enumerate();
    let threads =
        threads.map(|(it, frame)| format!("{{wm_p{it}, {}, wm_frame_{it}}}", frame.0.len()));
    let sizes =
        test.variables.iter().map(|it| format!("{} /* {} */", it.bytes(), harmless(&it.name)));
    let cells = test.variables.iter().enumerate().flat_map(|(number, variable)| {
        let size = variable.element.bytes() as usize;
        variable.values.iter().enumerate().map(move |(place, &initial)| {
            format!("{{{number}, {}, {size}, {}}}", place * size, value(initial, variable.element))
        })
    });
    let probes = test.probes.iter().map(|(name, probe)| {
        let place = match *probe {
            Probe::Register(thread, it) => {
                format!("{thread}, 0, {}, 8", frames[thread].rank(Word::Register(it)))
            }
            Probe::Memory(at, size) => {
                format!("-1, {}, {}, {}", at.variable.0, at.offset, size.bytes())
            }
        };
        format!("{{\"{}\", {place}}}", harmless(name))
    });
    text += &array("struct wm_thread wm_threads", threads, "{0}");
    text += &array("int wm_variables", sizes, "0");
    text += &array("struct wm_cell wm_cells", cells, "{0}");
    text += &array("struct wm_probe wm_probes", probes, "{0}");
    Ok(text + &format!("#define WM_UNROLL {}\n", test.unroll))
}

pub fn summary(test: &Executable, fingerprint: &str) -> String {
    format!(
        "const struct wm_test wm_test = {{
    .fingerprint = \"{fingerprint}\",
    .word = {}, .unroll = WM_UNROLL, .pitch = {},
    .threads = {}, .variables = {}, .cells = {}, .probes = {},
    .thread = wm_threads, .variable_bytes = wm_variables, .cell = wm_cells, .probe = wm_probes,
}};\n",
        test.word.bytes(),
        pitch(test),
        test.registers.len(),
        test.variables.len(),
        test.variables.iter().map(|it| it.values.len()).sum::<usize>(),
        test.probes.len(),
    )
}
