//! libFuzzer, on the target in `WEAKMEM_FUZZ`. Without that, it lists the targets for `scripts/fuzz`.

#![no_main]

use std::sync::LazyLock;
use weakmem_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let Ok(name) = std::env::var("WEAKMEM_FUZZ") else {
        for it in &TARGETS {
            println!("{}:{}:{}", it.name, it.endings.join("|"), it.sources.join(" "));
        }
        std::process::exit(0);
    };
    TARGETS.iter().find(|it| it.name == name).expect("there is no such target")
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&TARGET); }, |bytes: &[u8]| {
    TARGET.run(bytes);
});

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(2) {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, most);
    }
    let new = weakmem_fuzz::mutated(&bytes[..size], seed.into());
    let size = new.len().min(most);
    bytes[..size].copy_from_slice(&new[..size]);
    size
});
