//! The PTX module of a test: `runtime/kernel.ptx`, with the code of each thread put in.

use super::launch::{MOST_INSTANCE_BYTES, WARP};
use super::{barriers, thread};
use crate::{MARK, harmless};
use itertools::Itertools;
use litmus::executable::{Executable, Routine, Threads};
use litmus::{Architecture, Size};
use source::Diagnostic;

pub(super) const ENTRY: &str = "weakmem";

/// The most threads of a test in one CTA.
const LARGEST_GROUP: usize = 16;
/// The warps of a block that are left for stress, even in the largest group.
const SPARE_WARPS: usize = 2;

/// The kernel of one test.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub(super) test: Executable,
    /// The threads of each CTA or work-group.
    pub(super) groups: Vec<Vec<usize>>,
    devices: usize,
    text: String,
}

impl Kernel {
    /// # Errors
    /// The test is not for a GPU, is too large, or needs what the hardware or the harness lacks.
    pub fn new(test: Executable) -> Result<Kernel, Diagnostic> {
        let refuse = |message: &str| Err(Diagnostic::at(&test.file, test.line, message));
        let (Threads::Routines(routines), Architecture::Ptx | Architecture::OpenCl) =
            (&test.threads, test.architecture)
        else {
            return refuse("there is no harness for this language on a GPU");
        };
        let homes = routines.iter().map(|it| (it.home.device, it.home.group));
        let members = |home| homes.clone().positions(|it| it == home).collect_vec();
        let groups = homes.clone().unique().map(members).collect_vec();
        if groups.iter().any(|it| it.len() > LARGEST_GROUP) {
            return refuse("a run has at most 16 threads in one CTA");
        } else if test.variables.iter().any(|it| it.element < Size::Word) {
            return refuse("an array of less than 32 bits cannot be run on a GPU");
        }
        let devices = homes.map(|it| it.0).unique().count();
        let mut kernel = Kernel { test: test.clone(), groups, devices, text: String::new() };
        if kernel.instance_bytes() > MOST_INSTANCE_BYTES {
            return refuse("the test has too much memory, or too many threads, to be run");
        }
        kernel.text = kernel.write(routines)?;
        Ok(kernel)
    }

    /// The module, for compute capability 7.0 and later.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn block_warps(&self) -> usize {
        self.groups.iter().map(Vec::len).max().unwrap_or(0) + SPARE_WARPS
    }

    pub(super) fn block_threads(&self) -> usize {
        self.block_warps() * WARP
    }

    pub(super) fn shortfalls(&self) -> Vec<String> {
        let shared = || format!("the threads of {} devices ran on one", self.devices);
        Vec::from_iter((self.devices > 1).then(shared))
    }

    fn write(&self, routines: &[Routine]) -> Result<String, Diagnostic> {
        let meetings = barriers::meetings(&self.test, routines, &self.groups)?;
        let roles = routines.iter().enumerate();
        let roles: Vec<_> =
            roles.map(|(it, code)| thread::write(&self.test, it, code, &meetings)).try_collect()?;
        let most = |count: fn(&Routine) -> usize| routines.iter().map(count).max().unwrap_or(0);
        let registers = format!(
            "    .reg .b32 %r<{}>, %loaded<{}>, %variable<{}>;",
            most(|it| it.registers as usize) + 1,
            most(|it| it.statements.len()) + 1,
            self.test.variables.len() + 1
        );
        let dispatch = |it| format!("    setp.eq.u32 %p, %role, {it};\n    @%p bra P{it};");
        let module = include_str!("../../runtime/kernel.ptx")
            .replace("@THREADS@", &self.block_threads().to_string())
            .replace("@REGISTERS@", &registers)
            .replace("@DISPATCH@", &(0..routines.len()).map(dispatch).join("\n"))
            .replace("@ROLES@", &roles.concat());
        Ok(format!("{MARK}: the kernel of the test {}\n\n{module}", harmless(&self.test.name)))
    }
}
