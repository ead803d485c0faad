//! A function as it is lowered, in which a local is a cell of memory and a register is set once.

use super::{Role, atomic, instructions};
use bytecode::{
    Binary, BlockId, Function, Global, Instruction, Op, Operand, Reg, Storage, Terminator,
};
use rustc_hash::{FxHashMap, FxHashSet};
use source::Site;
use std::slice;

/// How many copies of a constant, or switches on orders, are looked through.
const DEPTH: usize = 8;

/// A local, by the register of its address, and an offset in it.
pub type Cell = (Reg, u128);

pub struct Body {
    pub function: Function,
    cells: FxHashMap<Reg, Cell>,
}

impl Body {
    pub fn new(function: Function) -> Body {
        let mut cells = FxHashMap::default();
        for Instruction { op, .. } in instructions(&function) {
            let (dst, base, offset) = match *op {
                Op::Alloca { dst, .. } => {
                    cells.insert(dst, (dst, 0));
                    continue;
                }
                Op::Binary {
                    dst,
                    op: Binary::Add,
                    left: Operand::Reg(base),
                    right: Operand::Const(offset),
                    ..
                } => (dst, base, offset),
                _ => continue,
            };
            if let Some(&(local, start)) = cells.get(&base) {
                cells.insert(dst, (local, offset.wrapping_add(start)));
            }
        }
        Body { function, cells }
    }

    pub fn cell(&self, address: Operand) -> Option<Cell> {
        let Operand::Reg(register) = address else { return None };
        self.cells.get(&register).copied()
    }

    /// The value of an operand, if it always has the same.
    pub fn constant(&self, operand: Operand, globals: &[Global]) -> Option<u128> {
        let Operand::Const(value) = self.origin(operand, globals)? else { return None };
        Some(value)
    }

    /// Whether an operand always has the value with which a parameter came.
    pub fn is_parameter(&self, operand: Operand) -> bool {
        matches!(self.origin(operand, &[]), Some(Operand::Reg(_)))
    }

    /// The constant or the parameter of which an operand is a copy.
    fn origin(&self, mut operand: Operand, globals: &[Global]) -> Option<Operand> {
        let all = || instructions(&self.function).map(|it| &it.op);
        for _ in 0..DEPTH {
            let register = match operand {
                Operand::Reg(register) if register.0 >= self.function.parameters => register,
                Operand::Reg(_) | Operand::Const(_) => return Some(operand),
                Operand::Undefined(_) => return None,
            };
            operand = match *only(all().filter(|op| optimize::assigned(op).contains(&register)))? {
                Op::Move { src, .. } | Op::Unary { src, .. } => src,
                Op::Load { address: Operand::Const(address), .. } => {
                    return first_byte(address, globals).map(Operand::Const);
                }
                Op::Load { address, .. } => {
                    let cell = Some(self.cell(address)?);
                    only(all().filter_map(|op| match *op {
                        Op::Store { address, value, .. } if self.cell(address) == cell => {
                            Some(value)
                        }
                        _ => None,
                    }))?
                }
                _ => return None,
            };
        }
        None
    }

    /// The atomic instructions among which the cases of a switch choose, and the role that the
    /// choice is for. A compiler writes such a switch where an order is no constant.
    pub fn chosen(&self, cases: &[(u128, BlockId)], default: BlockId) -> Vec<(Site, Role)> {
        let mut found = Vec::new();
        cases.iter().for_each(|case| self.first_atomics(case.1, DEPTH, &mut found));
        // The default is the relaxed access; or, since a relaxed fence is none, what comes next.
        if found.first().is_some_and(|it| !matches!(it.op, Op::Fence(_))) {
            self.first_atomics(default, DEPTH, &mut found);
        }
        let successes = found.iter().filter_map(|it| match &it.op {
            Op::CompareExchange(exchange) => Some(exchange.success),
            _ => None,
        });
        let successes = Vec::from_iter(successes);
        let is_failure = !successes.is_empty() && successes.iter().all(|&it| it == successes[0]);
        let role = |op| if is_failure { Some(Role::Failure) } else { atomic(op).map(|it| it.0) };
        found.iter().filter_map(|it| Some((it.site, role(&it.op)?))).collect()
    }

    /// Whether no case of a switch does anything, as in that on the order of a signal fence.
    pub fn is_idle(&self, cases: &[(u128, BlockId)], default: BlockId) -> bool {
        cases.iter().all(|case| {
            let block = &self.function.blocks[case.1.0 as usize];
            case.1 == default || block.body.is_empty() && block.end == Terminator::Jump(default)
        })
    }

    /// The registers that are loaded from memory which other functions can write.
    pub fn shared_loads(&self) -> Vec<Reg> {
        let all = || instructions(&self.function).map(|it| &it.op);
        let given = all().flat_map(|op| match op {
            Op::Call(call) => &call.arguments[..],
            Op::Store { value: address, .. } | Op::Copy { to: address, .. } => {
                slice::from_ref(address)
            }
            _ => &[],
        });
        let given = FxHashSet::from_iter(given.filter_map(|&it| Some(self.cell(it)?.0)));
        let load = |op: &Op| match *op {
            Op::Load { dst, address, .. } => {
                self.cell(address).is_none_or(|it| given.contains(&it.0)).then_some(dst)
            }
            _ => None,
        };
        all().filter_map(load).collect()
    }

    fn first_atomics<'a>(&'a self, block: BlockId, depth: usize, found: &mut Vec<&'a Instruction>) {
        let block = &self.function.blocks[block.0 as usize];
        let first =
            block.body.iter().find(|it| atomic(&it.op).is_some() || matches!(it.op, Op::Call(_)));
        match (first, &block.end) {
            (Some(first), _) => found.extend(atomic(&first.op).map(|_| first)),
            (None, Terminator::Switch { cases, default, .. }) if depth > 0 => {
                let targets = cases.iter().map(|it| it.1).chain([*default]);
                targets.for_each(|it| self.first_atomics(it, depth / 2, found));
            }
            _ => {}
        }
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Of a constant global. That is all of an order.
fn first_byte(address: u128, globals: &[Global]) -> Option<u128> {
    let after = globals.partition_point(|it| u128::from(it.address.0) <= address);
    let global = globals[..after].last().filter(|it| it.storage == Storage::Constant)?;
    let offset = usize::try_from(address - u128::from(global.address.0)).ok()?;
    Some(global.initial.get(offset).copied().unwrap_or(0).into())
}
