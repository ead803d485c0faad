//! Every option of herd7 7.58, and ours, with what it does here.

use super::options::{Destination, Options};
use Effect::{Accepted, Configuration, Only, Switch, Value};
use std::collections::BTreeSet;
use std::path::PathBuf;
use weakmem::command::options::{self, bytes, jobs};
use weakmem::simulator::{Effort, Events, Shown, add_variant};

pub const HELP: &str = include_str!("help.txt");

/// The version of herd7 whose options and output these are.
const HERD_VERSION: &str = "7.58";

type Applied = Result<(), String>;

#[derive(Clone, Copy)]
pub enum Effect {
    /// Takes no value.
    Switch(fn(&mut Options)),
    Value(fn(&mut Options, &str) -> Applied),
    /// Reads this configuration file, or else the one that its value names.
    Configuration(Option<&'static str>),
    /// Styles herd7's pictures or its diagnostics, and changes no answer.
    Accepted(Kind),
    /// Any other value would change an answer in a way that we lack. The text ends the message.
    Only(&'static [&'static str], &'static str),
}

/// What the value of an option must look like, so that a forgotten one swallows no test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Nothing,
    Truth,
    /// Numbers with commas between them, or `none`.
    Numbers,
    Word,
}

/// Rows of names, each with spaces between them.
const OPTIONS: &[(&str, Effect)] = &[
    ("help h", Switch(|o| o.reply = Some(HELP.to_owned()))),
    ("version", Switch(version)),
    ("libdir", Switch(libdir)),
    // Files
    ("set-libdir", Value(|o, v| set(&mut o.libdir, Some(v.into())))),
    ("I", Value(|o, v| add(&mut o.includes, v))),
    ("conf", Configuration(None)),
    ("web", Configuration(Some("web.cfg"))),
    ("c11", Configuration(Some("cpp11.cfg"))),
    ("model cat", Value(|o, v| set(&mut o.setup.model, Some(v.parse()?)))),
    ("bell", Value(|o, v| set(&mut o.setup.bell, Some(v.into())))),
    ("macros", Value(|o, v| set(&mut o.setup.macros, Some(v.into())))),
    // Answers
    ("variant", Value(|o, v| v.split(',').try_for_each(|v| add_variant(&mut o.setup.variants, v)))),
    ("unroll", Value(|o, v| set(&mut o.setup.unroll, optional(v, count)?))),
    ("speedcheck", Value(|o, v| set(&mut o.setup.effort, choice(v, EFFORTS)?))),
    (
        "skipcheck skipchecks",
        Value(|o, v| v.split(',').try_for_each(|v| add(&mut o.setup.skipped, v))),
    ),
    ("through", Value(|o, v| set(&mut o.setup.no_axioms, choice(v, THROUGH)?))),
    ("optace", Value(|o, v| set(&mut o.setup.coherent, choice(v, OPTACE)?))),
    ("archcheck", Value(|o, v| set(&mut o.setup.any_architecture, !truth(v)?))),
    ("checkfilter", Value(|o, v| set(&mut o.setup.no_filter, !truth(v)?))),
    ("badflag", Value(|o, v| set(&mut o.setup.bad_flag, optional(v, |v| Ok(v.into()))?))),
    ("badexecs", Value(|o, v| set(&mut o.hide_bad, !truth(v)?))),
    ("hexa", Value(|o, v| set(&mut o.setup.hexadecimal, truth(v)?))),
    ("why", Switch(|o| o.setup.why = true)),
    ("json", Switch(|o| o.common.json = true)),
    ("report", Value(|o, v| add(&mut o.common.reports.report, v))),
    ("replay", Value(|o, v| set(&mut o.common.reports.replay, Some(v.into())))),
    // Choosing tests
    ("names", Value(|o, v| add(&mut o.selection.names, v))),
    ("select", Value(|o, v| add(&mut o.selection.select, v))),
    ("excl", Value(|o, v| add(&mut o.selection.excluded, v))),
    ("rename", Value(|o, v| add(&mut o.selection.rename, v))),
    ("kinds", Value(|o, v| add(&mut o.selection.kinds, v))),
    // Limits
    ("jobs j", Value(|o, v| set(&mut o.common.jobs, Some(jobs(v)?)))),
    ("memory", Value(|o, v| set(&mut o.common.memory, Some(bytes(v)?)))),
    ("timeout", Value(|o, v| set(&mut o.test_timeout, optional(v, seconds)?))),
    ("exit", Value(|o, v| set(&mut o.stop_at_failure, truth(v)?))),
    // Pictures
    ("o", Value(destination)),
    ("suffix", Value(|o, v| set(&mut o.suffix, v.into()))),
    ("show", Value(|o, v| set(&mut o.setup.shown, choice(v, SHOWN)?))),
    ("showflag", Value(|o, v| set(&mut o.setup.shown, Shown::Flag(v.into())))),
    ("nshow", Value(|o, v| set(&mut o.setup.most_pictures, Some(count(v)? as usize)))),
    (
        "showone",
        Value(|o, v| if truth(v)? { set(&mut o.setup.most_pictures, Some(1)) } else { Ok(()) }),
    ),
    ("doshow", Value(|o, v| shift(v, &mut o.style.hidden, &mut o.setup.also_shown))),
    ("unshow", Value(|o, v| shift(v, &mut o.setup.also_shown, &mut o.style.hidden))),
    ("showraw", Value(|o, v| shift(v, &mut BTreeSet::new(), &mut o.style.raw))),
    ("showpo", Value(show_po)),
    ("showevents", Value(|o, v| set(&mut o.style.events, choice(v, EVENTS)?))),
    ("showinitwrites", Value(|o, v| set(&mut o.style.no_initial_writes, !truth(v)?))),
    ("edgeattr", Value(edge_attribute)),
    ("view", Value(|o, _| add(&mut o.warnings, NO_VIEWER))),
    ("gv evince preview", Switch(|o| o.warnings.push(NO_VIEWER.into()))),
    // Without effect
    ("v q switch", Accepted(Kind::Nothing)),
    (
        "mono showthread edgemerge labelinit showlegend showkind shortlegend squished fixedsize \
         showobserved brackets texmacros tikz showinitrf showfinalrf oneinit relabel withbox \
         labelbox movelabel morefences dumpallfaults",
        Accepted(Kind::Truth),
    ),
    (
        "scale xscale yscale dsiy siwidth ptscale boxscale shift extrachars initrfpos finalrfpos \
         initpos threadposy margin pad fontsize edgefontsizedelta penwidth arrowsize maxphantom",
        Accepted(Kind::Numbers),
    ),
    (
        "graph dotmode dotcom symetric noid classes splines sep fontname overlap dotheader debug",
        Accepted(Kind::Word),
    ),
    // Refused
    ("strictskip statelessrc11 dumpes outcomereads", Only(&["false"], "")),
    ("candidates", Only(&["false"], ", since most candidates are pruned before they are complete")),
    ("initwrites", Only(&["true"], "")),
    ("machsize", Only(&["auto"], "")),
    ("restrict throughflag", Only(&["none"], "")),
    ("cycles", Only(&[], "; --why shows the cycle that forbids an outcome")),
    ("conds endian", Only(&[], "")),
];

