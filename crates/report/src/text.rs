//! The report for people.

use crate::Report;
use crate::witness::{Introduction, Printed, Step, Story, Telling};
use crate::words::{at, counted, grouped, harmless};
use anstyle::{AnsiColor, Style};
use graph::{Verdict, Witness};
use source::{Diagnostic, Location};

/// A trace of up to so many steps is shown whole.
const WHOLE_TRACE: usize = 80;
/// Of a longer one: so many steps at the start and at the end, and on each side of a marked one.
const HEAD: usize = 10;
const TAIL: usize = 30;
const CONTEXT: usize = 3;
/// How many marked steps keep their context.
const MOST_MARKS: usize = 20;

/// So many lines of output are shown whole; of more, half as many at each end.
const WHOLE_OUTPUT: usize = 200;

/// How many characters of a source line or a step are shown.
const LONGEST_LINE: usize = 240;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();
const STRONG: Style = Style::new().bold();
pub const PLAIN: Style = Style::new();

/// Text under construction. All of it passes through here, so none can command a terminal.
pub struct Page {
    text: String,
    colour: bool,
}

impl Page {
    pub fn new(colour: bool) -> Page {
        Page { text: String::new(), colour }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    /// Rows of two columns and a text, each with its number and whether it is marked.
    pub fn numbered(&mut self, title: &str, rows: &[(bool, [String; 3])]) {
        self.blank();
        self.line(STRONG, title);
        let widest =
            |column: usize| rows.iter().map(|it| it.1[column].chars().count()).max().unwrap_or(0);
        let (digits, first, second) = (rows.len().to_string().len(), widest(0), widest(1));
        for (number, (is_marked, [one, other, text])) in (1..).zip(rows) {
            let (mark, style) = if *is_marked { ('>', STRONG) } else { (' ', PLAIN) };
            self.line(
                style,
                &format!(
                    "{mark} {number:>digits$}  {one:first$}  {other:second$}  {}",
                    clipped(text)
                ),
            );
        }
    }

    fn put(&mut self, style: Style, text: &str) {
        let style = if self.colour { style } else { PLAIN };
        self.text += &format!("{style}{}{style:#}", harmless(text));
    }

    pub fn line(&mut self, style: Style, text: &str) {
        self.put(style, text);
        self.text.push('\n');
    }

    pub fn headline(&mut self, style: Style, verdict: &str, message: &str) {
        self.put(style, verdict);
        format!(": {message}").split('\n').for_each(|line| self.line(STRONG, line));
    }

    pub fn section(&mut self, title: &str, lines: &[String]) {
        if !lines.is_empty() {
            self.text.push('\n');
            self.line(STRONG, title);
            lines.iter().for_each(|line| self.line(PLAIN, &format!("  {line}")));
        }
    }

    pub fn quote(&mut self, lead: &str, location: &Location) {
        self.text.push('\n');
        self.excerpt(lead, location);
    }

    fn excerpt(&mut self, lead: &str, location: &Location) {
        let function = location.function.as_ref().map(|name| format!(", in {name}"));
        self.line(PLAIN, &format!("  {lead}{location}{}", function.unwrap_or_default()));
        if let Some(line) = source_line(location) {
            self.line(PLAIN, &format!("  {:>5} | {}", location.line, clipped(&line)));
        }
    }

    fn trace(&mut self, Story { steps, cycle, .. }: &Story, telling: Telling) {
        self.text.push('\n');
        let is_full = telling == Telling::Full;
        let kept = if is_full { (0..steps.len()).collect() } else { kept(steps) };
        match steps.len() - kept.len() {
            0 => self.line(STRONG, "Trace"),
            plain => {
                let gap = counted(plain as u64, "plain step");
                self.line(STRONG, &format!("Trace ({gap} left out; --json has them all)"));
            }
        }
        let ranks = match telling {
            Telling::Folded => shown(&Vec::from_iter(kept.iter().map(|&at| &steps[at]))),
            Telling::Full => kept.clone(),
        };
        let shown = Vec::from_iter(ranks.iter().map(|&rank| kept[rank]));
        let widest = |width: fn(&Step) -> usize| shown.iter().map(|&at| width(&steps[at])).max();
        let thread_width = widest(|step| step.thread.to_string().len()).unwrap_or(0);
        let place_width = widest(|step| step.place.chars().count()).unwrap_or(0);
        let number_width = steps.len().to_string().len();
        let mut next = 0;
        let cycle = cycle.iter().filter(|it| !it.is_empty());
        let borders = cycle.flat_map(|it| {
            [(it.start, "loop: these steps repeat for ever"), (it.end, "end of the loop")]
        });
        let mut borders = borders.peekable();
        for (&rank, &at) in ranks.iter().zip(&shown) {
            if rank > next {
                let gap = counted((rank - next) as u64, "step");
                self.line(PLAIN, &format!("  ... {gap} left out; --json has them all"));
            }
            next = rank + 1;
            while let Some((_, border)) = borders.next_if(|it| it.0 <= at) {
                self.line(STRONG, &format!("  --- {border}"));
            }
            let number = at + 1;
            let Step { thread, place, text, marked, .. } = &steps[at];
            let (mark, style) = if *marked { ('>', STRONG) } else { (' ', PLAIN) };
            let columns =
                format!("{number:>number_width$}  {thread:thread_width$}  {place:place_width$}");
            self.line(style, &format!("{mark} {columns}  {}", clipped(text)));
        }
    }
}

impl Report<'_> {
    /// The whole report, with ANSI colours if asked.
    pub fn text(&self, colour: bool) -> String {
        let mut page = Page::new(colour);
        match &self.outcome.verdict {
            Verdict::Ok if self.unfinished().is_some() => {
                self.unfinished().inspect(|it| page.headline(UNSURE, "inconclusive", &it.1));
            }
            Verdict::Ok if self.library.is_some() => {
                page.headline(GOOD, "ok", &self.library_headline().unwrap_or_default());
            }
            Verdict::Ok if self.outcome.bounds.is_empty() => {
                page.headline(GOOD, "ok", "no execution has an error");
            }
            Verdict::Ok => page.headline(GOOD, "ok", "no execution within the bounds has an error"),
            Verdict::Violation(witness) => self.violation(witness, &mut page),
            Verdict::Inconclusive(cut) => {
                let reason = self.reason(cut);
                page.headline(UNSURE, "inconclusive", &reason.message);
                reason.location.iter().for_each(|location| page.quote("", location));
                page.text.push('\n');
                page.line(PLAIN, "No error was found, but there may be one.");
                page.line(PLAIN, self.library_way_out(cut).unwrap_or(reason.way_out));
            }
            Verdict::Unsupported { message, .. } => page.headline(BAD, "unsupported", message),
        }
        self.weakenings_text(&mut page);
        page.text.push('\n');
        self.coverage().iter().for_each(|line| page.line(PLAIN, line));
        page.text
    }

