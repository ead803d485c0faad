//! The inline assembly that only hints to the processor or orders memory.

use super::machine::call_assist;
use super::template::{PREFIXES, without_comments};
use crate::lower::emit::Emitter;
use crate::program::Program;
use Barrier::{Fence, Loads, Stores};
use bytecode::{Assist, Target};
use graph::Order::{self, AcqRel, Acquire, Release, SeqCst};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// A fence of C11 orders no more than it does.
    Fence(Order),
    /// Arm's `dmb ishld`.
    Loads,
    /// Arm's `dmb ishst`.
    Stores,
}

impl Barrier {
    /// `None` if the program lacks the assist.
    pub fn emit(self, out: &mut Emitter, program: &Program) -> Option<()> {
        let mut announce = |assist| call_assist(out, program, assist, Vec::new());
        let order = match self {
            Fence(order) => order,
            Loads => announce(Assist::LoadBarrier).and(Some(Acquire))?,
            Stores => announce(Assist::StoreBarrier).and(Some(Release))?,
        };
        out.fence(order);
        Some(())
    }
}

/// Statements in lower case and without spaces, and the barrier that each group is.
const STATEMENTS: &[(&[&str], Option<Barrier>)] = &[
    (&["nop", "pause", "repnop", "repznop", "repenop", ".byte0xf3,0x90"], None),
    (&["yield", "isb", "isbsy", "isb#15", "wfe", "sev", "sevl"], None),
    (&["mfence", "dmbish", "dmbosh", "dmbsy", "dsbish", "dsbosh", "dsbsy"], Some(Fence(SeqCst))),
    (&["sync", "hwsync", "fence", "fencerw,rw", "fenceiorw,iorw"], Some(Fence(SeqCst))),
    (&["dmbishld", "dmboshld", "dmbld", "dsbishld", "dsbld"], Some(Loads)),
    (&["dmbishst", "dmboshst", "dmbst", "dsbishst", "dsbst"], Some(Stores)),
    (&["lfence", "fencer,rw"], Some(Fence(Acquire))),
    (&["sfence", "fencerw,w"], Some(Fence(Release))),
    (&["lwsync"], Some(Fence(AcqRel))),
];

/// The barriers that some assembly is, or `None` if it is anything more.
pub fn barriers(text: &str, target: Target) -> Option<Vec<Barrier>> {
    let mut barriers = Vec::new();
    let mut statement = String::new();
    for part in statements(text, target) {
        statement += &part;
        if PREFIXES.contains(&statement.as_str()) {
            continue;
        }
        match STATEMENTS.iter().find(|(names, _)| names.contains(&statement.as_str())) {
            Some((_, barrier)) => barriers.extend(*barrier),
            None => barriers.push(is_locked_no_op(&statement).then_some(Fence(SeqCst))?),
        }
        statement.clear();
    }
    statement.is_empty().then_some(barriers)
}

/// In lower case and without spaces.
pub fn statements(text: &str, target: Target) -> Vec<String> {
    let squeeze = |part: &str| part.split_whitespace().map(str::to_ascii_lowercase).collect();
    let code = without_comments(text, target);
    code.split([';', '\n']).map(squeeze).filter(|it: &String| !it.is_empty()).collect()
}

/// `lock addl $0, -4(%rsp)` and its like. LLVM writes `$$` for the sign of an immediate.
fn is_locked_no_op(statement: &str) -> bool {
    let displacement = || {
        let rest = statement.strip_prefix("lockadd").or(statement.strip_prefix("lockor"))?;
        let (zero, place) = rest.trim_start_matches(['b', 'w', 'l', 'q']).split_once(',')?;
        let place = place.strip_suffix("(%rsp)").or(place.strip_suffix("(%esp)"))?;
        matches!(zero, "$$0" | "$$0x0" | "$$0x00").then_some(place)
    };
    displacement()
        .is_some_and(|bytes| bytes.chars().all(|c| c.is_ascii_hexdigit() || "-x".contains(c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fences(text: &str) -> Option<Vec<Barrier>> {
        barriers(text, Target::X86_64)
    }

    #[test]
    fn hints_are_no_fence_however_they_are_spelled() {
        for text in [
            "",
            " \n\t",
            "PAUSE",
            "rep; nop",
            "rep\n\tnop;",
            "rep nop",
            "yield // spin",
            "# barrier",
            "/* x */ nop",
        ] {
            assert_eq!(fences(text), Some(vec![]), "{text:?}");
        }
    }

    #[test]
    fn fences_have_their_strength() {
        for text in [
            "mfence",
            "DMB  ISH",
            "fence rw, rw",
            "lock; addl $$0,-4(%rsp)",
            "lock orq $$0x0, (%rsp)",
        ] {
            assert_eq!(fences(text), Some(vec![Fence(SeqCst)]), "{text:?}");
        }
        assert_eq!(
            fences("lfence; sfence\nlwsync"),
            Some([Acquire, Release, AcqRel].map(Fence).into())
        );
    }

    #[test]
    fn whatever_does_more_is_refused() {
        for text in [
            "rdtsc",
            "lock",
            "mfence; cpuid",
            "lock; addl $$1,(%rsp)",
            "lock; addl $0,(%rsp)",
            "lock; addl $$0,$0",
            "dmb #11",
            "dmb nsh",
        ] {
            assert_eq!(fences(text), None, "{text:?}");
        }
    }
}
