//! The variables of a test: their addresses, sizes and first values.

use super::builder::{CodeLabel, Setup};
use super::observe::Registers;
use crate::executable::Storage;
use crate::format::{Atom, Constant, Location, Shape};
use crate::{Address, Size, Value, VariableId};
use source::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug)]
pub(super) struct Variable {
    name: String,
    pub shape: Shape,
    /// What each element starts with. A variable that only the condition points to has none.
    pub values: Vec<Value>,
}

/// Variables are numbered in the order of their names, by which pointers compare and sort. After
/// them come the labels of the code, as variables that hold their instruction or nothing.
#[derive(Debug)]
pub(super) struct Layout {
    pub variables: Vec<Variable>,
    /// The names of the last variables, which are the labels.
    labels: Vec<String>,
    /// The instructions that are values, sorted.
    pub instructions: Vec<String>,
    /// With mixed sizes, the size into which all accesses are split.
    pub piece: Option<Size>,
    pub word: Size,
    pub big_endian: bool,
}

impl Layout {
    pub fn new(setup: &Setup) -> Result<Layout, Diagnostic> {
        let Setup { frame, machine, .. } = setup;
        let variable = |(name, has_memory): (&str, bool)| Variable {
            name: name.into(),
            shape: Shape::INT,
            values: vec![Value::Integer(0); has_memory.into()],
        };
        let mut layout = Layout {
            variables: names(setup).into_iter().map(variable).collect(),
            labels: Vec::new(),
            instructions: instructions(setup),
            piece: None,
            word: machine.word,
            big_endian: machine.big_endian,
        };
        let mixed = setup.settings.variants.contains("mixed");
        for &CodeLabel { thread, name, instruction } in setup.labels {
            let values = instruction.filter(|_| !mixed).map(|text| layout.instruction(text));
            layout.labels.push(name.into());
            let name = format!("label:\"P{thread}:{name}\"");
            layout.variables.push(Variable {
                name,
                shape: Shape::INT,
                values: values.into_iter().collect(),
            });
        }
        let mut sizes = setup.sizes.to_vec();
        for item in &frame.init {
            let Location::Variable(name) = &item.location else { continue };
            let Some(address) = layout.address(name) else { continue };
            let error = |message| frame.error(item.line, message);
            let shape = item.kind.shape(machine.word).map_err(error)?;
            let values = item.value.scalars().iter().map(|value| layout.value(value));
            let values = values.collect::<Result<_, _>>().map_err(error)?;
            let variable = &mut layout.variables[address.variable.0 as usize];
            (variable.shape, variable.values) = (shape, values);
            sizes.push(shape.size);
        }
        if mixed {
            let piece = piece_size(&sizes);
            layout.check_splitting(piece).map_err(|message| frame.error(0, message))?;
            layout.piece = Some(piece);
        }
        Ok(layout)
    }

    fn check_splitting(&self, piece: Size) -> Result<(), String> {
        for Variable { name, shape, values } in &self.variables {
            if values.iter().any(|value| !matches!(value, Value::Integer(_))) {
                return Err(format!(
                    "`{name}` holds no number, so `-variant mixed` cannot split it"
                ));
            } else if shape.size < piece && !values.is_empty() {
                return Err(format!("`{name}` is smaller than every access; give it a type"));
            }
        }
        Ok(())
    }

    /// The names of variables and labels, as values print.
    pub fn names(&self) -> Vec<String> {
        self.variables.iter().map(|variable| variable.name.clone()).collect()
    }

    pub fn into_storage(mut self, Registers { initial, slots }: Registers) -> Storage {
        self.variables.truncate(self.first_label());
        let variables = self.variables.into_iter().map(|it| (it.shape.size, it.values)).collect();
        Storage { word: self.word, piece: self.piece, variables, initial, slots }
    }

    fn first_label(&self) -> usize {
        self.variables.len() - self.labels.len()
    }

    /// The first variable that is a label, if some label holds its instruction.
    pub fn readable_code(&self) -> Option<VariableId> {
        let readable =
            self.variables[self.first_label()..].iter().any(|label| !label.values.is_empty());
        readable.then_some(VariableId(self.first_label() as u32))
    }

    fn instruction(&self, text: &str) -> Value {
        Value::Instruction(self.instructions.partition_point(|other| other.as_str() < text) as u32)
    }

    pub fn address(&self, name: &str) -> Option<Address> {
        let place = self.variables[..self.first_label()]
            .binary_search_by(|variable| variable.name.as_str().cmp(name));
        Some(Address { variable: VariableId(place.ok()? as u32), offset: 0 })
    }

    pub fn shape(&self, variable: VariableId) -> Shape {
        self.variables[variable.0 as usize].shape
    }

    /// The value of the label at this place in [`Setup::labels`].
    pub fn label(&self, place: usize) -> Value {
        let variable = VariableId((self.first_label() + place) as u32);
        Value::Address(Address { variable, offset: 0 })
    }

    /// The place in [`Setup::labels`] of the label that a value is.
    pub fn as_label(&self, value: Value) -> Option<usize> {
        let Value::Address(Address { variable, offset: 0 }) = value else { return None };
        (variable.0 as usize).checked_sub(self.first_label())
    }

