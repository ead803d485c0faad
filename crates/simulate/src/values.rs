//! The values of a candidate, worked out as its reads get their writes.
//!
//! A value flows from a write to its reads and on through the terms that use them. A path's
//! constraint is checked as soon as its terms are known. What is still unknown when every read has
//! its write depends on itself; [`Values::close_cycles`] treats that as herd7's solver does.

use crate::skeleton::{Global, Skeleton};
use litmus::{Address, Binary, Constraint, EventIndex, Slot, Term, Unary, Undefined, Value};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
enum Formula {
    Constant,
    /// A read, or a final value, with the term that it has been linked to.
    Copy(Option<Global>),
    Unary(Unary, Global),
    Binary(Binary, Global, Global),
    Select(Global, Global, Global),
}

#[derive(Clone, Copy)]
enum Rule {
    IsZero(Global, bool),
    Equal(Global, Global),
    Is(Global, Value),
    /// It is no place in memory.
    Stray(Global),
}

#[derive(Clone, Copy)]
enum User {
    Term(Global),
    Rule(u32),
}

enum Change {
    Known(Global),
    Linked { read: Global, written: Global },
}

type Computed = Result<Value, Undefined>;

/// A state of the values to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint(usize);

pub(crate) struct Values<'p> {
    formulas: Vec<Formula>,
    known: Vec<Option<Computed>>,
    users: Vec<SmallVec<[User; 2]>>,
    rules: Vec<Rule>,
    /// Those that a stray address is not.
    cells: &'p [Address],
    trail: Vec<Change>,
    pending: Vec<Global>,
    unknown: usize,
    undefined: usize,
    /// By slot of the condition.
    slots: Vec<Global>,
    observed: Vec<Option<Value>>,
}

impl Global {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl<'p> Values<'p> {
    /// The values before any read has a write, unless the constraints already fail.
    pub fn new(skeleton: &Skeleton, cells: &'p [Address]) -> Option<Self> {
        let slots = &skeleton.program.condition.slots;
        let terms =
            skeleton.strands.iter().map(|strand| strand.route.path.terms.len()).sum::<usize>();
        let count = terms + slots.len();
        let mut this = Self {
            formulas: Vec::with_capacity(count),
            known: Vec::with_capacity(count),
            users: vec![SmallVec::new(); count],
            rules: Vec::new(),
            cells,
            trail: Vec::new(),
            pending: Vec::new(),
            unknown: 0,
            undefined: 0,
            slots: (terms..count).map(|term| Global(term as u32)).collect(),
            observed: vec![None; slots.len()],
        };
        skeleton.strands.iter().for_each(|strand| this.add_strand(strand));
        for slot in slots {
            match slot {
                Slot::Memory(_) => this.add(Formula::Copy(None), None),
                Slot::Register => this.add(Formula::Constant, Some(Value::Integer(0))),
            }
        }
        for (_, event) in skeleton.numbered().filter(|(_, event)| event.address.is_none()) {
            event
                .reads
                .into_iter()
                .for_each(|read| this.set(read, Err(Undefined("a read of no variable"))));
        }
        let is_consistent = this.propagate() && this.rules.iter().all(|&rule| this.allows(rule));
        is_consistent.then_some(this)
    }

    fn add_strand(&mut self, strand: &crate::skeleton::Strand) {
        let (route, global) = (strand.route, |term| strand.term(term));
        for term in &route.path.terms {
            match *term {
                Term::Constant(value) => self.add(Formula::Constant, Some(value)),
                Term::Read(_) => self.add(Formula::Copy(None), None),
                Term::Unary(operator, a) => self.add(Formula::Unary(operator, global(a)), None),
                Term::Binary(operator, a, b) => {
                    self.add(Formula::Binary(operator, global(a), global(b)), None)
                }
                Term::Select(a, b, c) => {
                    self.add(Formula::Select(global(a), global(b), global(c)), None)
                }
            }
        }
        let constraints = route.path.constraints.iter().map(|constraint| match *constraint {
            Constraint::Holds(term) => Rule::IsZero(global(term), false),
            Constraint::Fails(term) => Rule::IsZero(global(term), true),
            Constraint::Equal(a, b) => Rule::Equal(global(a), global(b)),
        });
        let pins = route
            .pins
            .iter()
            .map(|&(term, address)| Rule::Is(global(term), Value::Address(address)));
        let strays = route
            .strays
            .iter()
            .filter_map(|event| route.path.events[event.0 as usize].access.address);
        for rule in constraints.chain(pins).chain(strays.map(|term| Rule::Stray(global(term)))) {
            let user = User::Rule(self.rules.len() as u32);
            let (Rule::IsZero(first, _)
            | Rule::Is(first, _)
            | Rule::Stray(first)
            | Rule::Equal(first, _)) = rule;
            self.users[first.index()].push(user);
            if let Rule::Equal(_, second) = rule {
                self.users[second.index()].push(user);
            }
            self.rules.push(rule);
        }
        route
            .path
            .finals
            .iter()
            .for_each(|&(slot, term)| self.slots[slot.0 as usize] = global(term));
    }

