//! Every candidate execution of a program: each path of each thread, each write for each read, and
//! each final write. Addresses and values follow by iteration, and what then disagrees is dropped.

use super::expression::Fuel;
use super::value::{Answer, MOST_EVENTS, NoAnswer, Pairs, Value as CatValue, meaningless};
use litmus::{Constraint, Ending, Event, Label, Path, Program, Slot, Term, TermId, Value};

/// How the oracle's candidates relate to the true ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Doubts {
    /// Some may be missing, since a value out of thin air could complete them.
    pub missing: bool,
    /// Some may be too many, since each piece of an access of mixed size is read by itself.
    pub extra: bool,
}

#[derive(Clone)]
pub struct Candidate<'p> {
    program: &'p Program,
    /// The initial writes, then the threads.
    paths: Vec<&'p Path>,
    /// Each with the place of its path.
    events: Vec<(usize, &'p Event)>,
    /// By event.
    sources: Vec<Option<usize>>,
    /// By path and term.
    values: Vec<Vec<Option<Value>>>,
    finals: Vec<usize>,
}

/// Calls `visit` with each way to take one member from each list.
fn product<T: Copy>(
    lists: &[Vec<T>],
    taken: &mut Vec<T>,
    visit: &mut dyn FnMut(&[T]) -> Answer<()>,
) -> Answer<()> {
    let Some(list) = lists.get(taken.len()) else { return visit(taken) };
    for &member in list {
        taken.push(member);
        product(lists, taken, visit)?;
        taken.pop();
    }
    Ok(())
}

/// Calls `visit` with each candidate that the filter keeps, and the values of its slots.
pub fn enumerate<'p>(
    program: &'p Program,
    fuel: &Fuel,
    visit: &mut impl FnMut(&Candidate<'p>, &[Option<Value>]) -> Answer<()>,
) -> Answer<Doubts> {
    let mut doubts = Doubts::default();
    let mut threads = vec![vec![&program.initial]];
    threads.extend(program.threads.iter().map(|paths| paths.iter().collect()));
    product(&threads, &mut Vec::new(), &mut |paths| {
        doubts.extra |= paths.iter().flat_map(|path| &path.groups).any(|group| group.len() > 1);
        let mut candidate = Candidate::new(program, paths)?;
        let sources = Vec::from_iter(candidate.all().map(|event| candidate.sources_of(event)));
        product(&sources, &mut Vec::new(), &mut |sources| {
            fuel.burn(6)?;
            candidate.sources = sources.to_vec();
            let solved = candidate.solve();
            if !candidate.is_consistent() {
                return Ok(());
            }
            solved?;
            if candidate.values.iter().flatten().any(Option::is_none) {
                doubts.missing |= candidate.could_be_completed();
                return Ok(());
            }
            product(&candidate.final_writes(), &mut Vec::new(), &mut |finals| {
                candidate.finals = finals.to_vec();
                let observed = candidate.observed();
                let is_kept = program.condition.keeps(&observed) == Some(true);
                if is_kept { visit(&candidate, &observed) } else { Ok(()) }
            })
        })
    })?;
    Ok(doubts)
}

