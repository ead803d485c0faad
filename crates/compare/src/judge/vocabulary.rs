//! The sets and relations that a model gets from each instruction, learnt from a test of just that.

use super::Model;
use crate::execution::{Form, Part};
use crate::language::{InstructionId, Kind, Language};
use crate::test::{Listing, Style};
use litmus::{Event, EventIndex, Path, Program};
use model::Cat;
use model::formula::Meaning;
use rustc_hash::{FxHashMap, FxHashSet};
use source::Diagnostic;

/// The relations that the search defines itself, between any events.
const STRUCTURE: &[&str] = &["po", "int", "ext", "loc", "same-low-order-bits", "rf", "pco"];
const DEPENDENCIES: &[&str] = &["addr", "data", "ctrl", "branches"];

/// The names that hold events of registers or branches.
const REGISTERS: &[&str] = &["Rreg", "Wreg", "DATA", "B", "BCC", "rf-reg", "iico_data"];

/// What a model without `catdep` can see of registers, and the search does not have.
const HIDDEN: &[&str] = &["rf-reg", "iico_data", "iico_ctrl", "iico_order"];
const OPAQUE: &[&str] = &["control", "depend"];

#[derive(Clone, Default)]
pub(super) struct Set {
    pub forms: FxHashSet<Form>,
    /// The instructions whose location's initial write is in it.
    pub initial: FxHashSet<InstructionId>,
}

/// The pairs within one instruction.
#[derive(Clone, Default)]
pub(super) struct Links {
    pub pairs: FxHashSet<(Form, Part)>,
    pub has_initial_loops: bool,
}

#[derive(Clone)]
pub(super) struct Vocabulary {
    language: &'static Language,
    pub sets: FxHashMap<String, Set>,
    pub relations: FxHashMap<String, Links>,
    halved: FxHashSet<InstructionId>,
    pub has_initial_writes: bool,
    /// Whether the model computes dependencies itself, from the events of registers.
    pub has_registers: bool,
}

fn sets_of<'p>(program: &'p Program, event: &'p Event) -> impl Iterator<Item = &'p str> {
    let (reads, writes) = (event.access.reads.is_some(), event.access.writes.is_some());
    let own = [("R", reads), ("W", writes), ("M", reads || writes)];
    let named = event.sets.iter().map(|it| program.sets[usize::from(it.0)].as_str());
    named.chain(own.into_iter().filter(|it| it.1).map(|it| it.0))
}

/// The accesses and the fences of a path.
fn events<'p>(program: &Program, path: &'p Path) -> Vec<(EventIndex, &'p Event)> {
    let all = (0..).map(EventIndex).zip(&path.events);
    all.filter(|it| sets_of(program, it.1).any(|set| set == "M" || set == "F")).collect()
}

impl Vocabulary {
    /// Gives also the model's statements.
    pub fn of(model: &dyn Model, style: Style) -> Result<(Vocabulary, Cat), Diagnostic> {
        let language = style.language;
        let tests = language.ids().map(|it| Listing::single(language, it).parsed(style));
        let tests = tests.collect::<Result<Vec<_>, _>>()?;
        let cat = model.statements(&tests[0])?;
        let mut this = Vocabulary {
            language,
            sets: FxHashMap::default(),
            relations: FxHashMap::default(),
            halved: FxHashSet::default(),
            has_initial_writes: cat.syntax().dialect == cat::Dialect::Herd,
            has_registers: cat.syntax().catdep,
        };
        for (instruction, test) in language.ids().zip(&tests) {
            this.learn(instruction, &model.program(test)?).ok_or_else(|| {
                let (name, model) = (&language[instruction].name, model.name());
                Diagnostic::new(format!(
                    "under {model}, `{name}` has other events than the search knows"
                ))
            })?;
        }
        Ok((this, cat))
    }

    fn learn(&mut self, instruction: InstructionId, program: &Program) -> Option<()> {
        let declare = |name: &String| !self.sets.contains_key(name);
        self.sets.extend(Vec::from_iter(
            program.sets.iter().filter(|it| declare(it)).map(|it| (it.clone(), Set::default())),
        ));
        for name in program.relations.iter().chain(&program.classes) {
            self.relations.entry(name.clone()).or_default();
        }
        // An exclusive store can also fail.
        let path = program.threads[0].iter().max_by_key(|it| events(program, it).len())?;
        let mut own = events(program, path);
        own.sort_by_key(|it| it.1.access.reads.is_none());
        let parts: &[Part] = match (own.len(), self.language[instruction].kind) {
            (1, _) => &[Part::Whole],
            (2, Kind::Update) => &[Part::Read, Part::Write],
            _ => return None,
        };
        self.halved.extend((parts.len() == 2).then_some(instruction));
        for (&(from, event), &part) in own.iter().zip(parts) {
            let form = Form { instruction, part };
            for name in sets_of(program, event) {
                self.sets.entry(name.into()).or_default().forms.insert(form);
            }
            for (&(to, other), &end) in own.iter().zip(parts) {
                let pairs = path.pairs.iter().filter(|it| (it.1, it.2) == (from, to));
                let classes = event.classes.iter().filter(|it| other.classes.contains(it));
                let names = pairs.map(|it| &program.relations[usize::from(it.0.0)]);
                for name in names.chain(classes.map(|it| &program.classes[usize::from(it.0.0)])) {
                    self.relations.get_mut(name)?.pairs.insert((form, end));
                }
            }
        }
        for name in program.initial.events.iter().take(1).flat_map(|it| sets_of(program, it)) {
            self.sets.entry(name.into()).or_default().initial.insert(instruction);
        }
        for (label, ..) in &program.initial.pairs {
            self.relations.get_mut(&program.relations[usize::from(label.0)])?.has_initial_loops =
                true;
        }
        Some(())
    }

    pub fn sees_halves(&self, instruction: InstructionId) -> bool {
        self.halved.contains(&instruction)
    }

    /// Whether a set has only some of the language's fences, or is another name for its one fence.
    pub fn is_of_fences(&self, name: &str) -> bool {
        let is_fence = |it: &Form| it.kind(self.language) == Kind::Fence;
        let forms = self.sets.get(name).map(|it| &it.forms);
        name != "F" && forms.is_some_and(|it| !it.is_empty() && it.iter().all(is_fence))
    }

    pub fn meaning(&self, name: &str) -> Option<Meaning> {
        let is_of_registers = self.has_registers && REGISTERS.contains(&name);
        let has_dependency = self.language.has_dependencies() && DEPENDENCIES.contains(&name);
        let is_scope = self.language.scopes.as_ref().is_some_and(|it| it.relations.contains(&name));
        let is_loc = name == "vloc" && self.language.has_aliases();
        Some(match (name, self.sets.get(name), self.relations.get(name)) {
            ("IW", ..) => Meaning::Set { is_empty: !self.has_initial_writes },
            ("FW", ..) => Meaning::Set { is_empty: false },
            (_, Some(Set { forms, initial }), _) => Meaning::Set {
                is_empty: forms.is_empty() && initial.is_empty() && !is_of_registers,
            },
            _ if OPAQUE.contains(&name) || !self.has_registers && HIDDEN.contains(&name) => {
                Meaning::Opaque
            }
            (_, _, Some(links)) => {
                let is_defined = STRUCTURE.contains(&name)
                    || is_loc
                    || is_of_registers
                    || has_dependency
                    || is_scope;
                Meaning::Relation { is_empty: links.pairs.is_empty() && !is_defined }
            }
            ("int" | "ext" | "rf" | "pco", ..) => Meaning::Relation { is_empty: false },
            _ => return None,
        })
    }
}
