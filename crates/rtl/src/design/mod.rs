//! A processor: its description, its transition system, and its axioms.

mod clock;
mod description;
mod expression;
mod memories;
mod probe;
mod yosys;

pub(crate) use description::{Description, Text};
pub(crate) use probe::Subject;
pub use yosys::Tools;

use btor::{Node, Operation, Sort, System};
use description::{Level, Source};
use expression::Expression;
use itertools::Itertools;
use source::{Diagnostic, FileKind};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use uspec::{Files, Stage};

/// The relations that differ from run to run, and that no signal gives.
const COMMUNICATION: [&str; 9] = ["rf", "rfe", "rfi", "co", "coe", "coi", "fr", "fre", "fri"];

/// A processor, with its reset and its fixed inputs attached, and no test yet.
#[derive(Debug)]
pub struct Design {
    /// The orderings that it should keep.
    pub uarch: uspec::Design,
    pub(crate) source: Source,
    pub(crate) description: Description,
    pub(crate) system: System,
    /// Holds in the cycles of reset.
    pub(crate) resets: Node,
    /// With its level in the first half of a cycle.
    pub(crate) clock: Option<(Node, bool)>,
    pub(crate) stages: BTreeMap<Stage, Text>,
    sizes: HashMap<String, u32>,
    doubts: Vec<String>,
}

/// A transition system, and what only Verilog tells of it.
#[derive(Default)]
struct Loaded {
    system: System,
    clock: Option<(Node, bool)>,
    sizes: HashMap<String, u32>,
    doubts: Vec<String>,
}

impl Design {
    /// The most cycles of a bounded search.
    pub const MOST_CYCLES: u32 = Description::MOST_CYCLES;

    /// Reads a `DESIGN.toml` and all that it names, with Yosys if there is Verilog.
    ///
    /// # Errors
    /// A file is missing or wrong, Yosys is missing, or the design lacks a signal.
    pub fn read(path: &Path, tools: &Tools, read: Files) -> Result<Design, Diagnostic> {
        let source = Source { path: path.to_owned(), text: read(FileKind::Description, path)? };
        let description = source.parse()?;
        description.validate(&source)?;
        let uarch = uspec::Design::read(&source.beside(&description.uarch), read)?;
        if let Some(name) = COMMUNICATION.iter().find(|it| uarch.asks_about(it)) {
            let message =
                format!("axioms that ask for `{name}` are not supported on RTL: use SameData");
            return Err(Diagnostic::at(&uarch.file, 0, message));
        }
        let stages = description.stages.iter().map(|(name, text)| {
            let missing = || format!("{} has no stage `{}`", uarch.file, name.get_ref());
            let stage = uarch.stage(name.get_ref()).ok_or_else(|| source.error(name, missing()))?;
            Ok::<_, Diagnostic>((stage, text.clone()))
        });
        let stages = stages.try_collect()?;
        let Loaded { mut system, clock, sizes, doubts } =
            transition_system(&source, &description, tools, read)?;
        let reset = &description.reset.input;
        if clock.is_some_and(|it| system.names.get(reset.get_ref()) == Some(&it.0)) {
            return Err(source.error(reset, format!("`{}` is the clock", reset.get_ref())));
        }
        let resets = drive_inputs(&source, &description, &mut system)?;
        let design =
            Design { uarch, source, description, system, resets, clock, stages, sizes, doubts };
        design.try_expressions()?;
        Ok(design)
    }

    /// The depth of a bounded search, if the description chooses one.
    pub fn depth(&self) -> Option<u32> {
        self.description.depth.as_ref().map(|it| *it.get_ref())
    }

    /// How many conditions leave runs out: those of the description, and those of the design.
    pub fn assumptions(&self) -> usize {
        self.description.assume.len() + self.system.constraints.len()
    }

