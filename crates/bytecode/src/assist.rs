//! The instructions of inline assembly that the `vm` carries out, as external functions.

/// What a front end calls where bytecode has no operation for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assist {
    /// `(number, six arguments)`: the result, or the negated error.
    SystemCall,
    /// The thread's clock, in cycles.
    CycleCounter,
    /// The address of the thread's control block.
    ThreadPointer,
    /// Stands beside a read-modify-write that the processor makes a full fence. It is a `seq_cst`
    /// fence under the models whose read-modify-writes are not that by themselves.
    Edge,
}

impl Assist {
    /// All of them.
    pub const ALL: [Self; 4] =
        [Self::SystemCall, Self::CycleCounter, Self::ThreadPointer, Self::Edge];

    /// The name of its function.
    pub const fn name(self) -> &'static str {
        match self {
            Self::SystemCall => "__weakmem_system_call",
            Self::CycleCounter => "__weakmem_cycle_counter",
            Self::ThreadPointer => "__weakmem_thread_pointer",
            Self::Edge => "__weakmem_edge",
        }
    }
}
