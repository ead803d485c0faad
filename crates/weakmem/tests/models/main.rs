//! The models in this folder are unlike any real one. They forbid little, and in odd ways, so they
//! see differences in the candidates and in the predefined names that real models hide.

mod herd;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;

use cat::{Library, Origin};
use model::Cat;
use simulate::Options;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use weakmem_oracle::litmus::RandomTest;

fn folder() -> PathBuf {
    support::tests().join("models")
}

fn models() -> Vec<PathBuf> {
    let files = folder().read_dir().expect("the folder exists").flatten().map(|it| it.path());
    let mut models = Vec::from_iter(files.filter(|it| it.extension() == Some("cat".as_ref())));
    models.sort();
    assert_eq!(models.len(), 10);
    models
}

#[test]
fn pruning_changes_no_answer_under_unusual_models() {
    const TESTS: u64 = 30;
    for model in models() {
        let origin = Origin::File(model.to_string_lossy().into_owned());
        let syntax = Library::default().load(&[], &origin, &[], &cat::Variants::new());
        let cat = Cat::new(syntax.unwrap());
        let mut with_executions = 0;
        for test in (0..TESTS).map(RandomTest::of_seed) {
            let program = test.program(cat.names()).unwrap();
            let [pruned, naive] = [false, true].map(|naive| {
                let options = Options { naive, ..Options::default() };
                simulate::run(&program, &cat, &options, &AtomicBool::new(false)).unwrap().unwrap()
            });
            assert_eq!(pruned, naive, "{}\n{test}", model.display());
            with_executions += u64::from(!pruned.states.is_empty());
        }
        assert!(with_executions * 2 > TESTS, "{}: {with_executions}", model.display());
    }
}
