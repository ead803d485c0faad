//! What a bell file gives to the tests that use it: a set for each tag and each region, and a
//! relation for each scope. Without a bell file, tags, regions and scopes have no meaning.

mod regions;
mod scopes;

use crate::format::{Cursor, TokenKind};
use crate::machine::Builder;
use crate::{Event, Label, Program, Settings};
use graph::Declarations;
use regions::Regions;
use scopes::Forest;
use source::Diagnostic;

/// The words that start the lines after the code.
pub(crate) const KEYS: [&str; 3] = ["scopes", "levels", "regions"];

/// A tag, and its set if it has one.
pub(crate) type NamedTag<'a> = (&'a str, Option<Label>);

/// Whether a tag is in any `enum`, or allowed on any event.
pub(crate) fn declares(bell: &Declarations, tag: &str) -> bool {
    bell.enums.iter().flat_map(|(_, tags)| tags).chain(event_tags(bell)).any(|known| known == tag)
}

pub(crate) fn unknown_tag(tag: &str) -> String {
    format!("unknown tag `{tag}`: the bell file does not declare it")
}

fn event_tags(bell: &Declarations) -> impl Iterator<Item = &String> {
    bell.instructions.iter().flat_map(|instructions| instructions.positions.iter().flatten())
}

/// The tags of an `enum`.
fn members<'a>(bell: &'a Declarations, name: &str) -> &'a [String] {
    bell.enums.iter().find(|entry| entry.0 == name).map_or(&[], |entry| &entry.1)
}

/// The set of `'rcu-lock` is `Rcu-lock`.
pub(crate) fn set_name(tag: &str) -> String {
    let mut name = tag.to_owned();
    name.get_mut(..1).map(str::make_ascii_uppercase);
    name
}

/// Gives the model a set for each tag that events may have, and finds the sets of those `used`.
pub(crate) fn declare_tags<'a>(
    builder: &mut Builder,
    bell: Option<&Declarations>,
    used: &[&'a str],
) -> Vec<NamedTag<'a>> {
    let mut found: Vec<NamedTag> = used.iter().map(|&tag| (tag, None)).collect();
    for tag in bell.into_iter().flat_map(event_tags) {
        let set = builder.declare_set(set_name(tag));
        found.iter_mut().filter(|entry| entry.0 == tag).for_each(|entry| entry.1 = Some(set));
    }
    found
}

/// Puts an event in the sets of its tags, and shows them in its text: `R[once]`.
pub(crate) fn add_tags<'a>(event: &mut Event, tags: impl Iterator<Item = NamedTag<'a>>) {
    let mut text = String::with_capacity(24);
    for (tag, set) in tags {
        match text.is_empty() {
            true => text.extend([&event.text, "[", tag]),
            false => text.extend([",", tag]),
        }
        event.sets.extend(set);
    }
    if !text.is_empty() {
        event.text = (text + "]").into();
    }
}

/// Takes a word, which may have hyphens in it.
pub(crate) fn name(cursor: &mut Cursor, what: &str) -> Result<String, Diagnostic> {
    let mut name = cursor.word(what)?.to_owned();
    while cursor.eat("-") {
        if !matches!(cursor.kind(), Some(TokenKind::Word | TokenKind::Number)) {
            return Err(cursor.expected("the rest of a name"));
        }
        name.extend(["-", cursor.take()]);
    }
    Ok(name)
}

/// The lines `scopes:`, `levels:` and `regions:` of a test.
#[derive(Debug, Default)]
pub(crate) struct Extras {
    scopes: Option<Forest>,
    levels: Option<Forest>,
    regions: Option<Regions>,
}

impl Extras {
    /// Takes all that is left.
    pub fn parse(cursor: &mut Cursor) -> Result<Extras, Diagnostic> {
        let mut extras = Extras::default();
        while KEYS.contains(&cursor.peek()) {
            let start = *cursor;
            let key = cursor.take();
            cursor.expect(":")?;
            let repeated = match key {
                "scopes" => extras.scopes.replace(Forest::parse(cursor)?).is_some(),
                "levels" => extras.levels.replace(Forest::parse(cursor)?).is_some(),
                _ => extras.regions.replace(Regions::parse(cursor)?).is_some(),
            };
            if repeated {
                return Err(start.error(format!("`{key}:` is given twice")));
            }
        }
        cursor.end().map(|()| extras)
    }

    /// Adds the sets of regions and the relations of scopes and levels.
    pub fn apply(&self, program: &mut Program, settings: &Settings) -> Result<(), Diagnostic> {
        let Some(bell) = settings.bell else { return Ok(()) };
        if let Some(scopes) = &self.scopes {
            scopes.add_scopes(program, bell)?;
        }
        if let Some(levels) = &self.levels {
            levels.add_levels(program, bell, settings.names)?;
        }
        self.regions.as_ref().unwrap_or(&Regions::default()).add(program, bell)
    }
}

/// The label of a name, which is added if it is new.
fn label(names: &mut Vec<String>, name: &str) -> Label {
    let place = names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    });
    Label(place as u16)
}
