//! PTX and OpenCL as a list of statements, with orders and scopes in place of sets.

use super::code::{self, Listing, Place, Rendezvous, Sets, Update};
use super::program::Gpu;
use crate::Program;
use crate::executable::{Barrier, Change, Home, Mode, Operand, Operation, Order, Pointer};
use crate::executable::{RegisterId, Routine, Scope, Statement};
use crate::machine::Register;
use source::Diagnostic;

/// `CON` is also the constant proxy of PTX, which [`Exporter::mode`] has refused by then.
const ORDERS: [(&str, Order); 6] = [
    ("RLX", Order::Relaxed),
    ("CON", Order::Acquire),
    ("ACQ", Order::Acquire),
    ("REL", Order::Release),
    ("ACQ_REL", Order::AcquireRelease),
    ("SC", Order::Sequential),
];

const SCOPES: [(&str, Scope); 5] = [
    ("WI", Scope::Group),
    ("WG", Scope::Group),
    ("CTA", Scope::Group),
    ("DV", Scope::Device),
    ("GPU", Scope::Device),
];

const PROXIES: [(&str, &str); 4] = [
    ("TEX", "the texture proxy"),
    ("SUR", "the surface proxy"),
    ("CON", "the constant proxy"),
    ("ALIAS", "a proxy fence"),
];

type Exported<T> = Result<T, String>;

struct Exporter<'a> {
    gpu: &'a Gpu,
    program: &'a Program,
    /// Two registers for results that the test does not keep.
    spare: [RegisterId; 2],
}

pub(super) fn routine(gpu: &Gpu, program: &Program, it: &Listing) -> Result<Routine, Diagnostic> {
    let named = it.registers.len() as u32;
    let exporter = Exporter { gpu, program, spare: [named, named + 1].map(RegisterId) };
    let statement = |&code::Instruction { line, ref operation }| match exporter.operation(operation)
    {
        Ok(operation) => Ok(Statement { line, operation }),
        Err(what) => Err(gpu.frame.error(line, format!("{what} cannot be run"))),
    };
    Ok(Routine {
        home: Home { device: it.device, group: it.group },
        registers: named + 2,
        statements: it.instructions.iter().map(statement).collect::<Result<_, _>>()?,
    })
}

fn id(register: Register) -> RegisterId {
    RegisterId(register.0.into())
}

fn find<T: Copy>(table: &[(&str, T)], sets: &Sets) -> Option<T> {
    table.iter().find(|row| sets.contains(&row.0)).map(|row| row.1)
}

impl Exporter<'_> {
    fn operation(&self, operation: &code::Operation) -> Exported<Operation> {
        let both = |sides: &[code::Operand; 2]| sides.each_ref().map(|it| self.operand(it));
        Ok(match operation {
            code::Operation::Move(to, from) => Operation::Move(id(*to), self.operand(from)),
            code::Operation::Compute(to, operation, sides) => {
                Operation::Compute(id(*to), *operation, both(sides))
            }
            code::Operation::Load(to, place, sets) => {
                let mode = self.mode(sets)?;
                Operation::Load(id(*to), self.pointer(place)?, mode)
            }
            code::Operation::Store(place, value, sets) => {
                let mode = self.mode(sets)?;
                Operation::Store(self.pointer(place)?, self.operand(value), mode)
            }
            code::Operation::Update(update) => self.update(update)?,
            code::Operation::Fence(sets) => match self.mode(sets)? {
                Mode { order: Order::Plain, .. } => return Err("a proxy fence".into()),
                mode => Operation::Fence(mode),
            },
            code::Operation::Barrier(rendezvous) => Operation::Barrier(barrier(rendezvous)?),
            code::Operation::Jump(jump) => {
                Operation::Jump(jump.condition.as_ref().map(|it| (it.0, both(&it.1))), jump.target)
            }
        })
    }

    fn update(&self, update: &Update) -> Exported<Operation> {
        let (read, write) = (self.mode(&update.read)?, self.mode(&update.write)?);
        let change = match &update.change {
            code::Change::Replace => Change::Replace,
            code::Change::Apply(operation) => Change::Apply(*operation),
            code::Change::ReplaceOrKeep(expected) => Change::Compare {
                expected: self.operand(expected),
                failure: read.order,
                is_weak: false,
                success: self.spare[1],
            },
            code::Change::ReplaceOrFail { expected, failure, weak, success } => Change::Compare {
                expected: self.operand(expected),
                failure: self.mode(failure)?.order,
                is_weak: *weak,
                success: id(*success),
            },
        };
        let (result, place) =
            (update.result.map_or(self.spare[0], id), self.pointer(&update.place)?);
        let mode = Mode { order: read.order.join(write.order), ..read };
        Ok(Operation::Update(result, place, change, self.operand(&update.operand), mode))
    }

    fn mode(&self, sets: &Sets) -> Exported<Mode> {
        let has_proxies = self.gpu.dialect.sets.contains(&"GEN");
        if let Some(proxy) = find(&PROXIES, sets).filter(|_| has_proxies) {
            return Err(proxy.into());
        } else if sets.contains(&"REM") {
            return Err("a remote access".into());
        }
        let order = find(&ORDERS, sets).unwrap_or(Order::Plain);
        Ok(Mode { order, scope: find(&SCOPES, sets).unwrap_or(Scope::System) })
    }

    fn operand(&self, operand: &code::Operand) -> Operand {
        match operand {
            code::Operand::Number(number) => Operand::Number(*number as i32),
            code::Operand::Register(register) => Operand::Register(id(*register)),
            code::Operand::Variable(name) => Operand::Variable(self.program.variable(name)),
        }
    }

    fn pointer(&self, place: &Place) -> Exported<Pointer> {
        if let code::Operand::Variable(name) = &place.address
            && self.gpu.variables.iter().any(|it| *it.name == **name && it.alias != place.alias)
        {
            return Err(format!("an access to `{name}` through a virtual alias"));
        }
        let offset = place.offset.as_ref().map(|it| self.operand(it));
        Ok(Pointer { base: self.operand(&place.address), offset })
    }
}

fn barrier(rendezvous: &Rendezvous) -> Exported<Barrier> {
    let number = |operand: &Option<code::Operand>| match operand {
        None => Ok(None),
        Some(code::Operand::Number(number)) => Ok(Some(*number)),
        Some(_) => Err("a barrier with an operand that is computed"),
    };
    Ok(Barrier {
        name: (rendezvous.instance, number(&rendezvous.resource)?),
        quorum: number(&rendezvous.quorum)?,
        waits: rendezvous.waits,
    })
}
