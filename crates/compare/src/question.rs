//! What is asked: the models, their language, and the executions that are searched.

use crate::execution::{Form, Part, Space};
use crate::judge::{Judge, JudgeId, Model};
use crate::language::{InstructionId, Kind, Language};
use crate::mapping::{Mapping, Table};
use crate::test::Style;
use litmus::Architecture;
use source::Diagnostic;

/// Which tests count.
#[derive(Clone, Debug, Default)]
pub struct Restrictions {
    /// The names of the instructions that they may have, with `*` for any text. With none, all.
    pub only: Vec<String>,
    /// Whether fences are left out of the number of events.
    pub has_free_fences: bool,
    /// Whether `deadness_requires` has no effect.
    pub ignores_deadness: bool,
}

/// The other side of a mapping.
#[derive(Clone)]
pub(crate) struct Target<'m> {
    pub mapping: Mapping,
    pub table: Table,
    /// With none, the cache machine runs the tests.
    pub judge: Option<Judge<'m>>,
}

/// What the two sides differ in, on a test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Difference {
    /// One allows an outcome that the other forbids.
    #[default]
    Outcome,
    /// Only the allowing side has a race, by which it allows anything.
    Race,
}

/// Is there a test with no race whose outcome one model forbids, and others allow of it or of its
/// compiled form?
#[derive(Clone)]
pub struct Question<'m> {
    pub(crate) difference: Difference,
    /// Whether the target is the source after one step, and not the user's.
    pub(crate) is_about_steps: bool,
    pub(crate) space: Space,
    pub(crate) forbidding: Judge<'m>,
    pub(crate) allowing: Vec<Judge<'m>>,
    pub(crate) target: Option<Target<'m>>,
    pub(crate) ignores_deadness: bool,
    /// Whether neither a model's title nor the user has named the language.
    pub(crate) guesses_language: bool,
}

fn judges<'m>(
    models: &[&'m dyn Model],
    language: &'static Language,
    first: usize,
) -> Result<Vec<Judge<'m>>, Diagnostic> {
    let pairs_updates = language.architecture == Some(Architecture::C)
        && models.iter().any(|it| it.pairs_updates());
    let style = Style { language, pairs_updates };
    (first..).zip(models).map(|(id, &model)| Judge::new(JudgeId(id), model, style)).collect()
}

/// Refuses a model that is for none of some languages, which are those of `whose`.
fn narrow(
    languages: &mut Vec<&'static Language>,
    model: &dyn Model,
    whose: &str,
) -> Result<(), Diagnostic> {
    let wanted = languages[0].name;
    languages.retain(|it| model.fits(it));
    if !languages.is_empty() {
        return Ok(());
    }
    let own =
        Language::of_tests().find(|it| model.fits(it)).map_or("another language", |it| it.name);
    let message = format!("{} is for {own}, but {whose} {wanted}", model.name());
    Err(Diagnostic { location: Some(model.head()), message })
}

/// The languages that all models are for.
fn common_languages(
    models: &[&dyn Model],
    named: Option<&'static Language>,
) -> Result<Vec<&'static Language>, Diagnostic> {
    let mut languages = named.map_or_else(|| Language::of_tests().collect(), |it| vec![it]);
    let mut whose = "the language that was asked for is".to_owned();
    for &model in models {
        let before = languages.len();
        narrow(&mut languages, model, &whose)?;
        if languages.len() < before {
            whose = format!("{} is for", model.name());
        }
    }
    Ok(languages)
}

