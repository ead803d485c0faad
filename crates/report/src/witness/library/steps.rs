//! The words for a call of the library.

use super::audience::Standing;
use super::folding::{is_plain, source};
use super::{CallId, Library, Precision};
use crate::witness::calls::{self, Role};
use crate::witness::memory::Label;
use crate::witness::{Scene, Telling};
use crate::words::{self, listed};
use graph::{Access, Choice, EventId, Kind, Origin};
use rustc_hash::FxHashSet;

/// How many objects one step names.
const MOST_NAMES: usize = 3;

/// What a call works on: the start of its block, and the path within that.
pub(super) type Subject = (graph::Address, String);

impl Scene<'_> {
    /// The function of a library that was called to get somewhere.
    pub(in crate::witness) fn called(&self, origin: Origin) -> Option<&str> {
        match self.library.as_ref().and_then(|library| library.callers.callee(origin)) {
            Some(callee) => Some(callee.name.as_str()).filter(|name| !name.is_empty()),
            None => calls::call(origin),
        }
    }

    /// Whether the programmer did not write what happens there, and so cannot change its order.
    pub(in crate::witness) fn is_in_library(&self, origin: Origin) -> bool {
        let callee = self.library.as_ref().and_then(|library| library.callers.callee(origin));
        callee.is_some() || calls::call(origin).is_some()
    }

    /// `ArrayQueue::push at crossbeam-queue-0.3.11/src/array_queue.rs:140`, in a dependency.
    pub(in crate::witness) fn in_dependency(&self, origin: Origin) -> Option<String> {
        let library = self.library.as_ref()?;
        let dependency = library.callers.of(origin)?.dependency.as_ref()?;
        let mut location = dependency.location.clone();
        location.iter_mut().for_each(|at| at.file = library.debug.within_package(&at.file).into());
        Some(format!("{}{}", dependency.name, words::at(location.as_ref())))
    }

    pub(in crate::witness) fn line_in_dependency(
        &self,
        origin: Origin,
    ) -> Option<source::Location> {
        self.library.as_ref()?.callers.of(origin)?.dependency.as_ref()?.location.clone()
    }

    /// `Mutex::lock at futex.rs:31`: how deep in the library something happens.
    pub(in crate::witness) fn innermost(&self, origin: Origin) -> Option<String> {
        let it = self.library.as_ref()?.callers.of(origin)?.innermost.as_ref()?;
        let file = |at: &source::Location| {
            format!(" at {}:{}", crate::witness::file_name(&at.file), at.line)
        };
        Some(format!("{}{}", it.name, it.location.as_ref().map(file).unwrap_or_default()))
    }

    /// What follows the text of a step, to say where below the user's line it is.
    pub(in crate::witness) fn whereabouts(&self, origin: Origin) -> String {
        let innermost = (self.telling == Telling::Full).then(|| self.innermost(origin)).flatten();
        let places = innermost.into_iter().chain(self.in_dependency(origin));
        places.map(|place| format!(" [{place}]")).collect()
    }

    /// One piece of a call; `events` are those that tell something.
    pub(in crate::witness) fn library_step(
        &self,
        call: CallId,
        events: &[EventId],
    ) -> Option<String> {
        let library = self.library.as_ref()?;
        let mut text =
            self.called(self.event(events[0]).origin).unwrap_or("the library").to_owned();
        let is_atomic = |id: &EventId| self.access(*id).is_some() && !is_plain(self.event(*id));
        let atomics = Vec::from_iter(events.iter().copied().filter(is_atomic));
        let has = |wanted: fn(&Kind) -> bool| events.iter().any(|&id| wanted(&self.event(id).kind));
        let (frees, chooses) = (
            has(|it| matches!(it, Kind::Free { .. })),
            has(|it| matches!(it, Kind::Choose { .. })),
        );

        let mut deeds = self.modelled_deeds(library, &atomics);
        let is_modelled = !deeds.is_empty();
        if !is_modelled && !frees && (chooses || !atomics.is_empty()) {
            text += &self.on_subjects(library, call);
            deeds.extend(self.phase(library, call, events).filter(|_| !chooses).map(String::from));
        }
        deeds.extend(events.iter().filter_map(|&id| self.deed_in_call(id)));
        if atomics.is_empty() {
            deeds.extend(self.plain_deeds(events));
        }
        if !deeds.is_empty() {
            text += &format!(" {}", in_a_row(deeds));
        }
        let seen = atomics.iter().filter_map(|&id| source(self.execution, id)).max();
        Some(match seen.filter(|_| !is_modelled) {
            Some(write) if self.locate(self.event(write).origin).is_none() => {
                format!("{text}, after the end of {}", self.who(write))
            }
            Some(write) => format!("{text}, after {}", self.cite(write)),
            None => text,
        })
    }

    /// Which piece of its call this is, if there are several.
    fn phase(
        &self,
        library: &Library<'_>,
        call: CallId,
        events: &[EventId],
    ) -> Option<&'static str> {
        let call = library.calls.get(call);
        let own = self.trace.step_of(events[0]);
        let mut steps = call.events.iter().filter_map(|&id| self.trace.step_of(id));
        let is_first = steps.clone().next() == own;
        match (is_first, steps.next_back() == own && !call.is_unfinished) {
            (true, true) => None,
            (true, false) => Some("begins"),
            (false, false) => Some("goes on"),
            (false, true) => Some("returns"),
        }
    }

    /// What the C library's locks and the like do for the call, on the user's objects.
    fn modelled_deeds(&self, library: &Library<'_>, atomics: &[EventId]) -> Vec<String> {
        let role =
            |id: &EventId| calls::role(self.event(*id).origin).filter(|&it| it != Role::Futex);
        let own = atomics.iter().filter_map(|&id| Some((id, self.access(id)?)));
        let own = Vec::from_iter(own.filter(|(id, access)| self.is_users(library, *id, access)));
        let runs = own.chunk_by(|one, other| role(&one.0) == role(&other.0));
        runs.filter_map(|run| Some(self.synchronising_call(role(&run[0].0)?, run.to_vec())))
            .collect()
    }

    fn deed_in_call(&self, id: EventId) -> Option<String> {
        match self.event(id).kind {
            Kind::Access(_) => None,
            Kind::Choose { choice: Choice::SpuriousWake, .. } => {
                Some("wakes spuriously".to_owned())
            }
            _ => Some(self.single(id, None)),
        }
    }

    /// `changes list`. What the call allocates or frees needs no more words.
    fn plain_deeds(&self, events: &[EventId]) -> Vec<String> {
        let start = |id: EventId, address| Some(self.memory.holder(address, id)?.extent().0);
        let lives =
            FxHashSet::from_iter(events.iter().filter_map(|&id| match self.event(id).kind {
                Kind::Allocate { address, .. } | Kind::Free { address, .. } => Some(address),
                _ => None,
            }));
        let mut accesses =
            Vec::from_iter(events.iter().filter_map(|&id| Some((id, self.access(id)?))));
        accesses.retain(|(id, it)| start(*id, it.address).is_none_or(|it| !lives.contains(&it)));
        if let Some(&(id, last)) = accesses.last()
            && accesses.iter().all(|(_, it)| (it.address, it.size) == (last.address, last.size))
            && accesses.iter().rev().skip(1).all(|(_, it)| it.written.is_none())
        {
            return vec![self.valued_access(id, last, None)];
        }
        let mut touched = Vec::<(String, bool)>::new();
        for (id, access) in accesses {
            let name =
                self.name_with(access.address, access.size, id, Precision::Object, Label::Short);
            match touched.iter().position(|(known, _)| *known == name) {
                Some(at) => touched[at].1 |= access.written.is_some(),
                None if touched.len() > MOST_NAMES => break,
                None => touched.push((name, access.written.is_some())),
            }
        }
        let deed = |(name, writes)| format!("{} {name}", if writes { "changes" } else { "reads" });
        touched.into_iter().map(deed).collect()
    }

    fn is_users(&self, library: &Library<'_>, id: EventId, access: &Access) -> bool {
        let standing = library.audience.standing(&self.memory, access.address, id);
        matches!(standing, Standing::Private | Standing::Notable)
    }

    /// The user's object on which an event of the library synchronises.
    pub(super) fn subject_of(&self, library: &Library<'_>, id: EventId) -> Option<Subject> {
        let (event, access) = (self.event(id), self.access(id)?);
        let callee = library.callers.callee(event.origin)?;
        let only_counts = library.audience.only_counts(&self.memory, id, access, callee);
        if is_plain(event) || only_counts || !self.is_users(library, id, access) {
            return None;
        }
        let holder = self.memory.holder(access.address, id)?;
        let part =
            library.naming.part(&self.memory, holder, holder.offset(access.address) as u64, 1);
        Some((holder.extent().0, part.map(|part| part.path).unwrap_or_default()))
    }

    pub(super) fn subject_name(&self, id: EventId, label: Label) -> Option<String> {
        Some(self.subject(self.access(id)?.address, id, label))
    }

    /// What a call synchronises on, in order. The slots of a channel go by the channel.
    pub(super) fn subjects(&self, library: &Library<'_>, call: CallId) -> Vec<(Subject, EventId)> {
        let events = library.calls.get(call).events.iter();
        let mut subjects =
            Vec::from_iter(events.filter_map(|&id| Some((self.subject_of(library, id)?, id))));
        let is_whole = |((_, path), _): &(Subject, EventId)| !path.starts_with('[');
        if subjects.iter().any(is_whole) {
            subjects.retain(is_whole);
        }
        subjects
    }

    /// ` on bank.savings`, or nothing if the call touches none of the user's objects.
    fn on_subjects(&self, library: &Library<'_>, call: CallId) -> String {
        let mut subjects = self.subjects(library, call);
        subjects.sort_unstable();
        subjects.dedup_by(|one, other| one.0 == other.0);
        let names = subjects
            .iter()
            .take(MOST_NAMES)
            .filter_map(|&(_, id)| self.subject_name(id, Label::Short));
        match listed(&Vec::from_iter(names)) {
            names if names.is_empty() => names,
            names => format!(" on {names}"),
        }
    }
}

/// `frees a and b`, for `frees a` and `frees b`.
fn in_a_row(mut deeds: Vec<String>) -> String {
    deeds.dedup();
    let more = (deeds.len() > MOST_NAMES).then(|| "more".to_owned());
    let mut last_verb = "";
    let short = deeds.iter().take(MOST_NAMES).map(|deed| {
        let (verb, object) = deed.split_once(' ').unwrap_or((deed, deed));
        if std::mem::replace(&mut last_verb, verb) == verb { object } else { deed }.to_owned()
    });
    listed(&Vec::from_iter(short.chain(more)))
}
