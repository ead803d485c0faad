//! Each target on samples of the repository, and on seeded mutations of them.

use weakmem_fuzz::{TARGETS, Target, mutated};

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

/// Where the samples are, from this crate.
const FOLDERS: [&str; 9] = [
    "samples",
    "../../examples",
    "../compare/mappings",
    "../model/models",
    "../weakmem/tests/long_runs",
    "../weakmem/tests/programs/inputs",
    "../weakmem/tests/prove/saved",
    "../weakmem/tests/reports",
    "../weakmem/tests/protocol",
];

/// A target takes all in the first folder, and others until it has so many. It changes each so often.
const SAMPLES: usize = 8;
const MUTATIONS: u64 = 12;

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().map(|it| it.unwrap().path());
    let mut entries = Vec::from_iter(entries.filter(|it| !it.ends_with("target")));
    entries.sort();
    entries.into_iter().flat_map(|it| if it.is_dir() { files(&it) } else { vec![it] }).collect()
}

fn run(target: &Target, bytes: &[u8], origin: std::fmt::Arguments) -> bool {
    catch_unwind(|| target.run(bytes)).unwrap_or_else(|_| panic!("{}, on {origin}", target.name))
}

#[test]
fn no_target_panics_on_a_changed_sample() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let all = Vec::from_iter(FOLDERS.iter().flat_map(|it| files(&here.join(it))));
    for target in &TARGETS {
        let fits =
            |path: &&PathBuf| target.endings.iter().any(|it| path.extension() == Some(it.as_ref()));
        let mut is_accepted = false;
        let is_taken =
            |it: &(usize, &PathBuf)| it.0 < SAMPLES || it.1.starts_with(here.join(FOLDERS[0]));
        for (_, path) in all.iter().filter(fits).enumerate().take_while(is_taken) {
            let (sample, name) = (std::fs::read(path).unwrap(), path.display());
            is_accepted |= run(target, &sample, format_args!("{name}"));
            for seed in 0..MUTATIONS {
                let bytes = mutated(&sample, seed);
                run(target, &bytes, format_args!("{name} with the seed {seed}"));
            }
        }
        assert!(is_accepted, "{} accepts none of its samples", target.name);
    }
}
