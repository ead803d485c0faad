//! What a search that did not end has covered, with its samples.

use crate::words::{counted, grouped, roughly};
use graph::{Counts, Cut, Outcome, Samples, Verdict};

/// An estimate above this is often too low by many powers of ten.
const VAST: f64 = 1e12;

/// An estimate can be ten times too low, so a share above this would be a false comfort.
const MOST_SHARE: f64 = 0.5;

/// An estimate of all executions.
pub fn size(all: f64) -> String {
    if all > VAST { format!("more than {VAST:e}") } else { format!("roughly {}", roughly(all)) }
}

/// The part of all executions that has been seen, if no sample repeats another.
pub fn covered(outcome: &Outcome) -> Option<f64> {
    let sampled = outcome.samples.map_or(0, |samples| samples.count - samples.blocked);
    let estimated = outcome.with_reuse.unwrap_or(outcome.counts);
    let share = (estimated.complete + sampled) as f64 / outcome.estimate?;
    (share <= MOST_SHARE).then_some(share)
}

/// The lines on the samples, and on the share.
pub fn lines(outcome: &Outcome) -> impl Iterator<Item = String> {
    let is_cut_short = matches!(
        &outcome.verdict,
        Verdict::Inconclusive(cut) if cut.is_stop() || *cut == Cut::Sampled
    );
    let has_begun = outcome.counts != Counts::default() || outcome.samples.is_some();
    let share = (is_cut_short && has_begun).then(|| format!("Covered: {}", share(outcome)));
    outcome.samples.map(|samples| sampled(outcome, samples)).into_iter().chain(share)
}

fn sampled(outcome: &Outcome, Samples { count, blocked, seed }: Samples) -> String {
    let mut line = format!("Sampled: {} (seed {seed})", counted(count, "random execution"));
    match (&outcome.verdict, outcome.estimate) {
        (Verdict::Violation(_), _) => line += ", up to and with this one",
        (_, Some(all)) if outcome.counts == Counts::default() => {
            line += &format!(", of {} in all", size(all));
        }
        _ => {}
    }
    if blocked > 0 {
        line += &format!("; {} stopped at a bound, an assume or a wait", grouped(blocked));
    }
    line
}

fn share(outcome: &Outcome) -> String {
    match covered(outcome) {
        None => "an unknown share of the executions".into(),
        Some(share) if share < 1e-6 => "less than a millionth of the executions".into(),
        Some(share) => {
            let percent: f64 = format!("{:.0e}", share * 100.0).parse().expect("it is a number");
            format!("perhaps {percent}% of the executions, by an estimate that may be far off")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timed_out(complete: u64, count: u64, estimate: Option<f64>) -> Vec<String> {
        let outcome = Outcome {
            estimate,
            samples: Some(Samples { count, blocked: 0, seed: 3 }),
            ..Outcome::new(Verdict::Inconclusive(Cut::Timeout), Counts { complete, blocked: 0 })
        };
        lines(&outcome).collect()
    }

    #[test]
    fn the_share_counts_the_search_and_the_samples() {
        let share = "Covered: perhaps 0.3% of the executions, by an estimate that may be far off";
        let sampled = "Sampled: 1,000 random executions (seed 3)";
        assert_eq!(timed_out(2100, 1000, Some(1e6)), [sampled, share]);
        assert!(timed_out(5, 5, Some(1e30))[1].contains("less than a millionth"));
    }

    #[test]
    fn the_share_is_of_the_search_with_reused_addresses_if_that_was_cut() {
        let outcome = Outcome {
            estimate: Some(1000.0),
            with_reuse: Some(Counts { complete: 10, blocked: 0 }),
            ..Outcome::new(
                Verdict::Inconclusive(Cut::Timeout),
                Counts { complete: 400, blocked: 0 },
            )
        };
        assert_eq!(covered(&outcome), Some(0.01));
    }

    #[test]
    fn a_share_that_would_suggest_completeness_is_not_given() {
        for estimate in [None, Some(10.0), Some(1500.0)] {
            assert!(timed_out(0, 1000, estimate)[1].contains("unknown"), "{estimate:?}");
        }
    }
}
