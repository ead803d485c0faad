//! Loading a model once for all the tests that need it in the same form.

use super::choice::{self, ModelName};
use super::dialect::{Dialect, KERNEL, KERNEL_MACROS};
use super::{Setup, unmatched};
use cat::{Consequence, Library, Origin, Statement, StatementKind, Syntax, Variants};
use graph::Declarations;
use litmus::{Architecture, Macros, Script, Surroundings, Test};
use model::{Cat, Embedded};
use source::Diagnostic;
use std::sync::{Arc, Mutex, PoisonError};

const COHERENT: Origin =
    Origin::Text { name: "<built-in>/coherent.cat", text: include_str!("coherent.cat") };

/// A model, ready for tests.
pub struct Loaded {
    /// How results name it.
    pub name: String,
    pub cat: Cat,
    /// What tests are checked against, if there is a bell file.
    pub bell: Option<Declarations>,
    /// The built-in macros, if the user gave none and the tests need them.
    pub macros: Option<&'static Macros>,
    /// Those that were asked for, and those that a built-in model needs.
    pub variants: Variants,
    /// About the options that have no effect under it.
    pub warnings: Vec<String>,
}

/// All in a test that decides its model.
#[derive(PartialEq)]
struct Key {
    architecture: Architecture,
    for_kernel: bool,
    variants: Variants,
}

/// Failures are kept too, so a broken model is read once.
type Attempt = Result<Arc<Loaded>, Diagnostic>;

/// The models so far. There are few, so a list will do.
#[derive(Default)]
pub struct Models(Mutex<Vec<(Key, Attempt)>>);

impl Models {
    pub fn get(&self, setup: &Setup, test: &Test, variants: &Variants) -> Attempt {
        let dialect = Dialect::of(test);
        dialect.check(setup, test.architecture).map_err(|it| Diagnostic::at(&test.file, 0, it))?;
        let for_kernel = dialect.is_kernel();
        let key = Key { architecture: test.architecture, for_kernel, variants: variants.clone() };
        // Held while loading, since the other workers mostly need the same model.
        let mut models = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, attempt)) = models.iter().find(|(other, _)| *other == key) {
            return attempt.clone();
        }
        let attempt = load(setup, test, variants).map(Arc::new);
        models.push((key, attempt.clone()));
        attempt
    }
}

pub fn load(setup: &Setup, test: &Test, variants: &Variants) -> Result<Loaded, Diagnostic> {
    let bell = setup.bell.clone().map(Origin::File);
    let (name, main, bell, built_in) = match choice::choose(setup, test).map_err(Diagnostic::new)? {
        ModelName::BuiltIn(model) => {
            let bell = model.bell.map(Embedded::origin).or(bell);
            (model.name.to_owned(), model.cat.origin(), bell, Some(model))
        }
        ModelName::File(file) => (file.clone(), Origin::File(file), bell, None),
    };
    // The kernel's primitives mean the same under any model, unless the user defines them.
    let lends_macros = setup.macros.is_none() && Dialect::of(test).is_kernel();
    let lender = if lends_macros { Some(*KERNEL) } else { built_in };
    let mut variants = variants.clone();
    variants.extend(lender.iter().flat_map(|model| model.variants).map(|&name| name.to_owned()));
    variants.extend(setup.coherent.then(|| "cos-opt".to_owned()));
    let macros = (lender == Some(*KERNEL) && setup.macros.is_none()).then(|| &*KERNEL_MACROS);

    let mut syntax = parse(setup, bell.as_ref(), &main, test, &variants)?;
    super::depend_on_model(&syntax);
    if let (Origin::File(file), Some(word)) = (&main, &syntax.architecture)
        && !setup.any_architecture
        && choice::is_foreign(&syntax, test.architecture)
    {
        let message = format!(
            "the model is for {word}, and the test is not; `litmus -archcheck false` runs it anyway"
        );
        return Err(Diagnostic::at(file, 0, message));
    }
    if syntax.pairs_updates && test.architecture == Architecture::C {
        variants.insert("normw".into());
    }
    let mut warnings = unmatched::warnings(setup, &name, &syntax);
    if let Some(bell) = &setup.bell
        && built_in.is_some_and(|model| model.bell.is_some())
    {
        warnings.push(format!("{bell} is not read, since {name} has a bell file of its own"));
    }
    if setup.no_axioms {
        drop_axioms(&mut syntax.statements);
    }
    // A model may hold its own declarations, as one that `weakmem models` prints does.
    let declares =
        |statement: &Statement| matches!(statement.kind, StatementKind::Instructions(..));
    let has_bell = bell.is_some() || syntax.statements.iter().any(declares);
    let cat = Cat::new(syntax).skipping(&setup.skipped);
    let bell = has_bell.then(|| cat.declarations()).transpose()?;
    Ok(Loaded { name, cat, bell, macros, variants, warnings })
}

/// The model, with the bell file and with what the test's dialect puts around it.
fn parse(
    setup: &Setup,
    bell: Option<&Origin>,
    main: &Origin,
    test: &Test,
    variants: &Variants,
) -> Result<Syntax, Diagnostic> {
    let library = Library { folders: setup.folders.clone() };
    let origin = |&Script { name, text }: &Script| Origin::Text { name, text };
    let coherent = setup.coherent.then_some(COHERENT);
    let before_main = Vec::from_iter(coherent.into_iter().chain(bell.cloned()));
    let load = |Surroundings { before, after }| {
        let [base, after] = [before, after].map(|all| Vec::from_iter(all.iter().map(origin)));
        library.load_upon(&base, &before_main, main, &after, variants)
    };
    let bare = load(Surroundings::default())?;
    let chooses_co = bare.statements.iter().any(|statement| {
        matches!(statement.kind, StatementKind::With(name, _) if bare.names.spelling(name) == "co")
    });
    match test.surroundings(chooses_co) {
        _ if bare.dialect == cat::Dialect::Memalloy => Ok(bare),
        Surroundings { before: [], after: [] } => Ok(bare),
        surroundings => load(surroundings),
    }
}

/// Flags, assertions and `undefined_unless` stay, as with herd7's `-through`.
fn drop_axioms(statements: &mut Vec<Statement>) {
    statements
        .retain(|statement| !matches!(statement.kind, StatementKind::Test(Consequence::Axiom, _)));
    for statement in statements {
        match &mut statement.kind {
            StatementKind::LetRec(_, test) => *test = None,
            StatementKind::Forall(_, _, body) => drop_axioms(body),
            StatementKind::Procedure(procedure) => drop_axioms(&mut procedure.body),
            StatementKind::Match(_, arms, otherwise) => {
                arms.iter_mut().map(|(_, body)| body).chain(otherwise).for_each(drop_axioms);
            }
            _ => {}
        }
    }
}
