//! Types, each with its size and alignment worked out once.

use bytecode::Float;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// No type is larger than the address space.
const SIZE_LIMIT: u64 = 1 << 47;

/// How deep types, constants and metadata may nest. It bounds every recursion over them.
pub const NESTING_LIMIT: u32 = 128;

/// A type. Two are equal if they have one structure; all pointers are one type.
#[derive(Clone, Debug)]
pub struct Type(Arc<Data>);

#[derive(Debug)]
struct Data {
    kind: Kind,
    size: u64,
    align: u64,
    /// How many integers, floats and pointers it holds. Saturates.
    scalars: u64,
    depth: u32,
    /// A hash of the structure. Comparing structures themselves can take exponential time.
    shape: u64,
}

#[derive(Debug, Hash)]
pub enum Kind {
    Void,
    Int(u32),
    Float(Float),
    Pointer,
    Array(Type, u64),
    Vector(Type, u64),
    Struct(Vec<Field>),
    Function {
        result: Type,
        fixed: usize,
        variadic: bool,
    },
    Metadata,
    /// A type with a size whose values cannot be lowered.
    Foreign(&'static str),
    /// A type with no size, or an aggregate that holds one.
    Opaque,
}

#[derive(Debug, Hash)]
pub struct Field {
    pub offset: u64,
    pub ty: Type,
}

impl Type {
    /// A type that holds no other.
    pub fn leaf(kind: Kind, size: u64, align: u64) -> Type {
        let scalars = u64::from(!matches!(kind, Kind::Void));
        Type::new(kind, size, align, scalars, 0)
    }

    pub fn opaque() -> Type {
        Type::leaf(Kind::Opaque, 0, 1)
    }

    pub fn array(element: Type, length: u64) -> Result<Type, String> {
        if !element.is_sized() {
            return Ok(Type::opaque());
        }
        let size = element.size().saturating_mul(length);
        let scalars = element.scalars().saturating_mul(length);
        let (align, depth) = (element.align(), element.0.depth + 1);
        Type::new(Kind::Array(element, length), size, align, scalars, depth).checked()
    }

    pub fn vector(lane: Type, length: u64) -> Result<Type, String> {
        let bits = match lane.kind() {
            Kind::Foreign(_) => Some(lane.size() * 8),
            _ => lane.bits().map(u64::from),
        };
        let Some(bits) = bits.filter(|_| (1..=u64::from(u32::MAX)).contains(&length)) else {
            return Err(format!("there is no vector of {length} x {lane}"));
        };
        let size = (bits * length).div_ceil(8).next_power_of_two();
        Type::new(Kind::Vector(lane, length), size, size, length, 1).checked()
    }

    pub fn structure(members: Vec<Type>, packed: bool) -> Result<Type, String> {
        let (mut size, mut align, mut scalars, mut depth) = (0u64, 1, 0u64, 0);
        let mut fields = Vec::with_capacity(members.len());
        for ty in members {
            if !ty.is_sized() {
                return Ok(Type::opaque());
            }
            let alignment = if packed { 1 } else { ty.align() };
            let offset = size.next_multiple_of(alignment);
            size = (offset + ty.size()).min(SIZE_LIMIT + 1);
            align = align.max(alignment);
            scalars = scalars.saturating_add(ty.scalars());
            depth = depth.max(ty.0.depth);
            fields.push(Field { offset, ty });
        }
        Type::new(Kind::Struct(fields), size.next_multiple_of(align), align, scalars, depth + 1)
            .checked()
    }

    pub fn function(result: Type, fixed: usize, variadic: bool) -> Result<Type, String> {
        let depth = result.0.depth + 1;
        Type::new(Kind::Function { result, fixed, variadic }, 0, 1, 1, depth).checked()
    }

    fn new(kind: Kind, size: u64, align: u64, scalars: u64, depth: u32) -> Type {
        let mut hasher = DefaultHasher::new();
        kind.hash(&mut hasher);
        Type(Arc::new(Data { kind, size, align, scalars, depth, shape: hasher.finish() }))
    }

