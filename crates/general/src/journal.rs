//! What a checkpoint holds of a check: each search, ended or paused.
//!
//! As in [`explore::journal`], the check starts over and finds its searches here. A choice's later
//! moves rest on what its earlier subtrees have shown, so a search cannot be cut into units, and the
//! whole journal is one milestone.

use crate::job::{Halt, Job};
use crate::layout::{Growth, Layout};
use crate::search::{Bookmark, Stop, Tally, search};
use explore::journal::{Keeper, Value};
use serde::{Deserialize, Serialize};
use source::Diagnostic;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Premises {
    options: vm::Options,
    layout: Layout,
    graces_stall: bool,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    premises: Premises,
    notes: vm::Notes,
    /// Of the first worker.
    bookmark: Bookmark,
    outgrown: Option<Growth>,
}

/// Runs a search in legs, from where the keeper says that it stood.
pub fn kept(job: Job, keeper: &dyn Keeper) -> Result<Tally, Diagnostic> {
    job.monitor.note_keeper();
    let misfit = |_| Diagnostic::new("the checkpoint does not say how far this check has come");
    let stored = keeper.milestone().map(|it| it.deserialized::<Vec<Entry>>()).transpose();
    let mut entries = stored.map_err(misfit)?.unwrap_or_default();
    let options = vm::Options { shared_code: None, ..job.settings.program.clone() };
    let premises = Premises { options, layout: job.layout.clone(), graces_stall: job.graces_stall };
    let mut bookmark = Bookmark::default();
    if let Some(entry) = entries.extract_if(.., |it| it.premises == premises).next() {
        job.program.recall(entry.notes);
        job.monitor.count(entry.bookmark.all_counts());
        if let Some(growth) = entry.outgrown {
            return Ok(Tally { bookmark: entry.bookmark, stop: Some(Stop::of(growth.into())) });
        }
        bookmark = entry.bookmark;
    }
    while !bookmark.is_finished() {
        let tally = search(Job { shift: Some(keeper), ..job }, &bookmark);
        let outgrown = match tally.stop.as_ref().map(|stop| &*stop.halt) {
            None | Some(Halt::Paused) => None,
            Some(Halt::Outgrown(growth)) => Some(growth.clone()),
            // The next run finds that again, from the last pause.
            Some(_) => return Ok(tally),
        };
        let (premises, notes, is_outgrown) =
            (premises.clone(), job.program.noted(), outgrown.is_some());
        entries.push(Entry { premises, notes, bookmark: tally.bookmark, outgrown });
        keeper.pass(Value::serialized(&entries).expect("it is plain data"), job.monitor);
        bookmark = entries.pop().expect("it has just been added").bookmark;
        if is_outgrown {
            return Ok(Tally { bookmark, stop: tally.stop });
        }
        if job.monitor.is_winding_up() && !bookmark.is_finished() {
            return Ok(Tally { bookmark, stop: Some(Stop::of(Box::new(Halt::Stopped))) });
        }
    }
    Ok(Tally { bookmark, stop: None })
}
