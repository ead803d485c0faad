//! One pass over a module that notes where each of its parts starts.

use super::lexer::{Lexer, Token, unescape_text};
use super::{Parsed, Parser, lookup, malformed};
use crate::ir::{
    Layout, Linkage, Malformed, Module, Node, Nodes, Offset, Provenance, Symbol, SymbolId,
    SymbolKind, Text, layout,
};
use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};
use source::Diagnostic;
use std::sync::OnceLock;

const LINKAGES: &[(&str, Linkage)] = &[
    ("private", Linkage::Internal),
    ("internal", Linkage::Internal),
    ("available_externally", Linkage::Inline),
    ("linkonce", Linkage::Weak),
    ("linkonce_odr", Linkage::Weak),
    ("weak", Linkage::Weak),
    ("weak_odr", Linkage::Weak),
    ("common", Linkage::Common),
    ("appending", Linkage::Appending),
    ("extern_weak", Linkage::WeakDeclaration),
];

/// Indexes a module, and lays out its named types.
pub fn index(text: Text) -> Result<Module, Diagnostic> {
    let printed = (text.provenance == Provenance::Compiled)
        .then(|| Printed { line_end: Finder::new("\n"), body_end: Finder::new("\n}") });
    let mut index = Index { printed, ..Index::default() };
    let scanned = index.scan(&text.content).and_then(|()| index.target());
    let (target, layout) = scanned.map_err(|error| text.diagnose(&error))?;
    let Index { types, symbols, names, nodes, unoptimized, named_nodes, .. } = index;
    let unresolved = types.keys().map(|name| (name.clone(), None)).collect();
    let mut module =
        Module { text, target, layout, types: unresolved, symbols, names, nodes, unoptimized };
    let check_named = |module: &Module| {
        named_nodes.iter().try_for_each(|&offset| Parser::new(module, offset).record().map(drop))
    };
    match resolve_types(&mut module, &types).and_then(|()| check_named(&module)) {
        Ok(()) => Ok(module),
        Err(error) => Err(module.text.diagnose(&error)),
    }
}

/// How things end in a module as LLVM itself prints it, where no bracket needs counting.
struct Printed {
    line_end: Finder<'static>,
    body_end: Finder<'static>,
}

#[derive(Default)]
struct Index {
    printed: Option<Printed>,
    triple: Option<(Offset, String)>,
    layout: Option<(Offset, String)>,
    types: FxHashMap<Box<str>, Offset>,
    symbols: Vec<Symbol>,
    names: FxHashMap<Box<str>, SymbolId>,
    nodes: Nodes,
    named_nodes: Vec<Offset>,
    unoptimized: FxHashSet<u32>,
}

fn expect(lexer: &mut Lexer<'_>, token: Token<'_>) -> Parsed<()> {
    if lexer.token != token {
        return malformed(lexer.offset, format!("expected {token}, found {}", lexer.token));
    }
    lexer.advance();
    Ok(())
}

fn string(lexer: &mut Lexer<'_>) -> Parsed<(Offset, String)> {
    match (lexer.offset, lexer.advance()) {
        (offset, Token::Text(text)) => Ok((offset, text.into())),
        (offset, token) => malformed(offset, format!("expected a string, found {token}")),
    }
}

fn unclosed<T>(start: Offset) -> Parsed<T> {
    malformed(start, "the file ends inside this definition: a bracket or a string is not closed")
}

const EQUALS: Token<'static> = Token::Punctuation('=');

