//! The files under `-o`.

use super::{Folder, SB};

const PICTURED: &str = "--model interleaving.cat -o out";

#[test]
fn the_pictures_of_a_cycle_read_as_recorded() {
    let folder = Folder::new();
    assert_eq!(folder.litmus(&format!("{PICTURED} --why {SB}")).status, Some(0));
    assert_eq!(folder.read("out/store_buffering.dot"), "");
    insta::assert_snapshot!("why_dot", folder.read("out/store_buffering.why.dot"));
    insta::assert_snapshot!("why_svg", folder.read("out/store_buffering.why.svg"));
}

#[test]
fn show_selects_executions_by_the_quantifier() {
    let folder = Folder::new();
    let negated = folder.read(SB).replace("exists", "~exists");
    let folder = folder.with("negated.litmus", &negated);
    for (options, graphs) in
        [("all", 4), ("prop", 1), ("neg", 3), ("cond", 3), ("wit", 1), ("all -nshow 2", 2)]
    {
        let observation =
            folder.observation(&format!("-o out -suffix .v2 -show {options} negated.litmus"));
        assert_eq!(observation, "SB Sometimes 1 3");
        assert_eq!(
            folder.read("out/negated.v2.dot").matches("digraph").count(),
            graphs,
            "{options}"
        );
        assert_eq!(
            folder.read("out/negated.v2.svg").matches("class=\"picture\"").count(),
            graphs,
            "{options}"
        );
    }
}

#[test]
fn relations_are_added_and_taken_away_in_order() {
    let folder = Folder::new();
    let dot = |options| folder.litmus(&format!("{PICTURED} -o - -show all {options} {SB}")).stdout;
    assert!(dot("").starts_with("\nDOTBEGIN store_buffering\n"));
    assert!(dot("-unshow communication -doshow communication").contains("communication"));
    assert!(!dot("-doshow communication -unshow communication").contains("communication"));
    assert!(dot("").contains("\"po") && !dot("-showpo false").contains("\"po"));
    assert!(dot("").contains("initial") && !dot("-showinitwrites false").contains("initial"));
    assert!(dot("-edgeattr po,color,indigo").contains("color=\"indigo\""));
}

#[test]
fn a_tests_name_stays_text() {
    let folder = Folder::new().with("names", "SB <b>&\"\\x\n");
    folder.litmus(&format!("{PICTURED} -rename names -show all {SB}"));
    assert!(folder.read("out/store_buffering.svg").contains(">&lt;b&gt;&amp;&quot;\\x under"));
    assert!(folder.read("out/store_buffering.dot").contains(r#"label="<b>&amp;\"\\x under"#));
}
