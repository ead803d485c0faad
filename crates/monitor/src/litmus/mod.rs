//! A short trace as a litmus test, whose condition asks for what the trace shows.

mod dialect;

pub use dialect::Dialect;

use crate::{Action, Mask, Operation, Trace};
use dialect::Syntax;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Why a trace has no test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwritable {
    /// A thread needs more registers than the dialect has.
    Registers,
    /// Accesses overlap in part, and the dialect has no instruction for the one on this line.
    Mask(u32),
    /// The model looks at dependencies, and the dialect has none.
    Times,
    /// The model lets the parts of an access take effect one by one, as those of a trace do not.
    Tearing,
}

/// Where an operation is in the test's memory.
struct Place {
    variable: String,
    offset: u32,
    /// As a power of two.
    size: usize,
}

struct Writer {
    syntax: Syntax,
    /// Whether some accesses overlap in part. Else each mask of an address is a variable.
    is_mixed: bool,
    /// A small value for each, if an instruction could not hold them all.
    renumbered: FxHashMap<u64, u64>,
    initial: Vec<String>,
    condition: Vec<String>,
}

/// The text of the test. Its threads are numbered from 0, in the order of the trace's numbers.
pub fn litmus(trace: &Trace, dialect: Dialect, name: &str) -> Result<String, Unwritable> {
    let accesses = || trace.operations.iter().filter(|it| it.action != Action::Sync);
    let is_mixed = trace.mixed_access().is_some();
    let values = || [0].into_iter().chain(accesses().flat_map(|it| [it.read, it.written])).unique();
    let is_large = !is_mixed && values().any(|it| i16::try_from(it).is_err());
    let mut writer = Writer {
        syntax: dialect.syntax(),
        is_mixed,
        renumbered: values().zip(0..).filter(|_| is_large).collect(),
        initial: Vec::new(),
        condition: Vec::new(),
    };
    let variables: Vec<_> =
        accesses().map(|it| writer.place(it).map(|it| it.variable)).try_collect()?;
    writer.initial.push(
        variables.iter().unique().map(|it| format!("{} {it};", writer.syntax.word)).join(" "),
    );
    let (finals, others): (Vec<&Operation>, Vec<&Operation>) =
        trace.operations.iter().partition(|it| it.action == Action::Final);
    let threads = others.into_iter().into_group_map_by(|it| it.thread);
    let threads = threads.into_iter().sorted_by_key(|it| it.0).enumerate();
    let mut columns: Vec<_> =
        threads.map(|(number, it)| writer.thread(number, &it.1)).try_collect()?;
    columns.extend(columns.is_empty().then(|| vec!["P0".into()]));
    for operation in finals {
        let place = writer.place(operation)?;
        if place.size != 3 {
            return Err(Unwritable::Mask(operation.line));
        }
        writer.condition.push(format!(
            "{}={}",
            place.variable,
            writer.value(operation.read, &place)
        ));
    }
    let variant = if is_mixed { "Variant=mixed\n" } else { "" };
    let condition =
        if writer.condition.is_empty() { "true".into() } else { writer.condition.join(" /\\ ") };
    let (head, initial, code) = (writer.syntax.head, writer.initial.join("\n"), table(&columns));
    Ok(format!("{head} {name}\n{variant}{{\n{initial}\n}}\n{code}exists ({condition})\n"))
}

fn table(columns: &[Vec<String>]) -> String {
    let row = |number| {
        let mut cells = columns.iter().map(|column| {
            let width = column.iter().map(String::len).max().unwrap_or(0);
            format!(" {:width$} ", column.get(number).map_or("", String::as_str))
        });
        format!("{};\n", cells.join("|"))
    };
    (0..columns.iter().map(Vec::len).max().unwrap_or(0)).map(row).collect()
}

/// The instructions of a template.
fn fill(template: &str, words: &[(&str, &str)]) -> Vec<String> {
    let text =
        words.iter().fold(template.to_owned(), |text, (name, word)| text.replace(name, word));
    text.split("; ").map(String::from).collect()
}

