//! Reading a PTX test: its initial state, with aliases, and its table of instructions.

mod instruction;
mod memory;

use super::code::{Listing, Operand, Operation};
use super::program::{Dialect, Gpu};
use crate::format::table::{Column, Item, Table};
use crate::format::{Constant, Cursor, Frame, Location, Sections};
use crate::test::Code;
use instruction::Reader;
use memory::Memory;
use rustc_hash::FxHashMap;
use source::Diagnostic;

#[rustfmt::skip]
const PTX: Dialect = Dialect {
    sets: &[
        "WEAK", "RLX", "ACQ", "REL", "ACQ_REL", "SC", "CTA", "GPU", "SYS",
        "GEN", "TEX", "SUR", "CON", "ALIAS",
    ],
    group: "scta",
    device: "sgpu",
    has_races: false,
};

pub(crate) fn read(sections: &Sections) -> Result<Box<dyn Code>, Diagnostic> {
    let (mut memory, init) = Memory::parse(&sections.init)?;
    let mut frame = Frame::with_init(sections, init)?;
    memory.resolve(&mut frame.question);
    let tokens = sections.code.tokens()?;
    let table = Table::parse(&sections.code, &tokens)?;
    table.trailer.end()?;
    let mut listings = Vec::new();
    for (thread, column) in table.columns.iter().enumerate() {
        let mut listing = listing(column, &mut memory)?;
        fix_barriers(&mut listing, thread, &frame);
        listings.push(listing);
    }
    let lines = table.columns.iter().map(lines).chain([memory.lines()]).collect::<Vec<_>>();
    let gpu =
        Gpu { hash: frame.hash(&lines), frame, dialect: &PTX, listings, variables: Vec::new() };
    Gpu { variables: memory.variables(), ..gpu }.with_named_registers(instruction::is_register)
}

fn listing(column: &Column, memory: &mut Memory) -> Result<Listing, Diagnostic> {
    let mut listing = Listing::default();
    let mut heading = column.heading;
    if !(heading.eat("@") && heading.eat("cta")) {
        return Err(heading.expected("the thread's place, as in `P0@cta 0, gpu 0`"));
    }
    listing.group = heading.integer()?;
    heading.expect(",")?;
    heading.expect("gpu")?;
    listing.device = heading.integer()?;
    heading.end()?;

    let mut labels = FxHashMap::default();
    let mut cells = Vec::new();
    for item in &column.items {
        match *item {
            Item::Instruction(cell) => cells.push(cell),
            Item::Label(label) if labels.insert(label.text, cells.len()).is_some() => {
                let message = format!("the label `{}` is defined twice", label.text);
                return Err(Diagnostic::at(heading.file(), label.line, message));
            }
            Item::Label(_) => {}
        }
    }
    for cell in cells {
        let operation = Reader::new(cell, &mut listing, memory, &labels).operation()?;
        listing.push(cell.line(), operation).map_err(|message| cell.error(message))?;
    }
    Ok(listing)
}

/// A register that is never written names its barrier as a number would, so the others wait.
fn fix_barriers(listing: &mut Listing, thread: usize, frame: &Frame) {
    let mut written = vec![false; listing.registers.len()];
    for instruction in &listing.instructions {
        let registers = instruction.operation.registers().1.into_iter().flatten();
        registers.for_each(|register| written[usize::from(register.0)] = true);
    }
    for instruction in &mut listing.instructions {
        if let Operation::Barrier(barrier) = &mut instruction.operation
            && let Some(Operand::Register(register)) = barrier.resource
            && !written[usize::from(register.0)]
        {
            let name = listing.registers[usize::from(register.0)].clone();
            let location = Location::Register(thread, name);
            match frame.init.iter().find(|item| item.location == location).map(|it| &it.value) {
                None => barrier.resource = Some(Operand::Number(0)),
                Some(&Constant::Integer(value, _)) => {
                    barrier.resource = Some(Operand::Number(value))
                }
                Some(_) => {}
            }
        }
    }
}

/// A thread as the hash takes it: its tokens, whatever the spaces between them.
fn lines(column: &Column) -> Vec<String> {
    let text = |cell: Cursor| cell.rest().iter().flat_map(|token| [token.text, " "]).collect();
    let items = column.items.iter().map(|item| match *item {
        Item::Label(label) => [label.text, ":"].concat(),
        Item::Instruction(cell) => text(cell),
    });
    [text(column.heading)].into_iter().chain(items).collect()
}
