//! Every execution of a program under a cat model, load buffering included.
//!
//! `driver` turns searches into a verdict. `search` is the algorithm. It moves a `world`: the graph
//! (`events`), plain `memory`, and the threads, whose steps come from a `script` and only rarely
//! from the `vm`. The `judge` runs the model on a graph. `witness` turns a world into data, and
//! `confirm` checks that again. `journal` is what a checkpoint holds. Depends on `explore` (for its settings), `vm`, `model` and the
//! crates below.

mod clock;
mod confirm;
mod driver;
mod events;
mod facts;
mod job;
mod journal;
mod judge;
mod layout;
mod memory;
mod script;
mod search;
mod witness;
mod world;

pub use driver::{Error, check};