impl Writer {
    fn place(&self, operation: &Operation) -> Result<Place, Unwritable> {
        let (Operation { address, line, .. }, Mask(mask)) = (*operation, operation.mask);
        let (offset, bytes) = (mask.trailing_zeros(), mask.count_ones());
        if !self.is_mixed {
            let part =
                if operation.mask == Mask::ALL { String::new() } else { format!("_{offset}") };
            return Ok(Place { variable: format!("m{address}{part}"), offset: 0, size: 3 });
        }
        let is_aligned = bytes.is_power_of_two()
            && offset % bytes == 0
            && (mask >> offset).trailing_ones() == bytes;
        let place = Place { variable: format!("m{address}"), offset, size: bytes.ilog2() as usize };
        is_aligned.then_some(place).ok_or(Unwritable::Mask(line))
    }

    fn value(&self, value: u64, place: &Place) -> String {
        match self.renumbered.get(&value).copied().unwrap_or(value) >> (8 * place.offset) {
            value if self.is_mixed => format!("{value:#x}"),
            value => value.to_string(),
        }
    }

    fn thread(
        &mut self,
        number: usize,
        operations: &[&Operation],
    ) -> Result<Vec<String>, Unwritable> {
        let mut free = self.syntax.registers.clone().into_iter();
        let (mut code, mut initial) = (vec![format!("P{number}")], Vec::new());
        let (mut bases, mut in_flight) = (FxHashMap::default(), Vec::<(u64, String)>::new());
        let mut is_dependent = false;
        for operation in operations {
            if operation.action == Action::Sync {
                code.push(self.syntax.sync.into());
                continue;
            }
            let place = self.place(operation)?;
            let mut address = place.variable.clone();
            if let Some(arithmetic) = &self.syntax.arithmetic {
                if !bases.contains_key(&address) {
                    let base = free.next().ok_or(Unwritable::Registers)?;
                    initial.push(format!("{number}:{base}={address};"));
                    bases.insert(address.clone(), base);
                }
                address = bases[&address].clone();
                for (_, register) in in_flight.extract_if(.., |it| it.0 < operation.begin) {
                    code.extend(fill(arithmetic.depend_on, &[("{r}", &register)]));
                    is_dependent = true;
                }
                let sums = [
                    (is_dependent, arithmetic.add_dependencies),
                    (place.offset > 0, arithmetic.add_offset),
                ];
                for (_, template) in sums.into_iter().filter(|it| it.0) {
                    code.extend(fill(
                        template,
                        &[("{a}", &address), ("{v}", &place.offset.to_string())],
                    ));
                    address = arithmetic.computed.into();
                }
            }
            let [read, written] =
                [operation.read, operation.written].map(|it| self.value(it, &place));
            let mut result = |is_needed: bool, value: &str| {
                let Some(register) = is_needed.then(|| free.next()) else {
                    return Ok(String::new());
                };
                let register = register.ok_or(Unwritable::Registers)?;
                initial.push(format!("{} {number}:{register};", self.syntax.word));
                Ok(register).inspect(|it| self.condition.push(format!("{number}:{it}={value}")))
            };
            let register = result(operation.reads(), &read)?;
            let status = result(operation.action == Action::Update && self.syntax.can_fail, "0")?;
            let templates = match operation.action {
                Action::Load => &self.syntax.load,
                Action::Store => &self.syntax.store,
                _ => &self.syntax.update,
            };
            let half = register.replacen('X', "W", 1);
            let words = [
                ("{r}", &register),
                ("{w}", &half),
                ("{ok}", &status),
                ("{v}", &written),
                ("{a}", &address),
            ];
            let template = templates[place.size].ok_or(Unwritable::Mask(operation.line))?;
            code.extend(fill(template, &words.map(|it| (it.0, it.1.as_str()))));
            in_flight.extend(operation.reads().then_some((operation.end, register)));
        }
        self.initial.extend((!initial.is_empty()).then(|| initial.join(" ")));
        Ok(code)
    }
}

impl std::fmt::Display for Unwritable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Registers => write!(f, "a thread needs more registers than a test has"),
            Self::Times => write!(f, "tests for x86 cannot state the dependencies of times"),
            Self::Tearing => write!(f, "the model lets the bytes of a test's access come apart"),
            Self::Mask(line) => write!(f, "no instruction has the mask of line {line}"),
        }
    }
}
