//! Output to `stdout`, `stderr` and strings. Nothing is buffered, and printing orders nothing.

use super::errors::describe_error;
use super::format::{Sink, Source, format};
use super::string::bytes;
use crate::library::Body::{Emitted, Inert, Rust};
use crate::library::arguments::{ENOENT, int, pointer};
use crate::library::emit::{Emit, operands, parameters};
use crate::library::runtime::STREAMS;
use crate::library::{Table, heap};
use crate::machine::{Flow, Machine};
use bytecode::{Binary, Builder, Op, Reg};
use graph::Address;

pub(super) const TABLE: Table = &[
    ("printf", Rust(printf::<false>)),
    ("vprintf", Rust(printf::<true>)),
    ("fprintf", Rust(fprintf::<false>)),
    ("vfprintf", Rust(fprintf::<true>)),
    ("dprintf", Rust(dprintf::<false>)),
    ("vdprintf", Rust(dprintf::<true>)),
    ("sprintf", Rust(sprintf::<false>)),
    ("vsprintf", Rust(sprintf::<true>)),
    ("snprintf", Rust(snprintf::<false>)),
    ("vsnprintf", Rust(snprintf::<true>)),
    ("asprintf", Emitted(2, asprintf)),
    ("vasprintf", Emitted(3, vasprintf)),
    ("puts", Rust(|m| m.string(0).and_then(|text| print(m, &[&text[..], b"\n"].concat())))),
    ("fputs", Rust(fputs)),
    ("putchar", Rust(putchar)),
    ("putc", Rust(|m| stream(m, 1).and_then(|()| putchar(m)))),
    ("fputc", Rust(|m| stream(m, 1).and_then(|()| putchar(m)))),
    ("fwrite", Rust(fwrite)),
    ("write", Rust(write)),
    ("writev", Rust(write_parts)),
    ("perror", Rust(perror)),
    ("fileno", Rust(fileno)),
    ("fflush", Inert),
    ("setvbuf", Inert),
    ("setbuf", Inert),
    ("setlinebuf", Inert),
    ("ferror", Inert),
    ("isatty", Inert),
    ("open", Rust(|m| open(m, "open"))),
    ("open64", Rust(|m| open(m, "open"))),
    ("fopen", Rust(|m| open(m, "fopen").map(|_| 0))),
];

fn print(m: &mut Machine, text: &[u8]) -> Flow<u128> {
    let origin = m.origin();
    m.memory.output(text, origin);
    Ok(text.len() as u128)
}

fn stream(m: &mut Machine, argument: usize) -> Flow {
    if STREAMS[1..].contains(&m.pointer(argument)?) {
        return Ok(());
    }
    Err(m.unsupported("output to a stream other than `stdout` and `stderr`"))
}

fn descriptor(m: &mut Machine) -> Flow {
    match m.int(0)? {
        1 | 2 => Ok(()),
        other => Err(m.unsupported(format!("output to file descriptor {other}"))),
    }
}

/// Whoever counts the processors asks first for the limits of the control group. There is none.
fn open(m: &mut Machine, function: &str) -> Flow<u128> {
    match &*String::from_utf8_lossy(&m.string(0)?) {
        "/proc/self/cgroup" => m.fail(ENOENT),
        path => Err(m.unsupported(format!("`{function}` of the file {path:?}"))),
    }
}

fn fileno(m: &mut Machine) -> Flow<u128> {
    let stream = m.pointer(0)?;
    int(STREAMS.iter().position(|&known| known == stream).map_or(-1, |it| it as i32))
}

/// The text for the format at argument `index`. What follows is a `va_list` if `LIST` is set.
fn text<const LIST: bool>(m: &mut Machine, index: usize, sink: Sink) -> Flow<Vec<u8>> {
    let template = m.string(index)?;
    let source = if LIST { Source::list(m, index + 1)? } else { Source::Arguments(index + 1) };
    format(m, &template, source, sink)
}

fn printf<const LIST: bool>(m: &mut Machine) -> Flow<u128> {
    text::<LIST>(m, 0, Sink::Output).and_then(|text| print(m, &text))
}