const NO_VIEWER: &str = "no viewer is started; -o FOLDER writes the pictures as SVG";

const EFFORTS: &[(&str, Effort)] =
    &[("false", Effort::All), ("true", Effort::Witnesses), ("fast", Effort::FirstWitness)];
const OPTACE: &[(&str, bool)] = &[("false", false), ("iico", false), ("true", true)];
const THROUGH: &[(&str, bool)] = &[("none", false), ("invalid", true), ("all", true)];
const SHOWN: &[(&str, Shown)] = &[
    ("none", Shown::None),
    ("all", Shown::All),
    ("prop", Shown::Satisfying),
    ("neg", Shown::Others),
    ("cond", Shown::Agreeing),
    ("wit", Shown::Deciding),
];
const EVENTS: &[(&str, Events)] = &[
    ("all", Events::All),
    ("noregs", Events::NoRegisters),
    ("mem", Events::Memory),
    ("memory", Events::Memory),
    ("memf", Events::NoRegisters),
    ("memfence", Events::NoRegisters),
];

/// The effect of an option that is spelled with one dash or two.
pub fn option(spelling: &str) -> Option<Effect> {
    match spelling {
        // As for every command, this one limits the whole run. herd7's limits each test.
        "--timeout" => Some(Value(|o, v| set(&mut o.common.timeout, Some(seconds(v)?)))),
        _ => named(spelling.strip_prefix("--").or(spelling.strip_prefix('-'))?),
    }
}

