//! `regions: x:shared, y:global`: sets of the accesses to some variables.

use super::{KEYS, label, members, name, set_name};
use crate::format::{Cursor, TokenKind};
use crate::{Address, Binary, Constraint, Label, Path, Program, Term, TermId, Value, VariableId};
use graph::Declarations;
use source::Diagnostic;

/// The most paths into which those of a thread are split.
const MOST_PATHS: usize = 100_000;

#[derive(Debug)]
struct Placed {
    variable: String,
    regions: Vec<String>,
    line: u32,
}

#[derive(Debug, Default)]
pub(super) struct Regions(Vec<Placed>);

impl Regions {
    pub fn parse(cursor: &mut Cursor) -> Result<Regions, Diagnostic> {
        let at_name = |cursor: &Cursor| {
            cursor.kind() == Some(TokenKind::Word) && !KEYS.contains(&cursor.peek())
        };
        let mut all = Vec::new();
        while if all.is_empty() { at_name(cursor) } else { cursor.eat(",") } {
            let (line, variable) = (cursor.line(), name(cursor, "a variable")?);
            cursor.expect(":")?;
            let mut regions = vec![name(cursor, "a region")?];
            while at_name(cursor) {
                regions.push(name(cursor, "a region")?);
            }
            all.push(Placed { variable, regions, line });
        }
        Ok(Regions(all))
    }

    pub fn add(&self, program: &mut Program, bell: &Declarations) -> Result<(), Diagnostic> {
        let declared = members(bell, "regions");
        let sets: Vec<_> =
            declared.iter().map(|region| label(&mut program.sets, &set_name(region))).collect();
        let mut variables = vec![Vec::new(); program.variables.len()];
        for Placed { variable, regions, line } in &self.0 {
            for region in regions {
                let Some(place) = declared.iter().position(|known| known == region) else {
                    let message = format!(
                        "unknown region `{region}`: it is not in the bell file's `regions`"
                    );
                    return Err(Diagnostic::at(&program.file, *line, message));
                };
                if let Some(id) = program.variables.iter().position(|known| known == variable) {
                    variables[id].push(sets[place]);
                }
            }
        }
        for (id, sets) in variables.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            let start = Value::Address(Address { variable: VariableId(id as u32), offset: 0 });
            mark(&mut program.initial, start, sets);
            for paths in &mut program.threads {
                *paths = split(std::mem::take(paths), start, sets).ok_or_else(|| {
                    let message = format!("the regions give a thread more than {MOST_PATHS} paths");
                    Diagnostic::at(&program.file, self.0[0].line, message)
                })?;
            }
        }
        Ok(())
    }
}

/// The address of each access to memory.
fn accesses(path: &Path) -> impl Iterator<Item = (usize, TermId)> {
    let accesses = path.events.iter().map(|event| event.access).enumerate();
    accesses.filter_map(|(place, it)| Some((place, it.reads.or(it.writes).and(it.address)?)))
}

/// Puts the accesses that are known to be to `start` in some sets.
fn mark(path: &mut Path, start: Value, sets: &[Label]) {
    let known = |address: TermId| path.terms[address.0 as usize] == Term::Constant(start);
    for (place, _) in accesses(path).filter(|access| known(access.1)).collect::<Vec<_>>() {
        path.events[place].sets.extend_from_slice(sets);
    }
}

/// As [`mark`], with one more path for each address that depends on a read and may be `start`.
fn split(paths: Vec<Path>, start: Value, sets: &[Label]) -> Option<Vec<Path>> {
    let mut all = Vec::new();
    for mut path in paths {
        mark(&mut path, start, sets);
        let mut open: Vec<_> = accesses(&path).collect();
        open.retain(|access| !matches!(path.terms[access.1.0 as usize], Term::Constant(_)));
        open.sort_by_key(|access| access.1);
        let first = all.len();
        all.push(path);
        for same in open.chunk_by(|a, b| a.1 == b.1) {
            for place in first..all.len() {
                let terms = &mut all[place].terms;
                let (constant, equal) =
                    (TermId(terms.len() as u32), TermId(terms.len() as u32 + 1));
                terms.push(Term::Constant(start));
                terms.push(Term::Binary(Binary::Equal, same[0].1, constant));
                let mut inside = all[place].clone();
                inside.constraints.push(Constraint::Holds(equal));
                same.iter().for_each(|access| inside.events[access.0].sets.extend_from_slice(sets));
                all[place].constraints.push(Constraint::Fails(equal));
                all.push(inside);
            }
            if all.len() > MOST_PATHS {
                return None;
            }
        }
    }
    Some(all)
}
