//! The scoped GPU dialects, PTX and OpenCL, with the meaning that Dartagnan gives them. The manual
//! lists the departures.
//!
//! `ptx` and `opencl` read a test into the instructions of `code`, and `run` makes their events.
//! Events carry only facts, such as their scope and their CTA. What GPU models take for granted
//! beyond that, from `co` to `syncbar`, is defined in the cat text of `scripts`.

mod barriers;
mod code;
mod export;
mod live;
mod loops;
mod meeting;
pub(crate) mod opencl;
mod program;
pub(crate) mod ptx;
mod run;
mod scripts;
mod thin_air;

pub use meeting::Waits;
pub use scripts::{Script, Surroundings};

impl crate::Test {
    /// The flag of a test whose [`liveness`](crate::Test::liveness) program has a witness.
    pub const NON_TERMINATION: &str = "non-termination";
}
