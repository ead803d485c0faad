//! Variants that would change a test's events in ways that are not modelled.

const REFUSED: &[(&[&str], &str)] = &[
    (&["vmsa", "kvm", "pte2", "pte-squared"], "virtual memory"),
    (&["memtag", "tagmem", "mte"], "memory tagging"),
    (&["morello"], "Morello's capabilities"),
    (&["ifetch", "self"], "instruction fetch"),
    (&["neon", "sve", "sme"], "vector instructions"),
    (&["asl", "asl_aarch64", "aslaarch64", "asl+aarch64"], "semantics in ASL"),
    (&["s128"], "128-bit integers"),
    (&["deps"], "speculated events"),
    (&["cutoff"], "outcomes of loops that were cut"),
    (&["oota"], "outcomes with unsolved equations"),
];

/// Why a variant, in lower case, cannot be had. C takes `s128`, for the numbers that fit in fewer bits.
pub(crate) fn refusal(variant: &str, is_c: bool) -> Option<String> {
    if is_c && variant == "s128" {
        return None;
    }
    let (_, feature) = REFUSED.iter().find(|(names, _)| names.contains(&variant))?;
    Some(format!("the variant `{variant}` ({feature}) is not supported"))
}
