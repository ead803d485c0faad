//! What a thread knows besides its frames.

use crate::Action;
use crate::frame::Landing;
use crate::library::Generator;
use crate::split::{self, SharedPlan};
use crate::wait::reversal::Change;
use graph::{Address, Area, Order, ThreadId};
use smallvec::SmallVec;
use source::Site;

/// A lock that the thread holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Held {
    pub lock: Address,
    /// How many times it was taken.
    pub count: u32,
    /// What the lock's own code needs for releasing it. Never 0.
    pub note: u64,
    pub split: Option<split::Section>,
}

/// The RCU read-side critical section that the thread is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Section {
    /// The thread's count of events at its start. So no wait leads from one section into the next,
    /// which would let no grace period end between the two.
    pub start: u32,
    /// How many are nested.
    pub depth: u32,
}

/// The library's state for one thread. It counts when waits compare states.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Private {
    /// In rising order of address.
    pub held: Vec<Held>,
    /// The locks that are split, if any are.
    pub plan: Option<SharedPlan>,
    /// Its arrivals at barriers are not ordered.
    pub meets: bool,
    /// If so: how often it has come to each barrier, in rising order of address.
    pub rounds: Vec<(u64, u16)>,
    pub rcu: Option<Section>,
    /// A try has failed at a lock that the thread holds itself, since `std::lock` last asked.
    pub has_tried_own: bool,
    /// What `sched_getcpu` has said.
    pub processor: Option<u32>,
    /// How many times a condition variable or a futex really woke the thread.
    pub wakes: u32,
    /// How many keys and barriers it has made.
    pub objects: u32,
    /// The keys whose values are not null, in rising order.
    pub specific: Vec<(u32, u64)>,
    /// What each hazard pointer guards; `None` if it was freed.
    pub hazards: Vec<Option<u64>>,
    pub has_thread_locals: bool,
    /// Where they are, if the memory has placed them.
    pub thread_locals: Vec<Address>,
    /// The functions to call when the thread ends, with their arguments, oldest first.
    pub destructors: Vec<(Address, u64)>,
    /// The signals that are not handled as they were at the start, one bit each.
    pub changed_signals: u64,
    /// How many words `getrandom` has given.
    pub entropy: u64,
    /// Seconds that have passed on its clock.
    pub clock: u64,
    /// The readings before which no time has passed.
    pub standstills: u32,
    /// How often `rand` was seeded, or gave a value that matters.
    pub draws: u64,
    /// How many values `__VERIFIER_nondet_int` and its kin have given.
    pub open_values: u64,
    /// How many bytes of a long copy or fill a stepwise thread has done.
    pub copied: u64,
    /// Where `strtok` goes on.
    pub token: u64,
    /// The calls of `setjmp` whose callers are still running, outermost first.
    pub landings: Vec<Landing>,
    /// The buffers of the handlers that `pthread_cleanup_push` has left, oldest first.
    pub cleanups: Vec<Address>,
    /// While those run: the argument of `pthread_exit`.
    pub exit_result: u64,
    /// The exception that is in flight.
    pub exception: Option<Address>,
    /// The last exception, and where it was first raised.
    pub raised: Option<(Address, source::Site)>,
    /// It is a thread of a library's client.
    pub makes_calls: bool,
    /// It belongs to a Rust scope.
    pub is_scoped: bool,
    /// So does the next thread that it spawns.
    pub spawns_scoped: bool,
    /// The blocks at which summarised scopes wait for those two.
    pub seat: Option<Address>,
    pub next_seat: Option<Address>,
    pub stray_token: StrayToken,
    /// How many of Rust's standard streams it has locked.
    pub streams: u8,
    pub death: Option<Death>,
}

/// When a scope of the thread may have unparked it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum StrayToken {
    #[default]
    Never,
    /// Once this word, of the first thread of its only scope, is not 0.
    After(Address),
    Anytime,
}

/// How far a panic that ends a Rust thread has come.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Death {
    Unwinding,
    /// With its message, and where it was raised.
    Caught(String, graph::Origin),
}

/// The areas in which a thread hands out addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pool {
    Stack,
    Heap,
    ZeroedHeap,
}

impl Pool {
    pub fn base(self, thread: ThreadId) -> Address {
        match self {
            Pool::Stack => Area::Stack(thread).base(),
            Pool::Heap => Area::Heap(thread).base(),
            Pool::ZeroedHeap => Area::ZeroedHeap(thread).base(),
        }
    }
}

/// How often back-off objects that may give up have counted, and have started again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Backoff {
    pub advances: u32,
    pub restarts: u32,
}

