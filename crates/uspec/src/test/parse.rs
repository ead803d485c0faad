//! The `.test` format, line by line. docs/uspec.md describes it.

use super::{
    Address, Alternative, Data, Entry, Kind, Label, Microop, Page, Relationship, Shape, Test,
};
use crate::tokens::{Class, Cursor, Parsed, add_tokens};
use source::{Diagnostic, FileKind};
use std::sync::Arc;

const LABELS: [(&str, Label); 4] = [
    ("Permitted", Label::Permitted),
    ("Forbidden", Label::Forbidden),
    ("Required", Label::Required),
    ("Unobserved", Label::Unobserved),
];

/// With the flag that the word implies.
const KINDS: [(&str, (Kind, Option<&str>)); 5] = [
    ("Read", (Kind::Read, None)),
    ("Write", (Kind::Write, None)),
    ("Fence", (Kind::Fence, None)),
    ("RMWRead", (Kind::Read, Some("RMW"))),
    ("RMWWrite", (Kind::Write, Some("RMW"))),
];

/// An alternative, while it is read.
#[derive(Default)]
struct Block {
    line: u32,
    microops: Vec<Microop>,
    alternative: Alternative,
    /// By relationship.
    lines: Vec<u32>,
}

pub(super) fn test(file: &str, text: &str) -> Parsed<(Test, Label)> {
    let (mut tokens, mut last) = (Vec::new(), 0);
    let mut test = Test { file: file.into(), ..Test::default() };
    let (mut block, mut label) = (None::<Block>, None);
    for (number, text) in (1..).zip(FileKind::UarchTest.admit(file, text)?.lines()) {
        tokens.clear();
        add_tokens(file, (number, text), &mut tokens)?;
        if tokens.is_empty() {
            continue;
        }
        last = number;
        let line = &mut Cursor::new(file, &tokens);
        let new = || Block { line: number, ..Block::default() };
        if label.is_some() {
            return line.unexpected("nothing after the label");
        } else if line.eat("Alternative") {
            block.replace(new()).map(|it| it.finish(&mut test)).transpose()?;
        } else if line.eat("Relationship") {
            block.get_or_insert_with(new).relate(line)?;
        } else if line.has(Class::Number) {
            block.get_or_insert_with(new).add(line)?;
        } else if line.sees(0, "(") {
            condition(
                line,
                block.as_mut().map_or(&mut test.initial, |it| &mut it.alternative.finals),
            )?;
        } else if !["Initial", "Thread", "Microops", "Final"].iter().any(|it| line.eat(it)) {
            label = line.eat_one_of(&LABELS);
            if label.is_none() {
                return line
                    .unexpected("a micro-op, a value, `Relationship`, `Alternative` or a label");
            }
        }
        line.end("the end of the line")?;
    }

    block.unwrap_or(Block { line: last, ..Block::default() }).finish(&mut test)?;
    let message = "the last line must be Permitted, Forbidden, Required or Unobserved";
    Ok((test, label.ok_or_else(|| Diagnostic::at(file, last, message))?))
}

impl Block {
    fn add(&mut self, line: &mut Cursor) -> Parsed<()> {
        let (global, core): (u32, u32) = (line.number("a global id")?, line.number("a core")?);
        let third = line.number("a thread")?;
        let (thread, intra) =
            if line.has(Class::Number) { (third, line.number("an id")?) } else { (0, third) };
        line.expect("(")?;
        let Some((kind, implied)) = line.eat_one_of(&KINDS) else {
            return line.unexpected("Read, Write or Fence");
        };
        let mut flags = Vec::from_iter(implied.map(String::from));
        while line.has(Class::Word) {
            let flag = line.take(Class::Word, "a flag")?;
            flags.extend((flag != "normal").then(|| flag.into()));
        }
        let is_access = kind != Kind::Fence;
        let virtual_address =
            (is_access || line.sees(0, "(")).then(|| address(line, "VA")).transpose()?;
        let physical_address = is_access.then(|| address(line, "PA")).transpose()?;
        let data = if is_access { data(line)? } else { Data::Unknown };
        line.expect(")")?;
        let most = Test::MOST_MICROOPS;
        if self.microops.len().max(core.max(thread) as usize) >= most {
            return line.error(format!("a test has at most {most} micro-ops, cores and threads"));
        } else if self.microops.iter().any(|it| (it.global, it.intra) == (global, intra)) {
            return line.error(format!("instruction {global} has a micro-op {intra} already"));
        }
        self.microops.push(Microop {
            global,
            core,
            thread,
            intra,
            kind,
            flags,
            virtual_address,
            physical_address,
            text: None,
            line: line.line,
        });
        self.alternative.data.push(data);
        Ok(())
    }

