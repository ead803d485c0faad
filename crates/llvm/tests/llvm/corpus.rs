//! The shared programs, where they are present.

use crate::support::{COMPILERS, refusals};
use std::path::Path;
use weakmem_llvm::{Request, load};

#[test]
fn every_shared_program_lowers_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/programs/c");
    for entry in folder.read_dir().into_iter().flatten() {
        let file = entry.unwrap().path();
        for compiler in COMPILERS.iter() {
            let request = Request {
                files: vec![file.clone()],
                compiler: Some(compiler.clone()),
                ..Request::default()
            };
            assert_eq!(refusals(&load(&request).unwrap().program), [], "{}", file.display());
        }
    }
}
