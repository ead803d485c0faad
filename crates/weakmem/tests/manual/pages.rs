//! The pages, as prose and fenced blocks.

use crate::support::root;
use std::path::{Path, PathBuf};

pub struct Page {
    /// From the root of the repository.
    pub path: PathBuf,
    /// The lines outside blocks, with their numbers.
    pub prose: Vec<(usize, String)>,
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub language: String,
    /// That of its opening fence.
    pub line: usize,
    pub lines: Vec<String>,
}

impl Page {
    pub fn read(path: &Path) -> Page {
        Page::parse(path, &std::fs::read_to_string(root().join(path)).unwrap())
    }

    pub fn parse(path: &Path, text: &str) -> Page {
        let mut page = Page { path: path.into(), prose: Vec::new(), blocks: Vec::new() };
        let mut lines = (1..).zip(text.lines());
        while let Some((line, text)) = lines.next() {
            let Some((indent, language)) =
                text.split_once("```").filter(|(before, _)| before.trim().is_empty())
            else {
                page.prose.push((line, text.into()));
                continue;
            };
            let inside = lines.by_ref().map(|it| it.1).take_while(|it| it.trim() != "```");
            let lines = inside.map(|it| it.strip_prefix(indent).unwrap_or(it).into()).collect();
            page.blocks.push(Block { language: language.into(), line, lines });
        }
        page
    }

    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }
}

/// Those at the top of the repository, and those in `docs`.
pub fn all() -> Vec<Page> {
    let within = |folder: &'static str| {
        let entries = root().join(folder).read_dir().unwrap();
        entries.map(move |entry| Path::new(folder).join(entry.unwrap().file_name()))
    };
    let mut paths = Vec::from_iter(within("").chain(within("docs")));
    paths.retain(|path| path.extension().is_some_and(|it| it == "md"));
    paths.sort();
    paths.iter().map(|path| Page::read(path)).collect()
}
