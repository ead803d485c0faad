//! The parameters that each value of a function is computed from.

use crate::code::body::{Body, Cell};
use crate::code::{callee, instructions};
use bytecode::{FunctionId, Op, Operand, Reg, Terminator};
use rustc_hash::FxHashMap;
use std::ops::BitOr;

/// A set of a function's first 64 parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Parameters(u64);

impl Parameters {
    pub const NONE: Parameters = Parameters(0);

    fn only(index: usize) -> Parameters {
        Parameters(if index < 64 { 1 << index } else { 0 })
    }

    pub fn contains(self, index: usize) -> bool {
        self.0 & Parameters::only(index).0 != 0
    }
}

impl BitOr for Parameters {
    type Output = Parameters;

    fn bitor(self, other: Parameters) -> Parameters {
        Parameters(self.0 | other.0)
    }
}

impl FromIterator<Parameters> for Parameters {
    fn from_iter<I: IntoIterator<Item = Parameters>>(sets: I) -> Parameters {
        sets.into_iter().fold(Parameters::NONE, BitOr::bitor)
    }
}

/// Values are followed through registers, locals and results. What comes from other memory depends
/// on no parameter.
pub struct Dependence {
    registers: Vec<Parameters>,
    cells: FxHashMap<Cell, Parameters>,
}

impl Dependence {
    /// `result` tells what the result of a callee is computed from.
    pub fn new(body: &Body, result: &dyn Fn(FunctionId) -> Parameters) -> Dependence {
        let mut registers = vec![Parameters::NONE; body.function.registers as usize];
        let parameters = registers.iter_mut().take(body.function.parameters as usize);
        parameters.enumerate().for_each(|(index, it)| *it = Parameters::only(index));
        let mut this = Dependence { registers, cells: FxHashMap::default() };
        while instructions(&body.function).filter(|it| this.step(body, &it.op, result)).count() > 0
        {
        }
        this
    }

    pub fn of(&self, operand: Operand) -> Parameters {
        let Operand::Reg(Reg(index)) = operand else { return Parameters::NONE };
        self.registers[index as usize]
    }

    /// Of the arguments for some of a callee's parameters.
    pub fn of_arguments(&self, arguments: &[Operand], chosen: Parameters) -> Parameters {
        let arguments = arguments.iter().enumerate().filter(|it| chosen.contains(it.0));
        arguments.map(|it| self.of(*it.1)).collect()
    }

    /// Of all that the function branches on.
    pub fn of_conditions(&self, body: &Body) -> Parameters {
        let ends = body.function.blocks.iter().filter_map(|block| match block.end {
            Terminator::Branch { condition: it, .. } | Terminator::Switch { value: it, .. } => {
                Some(it)
            }
            _ => None,
        });
        let selections = instructions(&body.function).filter_map(|it| match it.op {
            Op::Select { condition, .. } => Some(condition),
            _ => None,
        });
        ends.chain(selections).map(|it| self.of(it)).collect()
    }

    pub fn of_result(&self, body: &Body) -> Parameters {
        let results = body.function.blocks.iter().filter_map(|block| match &block.end {
            Terminator::Return(values) => values.first(),
            _ => None,
        });
        results.map(|&it| self.of(it)).collect()
    }

    /// Says whether it has learnt something.
    fn step(&mut self, body: &Body, op: &Op, result: &dyn Fn(FunctionId) -> Parameters) -> bool {
        let (dst, sources) = match *op {
            Op::Move { dst, src } | Op::Unary { dst, src, .. } => (dst, self.of(src)),
            Op::Binary { dst, left, right, .. }
            | Op::Select { dst, then: left, otherwise: right, .. } => {
                (dst, self.of(left) | self.of(right))
            }
            Op::Load { dst, address, .. } => {
                let held = body.cell(address).and_then(|it| self.cells.get(&it));
                (dst, held.copied().unwrap_or_default())
            }
            Op::Store { address, value, .. } => {
                let (sources, cell) = (self.of(value), body.cell(address));
                return cell.is_some_and(|it| grow(self.cells.entry(it).or_default(), sources));
            }
            Op::Call(ref call) => {
                let (Some(&dst), Some(callee)) = (call.results.first(), callee(op)) else {
                    return false;
                };
                (dst, self.of_arguments(&call.arguments, result(callee)))
            }
            _ => return false,
        };
        grow(&mut self.registers[dst.0 as usize], sources)
    }
}

fn grow(set: &mut Parameters, more: Parameters) -> bool {
    std::mem::replace(set, *set | more) != *set
}
