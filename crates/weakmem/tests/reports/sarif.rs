//! Logs for code scanning.

use crate::support::Run;
use crate::{Bench, RACE, list};
use serde_json::{Value, json};
use std::process::Command;

const SCHEMA: &str = "corpus/sarif/sarif-schema-2.1.0.json";

/// Checks what code scanning needs, and the official schema if the corpus has it.
pub fn assert_valid(bench: &Bench, files: &[String]) {
    for file in files {
        let log = bench.json(file);
        let run = &log["runs"][0];
        assert_eq!([&log["version"], &run["tool"]["driver"]["name"]], ["2.1.0", "weakmem"]);
        assert!(run["invocations"][0]["executionSuccessful"].is_boolean());
        for result in list(&run["results"]) {
            let rule =
                &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
            assert!(
                rule["id"] == result["ruleId"] && rule["shortDescription"]["text"] != rule["id"],
                "{file}"
            );
            assert!(
                list(&result["codeFlows"][0]["threadFlows"])
                    .iter()
                    .all(|it| !list(&it["locations"]).is_empty())
            );
            assert!(list(&result["locations"]).iter().all(|it| place(it).1 > 0), "{file}");
        }
    }
    if bench.path(SCHEMA).exists() {
        let mut validator = Command::new("jsonschema");
        validator
            .args(files.iter().flat_map(|it| ["-i", it]))
            .arg(SCHEMA)
            .current_dir(bench.0.path());
        let run = Run::from(validator.output().expect("python3-jsonschema is installed"));
        assert_eq!(run.status, Some(0), "{}", run.stderr);
    }
}

fn place(location: &Value) -> (&str, u64) {
    let it = &location["physicalLocation"];
    (it["artifactLocation"]["uri"].as_str().unwrap(), it["region"]["startLine"].as_u64().unwrap())
}

#[test]
fn a_race_is_a_result_with_both_places_and_a_flow_for_each_thread() {
    let (bench, file) = (Bench::new(), "my src/é#1.c");
    let source = bench.read("examples/message_passing.c");
    let result = |text: &str, path: &str| {
        bench.write(file, text);
        let report = bench
            .run(1, &format!("check {} --json --report w.sarif", path.replace(' ', "␣")))
            .json();
        (report["error"].clone(), bench.json("w.sarif")["runs"][0]["results"][0].take())
    };
    let (error, first) = result(
        &source,
        &bench.path(file).canonicalize().unwrap_or(bench.path(file)).to_string_lossy(),
    );
    assert_eq!(
        place(&first["locations"][0]),
        ("my%20src/%C3%A9%231.c", error["line"].as_u64().unwrap())
    );
    let mut steps = Vec::new();
    for (thread, flow) in list(&first["codeFlows"][0]["threadFlows"]).iter().enumerate() {
        let step =
            |it: &Value| (it["executionOrder"].as_u64(), json!([thread, place(&it["location"]).1]));
        steps.extend(list(&flow["locations"]).iter().map(step));
    }
    steps.sort_by_key(|it| it.0);
    let trace = list(&error["trace"]);
    assert!(
        steps
            .into_iter()
            .map(|it| it.1)
            .eq(trace.iter().map(|it| json!([it["thread"], it["line"]])))
    );
    assert_eq!(
        trace.iter().find(|it| it["marked"] == true).unwrap()["line"],
        place(&first["relatedLocations"][0]).1
    );

    let (_, moved) = result(&format!("\n\n{source}"), &format!("./{file}"));
    assert_eq!(place(&moved["locations"][0]).1, place(&first["locations"][0]).1 + 2);
    assert_eq!(moved["partialFingerprints"], first["partialFingerprints"]);
    let (_, other) = result(&source.replace("consumer", "reader").replace("42", "43"), file);
    assert_ne!(other["partialFingerprints"], first["partialFingerprints"]);
}

#[test]
fn a_run_with_no_violation_has_no_result_and_tells_whether_it_has_shown_anything() {
    let bench = Bench::new();
    let mut files = vec!["hostile.sarif".to_owned()];
    for (status, options, note) in [
        (0, "--model tso", None),
        (3, "--model tso --sample 3", Some("only random executions")),
        (2, "--model none", Some("there is no model")),
    ] {
        files.push(format!("{status}.sarif"));
        bench.run(status, &format!("{RACE} {options} --report {status}.sarif"));
        let run = &bench.json(&format!("{status}.sarif"))["runs"][0];
        let invocation = &run["invocations"][0];
        assert_eq!(
            json!([run["results"], invocation["exitCode"], invocation["executionSuccessful"]]),
            json!([[], status, status == 0])
        );
        let text = invocation["toolExecutionNotifications"][0]["message"]["text"].as_str();
        assert_eq!(
            text.zip(note).map(|(text, note)| text.contains(note)),
            note.map(|_| true),
            "{invocation}"
        );
    }
    bench.run(1, "check programs/hostile.c --report hostile.sarif");
    let message = bench.json("hostile.sarif")["runs"][0]["results"][0]["message"]["text"].take();
    assert!(message.as_str().unwrap().contains(r"\[a\](b) {{0}}"), "{message}");
    assert_valid(&bench, &files);
}
