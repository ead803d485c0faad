//! Models are written as text, loaded, and printed with every bracket.

mod corpus;
mod errors;
mod files;
mod grammar;
mod print;

use weakmem_cat::{Library, Origin, Syntax, Variants};

fn variants(names: &[&str]) -> Variants {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// Loads `text` as the file `m.cat`. An error is given as the user sees it.
fn load(text: &str, on: &[&str]) -> Result<Syntax, String> {
    let main = Origin::Text { name: "m.cat", text: text.to_owned().leak() };
    Library::default().load(&[], &main, &[], &variants(on)).map_err(|error| error.to_string())
}
