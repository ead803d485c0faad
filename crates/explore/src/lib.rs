//! Every execution of a program that ends, once each: stateless exploration, on all cores.
//!
//! `driver` turns searches into a verdict. `worker` and `pool` share one search among threads.
//! `search` is the algorithm. It moves a `world`: the graph (`trail`), plain `memory`, and the
//! states of the threads, whose steps come from the `cache` and only rarely from the `vm`.
//! `sampling` runs random executions, alone or beside a long search.
//! `journal` lets a search pause, to be stored or shared among processes.
//! `witness` and `export` turn a world into data. Depends on `vm`, `model` and the crates below.

mod agenda;
mod cache;
mod clock;
mod crossings;
mod driver;
mod evidence;
mod export;
mod facts;
mod guesser;
mod halt;
pub mod journal;
pub mod judge;
mod layout;
mod locks;
mod memory;
mod omissions;
mod plan;
mod pool;
mod refinement;
mod sampling;
mod search;
mod settings;
mod table;
mod trail;
mod twins;
mod unit;
mod witness;
mod worker;
mod world;

pub use refinement::check;
pub use settings::{Monitor, Observer, Progress, Settings, Stealing};
