//! The verdicts of tests, and how they are shown.

use crate::package::{Package, entry};
use crate::support::Run;
use bytecode::{Frontend, Function, FunctionId, Global, Object, Startup, Symbol, Target};
use source::{Location, Site};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use weakmem::{Model, Monitor, Settings, TestTarget, Verdict};

#[test]
fn passing_tests_print_cargo_s_lines_with_their_executions() {
    let run = Package::get().run("--lib --leaks");
    let expected = "
running 7 tests
test tests::calls_miri ... ok (1 execution)
test tests::ignored_under_miri ... ignored, too slow
test tests::is_built_for_the_checker ... ok (1 execution)
test tests::panics - should panic ... ok (1 execution)
test tests::returns_ok ... ok (1 execution)
test tests::seq_cst ... ok (3 executions)
test tests::seq_cst_twice ... ok (3 executions)

Model: rc11
test result: ok. 6 passed; 0 failed; 0 inconclusive; 0 unsupported; 1 ignored; 0 filtered out

";
    assert_eq!((run.status, &*run.stdout), (Some(0), expected), "{}", run.stderr);
    assert!(run.stderr.contains("Running unittests src/lib.rs"), "{run:?}");
    assert!(run.stderr.contains("#[cfg_attr(miri, ignore)]"), "{run:?}");
}

#[test]
fn each_test_that_passes_lists_its_weakenings_and_those_of_its_dependencies() {
    let run = Package::get().run("--lib --weaken -- --exact tests::seq_cst tests::panics");
    assert_eq!(run.status, Some(0), "{run:?}");
    for line in [
        "test tests::panics - should panic ... ok (1 execution)\n",
        "test tests::seq_cst ... ok (3 executions; 4 of 4 weakenings caught)\n",
        "helper/src/lib.rs:8  store, seq_cst to release  caught (assertion)\n",
        "src/lib.rs:10        load, seq_cst to acquire   caught (assertion)  through store_buf",
    ] {
        assert!(run.stdout.contains(line), "{line}{}", run.stdout);
    }
}

#[test]
fn each_way_to_fail_is_told_and_stops_no_other_test() {
    let run = Package::get().run("--test failing --test own_main --no-fail-fast --json");
    let json = run.json();
    assert_eq!((run.status, &json["verdict"]), (Some(1), &"violation".into()));
    for (name, kind, phrase) in [
        ("release_acquire", "assertion", "panics: both threads read 0"),
        ("panics_only_sometimes", "assertion", "should panic, and does not"),
        ("panics_with_another_message", "assertion", "with \"this\", but panics with: that"),
        ("races_and_then_panics", "data-race", "SHARED"),
        ("returns_an_error", "assertion", "the test returns an error"),
        ("exits", "assertion", "the exit status is 7"),
        ("detached_thread_panics", "assertion", "in the background"),
        ("own_main", "assertion", "the exit status is 1"),
    ] {
        let error = &entry(&json, name)["error"];
        let message = error["message"].as_str().unwrap_or_default();
        assert!(error["kind"] == kind && message.contains(phrase), "{name}: {message}");
    }
    let error = &entry(&json, "release_acquire")["error"];
    assert!(error["file"] == "helper/src/lib.rs" && error["line"] == 13, "{error:#}");
    assert!(run.stderr.contains("not all tests of `own_main`"), "{}", run.stderr);
    assert_eq!(entry(&json, "passes")["verdict"], "ok");
}

#[test]
fn an_unmodelled_call_names_the_function_and_the_line() {
    let run = Package::get().run("--test failing calls_c passes");
    assert_eq!(run.status, Some(2));
    for phrase in ["calls_c ... unsupported", "tests/failing.rs:52", "`in_no_library`", "1 passed"]
    {
        assert!(run.stdout.contains(phrase), "{phrase}: {run:?}");
    }
}

#[test]
fn a_failure_quotes_its_line_from_any_folder_and_ends_the_run_with_its_target() {
    let package = Package::get();
    let mut command = package.command("--manifest-path ../Cargo.toml release_acquire");
    let run = Run::of(command.current_dir(package.folder().join("src")));
    assert_eq!(run.status, Some(1));
    assert!(run.stdout.contains("| assert!(seen > 0, \"both threads read 0\");"), "{run:?}");
    assert!(run.stderr.contains("--no-fail-fast") && !run.stderr.contains("Running tests/limits"));
}

#[test]
fn the_model_can_be_chosen_and_doc_tests_are_said_to_be_left_out() {
    let run = Package::get().run("--model sc release_acquire");
    assert!(run.stdout.contains("test release_acquire ... ok (3 executions)"), "{run:?}");
    assert!(run.status == Some(0) && run.stderr.contains("doc tests are not checked"), "{run:?}");
}

