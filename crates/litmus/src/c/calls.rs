//! What in a test tells C11 from the C of the Linux kernel.

use super::functions;

/// The functions that a test in C calls, and the types that it uses.
#[derive(Debug, Default)]
pub struct Calls {
    /// The first function that only C11 has.
    pub c11: Option<String>,
    /// Whether it calls one that both have, with other arguments, such as `atomic_fetch_add`.
    pub shared: bool,
    /// Each call that C11 does not have.
    pub others: Vec<super::syntax::Name>,
    /// Whether a parameter has one of the kernel's types.
    pub kernel_types: bool,
}

impl Calls {
    pub(super) fn add(&mut self, name: &str) {
        if !functions::is_c11(name) {
            self.others.push(name.into());
        } else if name.starts_with("atomic_fetch_") && !name.ends_with("_explicit") {
            self.shared = true;
        } else if self.c11.is_none() {
            self.c11 = Some(name.to_owned());
        }
    }
}
