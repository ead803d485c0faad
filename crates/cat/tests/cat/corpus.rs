//! Public models load, where the corpus is at hand.

use std::path::Path;
use weakmem_cat::{Library, Origin, Variants};

#[test]
fn every_model_of_the_corpus_loads() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/cat");
    let Ok(folders) = corpus.read_dir() else { return };
    let library = Library { folders: vec![corpus.join("herd")] };
    let mut loaded = 0;
    for file in folders.flat_map(|folder| folder.unwrap().path().read_dir().unwrap()) {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "cat" || extension == "bell") {
            let main = Origin::File(path.display().to_string());
            if let Err(error) = library.load(&[], &main, &[], &Variants::new()) {
                panic!("{error}");
            }
            loaded += 1;
        }
    }
    assert!(loaded > 0);
}