impl Index {
    fn scan(&mut self, text: &str) -> Parsed<()> {
        let start = text.len() - source::without_mark(text).len();
        let lexer = &mut Lexer::new(text, start as Offset);
        loop {
            let start = lexer.offset;
            match lexer.advance() {
                Token::End => return Ok(()),
                Token::Word("define") => self.function(lexer, start, Linkage::Strong)?,
                Token::Word("declare") => self.function(lexer, start, Linkage::Declaration)?,
                Token::Word("attributes") => self.attributes(lexer, start)?,
                Token::Word("target") => {
                    let slot = match lexer.advance() {
                        Token::Word("triple") => &mut self.triple,
                        Token::Word("datalayout") => &mut self.layout,
                        _ => return malformed(start, "expected `triple` or `datalayout`"),
                    };
                    expect(lexer, EQUALS)?;
                    *slot = Some(string(lexer)?);
                }
                Token::Word("source_filename") => {
                    expect(lexer, EQUALS)?;
                    string(lexer)?;
                }
                // What such assembly defines stays undefined, and is refused where it is used.
                Token::Word("module") => {
                    expect(lexer, Token::Word("asm"))?;
                    string(lexer)?;
                }
                token => {
                    self.definition(lexer, start, token)?;
                    let closed = match (&self.printed, token) {
                        (Some(printed), Token::Node(_)) => lexer.skip_past(&printed.line_end),
                        _ => lexer.skip_line(),
                    };
                    if !closed {
                        return unclosed(start);
                    }
                }
            }
        }
    }

    /// Notes a definition that takes one line.
    fn definition(&mut self, lexer: &mut Lexer<'_>, start: Offset, first: Token<'_>) -> Parsed<()> {
        let fresh = match first {
            Token::Global(name) => return self.variable(lexer, start, name),
            Token::Local(name) => {
                expect(lexer, EQUALS)?;
                expect(lexer, Token::Word("type"))?;
                self.types.insert(name.into(), lexer.offset).is_none()
            }
            Token::Node(number) => {
                expect(lexer, EQUALS)?;
                self.nodes.add(number, Node(lexer.offset))
            }
            Token::Metadata(_) => {
                expect(lexer, EQUALS)?;
                self.named_nodes.push(lexer.offset);
                true
            }
            Token::Comdat(_) => {
                expect(lexer, EQUALS)?;
                return expect(lexer, Token::Word("comdat"));
            }
            Token::Punctuation('^') | Token::Word("uselistorder" | "uselistorder_bb") => true,
            _ => return malformed(start, format!("expected a definition, found {first}")),
        };
        if fresh { Ok(()) } else { malformed(start, format!("{first} is defined twice")) }
    }

    fn variable(&mut self, lexer: &mut Lexer<'_>, start: Offset, name: &str) -> Parsed<()> {
        expect(lexer, EQUALS)?;
        let mut linkage = Linkage::Strong;
        loop {
            let kind = match lexer.advance() {
                Token::Word("global" | "constant") => SymbolKind::Variable,
                Token::Word("alias") => SymbolKind::Alias,
                // Its resolver asks the processor what it is, so a call is refused by name.
                Token::Word("ifunc") => {
                    return self.add(name, SymbolKind::Function, Linkage::Declaration, start);
                }
                Token::Word(word) if !lexer.starts_line => {
                    let external = (word == "external").then_some(Linkage::Declaration);
                    linkage = lookup(LINKAGES, word).or(external).unwrap_or(linkage);
                    if lexer.token == Token::Punctuation('(') {
                        lexer.skip_brackets();
                    }
                    continue;
                }
                _ => return malformed(start, "expected `global`, `constant` or `alias`"),
            };
            return self.add(name, kind, linkage, start);
        }
    }

    fn function(&mut self, lexer: &mut Lexer<'_>, start: Offset, usual: Linkage) -> Parsed<()> {
        // A declaration's metadata comes before its linkage.
        while matches!(lexer.token, Token::Metadata(_) | Token::Node(_)) {
            lexer.advance();
        }
        let stated = match lexer.token {
            Token::Word(word) => lookup(LINKAGES, word),
            _ => None,
        };
        let linkage = stated.unwrap_or(usual);
        let defined = usual == Linkage::Strong;
        if defined != (linkage > Linkage::Declaration) || linkage == Linkage::Appending {
            return malformed(start, format!("this function cannot be {}", lexer.token));
        }
        let name = loop {
            match lexer.advance() {
                Token::Global(name) => break name,
                Token::End | Token::Word("define" | "declare") => {
                    return malformed(start, "this function has no name");
                }
                _ => {}
            }
        };
        let closed = match &self.printed {
            Some(printed) if defined => lexer.skip_past(&printed.body_end),
            None if defined => skip_body(lexer, start).map(|()| true)?,
            _ => lexer.skip_line(),
        };
        if !closed {
            return unclosed(start);
        }
        self.add(name, SymbolKind::Function, linkage, start)
    }