/// The effect of a key of a configuration file.
pub fn key(key: &str) -> Option<Effect> {
    match key {
        "include" => named("I"),
        "verbose" => Some(Accepted(Kind::Numbers)),
        _ => named(key).filter(|effect| effect.takes_value()),
    }
}

fn named(name: &str) -> Option<Effect> {
    OPTIONS.iter().find(|(names, _)| names.split(' ').any(|other| other == name)).map(|row| row.1)
}

impl Effect {
    pub fn takes_value(self) -> bool {
        !matches!(self, Switch(_) | Configuration(Some(_)) | Accepted(Kind::Nothing))
    }
}

impl Kind {
    pub fn check(self, value: &str) -> Applied {
        let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
        match self {
            Kind::Truth => truth(value).map(drop),
            Kind::Numbers if value != "none" && !value.split(',').all(is_number) => {
                Err("expected a number".into())
            }
            Kind::Nothing | Kind::Numbers | Kind::Word => Ok(()),
        }
    }
}

fn version(options: &mut Options) {
    options.reply = Some(format!("{HERD_VERSION}, Rev: weakmem {}\n", env!("CARGO_PKG_VERSION")));
}

fn libdir(options: &mut Options) {
    let folder = options.libdir.clone().or_else(|| std::env::var_os("HERDLIB").map(PathBuf::from));
    if folder.is_none() {
        options.warnings.push("no library folder is set; the standard library is built in".into());
    }
    options.reply = Some(format!("{}\n", folder.unwrap_or_default().display()));
}

fn destination(options: &mut Options, value: &str) -> Applied {
    let folder = || Destination::Folder(value.into());
    set(&mut options.pictures, if value == "-" { Destination::StandardOutput } else { folder() })
}

fn show_po(options: &mut Options, value: &str) -> Applied {
    match truth(value)? {
        true => options.style.hidden.remove("po"),
        false => options.style.hidden.insert("po".into()),
    };
    Ok(())
}

fn edge_attribute(options: &mut Options, value: &str) -> Applied {
    match Vec::from_iter(value.split(','))[..] {
        [relation, "color", colour] => {
            drop(options.style.colours.insert(relation.into(), colour.into()))
        }
        [_, _, _] => {}
        _ => return Err("expected a relation, an attribute and a value, with commas".into()),
    }
    Ok(())
}

/// Moves each name of a list from one set to the other.
fn shift(list: &str, from: &mut BTreeSet<String>, to: &mut BTreeSet<String>) -> Applied {
    for name in list.split(',') {
        from.remove(name);
        to.insert(name.to_owned());
    }
    Ok(())
}

fn set<T>(place: &mut T, value: T) -> Applied {
    *place = value;
    Ok(())
}

fn add<T: for<'a> From<&'a str>>(list: &mut Vec<T>, value: &str) -> Applied {
    list.push(value.into());
    Ok(())
}

fn choice<T: Clone>(value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    chosen.map(|(_, choice)| choice.clone()).ok_or_else(|| {
        format!("expected one of {}", Vec::from_iter(choices.iter().map(|row| row.0)).join(", "))
    })
}

fn truth(value: &str) -> Result<bool, String> {
    choice(value, &[("true", true), ("false", false)])
}

fn count(value: &str) -> Result<u32, String> {
    value.parse().map_err(|_| format!("expected a whole number from 0 to {}", u32::MAX))
}

fn seconds(value: &str) -> Result<std::time::Duration, String> {
    Ok(options::seconds(value)?)
}

fn optional<T>(value: &str, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>, String> {
    if value == "none" { Ok(None) } else { parse(value).map(Some) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_option_has_two_rows() {
        let mut seen = BTreeSet::new();
        for name in OPTIONS.iter().flat_map(|(names, _)| names.split(' ')) {
            assert!(!name.is_empty() && seen.insert(name), "{name}");
        }
    }

    #[test]
    fn each_option_in_the_help_exists() {
        let options = HELP.lines().filter(|line| line.starts_with("  -"));
        for word in options.flat_map(|line| line.split([' ', ','])).filter(|w| w.len() > 1) {
            assert!(!word.starts_with('-') || option(word).is_some(), "{word}");
        }
    }
}