/// For the first language that the models can be compiled for. If that is a guess, for the one in
/// which they find most of what they speak of; but a model that knows x86's fence is for x86.
fn best_judges<'m>(
    models: &[&'m dyn Model],
    languages: &[&'static Language],
    is_guess: bool,
) -> Result<Vec<Judge<'m>>, Diagnostic> {
    let is_open = is_guess && models.iter().any(|it| !it.names().is_empty());
    let line = |error: &Diagnostic| error.location.as_ref().map(|it| it.line);
    let count = |judges: &[Judge]| judges.iter().flat_map(Judge::special_sets).count();
    let is_x86 = |it: &Judge| {
        it.style.language.architecture == Some(Architecture::X86) && it.names_a_fence()
    };
    let mut best = judges(models, languages[0], 0);
    for &language in &languages[1..] {
        let is_gpu = language.scopes.is_some();
        if best.as_ref().is_ok_and(|it| !is_open || is_gpu || it.iter().any(is_x86)) {
            break;
        }
        best = match (best, judges(models, language, 0)) {
            (Ok(old), Ok(new)) if count(&new) > count(&old) => Ok(new),
            // The language in which a model gets furthest is most likely its own.
            (Err(old), new) if new.as_ref().err().is_none_or(|it| line(it) > line(&old)) => new,
            (old, _) => old,
        };
    }
    best
}

