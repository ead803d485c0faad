//! The orders and fences that `repair` changes in C, C++ and Rust.

use crate::Report;
use crate::summary::Reason;
use crate::text::{BAD, GOOD, PLAIN, Page, UNSURE};
use crate::words::{self, counted};
use anstyle::AnsiColor;
use graph::Verdict;
use repair::{Change, Doubt, Goal, Mending};
use serde_json::{Value, json};

/// What `--relax` says beside each result.
pub const RELAX_WARNING: &str = "these orders hold for this client and this model only. Another \
    client, more threads or a weaker model may need stronger ones";

const LEFT_ALONE: &str = "Left alone, with no order there to edit";

/// The outcome of `repair`, ready to be shown.
pub struct Mended<'a> {
    /// What it has found.
    pub mending: &'a Mending,
    /// Which way it went.
    pub goal: Goal,
    /// That of the check which decides.
    pub report: &'a Report<'a>,
    /// The files that have been written.
    pub saved: &'a [String],
}

fn what(change: &Change) -> String {
    match [change.from, change.to].map(|it| it.map(words::order)) {
        [Some(from), Some(to)] => format!("{from} becomes {to}"),
        [Some(from), None] => format!("the {from} fence goes"),
        [None, to] => format!("a new fence, {}", to.unwrap_or_default()),
    }
}

impl Mended<'_> {
    fn headline(&self) -> String {
        let (changes, [before, after]) =
            (self.mending.patch.changes.len() as u64, self.mending.cost);
        let count = counted(changes, "change");
        match (self.goal, changes) {
            (Goal::Repair, 0) => "the program passes as it is".to_owned(),
            (Goal::Repair, _) => format!(
                "the program fails as it is, and passes with {count}, at a cost of {}",
                after - before
            ),
            (Goal::Relax, 0) => "no order can be weakened".to_owned(),
            (Goal::Relax, _) => format!(
                "the program still passes with {count}, and its cost falls from {before} to {after}"
            ),
        }
    }

    fn doubt(&self) -> Option<&'static str> {
        self.mending.doubt.map(|doubt| match doubt {
            Doubt::Undecided => "There may be a cheaper result: the check of some candidate was inconclusive.",
            Doubt::Monotonicity => "There may be a better result, if stronger orders can add an error under this model.",
            Doubt::Opaque => "There may be a better result: an order is kept in memory, returned or branched on, so not all that it governs is known.",
            Doubt::Markers => "There may be a cheaper result: the program behaves otherwise when its orders are varied, so these are the strongest.",
        })
    }

    /// Why no patch is shown for a program that fails.
    fn failure(&self) -> String {
        let lines = Vec::from_iter(self.mending.fixed.iter().map(ToString::to_string));
        if self.goal == Goal::Relax {
            "the program fails as it is, so there is nothing to relax. Run `repair` without --relax first".to_owned()
        } else if !lines.is_empty() {
            format!(
                "nothing that `repair` can edit helps, but it cannot edit the orders at {}. With the strongest elsewhere, this error remains",
                lines.join(", ")
            )
        } else if self.mending.doubt.is_some() {
            "no repair was found. With the strongest orders and fences, this error remains"
                .to_owned()
        } else {
            "the program is beyond repair: no order and no fence helps. With the strongest, this error remains".to_owned()
        }
    }

    /// All but the diff, with ANSI colours if asked. `git apply` passes over it.
    pub fn text(&self, colour: bool) -> String {
        let (mut page, Mending { patch, effort, fixed, .. }) = (Page::new(colour), self.mending);
        let fixed = Vec::from_iter(fixed.iter().map(ToString::to_string));
        match (&self.mending.outcome.verdict, self.goal) {
            (Verdict::Ok, _) => page.headline(GOOD, "ok", &self.headline()),
            (Verdict::Violation(_), _) => {
                page.headline(BAD, "violation", &self.failure());
                self.doubt().into_iter().for_each(|it| page.line(PLAIN, it));
                page.section(LEFT_ALONE, &fixed);
                page.blank();
                return page.into_text() + &self.report.text(colour);
            }
            (Verdict::Inconclusive(cut), Goal::Repair) if self.mending.fails => {
                let Reason { message, location, way_out, .. } = self.report.reason(cut);
                let message = format!(
                    "the program fails as it is, and the search for a repair was cut: {message}"
                );
                page.headline(UNSURE, "inconclusive", &message);
                location.iter().for_each(|it| page.quote("", it));
                page.blank();
                page.line(PLAIN, "There may be a repair. `weakmem check` shows the error.");
                page.line(PLAIN, way_out);
                page.blank();
                self.report.coverage().iter().for_each(|line| page.line(PLAIN, line));
                return page.into_text();
            }
            _ => return self.report.text(colour),
        }
        let change = |it: &Change| format!("{}:{}  {}", it.file, it.line, what(it));
        page.section("Changes", &Vec::from_iter(patch.changes.iter().map(change)));
        page.section(LEFT_ALONE, &fixed);
        page.blank();
        self.doubt().into_iter().for_each(|it| page.line(PLAIN, it));
        if effort.checks > 0 {
            let mut varied = counted(effort.orders as u64, "order");
            if self.goal == Goal::Repair {
                varied += &format!(" and {} for a fence", counted(effort.gaps as u64, "place"));
            }
            page.line(
                PLAIN,
                &format!("Varied: {varied}, in {}", counted(effort.checks as u64, "check")),
            );
        }
        self.report.coverage().iter().for_each(|line| page.line(PLAIN, line));
        self.saved.iter().for_each(|it| page.line(PLAIN, &format!("Saved: {it}")));
        if !patch.changes.is_empty() {
            page.blank();
        }
        page.into_text()
    }

    /// The diff for a terminal, which nothing in it can command. It need not apply.
    pub fn diff_on_screen(&self, colour: bool) -> String {
        let mut page = Page::new(colour);
        for line in String::from_utf8_lossy(&self.mending.patch.diff()).lines() {
            let style = match line.as_bytes().first() {
                Some(b'+') => AnsiColor::Green.on_default(),
                Some(b'-') => AnsiColor::Red.on_default(),
                _ => PLAIN,
            };
            page.line(style, line);
        }
        page.into_text()
    }

    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let Mending { outcome, patch, cost, fixed, effort, .. } = self.mending;
        let mut object: Value =
            serde_json::from_str(&self.report.json()).expect("a report is JSON");
        let change = |it: &Change| {
            let [from, to] = [it.from, it.to].map(|it| it.map(words::order));
            json!({"file": it.file, "line": it.line, "text": it.text, "from": from, "to": to})
        };
        object["repairs"] = json!([]);
        if outcome.verdict == Verdict::Ok {
            object["repairs"] = json!([Value::from_iter(patch.changes.iter().map(change))]);
            object["diff"] = String::from_utf8(patch.diff()).ok().into();
            object["cost"] = (i64::from(cost[1]) - i64::from(cost[0])).into();
            if self.goal == Goal::Relax {
                object["warning"] = RELAX_WARNING.into();
            }
        }
        object["left_alone"] =
            fixed.iter().map(|it| json!({"file": it.file, "line": it.line})).collect();
        object["fails"] = self.mending.fails.into();
        object["doubt"] = self.doubt().into();
        object["checks"] = effort.checks.into();
        object["skipped"] = effort.skips.into();
        format!("{object:#}\n")
    }
}