impl Backoff {
    /// Whether what has happened since then, if it is repeated, leads to giving up.
    pub fn has_aged_since(self, earlier: Backoff) -> bool {
        self.restarts == earlier.restarts && self.advances > earlier.advances
    }
}

/// What a thread counts. Waits compare states without it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Counters {
    /// For each [`Pool`], the offset at which the last block ends.
    pub used: [u64; 3],
    /// `used` at the last spawn, release fence, or store that others could read. Only such an event
    /// can hand a block to another thread without an error, so those above are this thread's alone.
    published: [u64; 3],
    /// One of those blocks has had an SC store.
    has_unpublished_sc_store: bool,
    pub events: u32,
    pub spawns: u32,
    pub volatile_loads: u32,
    /// `events` at the last `__VERIFIER_spin_start`, and the name of the next read there.
    pub spin_start: Option<(u32, Option<crate::ReadId>)>,
    /// The blocks that hazard pointers took on as not retired, since the last effect.
    pub protected: Vec<Address>,
    /// The sites whose last outcome was spurious.
    pub spurious: SmallVec<[Site; 2]>,
    /// The threads that it has joined, if there are reversals: it can no longer see theirs.
    pub joined: Vec<ThreadId>,
    /// The words with reversals that it has taken, as one takes a lock.
    pub changed_words: Vec<Address>,
    pub backoff: Backoff,
    /// It has gone on after a failed iteration of one of the kept loops.
    pub has_kept_iteration: bool,
    /// It has gone on after a failed iteration that took long.
    pub has_lingered: bool,
    /// How many draws of `rand` have counted as changes, though nothing depended on them.
    pub idle_draws: u8,
    /// At the last reading of the clock: how many loops were around it, and [`Private::wakes`].
    pub last_reading: Option<(usize, u32)>,
    /// Seconds that have passed in waits.
    pub slept: u64,
    /// Of `rand`, once it was used.
    pub generator: Option<Generator>,
}

impl Counters {
    /// Those that steer a stepwise thread.
    pub fn lasting(&self) -> Counters {
        let Counters { spurious, last_reading, slept, generator, .. } = self.clone();
        Counters { events: 1, spurious, last_reading, slept, generator, ..Counters::default() }
    }

    /// Notes that other threads may from now on know every block.
    pub fn publish(&mut self) {
        (self.published, self.has_unpublished_sc_store) = (self.used, false);
    }

    /// Whether only the last of the stores like this one to an address matters.
    ///
    /// A thread that could read an earlier one could also read what the block held at first,
    /// unordered with its allocation, which is an error. An SC store before a weaker one is the
    /// exception: the SC axiom may rule out that read alone.
    pub fn hides_store(&mut self, thread: ThreadId, address: Address, order: Order) -> bool {
        let is_sc = order == Order::SeqCst;
        let hides =
            self.is_unpublished(thread, address) && (is_sc || !self.has_unpublished_sc_store);
        self.has_unpublished_sc_store |= hides && is_sc;
        hides
    }

    /// For each pool, where the blocks start that no other thread can know of.
    pub fn unpublished(&self, thread: ThreadId) -> [Address; 3] {
        [Pool::Stack, Pool::Heap, Pool::ZeroedHeap]
            .map(|pool| pool.base(thread).offset(self.published[pool as usize]))
    }

    /// Whether no other thread can know of the address.
    pub fn is_unpublished(&self, thread: ThreadId, address: Address) -> bool {
        [Pool::Stack, Pool::Heap, Pool::ZeroedHeap].into_iter().any(|pool| {
            let offset = address.0.wrapping_sub(pool.base(thread).0);
            (self.published[pool as usize]..self.used[pool as usize]).contains(&offset)
        })
    }
}

/// Why an event that looks like an effect may be none. The addresses are those of locks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// It takes the lock, if it changes the word.
    Acquire(Address),
    Release(Address),
    /// Another access of the protocol.
    Assist(Address),
    /// A store to a block that no other thread knows, which counts as a plain write.
    Unpublished,
    /// A load that is [informed](crate::Atomic::informed).
    Informed,
    /// An access of a [meeting](crate::Atomic::meeting).
    Meeting,
    /// An access for which the engine has made the choice among the changes that it may see.
    Chosen(u32),
    /// An access made while another thread has the word changed in this way.
    Amid(Change),
    /// The choice to run code that the program calls optional.
    Optional,
}

/// An action that the engine answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Event {
    pub action: Action,
    pub role: Option<Role>,
}