    pub fn value(&self, constant: &Constant) -> Result<Value, String> {
        match constant {
            Constant::Integer(number, text) => {
                let kept = self.word.sign_extend(*number);
                let fits = kept == *number || self.word.mask(*number) == *number;
                fits.then_some(Value::Integer(kept))
                    .ok_or_else(|| format!("{text} does not fit in {} bits", self.word.bits()))
            }
            Constant::Pointer(name, offset) => {
                let start = self.address(name).ok_or_else(|| format!("`{name}` is no variable"))?;
                Ok(Value::Address(Address { offset: *offset as i32, ..start }))
            }
            Constant::Label(_, name) => {
                let place = self.labels.iter().position(|label| label == name);
                Ok(self.label(place.ok_or_else(|| format!("the label `{name}` is not defined"))?))
            }
            Constant::Instruction(text) if self.instructions.contains(text) => {
                Ok(self.instruction(text))
            }
            Constant::Instruction(_) => Err("instructions cannot be values here".into()),
            Constant::Array(_) => Err("a list of values is only for an array".into()),
        }
    }

    /// Where the pieces of something of a size start, the least significant first.
    pub fn offsets(&self, piece: Size, whole: Size) -> impl Iterator<Item = i32> + use<> {
        let (count, big_endian) = ((whole.bytes() / piece.bytes()).max(1), self.big_endian);
        (0..count)
            .map(move |place| if big_endian { count - 1 - place } else { place } * piece.bytes())
    }

    /// The addresses of the pieces of an element, the least significant first.
    pub fn pieces(
        &self,
        variable: VariableId,
        element: u32,
    ) -> impl Iterator<Item = Address> + use<> {
        let size = self.shape(variable).size;
        let start = element as i32 * size.bytes();
        let offsets = self.offsets(self.piece.unwrap_or(size), size);
        offsets.map(move |offset| Address { variable, offset: start + offset })
    }

    /// Why an address has no initial write, if it has none.
    pub fn why_no_memory(&self, address: Address) -> Option<String> {
        let place = address.variable.0 as usize;
        let Variable { name, shape, values } = &self.variables[place];
        if place >= self.first_label() && values.is_empty() {
            return Some("an access to this code is not supported (instruction fetch)".into());
        }
        let offset = address.offset;
        if !(0..shape.size.bytes() * values.len() as i32).contains(&offset) {
            Some(format!("the access to `{name}{offset:+}` is outside that variable"))
        } else if offset % self.piece.unwrap_or(shape.size).bytes() == 0 {
            None
        } else if self.piece.is_some() {
            Some(format!("the access to `{name}{offset:+}` is not aligned to the smallest access"))
        } else {
            Some(format!("the access to `{name}{offset:+}` needs `-variant mixed`"))
        }
    }

    /// The greatest offset at which an access can start.
    pub fn last_offset(&self) -> i32 {
        let last = |Variable { shape, values, .. }: &Variable| {
            shape.size.bytes() * values.len() as i32 - self.piece.unwrap_or(shape.size).bytes()
        };
        self.variables.iter().map(last).fold(0, i32::max)
    }

    /// The offsets at which an access can start, rising.
    pub fn all_offsets(&self) -> impl Iterator<Item = i32> + use<> {
        let smallest = self.variables.iter().map(|variable| variable.shape.size).min();
        let step = self.piece.or(smallest).unwrap_or(Size::Byte).bytes();
        (0..=self.last_offset()).step_by(step as usize)
    }
}

/// The names of all variables, and whether each has memory.
fn names<'a>(setup: &Setup<'a, 'a>) -> BTreeMap<&'a str, bool> {
    let pointers = |value: &'a Constant| {
        value.scalars().iter().filter_map(|scalar| match scalar {
            Constant::Pointer(name, _) => Some(name.as_str()),
            _ => None,
        })
    };
    let (init, question) = (&setup.frame.init, &setup.frame.question);
    let mut names = BTreeMap::new();
    for atom in question.atoms() {
        if let Atom::Is(_, value) = atom {
            names.extend(pointers(value).map(|name| (name, false)));
        }
    }
    let observed = question.observed().into_iter().map(|place| &place.location);
    for location in init.iter().map(|item| &item.location).chain(observed) {
        if let Location::Variable(name) = location {
            names.insert(name.as_str(), true);
        }
    }
    let pointed_to = init.iter().flat_map(|item| pointers(&item.value));
    names.extend(pointed_to.chain(setup.variables.iter().copied()).map(|name| (name, true)));
    names
}

/// The texts of the instructions that are values, sorted.
fn instructions(setup: &Setup) -> Vec<String> {
    let in_conditions = setup.frame.question.atoms().into_iter().filter_map(|atom| match atom {
        Atom::Is(_, value) => Some(value),
        _ => None,
    });
    let values = setup.frame.init.iter().map(|item| &item.value).chain(in_conditions);
    let written = values.flat_map(Constant::scalars).filter_map(|value| match value {
        Constant::Instruction(text) => Some(text.as_str()),
        _ => None,
    });
    let all: BTreeSet<_> =
        written.chain(setup.labels.iter().filter_map(|label| label.instruction)).collect();
    all.into_iter().map(String::from).collect()
}

/// herd7's choice: the smallest size in the test, or half of it if there is no other.
fn piece_size(sizes: &[Size]) -> Size {
    match (sizes.iter().min(), sizes.iter().max()) {
        (Some(&smallest), Some(&largest)) if smallest < largest => smallest,
        (Some(Size::Quad), _) => Size::Word,
        (Some(Size::Word), _) => Size::Half,
        _ => Size::Byte,
    }
}