fn fprintf<const LIST: bool>(m: &mut Machine) -> Flow<u128> {
    stream(m, 0)?;
    text::<LIST>(m, 1, Sink::Output).and_then(|text| print(m, &text))
}

fn dprintf<const LIST: bool>(m: &mut Machine) -> Flow<u128> {
    descriptor(m)?;
    text::<LIST>(m, 1, Sink::Output).and_then(|text| print(m, &text))
}

fn sprintf<const LIST: bool>(m: &mut Machine) -> Flow<u128> {
    let (to, text) = (m.pointer(0)?, text::<LIST>(m, 1, Sink::Memory)?);
    m.write_string(to, &text).map(|()| text.len() as u128)
}

fn snprintf<const LIST: bool>(m: &mut Machine) -> Flow<u128> {
    let (to, size, text) = (m.pointer(0)?, m.word(1)?, text::<LIST>(m, 2, Sink::Memory)?);
    if let Some(room) = size.checked_sub(1) {
        m.write_string(to, &text[..text.len().min(room as usize)])?;
    }
    Ok(text.len() as u128)
}

fn asprintf(b: &mut Builder) {
    let values = b.register();
    b.push(Op::VariadicArguments { dst: values });
    print_to_new_block(b, values);
}

fn vasprintf(b: &mut Builder) {
    let [_, _, list] = parameters();
    let values = b.native(|m| Source::values_of_list(m, 0).and_then(pointer), operands![list]);
    print_to_new_block(b, values);
}

/// It formats twice, since the choice of the block's address is an event.
fn print_to_new_block(b: &mut Builder, values: Reg) {
    fn text(m: &mut Machine) -> Flow<Vec<u8>> {
        let (template, values) = (m.string(0)?, m.pointer(1)?);
        format(m, &template, Source::Memory(values), Sink::Memory)
    }
    let [result, template] = parameters();
    let length = b.native(|m| Ok(text(m)?.len() as u128), operands![template, values]);
    let size = b.op(length, Binary::Add, 1);
    let block = heap::allocate(b, size, 16, false);
    let fill = |m: &mut Machine| {
        let (text, block) = (text(m)?, m.pointer(2)?);
        m.write_string(block, &text).map(|()| 0)
    };
    b.native(fill, operands![template, values, block]);
    b.store(result, block, 8);
    b.ret(length);
}

fn fputs(m: &mut Machine) -> Flow<u128> {
    stream(m, 1)?;
    m.string(0).and_then(|text| print(m, &text)).map(|_| 1)
}

fn putchar(m: &mut Machine) -> Flow<u128> {
    let byte = m.bits(0, 0xff)?;
    print(m, &[byte as u8]).map(|_| byte)
}

fn fwrite(m: &mut Machine) -> Flow<u128> {
    stream(m, 3)?;
    let (start, size, count) = (m.pointer(0)?, m.word(1)?, m.word(2)?);
    let text = bytes(m, start, size.saturating_mul(count))?;
    print(m, &text).map(|_| if size == 0 { 0 } else { count.into() })
}

fn write(m: &mut Machine) -> Flow<u128> {
    descriptor(m)?;
    let (start, size) = (m.pointer(1)?, m.word(2)?);
    bytes(m, start, size).and_then(|text| print(m, &text))
}

fn write_parts(m: &mut Machine) -> Flow<u128> {
    descriptor(m)?;
    let (parts, count, mut text) = (m.pointer(1)?, m.unsigned(2)?, Vec::new());
    for part in (0..count.into()).map(|index: u64| parts.offset(16 * index)) {
        let (start, size) = (m.read_value(part, 8)?, m.read_value(part.offset(8), 8)?);
        text.extend(bytes(m, Address(start as u64), size as u64)?);
    }
    print(m, &text)
}

fn perror(m: &mut Machine) -> Flow<u128> {
    let mut text = if m.pointer(0)? == Address(0) { Vec::new() } else { m.string(0)? };
    if !text.is_empty() {
        text.extend(b": ");
    }
    let error = m.errno()?.map_or(Ok(0), |errno| m.read_value(errno, 4))?;
    text.extend(describe_error(error as i32).bytes().chain([b'\n']));
    print(m, &text)
}
