//! A run of the protocol on the plain machine, with the account of its stores.

use crate::murphi::machine::{Cell, Halt, Machine};
use crate::murphi::{Mark, Role, Rule, SiteId};
use crate::product::MOST_WAITING;
use crate::{Event, Protocol, Step};

/// A mark that cannot be right.
#[derive(Clone, Debug)]
pub enum Misuse {
    /// An index into the events.
    Stray(usize),
    /// With the mark's line.
    Wrong(u32, String),
}

#[derive(Clone)]
pub struct Run<'a> {
    protocol: &'a Protocol,
    pub machine: Machine<'a>,
    /// Each rule that has fired, with its arguments.
    fired: Vec<(&'a Rule, Vec<i64>)>,
    pub events: Vec<Event>,
    /// The stores that have not committed, oldest first.
    pub waiting: Vec<Event>,
    /// The first.
    pub misuse: Option<Misuse>,
    /// The last value that was handed out, if each store gets its own.
    newest: Option<i64>,
}

impl<'a> Run<'a> {
    pub fn new(protocol: &'a Protocol, has_fresh_values: bool) -> Self {
        Run {
            protocol,
            machine: Machine::new(&protocol.program, protocol.signature.value),
            fired: Vec::new(),
            events: Vec::new(),
            waiting: Vec::new(),
            misuse: None,
            newest: has_fresh_values.then_some(protocol.signature.initial),
        }
    }

    pub fn fire(&mut self, rule: &'a Rule, mut arguments: Vec<i64>) -> Result<(), Halt> {
        let Protocol { program, signature, .. } = self.protocol;
        for (parameter, argument) in rule.context.parameters.iter().zip(&mut arguments) {
            if let Some(newest) = self.newest.as_mut().filter(|_| !rule.is_start)
                && program[parameter.variable].ty == signature.value
            {
                *newest += 1;
                *argument = *newest;
            }
        }
        let result = self.machine.fire(rule, &arguments);
        for (site, cells) in std::mem::take(&mut self.machine.marks) {
            let misuse = self.account(site, &cells).err();
            self.misuse = self.misuse.take().or(misuse);
        }
        self.fired.push((rule, arguments));
        self.take_back_unused_values();
        result
    }

    /// A ruleset over values often has rules that store nothing. This keeps the numbers small.
    fn take_back_unused_values(&mut self) {
        let Protocol { program, signature, .. } = self.protocol;
        let Some(newest) = &mut self.newest else { return };
        let state = program.variables.iter().filter(|it| matches!(it.role, Role::State));
        let mut types = Vec::new();
        state.for_each(|it| program.push_cell_types(it.ty, &mut types));
        let cells = self.machine.state().into_iter().zip(types);
        let held = cells.filter(|it| it.1 == signature.value).filter_map(|it| it.0);
        let marked =
            self.events.iter().map(|it| signature.initial.saturating_add_unsigned(it.value));
        *newest = held.chain(marked).fold(signature.initial, i64::max);
    }

    fn account(&mut self, site: SiteId, cells: &[Cell]) -> Result<(), Misuse> {
        let Protocol { program, signature, .. } = self.protocol;
        let (mark, line) = (program[site].mark, program[site].line);
        let wrong = |message: &str| Misuse::Wrong(line, message.to_owned());
        let index = |at: usize, ty, what| match cells.get(at) {
            None => Ok(0),
            Some(&cell) => (program.values(ty).position(|it| Some(it) == cell)).ok_or_else(|| {
                wrong(&format!("the {what} of this mark is undefined or out of range"))
            }),
        };
        let (core, address) =
            (index(0, signature.core, "core")?, index(1, signature.address, "address")?);
        let defined =
            cells.get(2).map_or(Some(0), |cell| Some((*cell)?.abs_diff(signature.initial)));
        let event = Event {
            mark,
            core,
            address,
            value: defined.unwrap_or(0),
            step: self.fired.len(),
            line,
        };
        let is_its_store =
            |it: &Event| (it.mark, it.address, it.value) == (Mark::Store, address, event.value);
        self.events.push(event);
        match mark {
            Mark::Load
                if defined.is_none()
                    || event.value != 0 && !self.events.iter().any(is_its_store) =>
            {
                return Err(Misuse::Stray(self.events.len() - 1));
            }
            Mark::Load | Mark::Fence => {}
            Mark::Store
                if self.waiting.iter().filter(|it| it.core == core).count() == MOST_WAITING =>
            {
                return Err(wrong(&format!(
                    "more than {MOST_WAITING} stores of one core have not entered `co`; a \
                     mark_commit may be missing"
                )));
            }
            Mark::Store => self.waiting.push(event),
            Mark::Commit => {
                let at = self.waiting.iter().position(|it| it.core == core && is_its_store(it));
                self.waiting.remove(at.filter(|_| defined.is_some()).ok_or_else(|| {
                    wrong(
                        "no store waits that has this core, address and value; each store commits \
                         once, after its mark_store",
                    )
                })?);
            }
        }
        Ok(())
    }

    /// Runs it again, to see what each step changes.
    pub fn steps(&self) -> Vec<Step> {
        let program = &self.protocol.program;
        let state = program.variables.iter().filter(|it| matches!(it.role, Role::State));
        let parts = Vec::from_iter(state.flat_map(|it| program.parts(&it.name, it.ty)));
        let mut machine = Machine::new(program, self.protocol.signature.value);
        let step = |(rule, arguments): &(&Rule, Vec<i64>)| {
            let before = machine.state();
            // Only the last step can halt, and what it did until then is shown.
            let _ = machine.fire(rule, arguments);
            let changed = parts.iter().zip(before.into_iter().zip(machine.state()));
            let changes = changed
                .filter(|(_, (old, new))| old != new)
                .map(|((name, ty), (_, new))| (name.clone(), new.map(|it| program.spell(*ty, it))));
            let variables = rule.context.parameters.iter().map(|it| &program[it.variable]);
            let parameters = variables
                .zip(arguments)
                .map(|(it, &value)| (it.name.clone(), program.spell(it.ty, value)));
            Step {
                rule: rule.name.clone(),
                line: rule.line,
                parameters: parameters.collect(),
                changes: changes.collect(),
            }
        };
        self.fired.iter().map(step).collect()
    }
}
