//! Litmus tests, and the files that give them a meaning.

use crate::{Read, briefly, either, file, may_leave, skip, text};
use litmus::Architecture;
use source::FileKind;
use std::sync::LazyLock;
use std::time::Duration;
use weakmem::hardware::Template;
use weakmem::simulator::{ModelName, Setup, Simulator, Spare, Test};
use weakmem::{AnyModel, ModelFiles};

const STORE_BUFFERING: &str = include_str!("../../../examples/litmus/store_buffering.litmus");
const KERNEL: &str = include_str!("../samples/kernel.litmus");
const LISA: &str = include_str!("../samples/lisa.litmus");

fn simulate(simulator: &Simulator, test: &Test) -> Read {
    let simulation = briefly(|stop| simulator.run(test, None, &Spare::new(0), stop))?;
    simulation.iter().for_each(|it| drop(it.block(Duration::ZERO)));
    Ok(())
}

/// Runs a test under the model of its language.
fn litmus(text: &str, is_assembly: bool) -> Read {
    static SIMULATOR: LazyLock<Simulator> =
        LazyLock::new(|| Simulator::new(Setup::default()).expect("it reads no file"));
    let test = Test::parse("input.litmus", text)?;
    let others = [Architecture::C, Architecture::OpenCl, Architecture::Ptx];
    if others.contains(&test.architecture) == is_assembly {
        return skip();
    }
    simulate(&SIMULATOR, &test)
}

pub fn assembly(bytes: &[u8]) -> Read {
    litmus(&text(FileKind::Litmus, bytes)?, true)
}

/// A test with no blank is a template too.
pub fn c_and_gpu(bytes: &[u8]) -> Read {
    let template = Template::parse("input.litmus", &text(FileKind::Litmus, bytes)?)?;
    litmus(&template.variant(template.variants / 2).text, false)
}

fn under(setup: Setup, test: &str) -> Read {
    simulate(&Simulator::new(setup)?, &Test::parse("test", test)?)
}

/// Takes the text as a bell file if it declares instructions. Else it is a model, for a litmus test
/// and for programs.
pub fn cat(bytes: &[u8]) -> Read {
    let text = text(FileKind::Cat, bytes)?;
    if may_leave(&text) {
        return skip();
    }
    let name = file("input.cat", bytes).to_string_lossy().into_owned();
    if text.contains("instructions") {
        return under(Setup { bell: Some(name), ..Setup::default() }, LISA);
    }
    let model = Some(ModelName::File(name.clone()));
    let setup = Setup { model, any_architecture: true, why: true, ..Setup::default() };
    // The analysis for programs takes ten times as long as the rest.
    let analysed = (text.len().is_multiple_of(8))
        .then(|| AnyModel::load(&name, &ModelFiles::default()).map(drop));
    either(analysed.into_iter().chain([under(setup, STORE_BUFFERING)]))
}

pub fn macros(bytes: &[u8]) -> Read {
    let macros = Some(file("input.def", bytes).to_string_lossy().into_owned());
    under(Setup { macros, ..Setup::default() }, KERNEL)
}

pub fn mapping(bytes: &[u8]) -> Read {
    compare::Mapping::parse("input.map", &text(FileKind::Mapping, bytes)?)?.fits_processors()
}
