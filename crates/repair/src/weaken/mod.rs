//! Which orders a test exercises: each is weakened in turn, and the program is checked again.
//!
//! No source is read, and nothing is compiled. In the lowered code an order is either a constant of
//! an atomic instruction, or picks one of several such instructions. `reach` finds the instructions
//! that each function leads to, and whether it leaves their orders to its caller. `places` finds
//! where those are given. A call that gives an order gets a copy of its callee, and so on down to
//! the instructions, so `variant` can change them for that call alone. Each variant is optimised and
//! searched from nothing, so the rules for waits and the reductions see the orders that it has.
//!
//! Which orders are reached is told by a search of a variant in which each has a site of its own.

mod dependence;
mod places;
mod reach;
mod thin;
mod variant;

use crate::code::Role;
use crate::code::varied::{Markers, Variation, Varied};
use crate::{Check, orders};
use bytecode::Frontend;
use graph::{Cut, ErrorKind, Order, Verdict};
use places::{PlaceId, Plan};
use source::{Diagnostic, Location};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use variant::{Aim, Variant};

/// What became of a program with one order weakened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It has an error of this kind.
    Caught(ErrorKind),
    /// It has no error.
    Passes,
    /// A default bound or a limit cut its search.
    Cut(Cut),
    /// It reached something that is not supported, with the message.
    Refused(String),
    /// A limit came before its turn.
    Untried,
}

/// One order, one step weaker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weakening {
    /// Where the order is given.
    pub location: Location,
    /// Counted from 1, or 0 if it is not known.
    pub column: u32,
    /// If a wrapper is called there: the line in that which takes the order on.
    pub through: Option<Location>,
    /// What it is the order of.
    pub role: Role,
    /// As it is given.
    pub from: Order,
    /// `None` if a fence is taken out.
    pub to: Option<Order>,
    /// What the check gave.
    pub fate: Fate,
}

/// All weakenings of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Weakenings {
    /// By file and line.
    pub list: Vec<Weakening>,
    /// The limit that came before all were checked. It may have come before they were known.
    pub stop: Option<Cut>,
}

/// A program whose orders are to be weakened.
pub struct Subject {
    program: Arc<dyn Frontend>,
    watched: Arc<Varied>,
    list: Mutex<Vec<Weakening>>,
}

impl Subject {
    /// It has yet to be checked.
    pub fn new(program: Arc<dyn Frontend>) -> Subject {
        let watched = Varied::new(Arc::clone(&program), Markers::default(), Variation::default());
        Subject { program, watched: Arc::new(watched), list: Mutex::default() }
    }

    /// The program as it is. A check of this shows the subject which functions may run.
    pub fn program(&self) -> Arc<dyn Frontend> {
        self.watched.clone()
    }

    /// Checks each weakening, after [`Subject::program`] has passed the same check.
    ///
    /// # Errors
    /// Those of `check`; or the program does not tell who wrote its code.
    pub fn weaken(&self, check: Check) -> Result<Weakenings, Diagnostic> {
        let plan = Arc::new(Plan::new(&self.program, &self.watched.lowered())?);
        let survey = Arc::new(Variant::new(&plan, Aim::Survey));
        match check(&(survey.clone() as _))?.verdict {
            Verdict::Ok => {}
            Verdict::Inconclusive(cut) if cut.is_stop() => return Ok(self.so_far(Some(cut))),
            _ => {
                return Err(Diagnostic::new(
                    "cannot tell which orders are reached: the program passes, but not once each \
                     call of a wrapper counts as a place of its own for spurious failures. Try \
                     --strong-cas",
                ));
            }
        }
        let (places, list): (Vec<_>, Vec<_>) = untried(&plan, survey.reached()).unzip();
        let aims = places.into_iter().zip(&list).map(|(place, it)| Aim::Weaken(place, it.to));
        let aims = Vec::from_iter(aims);
        *self.list() = list;
        for (index, aim) in aims.into_iter().enumerate() {
            let fate = match check(&(Arc::new(Variant::new(&plan, aim)) as _))?.verdict {
                Verdict::Ok => Fate::Passes,
                Verdict::Violation(witness) => Fate::Caught(witness.kind),
                Verdict::Inconclusive(cut) => Fate::Cut(cut),
                Verdict::Unsupported { message, .. } => Fate::Refused(message),
            };
            self.list()[index].fate = fate.clone();
            match fate {
                Fate::Cut(cut) if cut.is_stop() => return Ok(self.so_far(Some(cut))),
                _ => {}
            }
        }
        Ok(self.so_far(None))
    }

    /// What is known by now, for a run that ends here. Any thread may ask.
    pub fn so_far(&self, stop: Option<Cut>) -> Weakenings {
        Weakenings { list: self.list().clone(), stop }
    }

    fn list(&self) -> MutexGuard<'_, Vec<Weakening>> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn untried(plan: &Plan, mut reached: Vec<PlaceId>) -> impl Iterator<Item = (PlaceId, Weakening)> {
    reached.sort_by_key(|&id| &plan.place(id).key);
    reached.into_iter().flat_map(|id| {
        let place = plan.place(id);
        steps(place.role, place.order).into_iter().map(move |to| {
            let weakening = Weakening {
                location: place.location.clone(),
                column: place.key.column,
                through: place.through.clone(),
                role: place.role,
                from: place.order,
                to,
                fate: Fate::Untried,
            };
            (id, weakening)
        })
    })
}

/// The next weaker orders; and for a fence, none at all.
fn steps(role: Role, from: Order) -> Vec<Option<Order>> {
    use orders::Orders;
    let legal = match role {
        Role::Load | Role::Failure => Orders::READING,
        Role::Store => Orders::WRITING,
        Role::Update => Orders::ANY,
        Role::Fence => !Orders::only(Order::Relaxed),
    };
    let below = legal & Orders::at_most(from) & !Orders::only(from);
    let next = below.iter().filter(|&it| below & Orders::at_least(it) == Orders::only(it));
    next.map(Some).chain((role == Role::Fence).then_some(None)).collect()
}
