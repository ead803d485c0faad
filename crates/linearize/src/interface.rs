//! The operations of a specification, and the functions of a library that stand for them.

use bytecode::{Callee, FunctionId, Op};
use llvm::{Declaration, Language, Library, Plain};
use serde::{Deserialize, Serialize};
use source::Diagnostic;

const INIT: &str = "init";

/// A built-in specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum BuiltIn {
    Queue,
    Stack,
    Set,
    Register,
}

/// The argument of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// It has none.
    Nothing,
    /// An `int` that no other call has.
    Value,
    /// An `int` that other calls may have.
    Key,
}

/// The result of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    /// It has none.
    Nothing,
    /// A `bool`.
    Flag,
    /// An `int`.
    Value,
    /// An `int` through a pointer, and whether there is one.
    Item,
}

impl Gives {
    /// What an item's place holds before the call. Arithmetic and masks with it spoil any item.
    pub const STALE_ITEM: u32 = 1_000_000_000;
}

/// What a client may call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Operation {
    pub name: String,
    pub takes: Takes,
    pub gives: Gives,
}

impl BuiltIn {
    /// Each of them.
    pub const ALL: [BuiltIn; 4] = [Self::Queue, Self::Stack, Self::Set, Self::Register];

    /// The spelling on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Queue => "queue",
            Self::Stack => "stack",
            Self::Set => "set",
            Self::Register => "register",
        }
    }

    /// The one that adds comes first, and the one that removes second.
    pub(crate) fn operations(self) -> Vec<Operation> {
        let (value, key, none) = (Takes::Value, Takes::Key, Takes::Nothing);
        let rows: &[_] = match self {
            Self::Queue => &[("enqueue", value, Gives::Nothing), ("dequeue", none, Gives::Item)],
            Self::Stack => &[("push", value, Gives::Nothing), ("pop", none, Gives::Item)],
            Self::Set => &["insert", "erase", "contains"].map(|name| (name, key, Gives::Flag)),
            Self::Register => &[("store", value, Gives::Nothing), ("load", none, Gives::Value)],
        };
        let operation =
            |&(name, takes, gives): &(&str, _, _)| Operation { name: name.into(), takes, gives };
        rows.iter().map(operation).collect()
    }
}

impl Operation {
    fn init() -> Self {
        Self { name: INIT.into(), takes: Takes::Nothing, gives: Gives::Nothing }
    }

    /// The operation that a function could be. Each `int` is taken for a value.
    fn of(function: &Declaration) -> Option<Self> {
        let gives = match function.result {
            Plain::Void => Some(Gives::Nothing),
            Plain::Bool => Some(Gives::Flag),
            Plain::Int { .. } => Some(Gives::Value),
            Plain::Optional => Some(Gives::Item),
            Plain::Pointer { .. } | Plain::Other(_) => None,
        };
        let (takes, gives) = match (&function.parameters[..], gives?) {
            ([], gives) => (Takes::Nothing, gives),
            ([Plain::Int { .. }], gives) => (Takes::Value, gives),
            ([Plain::Pointer { .. }], Gives::Flag) => (Takes::Nothing, Gives::Item),
            ([Plain::Int { .. }, Plain::Pointer { .. }], Gives::Flag) => {
                (Takes::Value, Gives::Item)
            }
            _ => return None,
        };
        Some(Self { name: function.name.clone(), takes, gives })
    }

    fn fits(&self, function: &Declaration) -> bool {
        Self::of(function).is_some_and(|it| {
            it.gives == self.gives && (it.takes == Takes::Nothing) == (self.takes == Takes::Nothing)
        })
    }

    /// How it is declared.
    fn prototype(&self, language: Language) -> String {
        let int = Plain::Int { is_signed: true };
        let place = Plain::Pointer { is_signed: true, is_reference: false };
        let argument = (self.takes != Takes::Nothing).then(|| int.clone());
        let (result, place) = match self.gives {
            Gives::Nothing => (Plain::Void, None),
            Gives::Flag => (Plain::Bool, None),
            Gives::Value => (int, None),
            Gives::Item => (Plain::Bool, Some(place)),
        };
        prototype(&self.name, &Vec::from_iter(argument.into_iter().chain(place)), &result, language)
    }
}

fn prototype(name: &str, parameters: &[Plain], result: &Plain, language: Language) -> String {
    let spell = |ty: &Plain| {
        let (c, rust) = match ty {
            Plain::Void => ("void", "()"),
            Plain::Bool => ("bool", "bool"),
            Plain::Int { .. } => ("int", "i32"),
            Plain::Pointer { .. } => ("int *", "&mut i32"),
            Plain::Optional => ("", "Option<i32>"),
            Plain::Other(name) => (&**name, &**name),
        };
        String::from(if language == Language::Rust { rust } else { c })
    };
    let list = Vec::from_iter(parameters.iter().map(spell)).join(", ");
    match (language, result) {
        (Language::Rust, Plain::Void) => format!("`fn {name}({list})`"),
        (Language::Rust, _) => format!("`fn {name}({list}) -> {}`", spell(result)),
        (Language::C, _) if list.is_empty() => format!("`{} {name}(void)`", spell(result)),
        _ => format!("`{} {name}({list})`", spell(result)),
    }
}

/// The functions of one library.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub init: Option<Declaration>,
    /// For each operation.
    pub functions: Vec<Declaration>,
}

