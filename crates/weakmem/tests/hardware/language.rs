//! Each predicate of µspec, and what is wrong in a design or a test.

use crate::Bench;

const TEST: &str = "Initial
(PA (PTAG_OF_PTE_FOR_VTAG 3) 0) = (PTE VTAG 3 -> PTAG 7 acc !dirty)
(PA 7 1) = 5
Alternative
Microops
0 0 0 0 (RMWRead normal (VA 3 1) (PA 7 1) (Data 5))
0 0 0 1 (Read ptwalk (VA 9 0) (PA (PTE_PA 3) 0) (PTE 3 7 (Status !acc dirty)))
1 0 0 0 (RMWWrite (VA 4 1) (PA 7 1) 6)
2 0 1 0 (Fence INVLPG (VA 3 0))
3 1 0 (Read (VA 8 0) (PA (PTAG_OF_APIC ipi 1) 0) (Data ?))
4 1 0 0 (Write (VA 8 0) (PA 7 0) (Data vector 6))
Relationship po 0 0 -> 1 0
Relationship addr 3 0 -> 4 0
Final
(PA 7 1) = 6
Permitted";

/// Each is about the micro-ops of `TEST`, which are `r p w f q v`.
#[test]
fn each_predicate_has_its_meaning() {
    let claims = [
        "IsRead r /\\ IsAnyRead p /\\ IsWrite w /\\ IsAnyWrite v /\\ IsFence f /\\ IsAnyFence f /\\ ~IsRead f /\\ Debug hello",
        "AccessType RMW r /\\ AccessType RMW w /\\ FenceType INVLPG f /\\ ~AccessType normal r /\\ ~AccessType RMW p",
        "SameMicroop r r /\\ ~SameMicroop r p /\\ SameGlobalID r p /\\ SmallerGlobalID p w /\\ ~SmallerGlobalID r p",
        "SameIntraInstructionID r w /\\ ~SameIntraInstructionID r p /\\ HasGlobalID 2 f /\\ with microop 4 as \"i\", IsWrite i",
        "SameCore r f /\\ ~SameCore r q /\\ SameCore 1 q /\\ OnCore 1 v /\\ ~OnCore 0 v /\\ OnCore CoreOf r + 1 q",
        "SameThread r w /\\ ~SameThread r f /\\ ~SameThread r q /\\ OnThread 1 f /\\ ~OnThread 1 q",
        "(exists core \"k\", OnCore k q) /\\ ~(exists cores \"k\", SameCore 2 k) /\\ forall threads \"t\", SameThread 0 t \\/ OnThread t f",
        "ProgramOrder r w /\\ ProgramOrder p w /\\ ~ProgramOrder w r /\\ HasDependency addr q v /\\ ~HasDependency data q v",
        "ConsecutiveMicroops r w /\\ ~ConsecutiveMicroops w f /\\ ~ConsecutiveMicroops f q /\\ ~ConsecutiveMicroops w r",
        "SamePhysicalAddress r w /\\ ~SameVirtualAddress r w /\\ SameVirtualAddress q v /\\ ~SamePhysicalAddress f f",
        "SameVirtualTag r f /\\ ~SameIndex r f /\\ SameIndex r w /\\ SamePhysicalTag r v /\\ ~SamePhysicalAddress r v",
        "SameData r r /\\ ~SameData q q /\\ ~SameData w v /\\ ~SameData f f /\\ KnownData r /\\ ~KnownData q /\\ KnownData f",
        "DataFromInitialStateAtPA r /\\ ~DataFromInitialStateAtPA w /\\ DataFromFinalStateAtPA w /\\ ~DataFromFinalStateAtPA v",
        "SamePAasPTEforVA p r /\\ SamePAasPTEforVA p f /\\ ~SamePAasPTEforVA p w /\\ IsAPICAccess ipi q /\\ ~IsAPICAccess eoi q",
        "DataIsCorrectTranslation p r /\\ DataIsCorrectTranslation NotAccessed Dirty p r /\\ ~DataIsCorrectTranslation p w",
        "~DataIsCorrectTranslation Accessed DirtyDontCare p r /\\ ~DataIsCorrectTranslation AccessedDontCare Clean p r",
        "TranslationMatchesInitialState Accessed NotDirty r /\\ ~TranslationMatchesInitialState Accessed Dirty r",
        "(label: IsRead r <=> IsWrite w) /\\ (IsWrite r => IsWrite r => IsRead w) /\\ (IsRead r \\/ IsRead r /\\ IsWrite r)",
    ];
    let ids = [
        ("r", "0 0 0 0"),
        ("p", "0 0 0 1"),
        ("w", "1 0 0 0"),
        ("f", "2 0 1 0"),
        ("q", "3 1 0 0"),
        ("v", "4 1 0 0"),
    ];
    let bound = String::from_iter(
        ids.map(|(name, id)| format!("exists microop \"{name}\", HasID {id} {name} /\\ ")),
    );
    for (claim, sign) in claims.iter().flat_map(|it| [(it, ""), (it, "~")]) {
        let design = format!("Axiom \"claim\": {bound} {sign}({claim}).");
        let tests =
            Bench::with(&[("d.uarch", &design), ("t.test", TEST)]).tests("uarch d.uarch t.test");
        assert_eq!(tests[0]["observable"], sign.is_empty(), "{claim}");
    }
}

