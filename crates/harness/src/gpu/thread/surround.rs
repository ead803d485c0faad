//! What a thread does before the test's own code, and after it.

use super::Writer;
use crate::gpu::launch::WARP;
use litmus::executable::{Probe, RegisterId, Routine};
use litmus::{Value, VariableId};

/// How often a warp looks whether its team has come, before it starts without them.
const POLLS: u32 = 1024;

impl Writer<'_> {
    pub(super) fn label(&mut self, name: impl std::fmt::Display) {
        self.text += &format!("P{}_{name}:\n", self.thread);
    }

    /// Puts in `%out` the address of this instance's word in a row of a table.
    fn cell(&mut self, table: &str, row: usize) {
        emit!(self, "mad.lo.u32 %a, %instances, {row}, %task1", "mad.lo.u32 %a, %a, 4, %{table}");
        emit!(self, "cvt.u64.u32 %wide, %a", "add.u64 %out, %arena, %wide");
    }

    pub(super) fn start(&mut self, routine: &Routine) {
        let (thread, initial) = (self.thread, &self.test.registers[self.thread]);
        self.variables.extend(initial.values().filter_map(|value| match value {
            Value::Address(address) => Some(address.variable),
            _ => None,
        }));
        for VariableId(variable) in self.variables.clone() {
            self.cell("places", variable as usize);
            emit!(self, "ld.global.u32 %variable{variable}, [%out]");
            // A touch leaves the variable in this multiprocessor's cache, where it can go stale.
            let bit = 1u32 << (16 + variable % 16);
            emit!(self, "and.b32 %a, %task3, {bit}", "setp.ne.u32 %p, %a, 0", "mov.u32 %b, 0");
            emit!(self, "cvt.u64.u32 %wide, %variable{variable}", "add.u64 %at, %origin, %wide");
            emit!(self, "@%p ld.weak.global.u32 %b, [%at]", "xor.b32 %sink, %sink, %b");
        }
        for number in 0..routine.registers {
            match initial.get(&RegisterId(number)) {
                Some(Value::Address(at)) => {
                    let (variable, offset) = (at.variable.0, at.offset);
                    emit!(self, "add.s32 %r{number}, %variable{variable}, {offset}");
                }
                Some(Value::Integer(value)) => emit!(self, "mov.s32 %r{number}, {value}"),
                _ => emit!(self, "mov.s32 %r{number}, 0"),
            }
        }
        for at in self.loads.clone() {
            emit!(self, "mov.u32 %loaded{at}, 0");
        }
        // The arrival needs the touches' values, and so comes after them. It orders nothing.
        let team = self.test.registers.len() * WARP;
        emit!(self, "cvt.u64.u32 %wide, %task2", "add.u64 %at, %arena, %wide");
        emit!(self, "mad.lo.u32 %a, %sink, %zero, 1", "red.relaxed.gpu.global.add.u32 [%at], %a");
        emit!(self, "mov.u32 %c, 0");
        self.label("MEET");
        emit!(self, "ld.relaxed.gpu.global.u32 %a, [%at]", "add.u32 %c, %c, 1");
        emit!(self, "setp.lt.u32 %p, %a, {team}", "setp.lt.u32 %q, %c, {POLLS}");
        emit!(self, "and.pred %p, %p, %q", "@%p bra P{thread}_MEET", "and.b32 %c, %task3, 65535");
        self.label("DELAY");
        emit!(self, "sub.s32 %c, %c, %one", "setp.gt.s32 %p, %c, 0", "@%p bra P{thread}_DELAY");
        emit!(self, "xor.b32 %sink, %sink, %c", "bar.warp.sync 0xffffffff");
    }

    pub(super) fn finish(&mut self) {
        let (thread, threads) = (self.thread, self.test.registers.len());
        for at in self.loads.clone() {
            emit!(self, "xor.b32 %sink, %sink, %loaded{at}");
        }
        for (slot, (_, probe)) in self.test.probes.iter().enumerate() {
            if let Probe::Register(owner, RegisterId(number)) = *probe
                && owner == thread
            {
                self.cell("results", 2 * threads + slot);
                emit!(self, "st.global.u32 [%out], %r{number}");
            }
        }
        self.cell("results", 2 * thread + 1);
        emit!(self, "st.global.u32 [%out], %sink");
        self.cell("results", 2 * thread);
        emit!(self, "add.u32 %laps, %laps, 1", "st.global.u32 [%out], %laps", "bra DONE");
    }
}
