//! The programs of `../shared/corpus/programs`, if that is there.

use crate::Bench;
use crate::support::root;
use serde_json::json;

#[test]
fn each_ordering_bug_is_mended_and_each_logic_bug_is_beyond_repair() {
    let folder = root().join("../shared/corpus/programs");
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap_or_default();
    let rows = Vec::from_iter(table.lines().map(|row| Vec::from_iter(row.split('\t'))));
    let fails =
        |file, model, flags| rows.iter().any(|it| it[..3] == [file, model, flags] && it[3] != "ok");
    for row in rows.iter().filter(|it| ["rc11", "tso"].contains(&it[1]) && it[3] != "ok") {
        let (file, model, flags) = (row[0], row[1], row[2]);
        let is_logic_bug = fails(file, "sc", flags);
        if is_logic_bug && model == "tso" {
            continue;
        }
        let bench = Bench::with(file, std::fs::read(folder.join(file)).unwrap());
        let words = format!("{file} --model {model} -- {}", if flags == "-" { "" } else { flags });
        if is_logic_bug {
            let report = bench.repair(&format!("--json {words}")).json();
            assert_eq!(
                (&report["verdict"], &report["repairs"]),
                (&json!("violation"), &json!([])),
                "{words}"
            );
            assert!(row[3].split('|').any(|it| report["error"]["kind"] == it), "{report}");
        } else {
            bench.mend(&words);
            assert!(bench.passes(&words), "{words}");
        }
    }
}