impl<'p> Candidate<'p> {
    fn new(program: &'p Program, paths: &[&'p Path]) -> Answer<Self> {
        let own = |(at, path): (usize, &&'p Path)| path.events.iter().map(move |event| (at, event));
        let events = Vec::from_iter(paths.iter().enumerate().flat_map(own));
        if events.len() > MOST_EVENTS {
            return Err(NoAnswer::TooLarge);
        }
        let (sources, paths) = (vec![None; events.len()], paths.to_vec());
        let mut this = Self { program, paths, events, sources, values: vec![], finals: vec![] };
        this.solve()?;
        Ok(this)
    }

    pub fn count(&self) -> usize {
        self.events.len()
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.count()
    }

    /// An event's place in its own path.
    fn index(&self, event: usize) -> u32 {
        self.events[..event].iter().filter(|other| other.0 == self.events[event].0).count() as u32
    }

    fn value(&self, event: usize, term: fn(&Event) -> Option<TermId>) -> Option<Value> {
        let (path, event) = self.events[event];
        self.values[path][term(event)?.0 as usize]
    }

    fn address(&self, event: usize) -> Option<Value> {
        self.value(event, |event| event.access.address)
    }

    fn written(&self, event: usize) -> Option<Value> {
        self.value(event, |event| event.access.writes)
    }

    fn is_write(&self, event: usize) -> bool {
        self.events[event].1.access.writes.is_some()
    }

    fn is_read(&self, event: usize) -> bool {
        self.events[event].1.access.reads.is_some()
    }

    fn may_meet(&self, a: usize, b: usize) -> bool {
        self.address(a).zip(self.address(b)).is_none_or(|(a, b)| a == b)
    }

    fn sources_of(&self, read: usize) -> Vec<Option<usize>> {
        let path = self.events[read].0;
        let is_caused = |write: usize| {
            let mut causes = self.paths[path].causes.iter();
            self.events[write].0 == path
                && causes.any(|(r, w)| (r.0, w.0) == (self.index(read), self.index(write)))
        };
        let can =
            |&w: &usize| self.is_write(w) && w != read && self.may_meet(w, read) && !is_caused(w);
        if self.is_read(read) { self.all().filter(can).map(Some).collect() } else { vec![None] }
    }

    /// Finds every value that can be found, also if some operation has no result.
    fn solve(&mut self) -> Answer<()> {
        let mut result = Ok(());
        self.values = self.paths.iter().map(|path| vec![None; path.terms.len()]).collect();
        let mut grown = true;
        while std::mem::take(&mut grown) {
            let mut first_event = 0;
            for (at, path) in self.paths.iter().enumerate() {
                for (place, term) in path.terms.iter().enumerate() {
                    if self.values[at][place].is_none() {
                        match self.compute(*term, at, first_event) {
                            Ok(value) => self.values[at][place] = value,
                            Err(error) => result = Err(error),
                        }
                        grown |= self.values[at][place].is_some();
                    }
                }
                first_event += path.events.len();
            }
        }
        result
    }

    fn compute(&self, term: Term, path: usize, first_event: usize) -> Answer<Option<Value>> {
        let of = |term: TermId| self.values[path][term.0 as usize];
        let value = match term {
            Term::Constant(value) => Some(Ok(value)),
            Term::Read(event) => {
                let source = self.sources[first_event + event.0 as usize];
                source.and_then(|write| self.written(write)).map(Ok)
            }
            Term::Unary(operator, a) => of(a).map(|a| operator.apply(a)),
            Term::Binary(operator, a, b) => of(a).zip(of(b)).map(|(a, b)| operator.apply(a, b)),
            Term::Select(condition, a, b) => {
                of(condition).and_then(|c| of(if c == Value::Integer(0) { b } else { a })).map(Ok)
            }
        };
        value.transpose().or_else(|undefined| meaningless(undefined.0))
    }

    /// As far as the values are known.
    fn is_consistent(&self) -> bool {
        let is_taken = |(path, values): (&&Path, &Vec<Option<Value>>)| {
            let of = |term: TermId| values[term.0 as usize];
            path.constraints.iter().all(|constraint| match *constraint {
                Constraint::Holds(term) => of(term) != Some(Value::Integer(0)),
                Constraint::Fails(term) => of(term).is_none_or(|value| value == Value::Integer(0)),
                Constraint::Equal(a, b) => of(a).zip(of(b)).is_none_or(|(a, b)| a == b),
            })
        };
        self.paths.iter().zip(&self.values).all(is_taken)
            && self.all().all(|read| self.sources[read].is_none_or(|w| self.may_meet(w, read)))
    }

    /// Whether the unknown terms are only reads, or an equation or an address could give one a value.
    fn could_be_completed(&self) -> bool {
        let (mut only_reads, mut is_demanded) = (true, false);
        for (path, values) in self.paths.iter().zip(&self.values) {
            let is_known = |term: TermId| values[term.0 as usize].is_some();
            let is_read = |term: TermId| matches!(path.terms[term.0 as usize], Term::Read(_));
            let is_open = |term: TermId| is_read(term) && !is_known(term);
            only_reads &= (0..values.len() as u32).map(TermId).all(|t| is_known(t) || is_read(t));
            is_demanded |= path.events.iter().filter_map(|e| e.access.address).any(is_open);
            is_demanded |= path.constraints.iter().any(|constraint| {
                matches!(*constraint, Constraint::Equal(a, b) | Constraint::Equal(b, a)
                    if is_open(a) && is_known(b))
            });
        }
        only_reads || is_demanded
    }

    /// For each slot in memory, the writes that can be last. The initial one can only if it is alone.
    fn final_writes(&self) -> Vec<Vec<usize>> {
        let at = |slot: &Slot| {
            let &Slot::Memory(address) = slot else { return None };
            let is_here = |&w: &usize| self.address(w) == Some(Value::Address(address));
            let mut writes =
                Vec::from_iter(self.all().filter(|&w| self.is_write(w)).filter(is_here));
            let is_alone = writes.len() == 1;
            writes.retain(|&write| is_alone || self.events[write].0 != 0);
            Some(writes)
        };
        self.program.condition.slots.iter().filter_map(at).collect()
    }

    fn observed(&self) -> Vec<Option<Value>> {
        let mut finals = self.finals.iter();
        let start = |slot: &Slot| match slot {
            Slot::Memory(_) => self.written(*finals.next()?),
            Slot::Register => Some(Value::Integer(0)),
        };
        let mut observed = Vec::from_iter(self.program.condition.slots.iter().map(start));
        for (path, values) in self.paths.iter().zip(&self.values) {
            for (slot, term) in &path.finals {
                observed[slot.0 as usize] = values[term.0 as usize];
            }
        }
        observed
    }

    pub fn endings(&self) -> impl Iterator<Item = &Ending> {
        self.paths.iter().map(|path| &path.ending)
    }

    pub fn same_value(&self, a: usize, b: usize) -> bool {
        let value = |event| self.value(event, |event| event.access.value);
        value(a).is_some() && value(a) == value(b)
    }

    pub fn same_location(&self, a: usize, b: usize) -> bool {
        self.address(a).is_some() && self.address(a) == self.address(b)
    }

    pub fn reads_from(&self) -> Pairs {
        Pairs::of(self.count(), |write, read| self.sources[read] == Some(write))
    }

    /// The value of a predefined name. Register events are not provided for.
    pub fn given<'s>(&self, name: &str) -> Option<CatValue<'s>> {
        let set = |has: &dyn Fn(usize) -> bool| CatValue::of_events(self.all().filter(|&e| has(e)));
        let pairs =
            |has: &dyn Fn(usize, usize) -> bool| CatValue::Pairs(Pairs::of(self.count(), has));
        let label = |names: &[String]| Some(Label(names.iter().position(|n| n == name)? as u16));
        let path = |event: usize| self.events[event].0;
        Some(match name {
            "R" => set(&|e| self.is_read(e)),
            "W" => set(&|e| self.is_write(e)),
            "M" => set(&|e| self.is_read(e) || self.is_write(e)),
            "IW" => set(&|e| path(e) == 0),
            "FW" => set(&|e| self.finals.contains(&e)),
            "id" => pairs(&|a, b| a == b),
            "int" => pairs(&|a, b| path(a) == path(b) && path(a) != 0),
            "ext" => pairs(&|a, b| path(a) != path(b)),
            "loc" => pairs(&|a, b| self.same_location(a, b)),
            "rf" => CatValue::Pairs(self.reads_from()),
            "pco" => pairs(&|a, b| {
                let are_rivals = a != b && self.is_write(a) && self.is_write(b);
                are_rivals && self.same_location(a, b) && (path(a) == 0 || self.finals.contains(&b))
            }),
            _ => match (label(&self.program.sets), label(&self.program.relations)) {
                (Some(label), _) => set(&|e| self.events[e].1.sets.contains(&label)),
                (_, label) => CatValue::Pairs(self.within_threads(label?)),
            },
        })
    }

    fn within_threads(&self, label: Label) -> Pairs {
        let (mut listed, mut first) = (vec![vec![false; self.count()]; self.count()], 0);
        for path in &self.paths {
            for (_, a, b) in path.pairs.iter().filter(|pair| pair.0 == label) {
                listed[first + a.0 as usize][first + b.0 as usize] = true;
            }
            first += path.events.len();
        }
        Pairs::of(self.count(), |a, b| listed[a][b])
    }
}