    fn relate(&mut self, line: &mut Cursor) -> Parsed<()> {
        let name = line.take(Class::Word, "the name of a relation")?.into();
        let end = |line: &mut Cursor| {
            let global = line.number("a global id")?;
            line.number::<u32>("a second number").map(|_| global)
        };
        let from = end(line)?;
        line.expect("->")?;
        self.alternative.relationships.push(Relationship { name, pair: [from, end(line)?] });
        self.lines.push(line.line);
        Ok(())
    }

    fn finish(mut self, test: &mut Test) -> Parsed<()> {
        let refuse = |line, message| Err(Diagnostic::at(&test.file, line, message));
        if self.microops.is_empty() {
            return refuse(self.line, "expected at least one micro-op".into());
        }
        for (Relationship { pair, .. }, &line) in
            self.alternative.relationships.iter().zip(&self.lines)
        {
            if let Some(id) =
                pair.iter().find(|&&id| self.microops.iter().all(|it| it.global != id))
            {
                return refuse(line, format!("this alternative has no instruction {id}"));
            }
        }
        let is_alike = |shape: &&mut Shape| {
            let lineless = |it: &Microop| Microop { line: 0, ..it.clone() };
            shape.microops.iter().map(lineless).eq(self.microops.iter().map(lineless))
        };
        match test.shapes.last_mut().filter(is_alike) {
            Some(shape) => shape.alternatives.push(self.alternative),
            None => test.shapes.push(Shape {
                microops: std::mem::take(&mut self.microops),
                relationships: Vec::new(),
                alternatives: vec![self.alternative],
            }),
        }
        Ok(())
    }
}

fn condition(line: &mut Cursor, all: &mut Vec<(Address, Data)>) -> Parsed<()> {
    let address = address(line, "PA")?;
    line.expect("=")?;
    let data = data(line)?;
    match all.iter().find(|it| it.0 == address) {
        Some(known) if known.1 != data => {
            return line.error("this address has another value already");
        }
        Some(_) => {}
        None if all.len() == 8 * Test::MOST_MICROOPS => {
            return line.error(format!("a test has at most {} such values", all.len()));
        }
        None => all.push((address, data)),
    }
    Ok(())
}

fn address(line: &mut Cursor, word: &str) -> Parsed<Address> {
    line.expect("(")?;
    line.expect(word)?;
    let page = if word == "PA" { page(line)? } else { Page::Number(line.number("a tag")?) };
    let index = line.number("an index")?;
    line.expect(")").map(|()| Address { page, index })
}

fn page(line: &mut Cursor) -> Parsed<Page> {
    if !line.eat("(") {
        return line.number("a tag").map(Page::Number);
    }
    let page = if line.eat("PTAG_OF_APIC") {
        Page::Apic(line.take(Class::Word, "a name")?.into(), line.number("a core")?)
    } else if line.eat("PTAG_OF_PTE_FOR_VTAG") || line.eat("PTE_PA") {
        Page::Table(line.number("a virtual tag")?)
    } else {
        return line.unexpected("PTAG_OF_PTE_FOR_VTAG or PTAG_OF_APIC");
    };
    line.expect(")").map(|()| page)
}

fn data(line: &mut Cursor) -> Parsed<Data> {
    if !line.eat("(") {
        return line.number("a value").map(Data::Number);
    }
    let data = if line.eat("PTE") {
        Data::Entry(Arc::new(entry(line)?))
    } else if !line.eat("Data") {
        return line.unexpected("Data or PTE");
    } else if line.eat("?") {
        Data::Unknown
    } else if line.has(Class::Word) {
        Data::Named(line.take(Class::Word, "a name")?.into(), line.number("a value")?)
    } else {
        Data::Number(line.number("a value")?)
    };
    line.expect(")").map(|()| data)
}

fn entry(line: &mut Cursor) -> Parsed<Entry> {
    let is_spelled_out = line.eat("VTAG");
    let from = line.number("a virtual tag")?;
    if is_spelled_out {
        line.expect("->")?;
        line.expect("PTAG")?;
    }
    let (to, is_wrapped) = (page(line)?, line.eat("("));
    if is_wrapped {
        line.expect("Status")?;
    }
    let mut bit = |word| {
        let is_set = !line.eat("!");
        line.expect(word).map(|()| is_set)
    };
    let entry = Entry { from, to, is_accessed: bit("acc")?, is_dirty: bit("dirty")? };
    if is_wrapped {
        line.expect(")")?;
    }
    Ok(entry)
}
