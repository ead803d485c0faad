//! Variants: switches, given on the command line, that a model can ask about.

use std::collections::BTreeSet;

/// The variants that are switched on, in lower case.
pub type Variants = BTreeSet<String>;

/// herd7 knows each of these variants by several names.
const SYNONYMS: &[&[&str]] = &[
    &["backcompat", "back"],
    &["constrainedunpredictable", "cu"],
    &["fullscdepend", "scdepend"],
    &["ifetch", "self"],
    &["instances", "instance"],
    &["memtag", "tagmem", "mte"],
    &["noptebranch", "nobranch"],
    &["notweakpredicated", "notweakpred"],
    &["pte2", "pte-squared"],
    &["specialx0", "amox0", "x0"],
    &["vmsa", "kvm"],
];

/// Whether the variant that a model calls `name` is on, under any of its names.
pub(crate) fn is_on(variants: &Variants, name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    match SYNONYMS.iter().find(|names| names.contains(&name.as_str())) {
        Some(names) => names.iter().any(|&name| variants.contains(name)),
        None => variants.contains(&name),
    }
}
