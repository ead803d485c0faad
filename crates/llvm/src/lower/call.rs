//! Calls of functions.

use super::{Lowered, Lowering, Operands};
use crate::ir::{Call, Callee, Type};
use crate::program::Binding;
use bytecode::{Op, Operand};

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &Call, ty: &Type) -> Lowered<Operands> {
        let pointer = match &call.callee {
            Callee::Assembly(assembly) => return self.assembly(assembly, call, ty),
            Callee::Pointer(pointer) => pointer,
        };
        let symbol = call.symbol();
        let callee = match symbol.map(|symbol| (symbol, self.unit.bindings[symbol.0])) {
            Some((symbol, Binding::Reserved)) => {
                return self.intrinsic(&self.unit.module.symbol(symbol).name, call, ty);
            }
            Some((_, Binding::Function(function))) => {
                let symbol = &self.program.symbols[function.0 as usize];
                if !symbol.defined
                    && let Some(results) = self.runtime_call(&symbol.name, call, ty)?
                {
                    return Ok(results);
                }
                bytecode::Callee::Direct(function)
            }
            _ => bytecode::Callee::Pointer(self.scalar(pointer)?),
        };
        let mut arguments = Vec::new();
        for (argument, _) in &call.arguments {
            arguments.extend(self.value(argument)?);
        }
        let rest = call.fixed.map(|fixed| self.pack_rest(&call.arguments[fixed..])).transpose()?;
        let mut results = self.registers(ty)?;
        let operands = results.iter().copied().map(Operand::Reg).collect();
        let unwinding = self.unwinding_result(callee);
        results.extend(unwinding);
        self.out.emit(Op::Call(bytecode::Call { results, callee, arguments, rest }.into()));
        self.note_unwinding(callee, unwinding);
        Ok(operands)
    }

    /// The calls that the compiler makes up for operations of the language are lowered in place.
    fn runtime_call(&mut self, name: &str, call: &Call, ty: &Type) -> Lowered<Option<Operands>> {
        match self.atomic_library(name, call, ty)? {
            None => self.complex_division(name, call, ty),
            results => Ok(results),
        }
    }
}