    fn attributes(&mut self, lexer: &mut Lexer<'_>, start: Offset) -> Parsed<()> {
        let Token::Group(group) = lexer.advance() else {
            return malformed(start, "expected the number of an attribute group");
        };
        expect(lexer, EQUALS)?;
        expect(lexer, Token::Punctuation('{'))?;
        loop {
            match lexer.advance() {
                Token::Punctuation('}') => return Ok(()),
                Token::Word("optnone") => _ = self.unoptimized.insert(group),
                Token::End | Token::Invalid(_) | Token::Punctuation('{') => {
                    return malformed(start, "this attribute group is not closed");
                }
                _ => {}
            }
        }
    }

    fn add(
        &mut self,
        name: &str,
        kind: SymbolKind,
        linkage: Linkage,
        offset: Offset,
    ) -> Parsed<()> {
        let name: Box<str> = unescape_text(name).into();
        if self.names.insert(name.clone(), SymbolId(self.symbols.len())).is_some() {
            return malformed(offset, format!("`@{name}` is defined twice"));
        }
        self.symbols.push(Symbol { name, kind, linkage, offset, body: OnceLock::new() });
        Ok(())
    }

    fn target(&self) -> Parsed<(Option<bytecode::Target>, Layout)> {
        let at = |offset| move |message| Malformed { offset, message };
        let layout = match &self.layout {
            Some((offset, text)) => Layout::parse(Some(text)).map_err(at(*offset))?,
            None => Layout::parse(None).map_err(at(0))?,
        };
        let triple = self.triple.as_ref().filter(|(_, triple)| !triple.is_empty());
        let target = triple.map(|(offset, triple)| layout::target(triple).map_err(at(*offset)));
        Ok((target.transpose()?, layout))
    }
}

/// Skips from the parameters of a function to after its body.
fn skip_body(lexer: &mut Lexer<'_>, start: Offset) -> Parsed<()> {
    loop {
        match lexer.token {
            Token::Punctuation(bracket @ ('(' | '{')) => {
                if !lexer.skip_brackets() {
                    return unclosed(start);
                } else if bracket == '{' {
                    return Ok(());
                }
            }
            Token::End | Token::Word("define" | "declare") => {
                return malformed(start, "this function has no body");
            }
            _ => _ = lexer.advance(),
        }
    }
}

/// Lays out each named type after those that it holds by value. A definition is parsed at most
/// twice: once to learn what it waits for, and once when those are done.
fn resolve_types(module: &mut Module, offsets: &FxHashMap<Box<str>, Offset>) -> Parsed<()> {
    let mut stack: Vec<(&str, Offset)> = offsets.iter().map(|(name, at)| (&**name, *at)).collect();
    stack.sort_unstable_by_key(|&(_, offset)| std::cmp::Reverse(offset));
    let mut waiting = FxHashSet::default();
    while let Some((name, offset)) = stack.pop() {
        if module.types[name].is_some() {
            continue;
        }
        let mut parser = Parser::new(module, offset);
        let ty = parser.ty()?;
        parser.end_of_line()?;
        if parser.pending.is_empty() {
            module.types.insert(name.into(), Some(ty));
        } else if waiting.insert(name) {
            stack.push((name, offset));
            let needed = parser.pending.iter().filter_map(|name| offsets.get_key_value(*name));
            stack.extend(needed.map(|(name, offset)| (&**name, *offset)));
        } else {
            return malformed(offset, format!("the type `%{name}` contains itself"));
        }
    }
    Ok(())
}
