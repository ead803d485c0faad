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
    /// Precedes a release fence that on the processor orders only stores.
    StoreBarrier,
    /// Precedes an acquire fence that the kernel's model may take for a barrier between loads.
    LoadBarrier,
    /// Precedes a `seq_cst` access that is no full fence, as the kernel's model would make it.
    OneWay,
    /// Precedes an update whose load the processor's barrier for loads does not order.
    NoReturn,
}

impl Assist {
    /// All of them.
    pub const ALL: [Self; 8] = [
        Self::SystemCall,
        Self::CycleCounter,
        Self::ThreadPointer,
        Self::Edge,
        Self::StoreBarrier,
        Self::LoadBarrier,
        Self::OneWay,
        Self::NoReturn,
    ];

    /// The name of its function.
    pub const fn name(self) -> &'static str {
        match self {
            Self::SystemCall => "__weakmem_system_call",
            Self::CycleCounter => "__weakmem_cycle_counter",
            Self::ThreadPointer => "__weakmem_thread_pointer",
            Self::Edge => "__weakmem_edge",
            Self::StoreBarrier => "__weakmem_store_barrier",
            Self::LoadBarrier => "__weakmem_load_barrier",
            Self::OneWay => "__weakmem_one_way",
            Self::NoReturn => "__weakmem_no_return",
        }
    }
}
