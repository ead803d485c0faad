//! Critical sections that do not conflict, and readers, are not ordered.
//!
//! The aim is that of LAPOR (Kokologiannakis, Raad and Vafeiadis, OOPSLA 2019), but the search is
//! left as it is, and the program changes. The `vm` *splits* a lock: each class of sections takes
//! words of its own, which it shares only with the classes that it is known to conflict with.
//!
//! - Each execution of the program has a counterpart with split locks, which has no more
//!   synchronisation. So any error shows, if only as a [`Misfit`].
//! - No verdict but `ok` is given with split locks. Whatever else stops the search is a lesson, or
//!   the end of splitting, and the search starts again. An error is first sought in a `rehearsal`.
//! - Each complete execution is one that the program has, or a lesson too (`audit`).
//!
//! `survey` reads `habits` off a trail, first that of a *pilot* with whole locks. `routes` makes the
//! plan. Lessons come in sequential order, so the result does not depend on timing.

mod audit;
mod habits;
mod rehearsal;
mod routes;
mod survey;

pub use audit::Audit;
pub use rehearsal::Cue;

use crate::clock::Clock;
use crate::memory::Refusal;
use crate::world::World;
use graph::{Address, Reduction, Reductions, ThreadId};
use habits::Knowledge;
use model::Model;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use vm::split::{Misfit, Plan};

/// How many lessons a search takes. Each costs at least one execution, so long ones get fewer.
const LESSONS: (u64, u64) = (3, 24);
const EFFORT_ON_LESSONS: u64 = 1 << 22;

/// What a search takes as given about locks and barriers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Locks {
    plan: Option<Arc<Plan>>,
    knowledge: Arc<Knowledge>,
    /// By thread. The plan treats two threads alike if their numbers here are equal.
    likeness: Vec<usize>,
    /// The reductions that the plan makes.
    reduced: Reductions,
    /// Those of the rehearsals to come. The last is being followed.
    scripts: Vec<Arc<rehearsal::Script>>,
    lessons_left: u64,
    is_piloted: bool,
    orders_arrivals: bool,
}

impl Locks {
    /// Whether any lock is split.
    #[inline(always)]
    pub fn are_split(&self) -> bool {
        self.plan.is_some()
    }

    /// Whether the plan stays the same when two threads are swapped.
    pub fn are_alike(&self, one: ThreadId, other: ThreadId) -> bool {
        self.likeness.get(one.index()) == self.likeness.get(other.index())
    }

    /// Whether the search leaves out orders of whole locks, so that it can only find an error.
    #[inline(always)]
    pub fn are_rehearsed(&self) -> bool {
        !self.scripts.is_empty()
    }

    /// Goes on to the next rehearsal, or to the full search.
    pub fn end_rehearsal(&mut self) {
        self.scripts.pop();
    }

    /// Leaves every lock whole from now on.
    pub fn give_up(&mut self) {
        *self = Self { is_piloted: true, orders_arrivals: self.orders_arrivals, ..Self::default() };
    }

    fn habits(&mut self, lock: Address) -> &mut habits::Habits {
        Arc::make_mut(&mut self.knowledge).locks.entry(lock).or_default()
    }
}

impl<C: Clock> World<'_, C> {
    /// A new thread, with what it has to know of the plan.
    pub fn instruct(&self, thread: vm::Thread) -> vm::Thread {
        let locks = &self.layout.locks;
        let meets = self.layout.reductions.has(Reduction::Barriers) && !locks.orders_arrivals;
        thread.under(locks.plan.as_ref(), meets)
    }

    /// Whether this search is the one to run a pilot. It is asked once.
    pub fn takes_pilot(&mut self) -> bool {
        let reductions = self.layout.reductions;
        !std::mem::replace(&mut self.layout.locks.is_piloted, true)
            && (reductions.has(Reduction::Sections) || reductions.has(Reduction::Readers))
            && self.program.may_split_locks()
    }

    /// Makes the first plan from the trail. Says whether that splits a lock.
    pub fn plan_locks(&mut self, is_complete: bool) -> bool {
        let affordable = EFFORT_ON_LESSONS / self.effort().max(1);
        self.layout.locks.lessons_left = affordable.clamp(LESSONS.0, LESSONS.1);
        for (_, lock, _) in survey::survey(self).into_iter().filter(|_| is_complete) {
            self.layout.locks.habits(lock).is_whole = true;
        }
        self.replan();
        self.layout.locks.are_split()
    }

    /// Learns from a thread that the plan does not fit, if there is one.
    pub fn learn_from_misfit(&mut self) {
        let misfit = |thread| match self.cache.state(self.node(thread)).refusal {
            Some(Refusal::Misfit(misfit)) => Some((thread, misfit)),
            _ => None,
        };
        let Some((thread, misfit)) = self.threads().find_map(misfit) else { return };
        let lock = match misfit {
            Misfit::Barrier => return self.layout.locks.orders_arrivals = true,
            Misfit::Whole(lock) | Misfit::Waits(lock) | Misfit::Stranger(lock, _) => lock,
            Misfit::Nests { outer, .. } => outer,
        };
        let open = survey::survey(self);
        let inside = open.iter().find(|it| (it.0, it.1) == (thread, lock)).map(|it| it.2);
        let knowledge = Arc::make_mut(&mut self.layout.locks.knowledge);
        let stranger = match misfit {
            Misfit::Stranger(_, class) => Some(knowledge.representative(class)),
            _ => None,
        };
        let habits = knowledge.locks.entry(lock).or_default();
        match (misfit, inside, stranger) {
            (Misfit::Waits(_), Some(party), _) => habits.parties[party].waits = true,
            (Misfit::Nests { inner, .. }, Some(party), _) => {
                habits.parties[party].inner.insert(inner);
            }
            (.., Some(class)) => habits.admit_stranger(class),
            _ => habits.is_whole = true,
        }
        self.take_lesson(&[lock]);
    }

    /// Looks for a conflict that explains why the search has stopped. Says whether it found one.
    pub fn learn_from_stop(&mut self) -> bool {
        let before = self.layout.locks.knowledge.clone();
        survey::survey(self);
        let locks = &self.layout.locks;
        let has_news = |lock: &Address| {
            before.locks[lock].conflicts() < locks.knowledge.locks[lock].conflicts()
        };
        let splits = locks.plan.iter().flat_map(|plan| &plan.splits);
        let taught: Vec<_> = splits.map(|it| it.lock).filter(has_news).collect();
        if taught.is_empty() {
            return self.learn_from_cycle();
        }
        self.take_lesson(&taught);
        true
    }

    /// Changes the plan, at the least by making those locks whole.
    fn take_lesson(&mut self, taught: &[Address]) {
        let locks = &mut self.layout.locks;
        if locks.lessons_left == 0 {
            return locks.give_up();
        }
        locks.lessons_left -= 1;
        taught.iter().for_each(|lock| locks.habits(*lock).lessons += 1);
        let before = locks.plan.clone();
        self.replan();
        if self.layout.locks.plan == before {
            taught.iter().for_each(|lock| self.layout.locks.habits(*lock).is_whole = true);
            self.replan();
        }
    }

    fn replan(&mut self) {
        let locks = &mut self.layout.locks;
        let (splits, reduced) = routes::splits(&locks.knowledge, self.layout.reductions);
        locks.likeness = routes::likeness(&splits);
        locks.reduced = reduced;
        let (drains, has_phases) = (self.model == Model::Tso, !locks.knowledge.ignores_phases);
        locks.plan = (!splits.is_empty()).then(|| Arc::new(Plan { splits, drains, has_phases }));
    }
}