#[test]
fn a_node_that_is_required_exists_though_no_axiom_gives_it_an_edge() {
    let design = "StageName 0 \"A\". Axiom \"one\": forall microop \"i\", NodeExists (i, A).
        Axiom \"other\": with microop 1 as \"i\", with microop 2 as \"j\", ~EdgeExists ((i, A), (j, A)) /\\ ~EdgeExists ((j, A), (i, A)).";
    assert_eq!(
        Bench::with(&[("d.uarch", design), ("t.test", TEST)]).tests("uarch d.uarch t.test")[0]["observable"],
        false
    );
}

#[test]
fn a_fault_in_a_design_is_refused_with_its_line() {
    let doubling = String::from_iter((0..30).map(|it| {
        format!("DefineMacro \"m{it}\": ExpandMacro m{0} /\\ ExpandMacro m{0}. ", it + 1)
    }));
    let (doubling, deep) =
        (format!("ExpandMacro m0. {doubling} DefineMacro \"m30\": IsRead i"), "~".repeat(100_000));
    for (formula, cause) in [
        ("IsAnyRaed i", "unknown predicate `IsAnyRaed`"),
        ("IsFence i /\\ IsRead i => NodeExists (i, Fecth)", "unknown stage `Fecth`"),
        ("NodeExists (i, 7)", "unknown stage `7`"),
        ("NodeExists (i, Fetch + c)", "number 1, which has no StageName"),
        ("ExpandMacro Missing", "unknown macro `Missing`"),
        ("IsRead j", "unknown variable `j`"),
        ("IsRead c", "expected a micro-op"),
        ("OnCore i i", "expected a number"),
        ("SameData i", "expected a variable"),
        ("IsRead i i", "expected a connective"),
        ("ExpandMacro m i. DefineMacro \"m\": IsRead i", "has 0 parameters, and gets 1"),
        ("ExpandMacro m. DefineMacro \"m\": ExpandMacro m", "expands itself"),
        ("IsRead i. DefineMacro \"unused\": NodeExists (j, Fecth)", "unknown stage `Fecth`"),
        ("IsRead i. StageName 1 \"Fetch\"", "another number"),
        ("IsRead i. Include \"absent.uarch\"", "absent.uarch: cannot read it"),
        ("IsRead i. Include \"d.uarch\"", "does one include itself?"),
        ("IsRead i & IsRead i", "unexpected character '&'"),
        (&doubling, "more than 1000000 parts"),
        (&deep, "nested more than 500 deep"),
    ] {
        let design =
            format!("StageName 0 \"Fetch\".\nAxiom \"a\": forall microop \"i\",\n{formula}.");
        Bench::with(&[("d.uarch", &design), ("t.test", TEST)]).assert_refused(
            "uarch d.uarch t.test",
            "d.uarch:3:",
            cause,
        );
    }
    Bench::with(&[("d.uarch", "% Nothing."), ("t.test", TEST)]).assert_refused(
        "uarch d.uarch t.test",
        "d.uarch",
        "no Axiom",
    );
}

