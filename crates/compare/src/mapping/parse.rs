//! The text of a mapping, line by line. docs/mapping.md has the format.

use super::{Mapping, Sequence, Step};
use crate::language::{InstructionId, Kind, Language};
use itertools::Itertools;
use source::{Diagnostic, FileKind, Location};

/// Each makes the formula larger. Real mappings have four fences in a sequence, and five choices.
const MOST_FENCES: usize = 8;
const MOST_SEQUENCES: usize = 32;
const MOST_STEPS: usize = 256;

type Parsed<T> = Result<T, String>;

pub(super) fn mapping(file: &str, text: &str) -> Result<Mapping, Diagnostic> {
    let lines = (1..)
        .zip(FileKind::Mapping.admit(file, text)?.lines())
        .map(|(number, it)| (number, it.split('#').next().unwrap_or(it).trim()));
    let mut lines = lines.filter(|it| !it.1.is_empty());
    let mut head = |word: &str, example: &str| {
        let (line, text) = lines.next().unwrap_or((text.lines().count() as u32, ""));
        let language = match Vec::from_iter(text.split_whitespace())[..] {
            [first, name] if first == word => Language::named(name),
            _ => Err(format!("expected `{word}` and a language, as in `{word} {example}`")),
        };
        let location = Location { file: file.into(), line, function: None };
        language.map(|it| (it, location)).map_err(|it| Diagnostic::at(file, line, it))
    };
    let ((from, first), (to, second)) = (head("from", "C")?, head("to", "PPC")?);
    if from.architecture.is_none() {
        return Err(Diagnostic::at(
            file,
            first.line,
            format!("{} can only be a target", from.name),
        ));
    }
    let mut mapping = Mapping {
        from,
        to,
        heads: [first, second],
        rows: Vec::new(),
        steps: Vec::new(),
        is_for_one_device: false,
    };
    let mut rows = vec![None; from.instructions.len()];
    for (line, text) in lines {
        mapping.add(&mut rows, text).map_err(|it| Diagnostic::at(file, line, it))?;
    }
    if from == to && !mapping.steps.is_empty() && rows.iter().all(Option::is_none) {
        rows = from.ids().map(|it| Some(vec![Sequence::of(from, it)])).collect();
    }
    let missing =
        from.ids().filter(|it| rows[it.index()].is_none()).map(|it| &from[it].name).join("`, `");
    if !missing.is_empty() {
        let rest =
            if from == to { "* => same` to keep" } else { "* => never` if no test should have" };
        let message = format!(
            "the mapping leaves out {}'s `{missing}`; give each a row, or end with `{rest} them",
            from.name
        );
        return Err(Diagnostic::at(file, mapping.heads[0].line, message));
    }
    mapping.rows = rows.into_iter().flatten().collect();
    Ok(mapping)
}

impl Mapping {
    fn add(&mut self, rows: &mut [Option<Vec<Sequence>>], text: &str) -> Parsed<()> {
        if let Some((pattern, right)) = text.split_once("=>") {
            let mut open = self.from.matching(pattern.trim())?;
            open.retain(|it| rows[it.index()].is_none());
            if open.is_empty() {
                return Err(format!(
                    "`{}` has a row already, and the first counts",
                    pattern.trim()
                ));
            }
            return open.into_iter().try_for_each(|it| {
                self.row(it, right.trim()).map(|row| rows[it.index()] = Some(row))
            });
        }
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let step = match (word, rest.trim()) {
            ("one", "device") => {
                self.is_for_one_device = true;
                return Ok(());
            }
            ("sequence", "threads") => Step::Sequence,
            ("reorder", rest) => Step::Reorder(self.neighbours(rest)?),
            ("merge", rest) => self.merge(rest)?,
            _ => {
                return Err("expected a row with `=>`, `reorder A ; B`, `merge A ; B`, \
                            `sequence threads` or `one device`"
                    .into());
            }
        };
        if self.to.architecture.is_none() {
            return Err(format!("a mapping to {} has only rows", self.to.name));
        } else if self.steps.len() == MOST_STEPS {
            return Err(format!("a mapping has at most {MOST_STEPS} optimisations"));
        }
        self.steps.push(step);
        Ok(())
    }

