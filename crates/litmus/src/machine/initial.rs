//! The initial writes, and the grouping of pieces into accesses.

use super::layout::Layout;
use super::vocabulary::{Class, Pairs, Set, Vocabulary};
use super::{Role, Tag};
use crate::{Access, Address, Event, EventIndex, Path, Term, TermId, Value, VariableId};

impl Layout {
    pub fn initial_writes(&self, vocabulary: &Vocabulary) -> Path {
        let mut path = Path::default();
        for (id, variable) in self.variables.iter().enumerate() {
            let piece = self.piece.unwrap_or(variable.shape.size);
            for (element, &value) in variable.values.iter().enumerate() {
                let mut group = Vec::new();
                for (place, address) in
                    self.pieces(VariableId(id as u32), element as u32).enumerate()
                {
                    let value = match value {
                        Value::Integer(whole) => {
                            let part = piece.mask(whole >> (place as u32 * piece.bits()));
                            Value::Integer(self.word.sign_extend(part))
                        }
                        pointer => pointer,
                    };
                    group.push(initial_write(&mut path, vocabulary, address, value));
                }
                if self.big_endian {
                    group.reverse();
                }
                add_group(&mut path, vocabulary, group);
            }
        }
        path
    }
}

fn initial_write(
    path: &mut Path,
    words: &Vocabulary,
    address: Address,
    value: Value,
) -> EventIndex {
    let first = path.terms.len() as u32;
    path.terms.extend([Value::Address(address), value].map(Term::Constant));
    let writes = Some(TermId(first + 1));
    let mut event = Event {
        access: Access { address: Some(TermId(first)), reads: None, writes, value: writes },
        sets: words.labels(Role::Store, &Tag::WRITE),
        text: Tag::WRITE.text.into(),
        ..Event::default()
    };
    event.sets.push(Set::NoDataPort.label());
    for (class, key) in [(Class::SameOffset, address.offset as u32), (Class::Instance, u32::MAX)] {
        if words.wants_class(class) {
            event.classes.push((class.label(), key));
        }
    }
    path.events.push(event);
    EventIndex(path.events.len() as u32 - 1)
}

/// Says that these events, by rising address, are one access.
pub(super) fn add_group(path: &mut Path, vocabulary: &Vocabulary, group: Vec<EventIndex>) {
    relate_as_one_access(path, vocabulary, &group);
    if group.len() > 1 {
        path.groups.push(group);
    }
}

pub(super) fn relate_as_one_access(path: &mut Path, vocabulary: &Vocabulary, group: &[EventIndex]) {
    for relation in [Pairs::SameAccess, Pairs::SameAccessAgain] {
        if vocabulary.wants(relation) {
            relate_all(path, relation, group);
        }
    }
}

pub(super) fn relate_all(path: &mut Path, relation: Pairs, group: &[EventIndex]) {
    for &first in group {
        path.pairs.extend(group.iter().map(|&second| (relation.label(), first, second)));
    }
}
