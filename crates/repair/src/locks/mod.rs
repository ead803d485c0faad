//! The smallest sets of writes to lock, so that a program is safe under TSO.
//!
//! A run that reaches a forbidden state is still one if a write is locked that no read of its thread
//! overtakes in it: the write can be put off until it reaches memory. So each safe set has one of the
//! writes that are overtaken. `candidates` keeps the minimal sets that do, for all runs found so far.
//! Each is either safe, and then a minimal repair, or gives another run. Locking more never adds a run.

mod candidates;

use candidates::Candidates;
use explore::Monitor;
use finite::{Deed, Model, Witness};
use graph::Cut;
use rmm::{Program, Write};
use source::Site;
use std::collections::BTreeSet;
use unbounded::{Error, Settings, Verdict};

/// How a search for repairs has ended.
#[derive(Clone, Debug)]
pub enum End {
    /// It has found all.
    Complete,
    /// This run needs no store buffer, so there is none.
    Hopeless(Box<Witness>),
    /// There may be more.
    Cut(Cut),
}

/// The repairs of a program.
#[derive(Clone, Debug)]
pub struct Repairs {
    /// Smallest first. A program that is safe has just the empty one.
    pub sets: Vec<Vec<Write>>,
    /// Whether those are all.
    pub end: End,
    /// How many sets were tried.
    pub attempts: usize,
}

fn overtaken(witness: &Witness) -> BTreeSet<Site> {
    let events = witness.events.iter();
    events
        .filter(|it| matches!(&it.deed, Deed::Access(it) if it.is_overtaken))
        .map(|it| it.site)
        .collect()
}

fn search(
    program: &mut Program,
    settings: &Settings,
    monitor: &Monitor,
    found: &mut Repairs,
) -> Result<End, Error> {
    let (mut candidates, mut is_safe_under_sc) = (Candidates::default(), false);
    while let Some(set) = candidates.smallest().cloned() {
        program.lock(&set);
        found.attempts += 1;
        let witness = match unbounded::prove(program, settings, monitor)?.verdict {
            Verdict::Inconclusive(cut) => return Ok(End::Cut(cut)),
            Verdict::Unsafe(witness) => witness,
            Verdict::Safe(_) => {
                found.sets.push(
                    program.writes().iter().filter(|it| set.contains(&it.site)).cloned().collect(),
                );
                candidates.accept();
                continue;
            }
        };
        if !std::mem::replace(&mut is_safe_under_sc, true) {
            match unbounded::prove(
                program,
                &Settings { model: Model::Sc, ..settings.clone() },
                monitor,
            )?
            .verdict
            {
                Verdict::Safe(_) => {}
                Verdict::Unsafe(witness) => return Ok(End::Hopeless(witness)),
                Verdict::Inconclusive(cut) => return Ok(End::Cut(cut)),
            }
        }
        let writes = overtaken(&witness);
        if writes.is_empty() {
            return Err(Error::Unconfirmed(
                "a run needs no buffer, though none was found under sc".into(),
            ));
        }
        candidates.require_one_of(&writes);
    }
    Ok(End::Complete)
}

/// Finds all sets of plain writes that make a program safe once they are locked, and from which none
/// can be left out.
///
/// # Errors
/// As for [`unbounded::prove`].
pub fn repair(
    program: &mut Program,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Repairs, Error> {
    let mut found = Repairs { sets: Vec::new(), end: End::Complete, attempts: 0 };
    let end = search(program, settings, monitor, &mut found);
    program.lock(&BTreeSet::new());
    Ok(Repairs { end: end?, ..found })
}
