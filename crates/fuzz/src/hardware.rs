//! The languages of hardware.

use crate::{Read, briefly, either, text};
use source::{Diagnostic, FileKind};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use uspec::{Design, Test};

const UARCH: &str = include_str!("../samples/small.uarch");
const BTOR2: &str = include_str!("../samples/core.btor2");
const TEST: &str = include_str!("../../../examples/uarch/tests/remap.test");
const PART: &str = include_str!("../../../examples/uarch/parts/memory.uarch");

/// Whatever it includes is the part that the examples share.
fn read_design(text: &str) -> Result<Design, Diagnostic> {
    let main = Path::new("input.uarch");
    Design::read(main, &|_, path| Ok(if path == main { text } else { PART }.to_owned()))
}

fn examine(design: &Design, test: &Test) -> Read {
    design.doubts(test);
    briefly(|stop| weakmem::hardware::examine(design, test, &|| stop.load(Relaxed))).map(drop)
}

/// Takes the text as a design for a fixed test, and as a test for a fixed design.
pub fn uspec(bytes: &[u8]) -> Read {
    static FIXED: LazyLock<(Design, Test)> = LazyLock::new(|| {
        (read_design(UARCH).expect("it is a sample"), Test::parse("", TEST).expect("so is this").0)
    });
    let text = text(FileKind::Uarch, bytes)?;
    either([
        read_design(&text).and_then(|it| examine(&it, &FIXED.1)),
        Test::parse("input.test", &text).and_then(|it| examine(&FIXED.0, &it.0)),
    ])
}

/// Simulates two cycles of a system of modest size, and turns it into bits.
pub fn btor2(bytes: &[u8]) -> Read {
    let system = btor::parse("input.btor2", &text(FileKind::Btor2, bytes)?)?;
    let bits = system.nodes().map(|it| system.sort(it).words() * system.width(it) as usize);
    if bits.sum::<usize>() < 10_000 {
        let mut trace = btor::Trace::default();
        trace.cycles = 2;
        btor::simulate(&system, &trace);
        if system.nodes().all(|it| system.width(it) <= 64) {
            briefly(|stop| btor::Blasted::new(&system, &|| stop.load(Relaxed)));
        }
    }
    Ok(())
}

/// A description and its probes, on a fixed system. Yosys is never run.
pub fn design(bytes: &[u8]) -> Read {
    let text = text(FileKind::Description, bytes)?;
    if text.contains("files") || text.contains('\\') {
        return crate::skip();
    }
    let read = |kind, _: &Path| match kind {
        FileKind::Description => Ok(text.clone()),
        FileKind::Btor2 => Ok(BTOR2.to_owned()),
        _ => Ok(UARCH.to_owned()),
    };
    let design = rtl::Design::read("input.toml".as_ref(), &Default::default(), &read)?;
    design.doubts().for_each(drop);
    Ok(())
}

/// Decides the first few traces under a model each.
pub fn trace(bytes: &[u8]) -> Read {
    let names = monitor::Model::NAMES.iter().cycle().skip(bytes.len() % 8).take(4);
    for (trace, name) in monitor::Reader::new("input.axe", bytes).zip(names) {
        let (trace, model) = (trace?, monitor::Model::named(name).expect("it is built in"));
        briefly(|stop| monitor::decide(&trace, &model, &|| stop.load(Relaxed)))?;
        _ = monitor::litmus(&trace, monitor::Dialect::RiscV, "trace");
    }
    Ok(())
}

/// Parses a protocol, and checks its class.
pub fn murphi(bytes: &[u8]) -> Read {
    let text = text(FileKind::Murphi, bytes)?;
    weakmem::coherence::Protocol::parse("input.m", &text, &[]).map(|it| drop(it.scope()))
}
