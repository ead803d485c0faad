//! Random models, by the rules of `grammar`.
//!
//! Most random axioms forbid everything or nothing. So a model starts with flags only, and those
//! that tell its executions of one test apart then become its axioms.

use super::grammar::*;
use super::{Execution, Feature};
use fastrand::Rng;
use std::collections::BTreeSet;
use std::fmt;

/// A model, as the lines of its text.
#[derive(Clone, Debug)]
pub struct RandomModel {
    lines: Vec<String>,
}

struct Writer<'a> {
    rng: &'a mut Rng,
    features: &'a mut BTreeSet<Feature>,
    text: String,
    /// The names that holes may use, each with the letter of its type.
    names: Vec<(char, String)>,
    numbers: usize,
}

impl Writer<'_> {
    fn pick(&mut self, rules: &[Rule]) -> &'static str {
        let mut left = self.rng.u32(..rules.iter().map(|rule| rule.0).sum::<u32>());
        let mut rules = rules.iter();
        loop {
            let &(weight, feature, text) = rules.next().expect("the weights add up");
            if left < weight {
                self.features.insert(feature);
                return text;
            }
            left -= weight;
        }
    }

    fn expand(&mut self, rules: &[Rule], depth: i32) {
        let rule = self.pick(rules);
        self.numbers += 1;
        self.write(rule, self.numbers, depth);
    }

    /// Writes a rule whose new names have this number.
    fn write(&mut self, rule: &str, number: usize, depth: i32) {
        let name = |digit: char| format!("v{number}_{digit}");
        let mut outer = self.names.len();
        let mut characters = rule.chars();
        while let Some(character) = characters.next() {
            let mut next = || characters.next().expect("a rule is well formed");
            match character {
                '$' => match next() {
                    digit @ '0'..='9' => self.text += &name(digit),
                    letter @ ('m' | 'a') => {
                        let step = self.pick(if letter == 'm' { MAPS } else { FOLDS });
                        self.write(step, number, depth);
                    }
                    letter => self.hole(letter, depth),
                },
                '«' | '‹' => match next() {
                    '»' => self.names.truncate(outer),
                    letter => {
                        self.names.push((letter, name(next())));
                        outer += usize::from(next() == '›');
                    }
                },
                other => self.text.push(other),
            }
        }
        self.names.truncate(outer);
    }

    fn hole(&mut self, letter: char, depth: i32) {
        let (leaves, others) = match letter {
            'r' => (RELATION_LEAVES, RELATIONS),
            's' => (SET_LEAVES, SETS),
            'd' => (DYNAMIC_LEAVES, DYNAMIC_LEAVES),
            'f' => (FAMILY_LEAVES, FAMILIES),
            'w' => return self.expand(SMALL_SETS, 0),
            'i' => return self.expand(ACCUMULATORS, 0),
            't' => return self.expand(TESTS, depth),
            _ => return self.expand(COMPARISONS, 0),
        };
        let names = Vec::from_iter(
            self.names
                .iter()
                .rev()
                .filter(|name| name.0 == if letter == 'd' { 'r' } else { letter }),
        );
        if depth > 0 && self.rng.usize(..5) < 3 {
            self.expand(others, depth - 1);
        } else if !names.is_empty() && self.rng.bool() {
            // The newest names are the likeliest, so that most definitions are used.
            let place = self.rng.usize(..names.len()).min(self.rng.usize(..names.len()));
            self.text += &names[place].1;
        } else {
            self.expand(leaves, depth - 1);
        }
    }
}

impl RandomModel {
    /// A model in which every check is a flag.
    pub(super) fn generate(rng: &mut Rng, features: &mut BTreeSet<Feature>) -> Self {
        let text = "\"random\"\ninclude \"cross.cat\"\nenum side = 'one || 'other\n".to_owned();
        let mut writer = Writer { rng, features, text, names: Vec::new(), numbers: 0 };
        writer.expand(PRELUDES, 0);
        for _ in 0..writer.rng.usize(1..=4) {
            writer.text.push('\n');
            let depth = writer.rng.i32(1..=2);
            writer.expand(STATEMENTS, depth);
            for _ in 0..writer.rng.usize(3..=8) {
                writer.text += "\n?";
                let depth = writer.rng.i32(0..=2);
                writer.hole('t', depth);
            }
        }
        let line = |(place, line): (usize, &str)| match line.strip_prefix('?') {
            Some(test) => format!("flag {test} as c{place}"),
            None => line.to_owned(),
        };
        Self {
            lines: writer.text.lines().filter(|l| !l.is_empty()).enumerate().map(line).collect(),
        }
    }

    /// Turns some flags into other checks, and gives the executions that are left. Some always are.
    pub(super) fn sharpen<'e>(
        &mut self,
        mut executions: Vec<&'e Execution>,
        rng: &mut Rng,
        features: &mut BTreeSet<Feature>,
    ) -> Vec<&'e Execution> {
        for (place, line) in self.lines.iter_mut().enumerate() {
            let Some(test) = line.strip_prefix("flag ") else { continue };
            let name = format!("c{place}");
            let raised = executions.iter().filter(|it| it.remarks.flags.contains(&name)).count();
            let divides = raised > 0 && raised < executions.len();
            let negated = if divides { rng.usize(..3) == 0 } else { raised == 0 };
            let sign = if negated { "~" } else { "" };
            *line = match rng.usize(..if divides { 10 } else { 24 }) {
                10.. => String::new(),
                0 => {
                    features.insert(Feature::Undefined);
                    format!("undefined_unless {sign}{test}")
                }
                1 => format!("flag {sign}{test}"),
                2..=5 if !divides => format!("flag {}{test}", if negated { "" } else { "~" }),
                _ => {
                    features.extend(negated.then_some(Feature::NegatedAxiom));
                    executions.retain(|it| it.remarks.flags.contains(&name) != negated);
                    format!("{sign}{test}")
                }
            };
        }
        self.lines.retain(|line| !line.is_empty());
        executions
    }

    /// Models with a line less, or with a part in brackets made simpler. Most are not well formed.
    pub(super) fn simpler(&self) -> Vec<Self> {
        let mut models = Vec::new();
        for length in [5, 3, 2, 1] {
            for end in (length..=self.lines.len()).rev() {
                let lines = [&self.lines[..end - length], &self.lines[end..]].concat();
                models.push(Self { lines });
            }
        }
        for (place, line) in self.lines.iter().enumerate() {
            for group in groups(line) {
                let inner = &line[group.start + 1..group.end - 1];
                let parts = groups(inner).into_iter().map(|part| &inner[part]);
                let words = inner.split([' ', ';', '(', ')']).filter(|word| word.starts_with('v'));
                for part in ["0", "rf", "po", "W", "{0}"].into_iter().chain(parts).chain(words) {
                    let mut model = self.clone();
                    model.lines[place].replace_range(group.clone(), &format!(" {part}"));
                    models.extend((part.len() + 1 < group.len()).then_some(model));
                }
            }
        }
        models
    }
}

/// The parts in parentheses, the longest first.
fn groups(text: &str) -> Vec<std::ops::Range<usize>> {
    let (mut open, mut groups) = (Vec::new(), Vec::new());
    for (place, character) in text.char_indices() {
        match character {
            '(' => open.push(place),
            ')' => groups.extend(open.pop().map(|start| start..place + 1)),
            _ => {}
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

impl fmt::Display for RandomModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