#[test]
fn a_fault_in_a_test_is_refused_with_its_line() {
    for (old, new, line, cause) in [
        ("3 0 -> 4 0", "3 0 -> 5 0", 13, "no instruction 5"),
        ("1 0 0 0 (RMWW", "0 0 0 0 (RMWW", 8, "already"),
        ("2 0 1 0", "2 4000000000 1 0", 9, "at most 512"),
        ("(Data 5)", "(Data 99999999999999999999)", 6, "too large"),
        ("Fence", "Barrier", 9, "expected Read, Write or Fence"),
        ("\nPermitted", "", 15, "the last line must be"),
        ("Permitted", "Permitted\nForbidden", 17, "nothing after the label"),
    ] {
        let bench = Bench::with(&[("t.test", &TEST.replace(old, new))]);
        bench.assert_refused("uarch uarch/tlb.uarch t.test", &format!("t.test:{line}:"), cause);
    }
}

#[test]
fn no_beginning_of_a_file_panics() {
    let design =
        std::fs::read_to_string(crate::support::root().join("examples/uarch/parts/memory.uarch"))
            .unwrap();
    for (end, _) in design.char_indices() {
        assert!(
            uspec::Design::read("d.uarch".as_ref(), &|_, _| Ok(format!("{}.", &design[..end])))
                .is_err()
        );
    }
    assert!((0..TEST.len()).all(|end| uspec::Test::parse("t.test", &TEST[..end]).is_err()));
}

#[test]
fn files_are_read_as_an_editor_saved_them() {
    let saved =
        |text: &str| format!("\u{feff}% café\n{}", text.replace(' ', "\t")).replace('\n', "\r\n");
    let design = saved("Include \"é.uarch\".\nAxiom \"b\": exists microop \"i\",\nIsFence i.");
    let bench = Bench::with(&[
        ("d.uarch", &design),
        ("é.uarch", &saved("Axiom \"b\": ~Debug x.")),
        ("T.TEST", &saved(TEST)),
    ]);
    assert_eq!(bench.tests("uarch d.uarch .")[0]["observable"], true);
}

#[test]
fn what_looks_like_a_slip_in_a_test_is_warned_of() {
    let unset = "C t\n{ }\nP0(atomic_int *x) { int r0 = atomic_load(x); }\nexists (0:r1=0)";
    let slips = TEST
        .replace("(Data 5)", "(Data 4)")
        .replace("1) = 6", "1) = 9")
        .replace(" po ", " PO ")
        .replace("INVLPG", "invlpg");
    let bench = Bench::with(&[("t.test", &slips), ("t.litmus", unset)]);
    let said = bench.run("uarch uarch/tlb.uarch t.test").stderr;
    let doubts =
        ["t.test:6: nothing writes the value 4", "final value 9", "relation `PO`", "flag `invlpg`"];
    assert!(doubts.iter().all(|it| said.contains(it)), "{said}");
    for command in ["uarch", "stack --from rc11 --mapping c11-x86 --uarch"] {
        assert!(
            bench
                .run(&format!("{command} uarch/tlb.uarch t.litmus"))
                .stderr
                .contains("`0:r1` is neither")
        );
    }
    bench.assert_refused("uarch t.test uarch/tlb.uarch", "t.test", "before the tests");
    bench.assert_refused(
        "uarch uarch/tlb.uarch uarch/templates",
        "uarch/templates",
        "only `weakmem stack`",
    );
}
