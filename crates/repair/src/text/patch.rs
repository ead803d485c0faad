//! From new orders at places to new texts and a list of changes.

pub use super::spelling::Manner;

use super::diff::relative;
use super::edit::{self, Edit};
use super::names::{Names, literal};
use super::spelling::Spelling;
use super::{File, Form, Place, Scanned, Written, imports};
use graph::Order;
use llvm::Language;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

/// One order that is changed, or one fence that is added or removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// From the current folder.
    pub file: String,
    /// In the file as it was.
    pub line: u32,
    /// The line as it becomes, trimmed; or the fence that is added; or nothing, if one is removed.
    pub text: String,
    /// `None` if a fence is added.
    pub from: Option<Order>,
    /// `None` if a fence is removed.
    pub to: Option<Order>,
}

/// A file before and after.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Revision {
    /// From the current folder.
    pub path: PathBuf,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

/// What to change in the user's files.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// In the order of the text.
    pub changes: Vec<Change>,
    /// The files that change.
    pub revisions: Vec<Revision>,
}

/// A place of which some order changes.
pub struct Choice<'a> {
    pub place: &'a Place,
    /// Each of its orders, as it was and as it becomes. A fence that is not there is relaxed.
    pub orders: Vec<(Order, Order)>,
}

/// The edits of one file, and the changes that they make, each with the index of an edit of its own.
#[derive(Default)]
struct Draft {
    edits: Vec<Edit>,
    changes: Vec<(usize, Change)>,
    needs_header: bool,
}

impl Draft {
    fn add(&mut self, file: &File, edits: Vec<Edit>, from: Option<Order>, to: Option<Order>) {
        self.edits.extend(edits);
        self.note(file, from, to);
    }

    /// A change that the last edit makes.
    fn note(&mut self, file: &File, from: Option<Order>, to: Option<Order>) {
        let last = self.edits.len() - 1;
        let Edit { bytes, text, .. } = &self.edits[last];
        let text = if from.is_none() { text.trim().to_owned() } else { String::new() };
        let (line, file) =
            (file.line(bytes.start), relative(&file.canonical).display().to_string());
        self.changes.push((last, Change { file, line, text, from, to }));
    }

    fn write(&mut self, file: &File, spelling: &Spelling, Choice { place, orders }: &Choice) {
        let (bytes, (from, to)) = (&place.bytes, orders[0]);
        let spelled = Vec::from_iter(orders.iter().map(|it| spelling.order(it.1))).join(", ");
        match &place.form {
            Form::Gap(gap) => {
                let edit = match spelling.manner {
                    Manner::SameLines => gap.within_line(bytes, &spelling.fence(to)),
                    _ => gap.on_own_line(file, bytes, &spelling.fence(to)),
                };
                return self.add(file, vec![edit], None, Some(to));
            }
            Form::Written(Written { fence: Some(statement), .. }) if to == Order::Relaxed => {
                return self.add(file, vec![edit::removal(file, statement)], Some(from), None);
            }
            Form::Written(written) => {
                self.edits.push(respelling(file, spelling, bytes, written, to))
            }
            Form::Pasted(pasted) => self.edits.push(Edit::replace(bytes.clone(), pasted.word(to))),
            &Form::Call { name_end, has_arguments, .. } => {
                self.edits.extend(edit::pass_orders(bytes, name_end, has_arguments, &spelled));
            }
            Form::Operator(operator) => {
                self.needs_header |= file.language == Language::C && !spelling.has_header;
                self.edits.extend(
                    operator.edits(file, bytes, &spelled, |it| format!("atomic_{it}_explicit")),
                );
            }
        }
        for &(from, to) in orders.iter().filter(|it| it.0 != it.1) {
            self.note(file, Some(from), Some(to));
        }
    }
}

fn respelling(
    file: &File,
    spelling: &Spelling,
    bytes: &Range<usize>,
    written: &Written,
    to: Order,
) -> Edit {
    let word = written.word.as_deref().unwrap_or_default();
    // A variant on its own is there only if it is imported.
    let is_imported = file.language == Language::Rust && word.len() == bytes.len();
    match literal(word, file.language).filter(|_| !is_imported) {
        Some((_, family)) => Edit::replace(bytes.end - word.len()..bytes.end, family.word(to)),
        None => Edit::replace(bytes.clone(), spelling.replacement(to, written.is_for_builtin)),
    }
}

