//! The standard library: the helper files that models written for herd7 include.

/// Pairs each file name with the text of that file in the folder `library`.
macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../library/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "stdlib.cat"
};

/// The text of the library's file with this name.
pub(crate) fn text(name: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == name).map(|file| file.1)
}
