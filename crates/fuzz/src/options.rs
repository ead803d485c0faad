//! Configuration files, lists of tests, tables of their names, and the logs of harnesses.

#[path = "../../weakmem/src/bin/weakmem/litmus/options.rs"]
#[allow(dead_code, clippy::module_inception)]
mod options;
#[path = "../../weakmem/src/bin/weakmem/litmus/selection.rs"]
#[allow(dead_code)]
mod selection;
#[path = "../../weakmem/src/bin/weakmem/litmus/table.rs"]
#[allow(dead_code)]
mod table;

use crate::{Read, either, file, inputs, skip};
use options::{Options, SelectionFiles};
use selection::Selection;
use std::sync::LazyLock;
use weakmem::runner::Runner;
use weakmem::simulator::{Setup, Test};

/// Stands for the fingerprint of the harness, which changes with its code.
const FINGERPRINT: &str = "FINGERPRINT";

pub fn lists(bytes: &[u8]) -> Read {
    let text = String::from_utf8_lossy(bytes);
    if text.contains("weakmem-harness") {
        return log(&text);
    } else if text.contains('/') || text.contains("..") {
        return skip();
    }
    let path = file("@input", bytes);
    let (kinds, rename) = (vec![path.clone()], vec![path.clone()]);
    either([
        Options::parse(["-conf".into(), path.clone().into()].into_iter()).map(drop),
        Selection::read(&SelectionFiles { kinds, rename, ..Default::default() }).map(drop),
        inputs::with_endings(&[path], &["litmus"]).map(drop),
    ])
}

fn log(text: &str) -> Read {
    static RUN: LazyLock<(Runner, Test, String)> = LazyLock::new(|| {
        let runner = Runner::new(Setup::default(), None, None).expect("it reads no file");
        let test = include_str!("../../../examples/litmus/store_buffering.litmus");
        let test = Test::parse("test", test).expect("it is an example");
        let code = runner.emit(&test).expect("it has a harness").1.text;
        let rest = code.split_once(".fingerprint = \"").expect("it has one").1;
        let fingerprint = String::from_iter(rest.chars().take_while(|&it| it != '"'));
        (runner, test, fingerprint)
    });
    let (runner, test, fingerprint) = &*RUN;
    let path = file("input.log", text.replace(FINGERPRINT, fingerprint).as_bytes());
    runner.read_log(test, &path).map(drop)
}