    fn violation(&self, witness: &Witness, page: &mut Page) {
        let verdict = format!("violation ({})", witness.kind.name());
        let Some(program) = self.program else { return page.line(BAD, &verdict) };
        let mut story = Story::of(witness, self.model, program, self.telling);
        let history = self.history(witness, &mut story);
        page.headline(BAD, &verdict, &story.message);
        for quote in &story.quotes {
            page.quote(&format!("{}, at ", quote.thread), &quote.location);
            quote.below.iter().for_each(|below| page.excerpt("which reaches ", below));
        }
        page.section("History", &self.history_lines(&history));
        page.section("Notes", &story.notes);
        page.section("Threads", &Vec::from_iter(story.threads.iter().map(introduction)));
        page.section("Output", &output(&story.output, self.telling));
        page.trace(&story, self.telling);
        if story.thinned > 0 {
            let count = grouped(story.thinned);
            page.line(
                PLAIN,
                &format!("  Plain accesses left out of the middle of long runs: {count}"),
            );
        }
        let client = self.client().unwrap_or_default();
        let lines = client.lines().filter(|line| !line.is_empty());
        page.section("Client", &Vec::from_iter(lines.map(String::from)));
    }
}

/// Each line of the program's output, after the thread that printed it.
pub fn output(runs: &[Printed], telling: Telling) -> Vec<String> {
    let width = runs.iter().map(|run| run.thread.to_string().len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for Printed { thread, text } in runs {
        lines.extend(text.lines().map(|line| format!("{thread:width$} | {line}")));
    }
    if lines.len() > WHOLE_OUTPUT && telling == Telling::Folded {
        let middle = WHOLE_OUTPUT / 2..lines.len() - WHOLE_OUTPUT / 2;
        let gap = counted(middle.len() as u64, "line");
        lines.splice(middle, [format!("... {gap} left out; --full-trace has them all")]);
    }
    lines
}

fn introduction(Introduction { thread, function, parent, location }: &Introduction) -> String {
    let line = location.as_ref().and_then(source_line).map(|line| format!(": {}", clipped(&line)));
    let runs = function.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    let at = at(location.as_ref());
    format!("{thread}{runs}, started by {parent}{at}{}", line.unwrap_or_default())
}

/// The message for a run that was refused.
pub fn refusal_text(diagnostic: &Diagnostic) -> String {
    format!("error: {diagnostic}").lines().map(|line| harmless(line) + "\n").collect()
}

/// A line about something that did not stop the run.
pub fn warning_text(message: &str) -> String {
    format!("warning: {}\n", harmless(message))
}

/// News that is no fault, as a line for standard error.
pub fn note_text(message: &str) -> String {
    format!("note: {}\n", harmless(message))
}

/// The places of the steps that are worth their room. In a long trace, a plain access is only if
/// it is near a marked step: the locks and atomics tell how the threads got there.
fn kept(steps: &[Step]) -> Vec<usize> {
    let near_mark = |at: usize| {
        steps[at.saturating_sub(CONTEXT)..]
            .iter()
            .take(CONTEXT.min(at) + 1 + CONTEXT)
            .any(|step| step.marked)
    };
    let worth = |&at: &usize| steps.len() <= WHOLE_TRACE || !steps[at].plain || near_mark(at);
    (0..steps.len()).filter(worth).collect()
}

/// The places of the steps to show, in rising order.
fn shown(steps: &[&Step]) -> Vec<usize> {
    if steps.len() <= WHOLE_TRACE {
        return (0..steps.len()).collect();
    }
    let marked = (0..steps.len()).filter(|&at| steps[at].marked).take(MOST_MARKS);
    let context =
        marked.flat_map(|at| at.saturating_sub(CONTEXT)..steps.len().min(at + CONTEXT + 1));
    let mut shown = Vec::from_iter(context.chain(0..HEAD).chain(steps.len() - TAIL..steps.len()));
    shown.sort_unstable();
    shown.dedup();
    shown
}

fn source_line(location: &Location) -> Option<String> {
    let mut lines = source::quotable_lines(location.file.as_ref())?;
    Some(lines.nth(location.line.checked_sub(1)? as usize)?.trim_start().to_owned())
}

pub fn clipped(text: &str) -> String {
    match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