    /// Signs that the description or the Verilog has a mistake.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        let blind = self
            .expected_stages()
            .map(|it| (it, &self.stages[&it]))
            .filter(|it| !it.1.get_ref().contains('$'));
        let blind = blind.map(|(stage, text)| {
            let name = &self.uarch.stages[&stage];
            let message =
                format!("`{name}` has no `$pc` or the like, so all instructions reach it at once");
            self.source.error(text, message).to_string()
        });
        self.doubts.iter().cloned().chain(blind)
    }

    /// How many words a memory has.
    pub(crate) fn words(&self, name: &str, memory: Node) -> usize {
        self.sizes.get(name).map_or(self.system.sort(memory).words(), |&it| it as usize)
    }

    /// The stages that the description says can happen: all but those that are `0`.
    pub fn expected_stages(&self) -> impl Iterator<Item = Stage> {
        self.stages.iter().filter(|it| it.1.get_ref().trim() != "0").map(|it| *it.0)
    }

    /// So that a mistake shows at once, also on a core that no test uses.
    fn try_expressions(&self) -> Result<(), Diagnostic> {
        let (description, mut system) = (&self.description, self.system.clone());
        for core in 0..description.cores() {
            let properties = crate::program::PROPERTIES.map(|it| (it, 0)).to_vec();
            let subject = Subject { core, place: 0, properties };
            for text in description.expressions() {
                self.probe(&mut system, text, &subject)?;
            }
            let memories = [&description.code.memory, &description.data.memory];
            for text in memories.into_iter().chain(&description.code.registers) {
                self.memory(text, core)?;
            }
        }
        Ok(())
    }

    /// Adds the word of an expression to a copy of the system.
    pub(crate) fn probe(
        &self,
        system: &mut System,
        text: &Text,
        subject: &Subject,
    ) -> Result<Node, Diagnostic> {
        Expression::parse(&subject.fill(text.get_ref()))
            .and_then(|(expression, _)| subject.word(system, &expression))
            .map_err(|cause| self.source.error(text, cause))
    }

    /// A memory into which a test can be loaded.
    pub(crate) fn memory(&self, text: &Text, core: u32) -> Result<Node, Diagnostic> {
        let name = Subject::of_core(core).fill(text.get_ref());
        let node = probe::signal(&self.system, &name).map_err(|it| self.source.error(text, it))?;
        match (self.system.operation(node), self.system.sort(node)) {
            (Operation::State { next: Some(_), .. }, Sort { width: 32, index: Some(_) }) => {
                Ok(node)
            }
            _ => Err(self.source.error(text, format!("`{name}` is not a memory of 32-bit words"))),
        }
    }
}

fn transition_system(
    source: &Source,
    description: &Description,
    tools: &Tools,
    read: Files,
) -> Result<Loaded, Diagnostic> {
    let verilog = match (&description.verilog, &description.btor2) {
        (Some(verilog), None) => verilog,
        (None, Some(_)) if !tools.defines.is_empty() => {
            return Err(source.refuse("--define needs Verilog, and this design is in BTOR2"));
        }
        (None, Some(path)) => {
            let path = source.beside(path);
            let text = read(FileKind::Btor2, &path)?;
            let system = btor::parse(&path.to_string_lossy(), &text)?;
            let is_bad =
                |it: &str| !it.starts_with(';') && it.split_whitespace().nth(1) == Some("bad");
            let doubt = (text.lines().any(is_bad))
                .then(|| "the design has `bad` properties, which are not checked".to_owned());
            return Ok(Loaded { system, doubts: Vec::from_iter(doubt), ..Loaded::default() });
        }
        _ => return Err(source.refuse("give the design either as `[verilog]` or as `btor2`")),
    };
    let (cores, mut signals) = (0..description.cores(), Vec::new());
    for text in description.expressions() {
        let subjects = cores.clone().cartesian_product(cores.clone());
        let subjects = subjects.map(|(core, place)| Subject { place, ..Subject::of_core(core) });
        for filled in subjects.map(|it| it.fill(text.get_ref())).unique() {
            signals.extend(Expression::parse(&filled).map_err(|it| source.error(text, it))?.1);
        }
    }
    let signals = signals.into_iter().unique().collect_vec();
    let yosys::Translation { btor2, clock, sizes, doubts } =
        yosys::translate(source, verilog, tools, &signals)?;
    let system = btor::parse("", &btor2).map_err(|it| source.refuse(it.message))?;
    if let Some(clock) = clock.as_ref().filter(|it| signals.contains(&it.signal)) {
        return Err(
            source.refuse(format!("an expression cannot ask for the clock `{}`", clock.signal))
        );
    }
    let clock = clock.map(|it| it.input(&system).map(|node| (node, it.is_rising)));
    Ok(Loaded { clock: clock.transpose().map_err(|it| source.refuse(it))?, system, sizes, doubts })
}

/// Fixes the inputs that have a value, and drives the reset. Gives the bit that holds during it.
fn drive_inputs(
    source: &Source,
    description: &Description,
    system: &mut System,
) -> Result<Node, Diagnostic> {
    let input = |system: &System, name: &Text| {
        let node = probe::signal(system, name.get_ref()).map_err(|it| source.error(name, it))?;
        match (system.operation(node), system.sort(node).index) {
            (Operation::Input, None) => Ok(node),
            _ => Err(source.error(name, format!("`{}` is not a free input", name.get_ref()))),
        }
    };
    let (reset, name) = (input(system, &description.reset.input)?, &description.reset.input);
    if system.width(reset) != 1 {
        return Err(source.error(name, format!("`{}` has more than one bit", name.get_ref())));
    }
    let is_high = description.reset.active == Level::High;
    system.hold(reset, is_high, description.reset_cycles());
    for (name, &value) in &description.inputs {
        let node = input(system, name)?;
        if value.checked_shr(system.width(node)).is_some_and(|rest| rest != 0) {
            return Err(source.error(name, format!("{value} does not fit `{}`", name.get_ref())));
        }
        system.redefine(node, Operation::Constant(value.into()));
    }
    Ok(if is_high { reset } else { system.not(reset) })
}
