//! Memory as cells, and the values that each cell takes.

use super::{Cell, Datum};
use crate::trace::{Action, Mask, Operation, Trace};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use source::Diagnostic;

/// What an operation does to one cell.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub cell: Cell,
    pub read: Option<Datum>,
    pub written: Option<Datum>,
}

#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub cell: Cell,
    /// The stores of it, and the start of the trace if the cell has it then.
    pub sources: u32,
    /// The last of those stores in the file.
    pub store: Option<u32>,
}

/// A cell is bytes of one address that no mask tells apart. A datum is a value in a cell.
pub(crate) struct Memory {
    /// By cell: its datum 0.
    pub initial: IndexVec<Cell, Datum>,
    pub values: IndexVec<Datum, Value>,
    touches: Vec<Touch>,
    /// By operation: where its touches start; and then their end.
    starts: Vec<u32>,
}

type Parts = SmallVec<[(Mask, Cell); 1]>;

impl Memory {
    pub fn of(trace: &Trace) -> Result<Memory, Diagnostic> {
        let (addresses, cells) = cells(&trace.operations);
        let mut memory = Memory {
            initial: (0..cells).map(Datum::new).collect(),
            values: (0..cells)
                .map(|it| Value { cell: Cell::new(it), sources: 1, store: None })
                .collect(),
            touches: Vec::with_capacity(trace.operations.len()),
            starts: Vec::with_capacity(trace.operations.len() + 1),
        };
        let stores = trace.operations.iter().filter(|it| it.writes()).count();
        let mut data = FxHashMap::with_capacity_and_hasher(stores, Default::default());
        memory.starts.push(0);
        for (place, operation) in (0..).zip(&trace.operations) {
            let parts =
                addresses.get(&operation.address).filter(|_| operation.action != Action::Sync);
            for &(mask, cell) in parts.into_iter().flatten().filter(|it| it.0.meets(operation.mask))
            {
                let mut datum = |value| match mask.of(value) {
                    0 => memory.initial[cell],
                    value => {
                        *data.entry((cell, value as u32, (value >> 32) as u32)).or_insert_with(
                            || memory.values.push(Value { cell, sources: 0, store: None }),
                        )
                    }
                };
                let read = operation.reads().then(|| datum(operation.read));
                let written = operation.writes().then(|| datum(operation.written));
                if let Some(value) = written.map(|it| &mut memory.values[it]) {
                    *value = Value { cell, sources: value.sources + 1, store: Some(place) };
                }
                memory.touches.push(Touch { cell, read, written });
            }
            memory.starts.push(memory.touches.len() as u32);
        }
        memory.check_sources(trace).map(|()| memory)
    }

    fn check_sources(&self, trace: &Trace) -> Result<(), Diagnostic> {
        if self.values.iter().all(|it| it.sources > 0) {
            return Ok(());
        }
        let is_invented = |it: &Touch| it.read.is_some_and(|it| self.values[it].sources == 0);
        let place = (0..).find(|&place| self.touches(place).iter().any(is_invented));
        let operation = &trace.operations[place.expect("a datum with no source is read")];
        let Operation { address, read, .. } = operation;
        let message = match self.initial.len() == 1 || operation.mask == Mask::ALL {
            true => format!("nobody stores {read} at M[{address}]"),
            false => format!("nobody stores {read:#x} in these bytes of M[{address}]"),
        };
        Err(trace.refusal(operation, message))
    }

    pub fn touches(&self, operation: usize) -> &[Touch] {
        &self.touches[self.starts[operation] as usize..self.starts[operation + 1] as usize]
    }

    /// Whether a read of it has a choice of sources.
    pub fn is_repeated(&self, datum: Datum) -> bool {
        self.values[datum].sources > 1
    }
}

/// The cells of each address, and how many there are in all.
fn cells(operations: &[Operation]) -> (FxHashMap<u64, Parts>, usize) {
    let (mut addresses, mut count) = (FxHashMap::<u64, Parts>::default(), 0);
    let mut fresh = || {
        count += 1;
        Cell::new(count - 1)
    };
    for operation in operations.iter().filter(|it| it.action != Action::Sync) {
        let parts =
            addresses.entry(operation.address).or_insert_with(|| smallvec![(Mask::ALL, fresh())]);
        for place in 0..parts.len() {
            let (Mask(part), Mask(own)) = (parts[place].0, operation.mask);
            if part & own != 0 && part & !own != 0 {
                parts[place].0 = Mask(part & own);
                parts.push((Mask(part & !own), fresh()));
            }
        }
    }
    (addresses, count)
}
