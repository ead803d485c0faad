//! The tags of an instruction, held against the bell file's `instructions` and `default`.

use super::{Instruction, Kind};
use crate::{Settings, bell};
use smallvec::SmallVec;

pub(super) type Tags<'a> = SmallVec<[&'a str; 4]>;

/// Under `-variant backcompat`, the older names of some of the kernel's tags.
const RENAMED: [(&str, &str); 3] =
    [("rcu_read_lock", "rcu-lock"), ("rcu_read_unlock", "rcu-unlock"), ("sync", "sync-rcu")];

impl Kind {
    /// Its name in a bell file, if it can have tags.
    fn declared_as(&self) -> Option<&'static str> {
        match self {
            Kind::Read(..) => Some("R"),
            Kind::Write(..) => Some("W"),
            Kind::Fence => Some("F"),
            Kind::Update(..) => Some("RMW"),
            Kind::Branch(..) => Some("B"),
            Kind::Move(..) => None,
        }
    }
}

/// The tags as written, or else the default ones.
pub(super) fn effective<'a>(instruction: &'a Instruction, settings: &Settings<'a>) -> Tags<'a> {
    let mut tags: Tags = instruction.tags.iter().map(String::as_str).collect();
    let (Some(bell), kind) = (settings.bell, instruction.kind.declared_as()) else { return tags };
    let default = bell.instructions.iter().find(|it| it.default && Some(&*it.kind) == kind);
    if let Some(default) = default.filter(|_| tags.is_empty()) {
        tags.extend(default.positions.iter().flatten().map(String::as_str));
    }
    for tag in tags.iter_mut().filter(|_| settings.variants.contains("backcompat")) {
        *tag = RENAMED.iter().find(|(old, _)| old == tag).map_or(*tag, |(_, new)| new);
    }
    tags
}

/// A kind of instruction that the bell file does not declare takes no tags.
pub(super) fn check(instruction: &Instruction, settings: &Settings) -> Result<(), String> {
    let Some((bell, kind)) = settings.bell.zip(instruction.kind.declared_as()) else {
        return Ok(());
    };
    let tags = effective(instruction, settings);
    if let Some(tag) = tags.iter().find(|tag| !bell::declares(bell, tag)) {
        return Err(bell::unknown_tag(tag));
    }
    let declared = bell.instructions.iter().filter(|it| !it.default && it.kind == kind);
    let mut forms: Vec<&[Vec<String>]> = declared.map(|it| &it.positions[..]).collect();
    if forms.is_empty() {
        forms.push(&[]);
    }
    let fits = |form: &&[Vec<String>]| {
        let allows = |(allowed, tag): (&Vec<String>, &&str)| allowed.iter().any(|it| it == tag);
        form.len() == tags.len() && form.iter().zip(&tags).all(allows)
    };
    if forms.iter().any(fits) {
        return Ok(());
    }
    let show = |form: &&[Vec<String>]| {
        let positions: Vec<_> = form.iter().map(|allowed| allowed.join("|")).collect();
        format!("{kind}[{}]", positions.join(","))
    };
    let allowed: Vec<_> = forms.iter().map(show).collect();
    Err(format!("the bell file allows {}, not {kind}[{}]", allowed.join(" or "), tags.join(",")))
}
