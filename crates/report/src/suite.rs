//! The tests of a package, in the lines that `cargo test` prints, and as one JSON object.

use crate::words::{counted, harmless};
use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

/// How a test ended. The greatest of them is how the run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Grade {
    Listed,
    Ignored,
    Passed,
    Inconclusive,
    Unsupported,
    Failed,
}

impl Grade {
    /// As `verdict` in JSON, where a refusal has none.
    fn verdict(self) -> Option<&'static str> {
        match self {
            Grade::Listed => Some("listed"),
            Grade::Ignored => Some("ignored"),
            Grade::Passed => Some("ok"),
            Grade::Inconclusive => Some("inconclusive"),
            Grade::Unsupported => None,
            Grade::Failed => Some("violation"),
        }
    }

    fn word(self, colour: bool) -> String {
        let (word, paint) = match self {
            Grade::Listed => ("listed", AnsiColor::Yellow),
            Grade::Ignored => ("ignored", AnsiColor::Yellow),
            Grade::Passed => ("ok", AnsiColor::Green),
            Grade::Inconclusive => ("inconclusive", AnsiColor::Yellow),
            Grade::Unsupported => ("unsupported", AnsiColor::Red),
            Grade::Failed => ("FAILED", AnsiColor::Red),
        };
        let style = if colour { paint.on_default() } else { Style::new() };
        format!("{style}{word}{style:#}")
    }
}

/// What became of one test.
#[derive(Clone, Debug)]
pub struct TestResult {
    /// Its path within its crate.
    pub name: String,
    /// It has `#[should_panic]`.
    pub should_panic: bool,
    /// The report or the refusal, as `check --json` gives it.
    pub json: Value,
    /// The same for people.
    pub text: String,
}

impl TestResult {
    /// A test that was not checked. The reason may be empty.
    pub fn ignored(name: String, reason: &str) -> Self {
        let json = json!({"verdict": Grade::Ignored.verdict(), "bounds": [], "message": reason});
        Self { name, should_panic: false, json, text: String::new() }
    }

    /// A test that is only named.
    pub fn listed(name: String) -> Self {
        let json = json!({"verdict": Grade::Listed.verdict(), "bounds": []});
        Self { name, should_panic: false, json, text: String::new() }
    }

    /// How it ended.
    pub fn grade(&self) -> Grade {
        [Grade::Listed, Grade::Ignored, Grade::Passed, Grade::Inconclusive, Grade::Failed]
            .into_iter()
            .find(|grade| grade.verdict() == self.json["verdict"].as_str())
            .unwrap_or(Grade::Unsupported)
    }

    /// Its line, such as `test a::b ... ok (12 executions)`.
    pub fn line(&self, colour: bool) -> String {
        let field = |value: &Value| harmless(value.as_str().unwrap_or_default());
        let executions = counted(self.json["executions"].as_u64().unwrap_or(0), "execution");
        let detail = match self.grade() {
            Grade::Ignored if self.json["message"] == "" => String::new(),
            Grade::Ignored => format!(", {}", field(&self.json["message"])),
            Grade::Passed => match self.weakenings() {
                Some(all) => {
                    let (caught, all) = (&self.json["totals"]["caught"], counted(all, "weakening"));
                    format!(" ({executions}; {caught} of {all} caught)")
                }
                None => format!(" ({executions})"),
            },
            Grade::Inconclusive => {
                let samples = self.json["samples"].as_u64().map(|count| counted(count, "sample"));
                let searched = (self.json["reason"] != "sampled").then_some(executions);
                let parts = [Some(field(&self.json["reason"])), searched, samples];
                format!(" ({})", Vec::from_iter(parts.into_iter().flatten()).join(", "))
            }
            Grade::Listed | Grade::Unsupported => String::new(),
            Grade::Failed => format!(" ({})", field(&self.json["error"]["kind"])),
        };
        let mode = if self.should_panic { " - should panic" } else { "" };
        format!("test {}{mode} ... {}{detail}\n", harmless(&self.name), self.grade().word(colour))
    }

