//! What the C++ runtime asks of the `vm`: errors, waits and digits.

use super::Body::{Emitted, Rust};
use super::Table;
use super::arguments::int;
use super::emit::Emit;
use super::threads::futex;
use crate::machine::{Flow, Machine};
use graph::{ErrorKind, Origin};
use source::Site;

pub(super) const TABLE: Table = &[
    ("__weakmem_fail", Rust(fail)),
    ("__weakmem_terminate", Rust(terminate)),
    ("__weakmem_sleep_on", Emitted(4, futex::sleep_on)),
    ("__weakmem_wake", Emitted(2, futex::wake_at)),
    ("__weakmem_redundant", Emitted(0, |b| b.discard(0))),
    ("__weakmem_has_tried_own", Rust(has_tried_own)),
    ("__weakmem_without_padding", Rust(|m| Ok(m.consume(m.argument(0)).bits))),
    ("__weakmem_shortest_digits", Rust(shortest_digits)),
];

/// `(digits, number, is_float)`. Gives the power of ten of the first digit.
fn shortest_digits(m: &mut Machine) -> Flow<u128> {
    let (digits, number) = (m.pointer(0)?, f64::from_bits(m.word(1)?).abs());
    let text =
        if m.bits(2, 1)? == 1 { format!("{:e}", number as f32) } else { format!("{number:e}") };
    let (significand, power) = text.split_once('e').unwrap_or_default();
    m.write_string(digits, significand.replace('.', "").as_bytes())?;
    int(power.parse().unwrap_or(0))
}

fn has_tried_own(m: &mut Machine) -> Flow<u128> {
    Ok((m.private.has_tried_own && std::mem::take(&mut m.private_mut().has_tried_own)).into())
}

fn text(m: &mut Machine, argument: usize) -> Flow<String> {
    Ok(String::from_utf8_lossy(&m.string(argument)?).into_owned())
}

/// Takes a message.
fn fail(m: &mut Machine) -> Flow<u128> {
    let (message, site) = (text(m, 0)?, m.origin().site);
    fail_at(m, site, message)
}

/// Takes the mangled type of an exception, and its `what()` or null.
fn terminate(m: &mut Machine) -> Flow<u128> {
    let mangled = text(m, 0)?;
    let demangled = cpp_demangle::Symbol::new(&*mangled).ok().and_then(|it| it.demangle().ok());
    let name = demangled.as_ref().unwrap_or(&mangled);
    let mut message = format!("an exception of type `{name}` ends the program");
    if m.pointer(1)?.0 != 0 {
        message = format!("{message}: {}", text(m, 1)?);
    }
    let site = m.private.raised.map_or(m.origin().site, |(_, site)| site);
    fail_at(m, site, message)
}

fn fail_at(m: &Machine, site: Site, message: String) -> Flow<u128> {
    let mut stop = m.fault(ErrorKind::Assertion, message, None);
    stop.origin = Origin { site, ..Origin::NONE };
    Err(stop)
}