    fn checked(self) -> Result<Type, String> {
        if self.size() > SIZE_LIMIT {
            Err("this type is larger than the address space".into())
        } else if self.0.depth > NESTING_LIMIT {
            Err(source::TooDeep(NESTING_LIMIT).to_string())
        } else {
            Ok(self)
        }
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    /// The distance between two of them in an array.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    pub fn align(&self) -> u64 {
        self.0.align
    }

    /// How many registers a value takes.
    pub fn scalars(&self) -> u64 {
        self.0.scalars
    }

    pub fn is_sized(&self) -> bool {
        !matches!(self.kind(), Kind::Void | Kind::Function { .. } | Kind::Metadata | Kind::Opaque)
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind(), Kind::Void)
    }

    /// The width of an integer, a float or a pointer.
    pub fn bits(&self) -> Option<u32> {
        match self.kind() {
            Kind::Int(bits) => Some(*bits),
            Kind::Pointer => Some(64),
            Kind::Float(Float::Half) => Some(16),
            Kind::Float(Float::Single) => Some(32),
            Kind::Float(Float::Double) => Some(64),
            Kind::Float(Float::X87) => Some(80),
            Kind::Float(Float::Quad) => Some(128),
            _ => None,
        }
    }

    /// The element of a vector, or else the type itself.
    pub fn lane(&self) -> &Type {
        match self.kind() {
            Kind::Vector(lane, _) => lane,
            _ => self,
        }
    }

    /// The length of a vector.
    pub fn lanes(&self) -> Option<u64> {
        match self.kind() {
            Kind::Vector(_, length) => Some(*length),
            _ => None,
        }
    }

    /// How many members an aggregate or a vector has.
    pub fn length(&self) -> Option<u64> {
        match self.kind() {
            Kind::Array(_, length) | Kind::Vector(_, length) => Some(*length),
            Kind::Struct(fields) => Some(fields.len() as u64),
            _ => None,
        }
    }

    /// The offset and the type of a member of an aggregate or a vector.
    pub fn member(&self, index: u64) -> Option<(u64, &Type)> {
        match self.kind() {
            Kind::Array(element, length) | Kind::Vector(element, length) => {
                (index < *length).then(|| (index * element.size(), element))
            }
            Kind::Struct(fields) => {
                fields.get(usize::try_from(index).ok()?).map(|field| (field.offset, &field.ty))
            }
            _ => None,
        }
    }

    /// Whether it is a vector whose lanes lie closer together than the elements of an array.
    pub fn is_bit_packed(&self) -> bool {
        let lane = self.lane();
        self.lanes().is_some() && lane.bits().is_some_and(|bits| u64::from(bits) != lane.size() * 8)
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        self.0.shape == other.0.shape && self.0.scalars == other.0.scalars
    }
}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.shape.hash(state);
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            Kind::Void => f.write_str("void"),
            Kind::Int(bits) => write!(f, "i{bits}"),
            Kind::Float(Float::Half) => f.write_str("half"),
            Kind::Float(Float::Single) => f.write_str("float"),
            Kind::Float(Float::Double) => f.write_str("double"),
            Kind::Float(Float::X87) => f.write_str("x86_fp80"),
            Kind::Float(Float::Quad) => f.write_str("fp128"),
            Kind::Pointer => f.write_str("ptr"),
            Kind::Array(element, length) => write!(f, "[{length} x {element}]"),
            Kind::Vector(lane, length) => write!(f, "<{length} x {lane}>"),
            Kind::Struct(fields) => write!(f, "{{{} fields}}", fields.len()),
            Kind::Function { .. } => f.write_str("a function type"),
            Kind::Metadata => f.write_str("metadata"),
            Kind::Foreign(name) => f.write_str(name),
            Kind::Opaque => f.write_str("a type with no size"),
        }
    }
}