impl<'m> Question<'m> {
    /// For tests that all of `allowing` allow, and `forbidding` forbids.
    ///
    /// # Errors
    /// The models have no language in common, or one is wrong or cannot be encoded.
    pub fn between(
        allowing: &[&'m dyn Model],
        forbidding: &'m dyn Model,
        language: Option<&'static Language>,
        restrictions: &Restrictions,
    ) -> Result<Self, Diagnostic> {
        let models = [allowing, &[forbidding]].concat();
        let mut languages = common_languages(&models, language)?;
        let is_guess = languages.len() == Language::of_tests().count();
        let has_all =
            |it: &&Language| restrictions.only.iter().all(|name| it.matching(name).is_ok());
        if languages.iter().any(has_all) {
            languages.retain(has_all);
        }
        let mut judges = best_judges(&models, &languages, is_guess)?;
        let forbidding = judges.pop().expect("each model has a judge");
        let question = Question::new(judges, forbidding, None, restrictions)?;
        Ok(Question { guesses_language: is_guess, ..question })
    }

    /// For tests that `from` forbids and all of `allowing` allow, and whose compiled form `to` allows.
    ///
    /// # Errors
    /// A model is not for its side of the mapping, or is wrong or cannot be encoded.
    pub fn across(
        mapping: &'m Mapping,
        (from, to): (&'m dyn Model, Option<&'m dyn Model>),
        allowing: &[&'m dyn Model],
        restrictions: &Restrictions,
    ) -> Result<Self, Diagnostic> {
        let sources = [allowing, &[from]].concat();
        sources
            .iter()
            .try_for_each(|&it| narrow(&mut vec![mapping.from], it, "the mapping is from"))?;
        let (location, name) = (Some(mapping.heads[1].clone()), mapping.to.name);
        let judge = match (to, mapping.to.architecture) {
            (Some(to), Some(_)) => {
                narrow(&mut vec![mapping.to], to, "the mapping is to")?;
                judges(&[to], mapping.to, sources.len())?.pop()
            }
            (None, None) => None,
            (None, Some(_)) => {
                return Err(Diagnostic {
                    location,
                    message: format!("name the model of {name} with --to"),
                });
            }
            (Some(_), None) => {
                return Err(Diagnostic {
                    location,
                    message: format!("{name} is a machine, and has no model; leave out --to"),
                });
            }
        };
        let table = Table::new(mapping.to, mapping.rows.clone(), |it| {
            judge.as_ref().is_some_and(|judge| judge.sees_halves(it))
        });
        let mut judges = judges(&sources, mapping.from, 0)?;
        let forbidding = judges.pop().expect("each model has a judge");
        let restrictions = Restrictions { has_free_fences: false, ..restrictions.clone() };
        Question::new(
            judges,
            forbidding,
            Some(Target { mapping: mapping.clone(), table, judge }),
            &restrictions,
        )
    }

    fn new(
        allowing: Vec<Judge<'m>>,
        forbidding: Judge<'m>,
        target: Option<Target<'m>>,
        restrictions: &Restrictions,
    ) -> Result<Self, Diagnostic> {
        let Restrictions { ref only, has_free_fences, ignores_deadness } = *restrictions;
        let language = forbidding.style.language;
        let space = Space {
            language,
            forms: Vec::new(),
            dependencies: [false; 3],
            scopes: [false; 2],
            has_free_fences,
        };
        let mut question = Question {
            difference: Difference::Outcome,
            is_about_steps: false,
            space,
            forbidding,
            allowing,
            target,
            ignores_deadness,
            guesses_language: false,
        };
        let named = only.iter().map(|it| language.matching(it)).collect::<Result<Vec<_>, _>>();
        let named = named.map_err(Diagnostic::new)?.concat();
        for instruction in language.ids().filter(|it| only.is_empty() || named.contains(it)) {
            question.offer(instruction);
        }
        if let (Some(target), []) = (&question.target, &question.space.forms[..]) {
            let which = if only.is_empty() { "" } else { " of --only" };
            let message = format!("each instruction{which} is `never`, so there is no test");
            return Err(Diagnostic { location: Some(target.mapping.heads[0].clone()), message });
        }
        (question.space.dependencies, question.space.scopes) =
            (question.dependencies(), question.scopes());
        for judge in question.allowing.iter_mut().chain([&mut question.forbidding]) {
            if question
                .space
                .forms
                .iter()
                .any(|it| it.part == Part::Whole && judge.sees_halves(it.instruction))
            {
                judge.splitter = Some(Table::splitting(language, |it| judge.sees_halves(it)));
            }
        }
        Ok(question)
    }

    /// The judges of the source.
    pub(crate) fn judges(&self) -> impl Iterator<Item = &Judge<'m>> + Clone {
        [&self.forbidding].into_iter().chain(&self.allowing)
    }

    /// An update counts as two events if every model sees it so. OpenCL's own model has it as one.
    fn offer(&mut self, instruction: InstructionId) {
        let language = self.space.language;
        let mut is_halved = language[instruction].kind == Kind::Update
            && language.architecture != Some(Architecture::OpenCl)
            && self.judges().all(|it| it.sees_halves(instruction));
        if let Some(Target { mapping, judge, .. }) = &self.target {
            let row = &mapping.rows[instruction.index()];
            if row.is_empty() {
                return;
            }
            let stays = |access: Option<_>| {
                judge.as_ref().zip(access).is_some_and(|(judge, it)| judge.sees_halves(it))
            };
            is_halved &= mapping.steps.is_empty() && row.iter().all(|it| stays(it.access));
        }
        let parts: &[Part] = if is_halved { &[Part::Read, Part::Write] } else { &[Part::Whole] };
        self.space.forms.extend(parts.iter().map(|&part| Form { instruction, part }));
    }

    fn is_used(&self, names: &[&str]) -> bool {
        let mut judges = self.judges().chain(self.target.iter().filter_map(|it| it.judge.as_ref()));
        judges.any(|judge| names.iter().any(|it| judge.formula.uses(it)))
    }

    /// Those that a model sees, and the conditions that keep a test from racing.
    fn dependencies(&self) -> [bool; 3] {
        let language = self.space.language;
        let prevents_races = language.has_guards() && self.judges().any(Judge::knows_races);
        let control = prevents_races || self.is_used(&["ctrl", "branches", "rf-reg"]);
        [self.is_used(&["addr", "rf-reg"]), self.is_used(&["data", "rf-reg"]), control]
            .map(|it| it && language.has_dependencies())
    }

    fn scopes(&self) -> [bool; 2] {
        let Some(own) = &self.space.language.scopes else { return [false; 2] };
        let mapping = self.target.as_ref().map(|it| &it.mapping);
        let other = mapping.and_then(|it| it.to.scopes.as_ref()).unwrap_or(own);
        let [group, device] =
            [0, 1].map(|it| self.is_used(&[own.relations[it], other.relations[it]]));
        [group || mapping.is_some(), device && !mapping.is_some_and(|it| it.is_for_one_device)]
    }
}