    fn add(&mut self, formula: Formula, value: Option<Value>) {
        let term = Global(self.formulas.len() as u32);
        let operands: &[Global] = match formula {
            Formula::Constant | Formula::Copy(_) => &[],
            Formula::Unary(_, a) => &[a],
            Formula::Binary(_, a, b) => &[a, b],
            Formula::Select(a, b, c) => &[a, b, c],
        };
        for operand in operands.iter().filter(|operand| self.known[operand.index()].is_none()) {
            self.users[operand.index()].push(User::Term(term));
        }
        let known = value.map(Ok).or_else(|| self.compute(formula));
        self.unknown += usize::from(known.is_none());
        self.undefined += usize::from(matches!(known, Some(Err(_))));
        self.formulas.push(formula);
        self.known.push(known);
    }

    /// The term that takes the value of the final write, for a slot in memory.
    pub fn slot(&self, slot: usize) -> Global {
        self.slots[slot]
    }

    pub fn get(&self, term: Global) -> Option<Value> {
        self.known[term.index()]?.ok()
    }

    /// By slot.
    pub fn observed(&mut self) -> &[Option<Value>] {
        for (value, term) in self.observed.iter_mut().zip(&self.slots) {
            *value = self.known[term.index()].and_then(Result::ok);
        }
        &self.observed
    }

    /// Whether the value of a term can break a constraint.
    pub fn is_tested(&self, term: Global) -> bool {
        let (mut pending, mut seen) = (vec![term], Vec::new());
        while let Some(term) = pending.pop() {
            for user in &self.users[term.index()] {
                match *user {
                    User::Rule(_) => return true,
                    User::Term(user) if !seen.contains(&user) => {
                        seen.push(user);
                        pending.push(user);
                    }
                    User::Term(_) => {}
                }
            }
        }
        false
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    fn compute(&self, formula: Formula) -> Option<Computed> {
        let of = |term: Global| self.known[term.index()];
        match formula {
            Formula::Constant => None,
            Formula::Copy(source) => of(source?),
            Formula::Unary(operator, a) => Some(of(a)?.and_then(|a| operator.apply(a))),
            Formula::Binary(operator, a, b) => {
                let (a, b) = (of(a)?, of(b)?);
                Some(a.and_then(|a| operator.apply(a, b?)))
            }
            Formula::Select(condition, a, b) => match of(condition)? {
                Ok(Value::Integer(0)) => of(b),
                Ok(_) => of(a),
                undefined => Some(undefined),
            },
        }
    }

    /// A rule about what has no value holds: such an execution is refused, if the model allows it.
    fn allows(&self, rule: Rule) -> bool {
        match rule {
            Rule::IsZero(term, zero) => {
                self.get(term).is_none_or(|value| (value == Value::Integer(0)) == zero)
            }
            Rule::Equal(a, b) => self.get(a).zip(self.get(b)).is_none_or(|(a, b)| a == b),
            Rule::Is(term, wanted) => self.get(term).is_none_or(|value| value == wanted),
            Rule::Stray(term) => {
                !matches!(self.get(term), Some(Value::Address(cell)) if self.cells.contains(&cell))
            }
        }
    }

    fn set(&mut self, term: Global, value: Computed) {
        self.known[term.index()] = Some(value);
        self.unknown -= 1;
        self.undefined += usize::from(value.is_err());
        self.trail.push(Change::Known(term));
        if !self.users[term.index()].is_empty() {
            self.pending.push(term);
        }
    }

    fn propagate(&mut self) -> bool {
        while let Some(term) = self.pending.pop() {
            for place in 0..self.users[term.index()].len() {
                let holds = match self.users[term.index()][place] {
                    User::Rule(rule) => self.allows(self.rules[rule as usize]),
                    User::Term(user) => {
                        match (self.known[user.index()], self.compute(self.formulas[user.index()]))
                        {
                            (None, Some(value)) => {
                                self.set(user, value);
                                true
                            }
                            // It had its value from a constraint, in a cycle.
                            (Some(Ok(assumed)), Some(Ok(value))) => assumed == value,
                            _ => true,
                        }
                    }
                };
                if !holds {
                    self.pending.clear();
                    return false;
                }
            }
        }
        true
    }

    /// Lets a read see a write, and says whether the constraints can still hold.
    #[inline]
    pub fn link(&mut self, read: Global, written: Global) -> bool {
        match self.known[written.index()] {
            Some(value) => self.set(read, value),
            None => {
                self.formulas[read.index()] = Formula::Copy(Some(written));
                self.users[written.index()].push(User::Term(read));
                self.trail.push(Change::Linked { read, written });
            }
        }
        self.pending.is_empty() || self.propagate()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.trail.len())
    }