/// The macro or constant that a choice changes a use of, and keeps.
fn name_at<'a>(choice: &Choice<'a>) -> Option<&'a str> {
    match &choice.place.form {
        Form::Written(Written { fence: Some(_), .. }) if choice.orders[0].1 == Order::Relaxed => {
            None
        }
        Form::Written(written) => written.word.as_deref(),
        _ => None,
    }
}

/// The edit of a name's definition, and its file, if that changes just what these uses would.
fn redefinition(
    files: &[Scanned],
    spellings: &[Spelling],
    names: &Names,
    name: &str,
    uses: &[&Choice],
) -> Option<(usize, Edit)> {
    let (definitions, (from, to)) = (names.definitions(name), uses[0].orders[0]);
    let macros = files.iter().flat_map(|it| &it.macros).filter(|it| it.name == name).count();
    let mentions = macros + files.iter().flat_map(Scanned::words).filter(|&it| it == name).count();
    if mentions != definitions.len() + uses.len()
        || uses.iter().any(|it| it.orders[0] != (from, to))
    {
        return None;
    }
    let mut in_force = Vec::new();
    for definition in definitions {
        let ((word, bytes), file) = (definition.word.as_ref()?, files[definition.file].file);
        let (order, family) = literal(word, file.language)?;
        let is_imported =
            file.language == Language::Rust && !file.text[..bytes.start].ends_with(b"::");
        let text = if is_imported { spellings[definition.file].order(to) } else { family.word(to) };
        in_force
            .extend((order == from).then(|| (definition.file, Edit::replace(bytes.clone(), text))));
    }
    in_force.pop().filter(|_| in_force.is_empty())
}

impl Patch {
    pub(crate) fn new(
        files: &[Scanned],
        names: &Names,
        choices: &[Choice],
        manner: Manner,
    ) -> Patch {
        let spellings = Vec::from_iter(files.iter().map(|it| Spelling::of(it, manner)));
        let mut drafts = Vec::from_iter(files.iter().map(|_| Draft::default()));
        let mut by_name: BTreeMap<Option<&str>, Vec<&Choice>> = BTreeMap::new();
        for choice in choices {
            let name = name_at(choice).filter(|_| manner == Manner::Idiomatic);
            by_name.entry(name).or_default().push(choice);
        }
        for (name, uses) in by_name {
            if let Some((file, edit)) =
                name.and_then(|it| redefinition(files, &spellings, names, it, &uses))
            {
                let (from, to) = uses[0].orders[0];
                drafts[file].add(files[file].file, vec![edit], Some(from), Some(to));
                continue;
            }
            for choice in uses {
                let file = choice.place.file;
                drafts[file].write(files[file].file, &spellings[file], choice);
            }
        }
        let mut patch = Patch::default();
        for (file, draft) in files.iter().zip(drafts).filter(|it| !it.1.edits.is_empty()) {
            patch.revise(file, draft, manner);
        }
        patch
    }

    fn revise(&mut self, file: &Scanned, mut draft: Draft, manner: Manner) {
        draft.edits.extend(draft.needs_header.then(|| imports::include_header(file)));
        let File { path, canonical, language, text: old } = file.file;
        let (text, starts) = edit::apply(old, &draft.edits);
        let new =
            File { path: path.clone(), canonical: canonical.clone(), language: *language, text };
        let has_removal = draft.changes.iter().any(|it| it.1.to.is_none());
        draft.changes.sort_by_key(|it| starts[it.0]);
        for (edit, mut change) in draft.changes {
            if change.from.and(change.to).is_some() {
                let line = &new.text[new.line_start(starts[edit])..new.line_end(starts[edit])];
                change.text =
                    source::without_mark(&String::from_utf8_lossy(line)).trim().to_owned();
            }
            self.changes.push(change);
        }
        let mut imports = Vec::new();
        if *language == Language::Rust && manner == Manner::Idiomatic {
            let edited = Scanned::new(&new);
            imports.extend(imports::update_variants(&edited));
            imports.extend(imports::drop_fence(&edited).filter(|_| has_removal));
        }
        let (new, _) = edit::apply(&new.text, &imports);
        self.revisions.push(Revision { path: relative(canonical), old: old.clone(), new });
    }

    /// A unified diff, for `git apply` or `patch -p1` in the current folder.
    pub fn diff(&self) -> Vec<u8> {
        self.revisions.iter().flat_map(Revision::diff).collect()
    }
}