    fn neighbours(&self, text: &str) -> Parsed<[Vec<InstructionId>; 2]> {
        let (first, second) =
            text.split_once(';').ok_or("expected two instructions, with `;` between them")?;
        Ok([self.from.matching(first.trim())?, self.from.matching(second.trim())?])
    }

    fn merge(&self, text: &str) -> Parsed<Step> {
        let ends = self.neighbours(text)?;
        let kind = |ids: &Vec<InstructionId>| {
            ids.iter().map(|&it| self.from[it].kind).all_equal_value().ok()
        };
        match ends.each_ref().map(kind) {
            [
                Some(first @ (Kind::Load | Kind::Store | Kind::Update)),
                Some(second @ Kind::Load),
            ]
            | [Some(first @ Kind::Store), Some(second @ Kind::Store)]
            | [Some(first @ Kind::Fence), Some(second @ Kind::Fence)] => {
                Ok(Step::Merge(ends, [first, second]))
            }
            _ => Err("only these merge: an access and a load, two stores, or two fences".into()),
        }
    }

    fn row(&self, source: InstructionId, text: &str) -> Parsed<Vec<Sequence>> {
        let most = if self.to.architecture.is_some() { MOST_SEQUENCES } else { 1 };
        match text {
            "never" => Ok(Vec::new()),
            _ if text.split('|').count() > most => {
                Err(format!("a row for {} has at most {most} sequences", self.to.name))
            }
            _ => text.split('|').map(|it| self.sequence(source, it.trim())).collect(),
        }
    }

    fn instruction(&self, source: InstructionId, word: &str) -> Parsed<InstructionId> {
        match word {
            "same" if self.from == self.to => Ok(source),
            "same" => Err("`same` is for a mapping from a language to itself".into()),
            "" => Err("expected an instruction, `nothing` or `never`".into()),
            _ => self
                .to
                .matching(word)?
                .into_iter()
                .exactly_one()
                .map_err(|_| format!("`{word}` is more than one instruction")),
        }
    }

    fn sequence(&self, source: InstructionId, text: &str) -> Parsed<Sequence> {
        let (crate::Instruction { name, kind, .. }, mut sequence) =
            (&self.from[source], Sequence::default());
        for word in text.split(';').map(str::trim).filter(|_| text != "nothing") {
            if word == "ctrl" {
                if !self.to.has_dependencies() || self.to.has_guards() {
                    return Err(format!("a mapping to {} cannot add a branch", self.to.name));
                } else if sequence.access.is_none() || *kind == Kind::Store {
                    return Err(format!("`ctrl` must follow what `{name}` reads"));
                }
                sequence.branch.get_or_insert(sequence.after.len());
                continue;
            }
            let target = self.instruction(source, word)?;
            match (self.to[target].kind, sequence.access) {
                (Kind::Fence, None) => sequence.before.push(target),
                (Kind::Fence, Some(_)) => sequence.after.push(target),
                (_, Some(_)) => return Err("a sequence has only one access".into()),
                (own, None) if own == *kind || (*kind, own) == (Kind::Store, Kind::Update) => {
                    sequence.access = Some(target)
                }
                _ => {
                    return Err(format!(
                        "`{name}` cannot become `{word}`: an access keeps its kind, but for a store that becomes an update"
                    ));
                }
            }
            if sequence.before.len() + sequence.after.len() > MOST_FENCES {
                return Err(format!("a sequence has at most {MOST_FENCES} fences"));
            }
        }
        let count = |name| {
            sequence
                .before
                .iter()
                .chain(&sequence.after)
                .filter(|&&it| self.to[it].name == name)
                .count()
        };
        if self.to.architecture.is_none() && count("Lock") != count("Unlock") {
            return Err("a sequence must unlock what it locks".into());
        }
        if sequence.access.is_none() && *kind != Kind::Fence {
            return Err(format!("this sequence leaves out the access of `{name}`"));
        }
        Ok(sequence)
    }
}