    #[inline]
    pub fn undo(&mut self, checkpoint: Checkpoint) {
        for change in self.trail.drain(checkpoint.0..).rev() {
            match change {
                Change::Known(term) => {
                    self.unknown += 1;
                    self.undefined -=
                        usize::from(matches!(self.known[term.index()].take(), Some(Err(_))));
                }
                Change::Linked { read, written } => {
                    self.formulas[read.index()] = Formula::Copy(None);
                    self.users[written.index()].pop();
                }
            }
        }
    }

    /// An operation that has no result, and its term.
    pub fn undefined(&self) -> Option<(Global, Undefined)> {
        let terms = if self.undefined == 0 { &[] } else { &self.known[..] };
        terms
            .iter()
            .enumerate()
            .find_map(|(term, known)| Some((Global(term as u32), (*known)?.err()?)))
    }

    /// Once every read has its write: gives values to those that depend on themselves, and says
    /// whether that can be done. A read that must equal a known value takes it. A value that is
    /// only copied round a cycle stays unknown. Any computation in a cycle has no solution.
    pub fn close_cycles(&mut self, skeleton: &Skeleton) -> bool {
        if self.unknown == 0 {
            return true;
        }
        let mut assumed = Vec::new();
        while let Some((read, value)) = self.rules.iter().find_map(|&rule| self.demand(rule)) {
            // The value goes to what is written, so that every read of that write gets it.
            let origin = self.origin(read);
            let term = match self.formulas[origin.index()] {
                Formula::Copy(Some(written)) => written,
                _ => origin,
            };
            assumed.push(self.formulas[term.index()]);
            self.set(term, Ok(value));
            if !self.propagate() {
                return false;
            }
        }
        if assumed.into_iter().any(|formula| self.compute(formula).is_none()) {
            return false;
        }
        let unknown = (0..self.known.len()).filter(|&term| self.known[term].is_none());
        let unknown: Vec<Global> = unknown.map(|term| Global(term as u32)).collect();
        let is_bare = |term: &Global| {
            let is_zero_test = |user: &User| matches!(*user, User::Rule(rule) if matches!(self.rules[rule as usize], Rule::IsZero(..)));
            matches!(self.formulas[term.index()], Formula::Copy(_))
                && !self.users[term.index()].iter().any(is_zero_test)
        };
        if !unknown.iter().all(is_bare) {
            return false;
        }
        let paths: Vec<usize> =
            skeleton.strands[1..].iter().map(|strand| strand.route.number).collect();
        let cycle_of = |term| self.origin(term);
        let named = unknown.iter().map(|&term| {
            let reads = skeleton.numbered().filter_map(|(id, event)| {
                let read = event.reads.filter(|read| unknown.contains(read))?;
                let strand = &skeleton.strands[event.strand];
                (cycle_of(read) == cycle_of(term)).then_some((strand.thread?, strand.index(id)))
            });
            let reads: Vec<(usize, EventIndex)> = reads.collect();
            (term, Value::Unknown(skeleton.program.name_unknown(&paths, &reads)))
        });
        for (term, value) in named.collect::<Vec<_>>() {
            self.set(term, Ok(value));
        }
        self.pending.clear();
        true
    }

    /// An unknown read that a rule wants to have a known value.
    fn demand(&self, rule: Rule) -> Option<(Global, Value)> {
        let (read, value) = match rule {
            Rule::Is(term, value) => (term, value),
            Rule::Equal(a, b) => {
                self.get(a).map(|value| (b, value)).or(self.get(b).map(|value| (a, value)))?
            }
            Rule::IsZero(..) | Rule::Stray(_) => return None,
        };
        let is_open = self.known[read.index()].is_none()
            && matches!(self.formulas[read.index()], Formula::Copy(_));
        is_open.then_some((read, value))
    }

    /// Following an unknown read back through copies: the last read, or the least of their cycle.
    fn origin(&self, read: Global) -> Global {
        let mut chain = vec![read];
        loop {
            let last = chain[chain.len() - 1];
            let Formula::Copy(Some(source)) = self.formulas[last.index()] else { return last };
            if let Some(start) = chain.iter().position(|&seen| seen == source) {
                return chain[start..].iter().copied().min_by_key(|term| term.0).unwrap_or(source);
            }
            if !matches!(self.formulas[source.index()], Formula::Copy(_)) {
                return last;
            }
            chain.push(source);
        }
    }
}
