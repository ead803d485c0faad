//! A test as a kernel for an NVIDIA GPU.
//!
//! A *team* is one block for each CTA of the test, and runs 32 instances: each thread of the test
//! is a warp, whose lanes are the instances. So no two threads of an instance share a warp, and a
//! thread that waits cannot keep its partner from running. Every wait is bounded, so a launch ends
//! even if the blocks of a team are never resident together.
//!
//! The kernel (`kernel`, `thread`, `barriers`) decides nothing. The host draws all placement and
//! stress for each `launch`, sets the memory before it, and reads the memory after it. The ideas
//! are those of Alglave et al. (ASPLOS 2015) and Sorensen and Donaldson (PLDI 2016).

mod barriers;
mod driver;
mod kernel;
mod launch;
mod thread;

pub use driver::Gpu;
pub use kernel::Kernel;

use crate::{Amount, Stop, Tally};
use launch::{Launch, SCRATCH_BYTES};
use source::Diagnostic;
use std::time::Instant;

impl Gpu {
    /// Launches a kernel for the whole amount, or until `stop` says otherwise.
    ///
    /// # Errors
    /// The driver fails.
    pub fn run(&self, kernel: &Kernel, amount: Amount, stop: Stop) -> Result<Tally, Diagnostic> {
        let test = &kernel.test;
        self.count(kernel, amount, stop).map_err(|it| Diagnostic::at(&test.file, test.line, it))
    }

    fn count(&self, kernel: &Kernel, amount: Amount, stop: Stop) -> Result<Tally, String> {
        let session = self.enter()?;
        let function = session.load(kernel.text(), kernel::ENTRY)?;
        let room = (self.multiprocessors, function.resident_blocks(kernel.block_threads())?);
        let (arena, scratch) =
            (session.allocate(launch::ARENA_BYTES)?, session.allocate(SCRATCH_BYTES)?);
        scratch.write(&vec![0; SCRATCH_BYTES / 4])?;
        let mut tally = Tally {
            machine: self.name.clone(),
            shortfalls: kernel.shortfalls(),
            ..Tally::default()
        };
        let (mut random, start) = (fastrand::Rng::new(), Instant::now());
        while let Some((runs, _)) = tally.left_of(amount).filter(|_| !stop()) {
            let mut launch = Launch::draw(kernel, room, runs, &mut random);
            arena.write(&launch.words)?;
            function.run(
                launch.blocks,
                kernel.block_threads(),
                [&arena, &scratch],
                &launch.parameters(),
            )?;
            let (first, outputs) = launch.outputs();
            arena.read(first, outputs)?;
            launch.count(runs, &mut tally)?;
            tally.time = start.elapsed();
        }
        Ok(tally)
    }
}
