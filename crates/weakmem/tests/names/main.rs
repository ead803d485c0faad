//! What the `vm` tells the reductions: which threads a program tells apart, and what it leaves unused.

mod unused;

use graph::{Execution, ThreadId};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex};
use weakmem::{Frontend, Model, Monitor, Observer, Reductions, Request, Settings, Verdict};

fn load(file: &str, definitions: &[&str]) -> Arc<dyn Frontend> {
    let files = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/names").join(file)];
    let flags = definitions.iter().map(|it| format!("-D{it}").into()).collect();
    weakmem::load(&Request { files, flags, ..Request::default() }).unwrap().program
}

#[derive(Default)]
struct Distinguished(Mutex<BTreeSet<ThreadId>>);

impl Observer for Distinguished {
    fn restart(&self) {}

    fn complete(&self, _: &Execution) {}

    fn distinguished(&self, threads: &BTreeSet<ThreadId>) {
        self.0.lock().unwrap().extend(threads);
    }
}

/// Those of the first 25 spawned threads that are distinguished. A hash may pass for a name of any.
fn distinguished(file: &str, definitions: &[&str]) -> Vec<u8> {
    let observer = Distinguished::default();
    let mut settings = Settings { observer: Some(&observer), ..Settings::new(Model::Rc11) };
    (settings.reductions, settings.program.tokens) = (Reductions::EXACT, true);
    let outcome = weakmem::check(&load(file, definitions), &settings, &Monitor::default());
    assert_eq!(outcome.unwrap().verdict, Verdict::Ok);
    let threads = observer.0.into_inner().unwrap();
    threads.into_iter().map(|it| it.0).filter(|it| (1..=25).contains(it)).collect()
}

#[test]
fn copies_offsets_tags_and_tests_of_equality_distinguish_no_thread() {
    assert_eq!(distinguished("uses.c", &["LIST=HARMLESS"]), [0; 0]);
}

#[test]
fn each_use_of_an_address_that_shows_its_owner_distinguishes_that_thread() {
    assert_eq!(distinguished("uses.c", &["LIST=ADDRESSES"]), Vec::from_iter(1..=25));
    assert_eq!(distinguished("uses.c", &["LIST=SORTED"]), [1, 2]);
}

#[test]
fn each_use_of_a_token_that_depends_on_its_value_distinguishes_its_thread() {
    assert_eq!(distinguished("uses.c", &["LIST=TOKENS"]), Vec::from_iter(1..=10));
}

#[test]
fn a_token_is_refused_unless_it_is_asked_for() {
    let (program, settings) = (load("uses.c", &["LIST=copy"]), Settings::new(Model::Rc11));
    let outcome = weakmem::check(&program, &settings, &Monitor::default()).unwrap();
    assert!(matches!(outcome.verdict, Verdict::Unsupported { .. }));
}

#[test]
fn a_parent_distinguishes_its_children_by_their_results_or_by_computing_with_handles() {
    let cases: [(&str, &str, &[u8]); 5] = [
        ("1", "out = pthread_equal(a, b) + (a == b); pthread_join(a, 0); pthread_detach(b)", &[]),
        ("0", "pthread_join(a, &result); pthread_join(b, &result)", &[]),
        ("1", "pthread_join(a, &result); pthread_join(b, 0)", &[1, 2]),
        ("0", "out = a < b", &[1, 2]),
        ("0", "out = b % 7", &[2]),
    ];
    for (result, parent, threads) in cases {
        let definitions = [&format!("RESULT={result}")[..], &format!("PARENT={parent}")];
        assert_eq!(distinguished("joins.c", &definitions), threads, "{parent}");
    }
}
