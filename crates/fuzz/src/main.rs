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
