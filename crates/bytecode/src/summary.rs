//! The routines that the `vm` supplies for summaries of the locks of Rust's `std`.

macro_rules! summaries {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A routine that stands for all ways through a part of a lock. Each takes the lock's word.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum Summary {
            $($(#[$doc])* $name,)*
        }

        impl Summary {
            /// All of them.
            pub const ALL: &[Summary] = &[$(Summary::$name),*];

            /// The name of the external function that it is.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Summary::$name => concat!("weakmem.", stringify!($name)),)*
                }
            }
        }
    };
}

summaries! {
    /// Blocks until the last read gives another value.
    Wait,
    /// Does nothing, and returns 0.
    Pass,
    Lock,
    TryLock,
    Unlock,
    /// On a condition variable, with a mutex.
    Sleep,
    /// The same with seconds and nanoseconds. It returns whether time was left.
    SleepFor,
    NotifyOne,
    NotifyAll,
    Read,
    /// After a first try that precompiled code has made.
    ReadAgain,
    TryRead,
    EndRead,
    Write,
    WriteAgain,
    TryWrite,
    EndWrite,
    /// Takes a barrier and its number of threads. It returns 2 to the leader and 1 to the others, or
    /// 0 if the barrier's own code has to run.
    Meet,
    /// Takes a thread's token, and returns 1.
    Park,
    /// The same with seconds and nanoseconds, which pass if there is no token.
    ParkFor,
    /// Takes only seconds and nanoseconds.
    PassTime,
    /// Takes whether a wait has no deadline. Then it may sleep until this iteration of the innermost
    /// loop would go another way. Returns whether the caller has to wait as it is written.
    SleepOnTry,
    /// `Park` for a caller that could tell a token that a scope has left.
    ParkOpenly,
    /// The same for `ParkFor`.
    ParkForOpenly,
    /// Allocates an `Arc` whose references are not counted.
    MakeLasting,
    /// A new id for a thread, or 0 if it has to come from `std`'s counter.
    MakeId,
    /// Takes the `Arc` of a scope's data, and gives one that stands for it in one thread's packet.
    MakeSeat,
    /// Counts the thread of such data as running.
    TakeSeat,
    /// Counts it as ended, with a panic or not.
    LeaveSeat,
    /// Takes a scope's counter, waits for its threads, and returns 0.
    AwaitSeats,
    /// A thread whose result has no destructor is about to drop this reference to its packet.
    LeavePacket,
    /// The handle with this reference has joined its thread.
    AdoptPacket,
    /// The count of references to a packet.
    CountOwners,
    /// Loads the owner of a standard stream, or gives 0 if that is certainly another thread.
    GetOwner,
    /// Is told each owner that the thread stores.
    NoteOwner,
    /// Whether a back-off object has run out. It and the next two take nothing.
    GivesUp,
    BackOff,
    RestartBackOff,
}