    /// How many it has, if they were asked for.
    fn weakenings(&self) -> Option<u64> {
        self.json["weakenings"].as_array().map(|it| it.len() as u64)
    }

    fn report(&self) -> String {
        format!("\n---- {} ----\n{}", harmless(&self.name), self.text)
    }

    fn bounds(&self) -> impl Iterator<Item = &str> {
        self.json["bounds"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }
}

/// The tests of one target.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// The name of the package.
    pub package: String,
    /// The name of the target.
    pub target: String,
    /// Those that the filters chose.
    pub results: Vec<TestResult>,
    /// How many they did not.
    pub filtered_out: usize,
    /// How many were chosen, but not reached before an interrupt.
    pub not_reached: usize,
}

impl Suite {
    /// The line before the first test.
    pub fn heading(tests: usize) -> String {
        format!("\nrunning {tests} test{}\n", if tests == 1 { "" } else { "s" })
    }

    /// The names of its tests.
    pub fn list(&self) -> String {
        let lines = self.results.iter().map(|it| format!("{}: test\n", harmless(&it.name)));
        format!("{}\n{}\n", String::from_iter(lines), counted(self.results.len() as u64, "test"))
    }

    /// How the worst of its tests ended.
    pub fn grade(&self) -> Grade {
        let least = if self.not_reached > 0 { Grade::Inconclusive } else { Grade::Passed };
        self.results.iter().map(TestResult::grade).fold(least, Grade::max)
    }

    fn with(&self, grade: Grade) -> impl Iterator<Item = &TestResult> {
        self.results.iter().filter(move |result| result.grade() == grade)
    }

    /// What follows the last test: the report of each that did not pass, and the totals.
    pub fn summary(&self, model: &str, colour: bool) -> String {
        let weakened = self.with(Grade::Passed).filter(|it| it.weakenings() > Some(0));
        let mut text = String::from_iter(weakened.map(TestResult::report))
            + &self.section("inconclusive", Grade::Inconclusive)
            + &self.section("unsupported", Grade::Unsupported)
            + &self.section("failures", Grade::Failed);
        text.push('\n');
        if self.with(Grade::Passed).next().is_some() {
            text += &format!("Model: {model}\n");
        }
        let passed = self.with(Grade::Passed).flat_map(TestResult::bounds);
        distinct(passed).into_iter().for_each(|bound| text += &format!("Bound: {bound}\n"));
        let count = |grade| self.with(grade).count();
        text += &format!(
            "test result: {}. {} passed; {} failed; {} inconclusive; {} unsupported; {} ignored; \
             {} filtered out",
            self.grade().word(colour),
            count(Grade::Passed),
            count(Grade::Failed),
            count(Grade::Inconclusive),
            count(Grade::Unsupported),
            count(Grade::Ignored),
            self.filtered_out,
        );
        if self.not_reached > 0 {
            text += &format!("; {} not reached", self.not_reached);
        }
        text + "\n\n"
    }

    fn section(&self, title: &str, grade: Grade) -> String {
        let reports = String::from_iter(self.with(grade).map(TestResult::report));
        let name = |it: &TestResult| format!("    {}\n", harmless(&it.name));
        let names = String::from_iter(self.with(grade).map(name));
        if names.is_empty() { names } else { format!("\n{title}:\n{reports}\n{title}:\n{names}") }
    }
}

/// The object for a whole run.
pub fn suites_json(suites: &[Suite], grade: Grade, model: &str) -> String {
    let entry = |suite: &Suite, result: &TestResult| {
        let mut entry =
            json!({"name": result.name, "package": suite.package, "target": suite.target});
        for (key, value) in result.json.as_object().into_iter().flatten() {
            entry[key] = value.clone();
        }
        entry
    };
    let tests = suites.iter().flat_map(|suite| suite.results.iter().map(|it| entry(suite, it)));
    let results = suites.iter().flat_map(|suite| &suite.results);
    let object = json!({
        "verdict": grade.verdict(),
        "bounds": distinct(results.flat_map(TestResult::bounds)),
        "model": model,
        "tests": Vec::from_iter(tests),
    });
    format!("{object:#}\n")
}

fn distinct<'a>(bounds: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(bounds))
}
