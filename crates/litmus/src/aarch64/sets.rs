//! The sets of events that AArch64 models can name, and the tags that put events in them.

use crate::machine::Tag;

#[rustfmt::skip]
pub(super) const ALL: &[&str] = &[
    // Each barrier has its own set. `barrier` finds them by their place.
    "DMB.SY", "DMB.ST", "DMB.LD", "DMB.ISH", "DMB.ISHST", "DMB.ISHLD",
    "DMB.OSH", "DMB.OSHST", "DMB.OSHLD", "DMB.NSH", "DMB.NSHST", "DMB.NSHLD",
    "DSB.SY", "DSB.ST", "DSB.LD", "DSB.ISH", "DSB.ISHST", "DSB.ISHLD",
    "DSB.OSH", "DSB.OSHST", "DSB.OSHLD", "DSB.NSH", "DSB.NSHST", "DSB.NSHLD", "ISB",
    "X", "A", "Q", "L", "NoRet", "NT",
    // The others are for features that are refused, and stay empty.
    "S", "AF", "DB", "E0", "E1", "E2", "E3", "TLBIIS", "TLBInXS",
    "MMU", "Translation", "AccessFlag", "Permission",
    "TagCheck", "UndefinedInstruction", "SupervisorCall",
    "IC.IALLU", "IC.IALLUIS", "IC.IVAU", "IC.IVAUIS",
    "DC.IVAC", "DC.IVAU", "DC.ISWC", "DC.ISWU", "DC.CVAC", "DC.CVAU", "DC.CSWC", "DC.CSWU",
    "DC.CIVAC", "DC.CIVAU", "DC.CISWC", "DC.CISWU", "DC.ZVAC", "DC.ZVAU", "DC.ZSWC", "DC.ZSWU",
];

const BARRIERS: usize = 25;

/// The tag of the barrier whose set has this name.
pub(super) fn barrier(name: &str) -> Option<Tag<'static>> {
    let place = ALL[..BARRIERS].iter().position(|set| set.eq_ignore_ascii_case(name))?;
    Some(Tag::new(ALL[place], &ALL[place..=place]))
}

pub(super) const ACQUIRE: Tag = Tag::new("R[acq]", &["A"]);
pub(super) const ACQUIRE_PC: Tag = Tag::new("R[acqpc]", &["Q"]);
pub(super) const RELEASE: Tag = Tag::new("W[rel]", &["L"]);
pub(super) const READ_NON_TEMPORAL: Tag = Tag::new("R[nt]", &["NT"]);
pub(super) const WRITE_NON_TEMPORAL: Tag = Tag::new("W[nt]", &["NT"]);
pub(super) const ATOMIC_READ: Tag = Tag::atomic("R*", &["X"]);
pub(super) const ATOMIC_ACQUIRE: Tag = Tag::atomic("R*[acq]", &["X", "A"]);
/// The read of an atomic instruction whose result is discarded. It never acquires.
pub(super) const NO_RETURN: Tag = Tag::atomic("R*[noret]", &["X", "NoRet"]);
pub(super) const ATOMIC_WRITE: Tag = Tag::atomic("W*", &["X"]);
pub(super) const ATOMIC_RELEASE: Tag = Tag::atomic("W*[rel]", &["X", "L"]);
