//! The inline assembly that only hints to the processor or orders memory.

use super::template::{PREFIXES, without_comments};
use graph::Order::{self, AcqRel, Acquire, Release, SeqCst};

/// Statements in lower case and without spaces, and the fence that each group is.
const STATEMENTS: &[(&[&str], Option<Order>)] = &[
    (&["nop", "pause", "repnop", "repznop", "repenop", ".byte0xf3,0x90"], None),
    (&["yield", "isb", "isbsy", "wfe", "sev", "sevl"], None),
    (&["mfence", "dmbish", "dmbosh", "dmbsy", "dsbish", "dsbosh", "dsbsy"], Some(SeqCst)),
    (&["sync", "hwsync", "fence", "fencerw,rw", "fenceiorw,iorw"], Some(SeqCst)),
    (&["lfence", "dmbishld", "dmboshld", "dmbld", "dsbishld", "dsbld"], Some(Acquire)),
    (&["sfence", "dmbishst", "dmboshst", "dmbst", "dsbishst", "dsbst"], Some(Release)),
    (&["fencer,rw"], Some(Acquire)),
    (&["fencerw,w"], Some(Release)),
    (&["lwsync"], Some(AcqRel)),
];

/// The fences that some assembly is, or `None` if it is anything more.
pub fn fences(text: &str) -> Option<Vec<Order>> {
    let mut fences = Vec::new();
    let mut statement = String::new();
    for part in statements(text) {
        statement += &part;
        if PREFIXES.contains(&statement.as_str()) {
            continue;
        }
        match STATEMENTS.iter().find(|(names, _)| names.contains(&statement.as_str())) {
            Some((_, fence)) => fences.extend(*fence),
            None => fences.push(is_locked_no_op(&statement).then_some(SeqCst)?),
        }
        statement.clear();
    }
    statement.is_empty().then_some(fences)
}

/// In lower case and without spaces.
pub fn statements(text: &str) -> Vec<String> {
    let squeeze = |part: &str| part.split_whitespace().map(str::to_ascii_lowercase).collect();
    let code = without_comments(text, &["#", "//"]);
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
            assert_eq!(fences(text), Some(vec![SeqCst]), "{text:?}");
        }
        assert_eq!(fences("lfence; sfence\nlwsync"), Some(vec![Acquire, Release, AcqRel]));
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
