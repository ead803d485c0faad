//! The register bytecode that front ends write, `optimize` improves and `vm` runs.
//!
//! Registers are not in SSA form: any instruction may assign any register. A register holds one
//! scalar of up to 128 bits, zero-extended; front ends split aggregates and vectors. Pointers are
//! 64-bit integers, and floats are their bits. Depends on `graph` and `source`.

mod assist;
mod authorship;
mod builder;
mod debug;
mod frontend;
mod function;
mod layer;
mod module;
mod summary;

pub use assist::Assist;
pub use authorship::{Authorship, Level, Owner};
pub use builder::{Builder, Loop};
pub use debug::{Activation, Author, DebugInfo, Duty, Part, Scalar, TypeId, Typed};
pub use frontend::{
    Frontend, Global, Object, Startup, Storage, Symbol, Target, Treatment, Volatile,
};
pub use function::*;
pub use layer::Layer;
pub use module::Module;
pub use summary::Summary;