/// Finds the operations in a library. `asker` is the specification, as a message names it.
pub(crate) fn bind(
    library: &Library,
    operations: &[Operation],
    asker: &str,
) -> Result<Binding, Diagnostic> {
    let language = library.language;
    let all = Vec::from_iter(operations.iter().map(|it| it.prototype(language))).join(", ");
    let init = Operation::init();
    let expected =
        format!("{asker} calls {all}, and first {} if there is one", init.prototype(language));
    let find = |operation: &Operation| {
        let named = || offered(library, &operation.name);
        match (named().find(|it| operation.fits(it)), named().next()) {
            (None, Some(other)) => {
                let found = prototype(&other.name, &other.parameters, &other.result, language);
                let wanted = operation.prototype(language);
                let message = format!("{found} has the wrong type: expected {wanted}\n{expected}");
                Err(Diagnostic { location: library.program.locate(other.site), message })
            }
            (found, _) => Ok(found.cloned()),
        }
    };
    let require = |operation: &Operation| {
        find(operation)?.ok_or_else(|| {
            let place = match language {
                Language::C => "not `static` or `inline`",
                Language::Cpp => "in no class or namespace, and not `static` or `inline`",
                Language::Rust => "at the top level, and not generic or `#[inline]`",
            };
            let (name, wanted) = (&operation.name, operation.prototype(language));
            let message = format!(
                "the operation `{name}` is missing: expected {wanted}, {place}\n{expected}"
            );
            about(library, message)
        })
    };
    let functions = operations.iter().map(require).collect::<Result<_, _>>()?;
    Ok(Binding { init: find(&init)?, functions })
}

/// The functions of this name that a client can call.
fn offered<'l>(library: &'l Library, name: &str) -> impl Iterator<Item = &'l Declaration> {
    library.functions.iter().filter(move |it| it.name == name && !it.is_local)
}

/// A message about a library as a whole.
pub(crate) fn about(library: &Library, message: impl Into<String>) -> Diagnostic {
    Diagnostic::at(library.files[0].display().to_string(), 0, message)
}

/// The operations of a reference implementation: its functions but for `init`, `main`, the `static`
/// ones and those that only serve the others. Each name of a built-in specification is one, and so is
/// each that the library offers too.
pub(crate) fn operations_of(
    reference: &Library,
    library: &Library,
) -> Result<Vec<Operation>, Diagnostic> {
    let built_in = Vec::from_iter(BuiltIn::ALL.into_iter().flat_map(BuiltIn::operations));
    let namesake = |name: &str| built_in.iter().find(|it| it.name == name);
    let helpers = Vec::from_iter(reference.functions.iter().flat_map(|it| callees(reference, it)));
    let mut functions = Vec::from_iter(reference.functions.iter().filter(|it| {
        let is_offered = Operation::of(it).is_some() && offered(library, &it.name).next().is_some();
        let is_helper = helpers.contains(&it.id) && namesake(&it.name).is_none() && !is_offered;
        !(it.is_local || is_helper || matches!(&*it.name, INIT | "main"))
    }));
    functions.sort_by_key(|it| reference.program.locate(it.site).map(|at| at.line));
    let operation = |it: &Declaration| Operation::of(it).ok_or_else(|| unfit(reference, it));
    let mut operations: Vec<_> = functions.into_iter().map(operation).collect::<Result<_, _>>()?;
    if operations.is_empty() {
        let example = built_in[0].prototype(reference.language);
        let message =
            format!("the specification has no operation: expected functions such as {example}");
        return Err(about(reference, message));
    }
    // What is asked about an `int` depends on whether another call has had it.
    let asks = |it: &Operation| {
        let only_adds = namesake(&it.name).is_some_and(|it| it.takes == Takes::Value);
        it.takes != Takes::Nothing && it.gives != Gives::Nothing && !only_adds
    };
    if operations.iter().any(asks) {
        let taking = operations.iter_mut().filter(|it| it.takes == Takes::Value);
        taking.for_each(|it| it.takes = Takes::Key);
    }
    Ok(operations)
}

/// Refuses a reference implementation that has only a part of the library's built-in interface.
pub(crate) fn require_whole(
    library: &Library,
    reference: &Library,
    operations: &[Operation],
) -> Result<(), Diagnostic> {
    let is_specified = |it: &Operation| operations.iter().any(|own| own.name == it.name);
    let is_offered = |it: &Operation| offered(library, &it.name).any(|own| it.fits(own));
    let interfaces = BuiltIn::ALL.into_iter().map(BuiltIn::operations);
    let mut begun =
        interfaces.filter(|all| all.iter().all(is_offered) && all.iter().any(is_specified));
    let Some(missing) = begun.find_map(|all| all.into_iter().find(|it| !is_specified(it))) else {
        return Ok(());
    };
    let (name, wanted) = (&missing.name, missing.prototype(reference.language));
    let message = format!(
        "the operation `{name}` is missing from the specification: expected {wanted}, as in the library"
    );
    Err(about(reference, message))
}

fn callees(library: &Library, caller: &Declaration) -> Vec<FunctionId> {
    if caller.name == "main" {
        return Vec::new();
    }
    let body = library.program.lower(caller.id);
    let callee = |op: &Op| match op {
        Op::Call(call) => match call.callee {
            Callee::Direct(id) if id != caller.id => Some(id),
            _ => None,
        },
        _ => None,
    };
    body.blocks.iter().flat_map(|block| &block.body).filter_map(|it| callee(&it.op)).collect()
}

fn unfit(reference: &Library, function: &Declaration) -> Diagnostic {
    let Declaration { name, parameters, result, site, .. } = function;
    let found = prototype(name, parameters, result, reference.language);
    let message = format!(
        "{found} of the specification cannot be an operation: expected at most one `int` argument, \
         and as the result nothing, a `bool`, an `int`, or a `bool` with an `int` through a pointer"
    );
    Diagnostic { location: reference.program.locate(*site), message }
}
