//! The standard library: the helper files that models written for herd7 include.

/// Pairs each file name with the text of that file in the folder `library`.
macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../library/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "aarch64fences.cat"
    "armfences.cat"
    "c11_cos.cat"
    "c11_los.cat"
    "choices.cat"
    "compat.cat"
    "cos-no-opt.cat"
    "cos-ok-opt.cat"
    "cos-opt.cat"
    "cos.cat"
    "coscat.cat"
    "cosllh.cat"
    "cross.cat"
    "fences.cat"
    "filters.cat"
    "mipsfences.cat"
    "ncos.cat"
    "ncross.cat"
    "ppc-checks.cat"
    "ppcfences.cat"
    "ppo.cat"
    "show-deps.cat"
    "stdlib.cat"
    "x86fences.cat"
};

/// The text of the library's file with this name.
pub(crate) fn text(name: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == name).map(|file| file.1)
}
