//! A run of a finite-state program, in words.

use crate::json::place;
use crate::text::{BAD, Page};
use crate::words::{at, listed};
use finite::{Access, Deed, Event, Kind, Role, Shown, ThreadIndex, Witness};
use graph::ErrorKind;
use serde_json::{Value, json};
use source::Location;

/// A line of the trace.
pub struct Line<'a> {
    pub thread: ThreadIndex,
    pub location: Option<&'a Location>,
    pub text: String,
}

fn loads(witness: &Witness, now: usize, (read, source): &(Shown, Option<usize>)) -> String {
    let from = match source.map(|it| (it, &witness.events[it].deed)) {
        Some((write, Deed::Access(it)))
            if it.kind == Kind::Write && it.lands.is_none_or(|it| it > now) =>
        {
            format!(" (its own buffer, step {})", write + 1)
        }
        _ => String::new(),
    };
    format!("loads {} from {}{from}", read.value, read.variable)
}

fn access(witness: &Witness, now: usize, it: &Access) -> String {
    let reads = it.reads.iter().map(|read| loads(witness, now, read));
    let writes = it.writes.iter().map(|it| format!("stores {} to {}", it.value, it.variable));
    let parts = Vec::from_iter(reads.chain(writes));
    let deed = match (it.kind, it.lands) {
        (Kind::Write, Some(lands)) if lands != now => {
            format!("{}, buffered until step {}", parts[0], lands + 1)
        }
        (Kind::Write, None) => format!("{}, still buffered at the end", parts[0]),
        (Kind::Locked, _) if parts.is_empty() => "fences".to_owned(),
        (Kind::Locked, _) => format!("{} (locked)", listed(&parts)),
        _ => listed(&parts),
    };
    match it.role {
        Role::Call(call) => format!("{call}: {deed}"),
        Role::Choice(value) => format!("takes the open value {value}"),
        Role::Start(_) => format!("starts {}", it.writes[0].variable),
        Role::Join => format!("joins {}", it.reads[0].0.variable),
        Role::Plain | Role::Hidden => deed,
    }
}

pub fn lines(witness: &Witness) -> Vec<Line<'_>> {
    let events =
        witness.events.iter().enumerate().map(|(now, Event { thread, location, deed, .. })| {
            let text = match *deed {
                Deed::Access(ref it) => access(witness, now, it),
                Deed::Flush(write) => {
                    let Deed::Access(it) = &witness.events[write].deed else {
                        unreachable!("it is a write")
                    };
                    let Shown { variable, value } = &it.writes[0];
                    format!(
                        "flushes its store of {value} to {variable} (step {}) to memory",
                        write + 1
                    )
                }
            };
            Line { thread: *thread, location: location.as_ref(), text }
        });
    let places = witness.places.iter().map(|it| {
        let text = it
            .reason
            .as_ref()
            .map_or_else(|it| it.message.clone(), |label| format!("is at {label}"));
        Line { thread: it.thread, location: it.location.as_ref(), text }
    });
    events.chain(places).collect()
}

/// The last lines, and the writes that a read of their own thread overtakes.
pub fn is_marked(witness: &Witness, place: usize) -> bool {
    witness
        .events
        .get(place)
        .is_none_or(|it| matches!(&it.deed, Deed::Access(it) if it.is_overtaken))
}

pub fn kind(witness: &Witness) -> ErrorKind {
    let failure = witness.places.iter().find_map(|it| it.reason.as_ref().err());
    failure.map_or(ErrorKind::Assertion, |it| it.kind)
}

pub fn message(witness: &Witness) -> String {
    let parts = Vec::from_iter(witness.places.iter().map(|place| {
        let thread = &witness.threads[place.thread.index()];
        match &place.reason {
            Ok(label) => format!("{thread} is at {label}"),
            Err(failure) => format!("{thread}{}: {}", at(place.location.as_ref()), failure.message),
        }
    }));
    match witness.places.first().map(|it| it.reason.is_ok()) {
        None => "a row of stars forbids every state".to_owned(),
        Some(true) => format!("a forbidden state is reached: {}", listed(&parts)),
        Some(false) => listed(&parts),
    }
}

pub fn notes(witness: &Witness) -> Vec<String> {
    let copies = witness.copies.iter().map(|(process, count)| match count {
        1 => format!("The run has 1 copy of {process}."),
        _ => format!("The run has {count} copies of {process}."),
    });
    let initial =
        witness.initial.iter().map(|it| format!("{} starts as {}.", it.variable, it.value));
    copies.chain(initial).collect()
}

/// `lead` comes before the message.
pub fn text(page: &mut Page, witness: &Witness, lead: &str) {
    page.headline(
        BAD,
        &format!("violation ({})", kind(witness).name()),
        &format!("{lead}{}", message(witness)),
    );
    for place in &witness.places {
        let thread = &witness.threads[place.thread.index()];
        place.location.iter().for_each(|it| page.quote(&format!("{thread}, at "), it));
    }
    page.section("Notes", &notes(witness));
    let rows =
        lines(witness).into_iter().enumerate().map(|(place, Line { thread, location, text })| {
            let short = location.map(|it| {
                format!("{}:{}", it.file.rsplit('/').next().unwrap_or_default(), it.line)
            });
            (
                is_marked(witness, place),
                [witness.threads[thread.index()].clone(), short.unwrap_or_default(), text],
            )
        });
    page.numbered("Trace", &Vec::from_iter(rows));
}

pub fn json(witness: &Witness) -> Value {
    let mut error = json!({"kind": kind(witness).name(), "message": message(witness)});
    place(&mut error, witness.places.last().and_then(|it| it.location.as_ref()));
    error["notes"] = notes(witness).into();
    error["threads"] = witness.threads.clone().into();
    error["copies"] = witness.copies.iter().cloned().collect();
    let steps = lines(witness).into_iter().enumerate().map(|(place, Line { thread, location, text })| {
        let (file, line) = location.map(|it| (&*it.file, it.line)).unwrap_or_default();
        json!({"thread": thread.0, "file": file, "line": line, "text": text, "marked": is_marked(witness, place)})
    });
    error["trace"] = steps.collect();
    error
}
