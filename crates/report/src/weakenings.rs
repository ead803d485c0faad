//! The orders that `--weaken` has tried.

use crate::Report;
use crate::json::place;
use crate::text::{PLAIN, Page};
use crate::words::{self, counted};
use graph::Order;
use model::Model;
use repair::Role;
use repair::weaken::{Fate, Weakening, Weakenings};
use serde_json::{Value, json};

/// The spelling in JSON, and the words.
fn role(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::Load => ("load", "load"),
        Role::Store => ("store", "store"),
        Role::Update => ("update", "update"),
        Role::Failure => ("failure", "failed update"),
        Role::Fence => ("fence", "fence"),
    }
}

/// The spelling in JSON.
fn result(fate: &Fate) -> &'static str {
    match fate {
        Fate::Caught(_) => "caught",
        Fate::Passes => "passes",
        Fate::Cut(_) | Fate::Refused(_) => "cut",
        Fate::Untried => "untried",
    }
}

fn count(weakenings: &Weakenings, name: &str) -> usize {
    weakenings.list.iter().filter(|it| result(&it.fate) == name).count()
}

impl<'a> Report<'a> {
    /// The same report, of a program that passes, with what became of its weakenings.
    #[must_use]
    pub fn weakened(self, weakenings: Option<&'a Weakenings>) -> Self {
        Self { weakenings, ..self }
    }

    /// If a limit has cut the weakenings: its name in JSON, the message, and the way out.
    pub(crate) fn unfinished(&self) -> Option<(&'static str, String, &'static str)> {
        let (name, cause, way_out) = words::reason(self.weakenings?.stop.as_ref()?);
        let message = format!("the program passes, but not all weakenings were checked: {cause}");
        Some((name, message, way_out))
    }

    /// Whether the model gives both orders of a weakening the same meaning.
    fn ignores(&self, it: &Weakening) -> bool {
        let drains = it.from == Order::SeqCst && matches!(it.role, Role::Store | Role::Fence);
        let is_itself = self.named.is_none_or(|it| it.name == self.model.name());
        is_itself && (self.model == Model::Sc || self.model == Model::Tso && !drains)
    }

    /// The kind of error, why the search was cut, or that it could not but pass.
    fn cause(&self, it: &Weakening) -> Option<&'static str> {
        match &it.fate {
            Fate::Passes if self.ignores(it) => Some("ignored by the model"),
            Fate::Caught(kind) => Some(kind.name()),
            Fate::Cut(cut) => Some(self.reason(cut).name),
            Fate::Refused(_) => Some("unsupported"),
            Fate::Passes | Fate::Untried => None,
        }
    }

    fn row(&self, it: &Weakening, all: &[Weakening]) -> [String; 4] {
        let debug_info = self.program.and_then(|it| it.debug_info());
        let file = &it.location.file;
        let file = debug_info.map_or(&**file, |it| it.within_package(file));
        let to = it.to.map_or("nothing", words::order);
        let mut fate = result(&it.fate).to_owned();
        fate.extend(self.cause(it).map(|cause| format!(" ({cause})")));
        let through = it.through.as_ref().and_then(|it| it.function.as_ref());
        let shares_line = |other: &Weakening| {
            let (here, there) = (&it.location, &other.location);
            (&here.file, here.line) == (&there.file, there.line) && other.column != it.column
        };
        let mut place = format!("{file}:{}", it.location.line);
        if it.column > 0 && all.iter().any(shares_line) {
            place += &format!(":{}", it.column);
        }
        [
            place,
            format!("{}, {} to {to}", role(it.role).1, words::order(it.from)),
            fate,
            through.map(|name| format!("through {name}")).unwrap_or_default(),
        ]
    }

    pub(crate) fn weakenings_text(&self, page: &mut Page) {
        let Some(weakenings) = self.weakenings else { return };
        let rows = Vec::from_iter(weakenings.list.iter().map(|it| self.row(it, &weakenings.list)));
        let widest = |column: usize| rows.iter().map(|it| it[column].chars().count()).max();
        let [first, second, third] = [0, 1, 2].map(|column| widest(column).unwrap_or(0));
        let line = |[place, step, fate, through]: &[String; 4]| {
            format!("{place:first$}  {step:second$}  {fate:third$}  {through}").trim_end().into()
        };
        page.section("Weakenings", &Vec::from_iter(rows.iter().map(line)));
        page.blank();
        let [caught, pass, cut, untried] =
            ["caught", "passes", "cut", "untried"].map(|it| count(weakenings, it));
        let all = counted(rows.len() as u64, "weakening");
        let mut totals = format!("Caught: {caught} of {all}; {pass} passed, {cut} cut");
        totals.extend((untried > 0).then(|| format!(", {untried} not tried")));
        match (rows.len(), &weakenings.stop) {
            (0, None) => page.line(PLAIN, "No execution reaches an order that can be weakened."),
            (0, Some(_)) => page.line(PLAIN, "No weakening was tried."),
            _ => page.line(PLAIN, &totals),
        }
        self.unfinished().inspect(|it| page.line(PLAIN, &format!("{}.", it.2)));
    }

    pub(crate) fn weakenings_json(&self, object: &mut Value) {
        let Some(weakenings) = self.weakenings else { return };
        let entry = |it: &Weakening| {
            let mut entry = json!({});
            place(&mut entry, Some(&it.location));
            entry["column"] = it.column.into();
            entry["operation"] = role(it.role).0.into();
            entry["from"] = words::order(it.from).into();
            entry["to"] = it.to.map(words::order).into();
            entry["result"] = result(&it.fate).into();
            entry["cause"] = self.cause(it).into();
            if let Fate::Refused(message) = &it.fate {
                entry["message"] = words::demangled(self.program, message).into();
            }
            if let Some(through) = &it.through {
                entry["through"] = json!({"file": through.file, "line": through.line});
            }
            entry
        };
        object["weakenings"] = weakenings.list.iter().map(entry).collect();
        for name in ["caught", "passes", "cut", "untried"] {
            object["totals"][name] = count(weakenings, name).into();
        }
        if let Some((name, message, _)) = self.unfinished() {
            object["verdict"] = "inconclusive".into();
            (object["reason"], object["message"]) = (name.into(), message.into());
        }
    }
}
