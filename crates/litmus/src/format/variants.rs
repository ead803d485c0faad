//! herd7's variants that would change a test's events in ways that are not modelled.

/// What is lacking, and the variants that need it, with spaces between them.
const LACKING: &[(&str, &str)] = &[
    ("virtual memory", "vmsa kvm noptebranch nobranch pte2 pte-squared phantomonload"),
    ("memory tagging", "memtag tagmem mte"),
    ("capabilities", "morello"),
    ("vector instructions", "neon sve sme"),
    ("self-modifying code", "ifetch self"),
    ("speculated events", "deps"),
    ("the states of executions that were cut", "cutoff"),
    ("arithmetic on values out of thin air", "oota"),
    (
        "instructions defined in ASL",
        "asl asl_aarch64 aslaarch64 asl+aarch64 aslv0 asl0 asl_0 aslv1 asl1 asl_1 asltype+warn \
         asltype+silence asltype+check asl+experimental asl+exp asl+aarch64+udf",
    ),
];

/// Why no test can have a variant, which is given in lower case.
pub fn variant_refusal(variant: &str) -> Option<String> {
    // `sve:256` gives a length.
    let stem = variant.split(':').next();
    let has = |names: &str| names.split(' ').any(|name| Some(name) == stem);
    LACKING.iter().find(|(_, names)| has(names)).map(|(feature, _)| lacks(variant, feature))
}

/// Why one test cannot. C takes `s128`, for the numbers that fit in fewer bits.
pub(crate) fn refusal(variant: &str, is_c: bool) -> Option<String> {
    match variant {
        "s128" if !is_c => Some(lacks(variant, "128-bit integers")),
        _ => variant_refusal(variant),
    }
}

fn lacks(variant: &str, feature: &str) -> String {
    format!("the variant `{variant}` ({feature}) is not supported")
}