#[test]
fn a_limit_cuts_each_test_by_itself() {
    let package = Package::get();
    let run = package.run("--test limits --json --timeout 3");
    assert_eq!(run.status, Some(3));
    assert_eq!(entry(&run.json(), "a_huge_search")["reason"], "timeout");
    assert_eq!(entry(&run.json(), "b_passes")["verdict"], "ok");
    let json = package.run("--test limits --json --memory 1").json();
    assert_eq!(entry(&json, "a_huge_search")["reason"], "memory");
    assert!(entry(&json, "b_passes")["verdict"].is_string(), "{json:#}");
}

#[test]
fn a_sampled_test_is_never_ok() {
    let run = Package::get().run("--lib twice --sample 5");
    assert_eq!(run.status, Some(3));
    assert!(run.stdout.contains("twice ... inconclusive (sampled, 5 samples)"), "{run:?}");
}

#[test]
fn a_damaged_module_fails_its_target_alone() {
    let package = Package::get();
    let module = package.module("--test own_main");
    std::fs::write(&module, "define i32 @main() {").unwrap();
    let run = package.run("--test own_main --lib returns_ok");
    std::fs::remove_file(module).unwrap();
    assert_eq!(run.status, Some(2));
    assert!(run.stdout.contains("1 passed") && run.stdout.contains("not closed"), "{run:?}");
}

/// Starts on the test that does not end, sends a signal, and gives the rest of the output.
fn signalled(signal: &str, receiver: impl Fn(&Child) -> String) -> (Option<i32>, String) {
    let package = Package::get();
    let mut command = package.command("--test limits");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut output, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    while !text.contains("running 2 tests") {
        assert_ne!(output.read_line(&mut text).unwrap(), 0, "{text}");
    }
    let kill = format!("kill -{signal} {}", receiver(&child));
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    output.read_to_string(&mut text).unwrap();
    (child.wait().unwrap().code(), text)
}

#[test]
fn an_interrupt_ends_the_run_as_inconclusive() {
    let (status, text) = signalled("INT", |child| child.id().to_string());
    assert!(status == Some(3) && text.contains("not reached"), "{text}");
}

#[test]
fn a_checker_that_dies_costs_one_test_its_answer() {
    let checker = |child: &Child| {
        let mut system = sysinfo::System::new();
        let nothing = sysinfo::ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(sysinfo::ProcessesToUpdate::All, false, nothing);
        let parent = Some(sysinfo::Pid::from_u32(child.id()));
        system.processes().values().find(|it| it.parent() == parent).unwrap().pid().to_string()
    };
    let (status, text) = signalled("KILL", checker);
    assert_eq!(status, Some(2), "{text}");
    assert!(text.contains("without an answer") && text.contains("b_passes ... ok"), "{text}");
}

/// Notes the names of the functions that are lowered.
struct Spy(Arc<dyn Frontend>, Mutex<Vec<String>>);

impl Frontend for Spy {
    fn target(&self) -> Target {
        self.0.target()
    }

    fn symbols(&self) -> &[Symbol] {
        self.0.symbols()
    }

    fn globals(&self) -> &[Global] {
        self.0.globals()
    }

    fn startup(&self) -> &Startup {
        self.0.startup()
    }

    fn lower(&self, function: FunctionId) -> Function {
        self.1.lock().unwrap().push(self.symbols()[function.0 as usize].name.clone());
        self.0.lower(function)
    }

    fn locate(&self, site: Site) -> Option<Location> {
        self.0.locate(site)
    }

    fn name(&self, object: Object, offset: u64, size: u64) -> Option<String> {
        self.0.name(object, offset, size)
    }
}

#[test]
fn a_function_is_lowered_only_if_it_is_reached_and_once_for_all_tests() {
    let package = Package::get();
    let TestTarget { program, tests } =
        weakmem::load_tests(&package.module("--lib"), Path::new("src/lib.rs")).unwrap();
    let spy = Arc::new(Spy(program, Mutex::default()));
    let mut settings = Settings::new(Model::Rc11);
    settings.program.shared_code = Some(vm::SharedCode::default());
    let mut lowered_by = |name: &str| {
        settings.program.test = tests.iter().flatten().position(|test| test.name == name);
        let outcome = weakmem::check(&(spy.clone() as _), &settings, &Monitor::default());
        assert_eq!(outcome.unwrap().verdict, Verdict::Ok);
        std::mem::take(&mut *spy.1.lock().unwrap())
    };
    let (first, second) = (lowered_by("tests::seq_cst"), lowered_by("tests::seq_cst_twice"));
    let has = |names: &[String], part| names.iter().any(|name| name.contains(part));
    assert!(has(&first, "store_buffering") && !has(&first, "seq_cst_twice"));
    assert!(first.len() < spy.symbols().len() / 2 && !has(&first, "gimli"), "{}", first.len());
    assert!(has(&second, "seq_cst_twice") && !has(&second, "store_buffering"), "{second:?}");
}
