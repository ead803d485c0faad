//! The order by which one constraint covers another, and its cubes, against their definitions.
//! The cubes of random programs fit into one word, and there a signature nearly decides alone.

use crate::constraint::{Constraint, Thread};
use crate::index::{Index, Kept};
use crate::system::StateId;
use crate::system::cube::{self, Layout};
use fastrand::Rng;
use finite::{Fact, Value, Var};
use std::collections::BTreeSet;

const WORDS: usize = 2;

/// The atoms that a cube rules out.
type Atoms = BTreeSet<usize>;

/// A constraint, as sets.
#[derive(Debug)]
struct Plain {
    memory: Atoms,
    /// In the order of their states.
    threads: Vec<(StateId, Vec<Atoms>)>,
}

fn bits(atoms: &Atoms, words: usize) -> Vec<u64> {
    let word = |at| atoms.iter().filter(|it| *it / 64 == at).map(|it| 1 << (it % 64)).sum();
    (0..words).map(word).collect()
}

/// Whether each wanted cube has a snapshot, in order. One may serve for several.
fn embeds(wanted: &[Atoms], snapshots: &[Atoms]) -> bool {
    wanted.split_first().is_none_or(|(cube, rest)| {
        (0..snapshots.len())
            .any(|at| cube.is_subset(&snapshots[at]) && embeds(rest, &snapshots[at..]))
    })
}

impl Plain {
    fn random(rng: &mut Rng, threads: usize) -> Plain {
        // Two of them have one place in a signature.
        let cube = |rng: &mut Rng| [0, 1, 64].into_iter().filter(|_| rng.u8(..3) == 0).collect();
        let thread = |_| (StateId(rng.u32(..3)), (0..rng.u8(..4)).map(|_| cube(rng)).collect());
        let mut threads = Vec::from_iter((0..threads).map(thread));
        threads.sort();
        Plain { memory: cube(rng), threads }
    }

    fn packed<T>(&self, then: impl FnOnce(&Constraint) -> T) -> T {
        let words = |cubes: &[Atoms]| Vec::from_iter(cubes.iter().flat_map(|it| bits(it, WORDS)));
        let all = Vec::from_iter(self.threads.iter().map(|(state, cubes)| (*state, words(cubes))));
        let threads =
            all.iter().map(|(state, pending)| Thread { state: *state, pending }).collect();
        then(&Constraint { memory: bits(&self.memory, WORDS).into(), threads })
    }

    /// Tries each way to give the wanted threads one each of those that are not taken.
    fn has_threads(&self, wanted: &[(StateId, Vec<Atoms>)], taken: u32) -> bool {
        let Some(((state, cubes), rest)) = wanted.split_first() else { return true };
        self.threads.iter().enumerate().any(|(at, (own, pending))| {
            taken >> at & 1 == 0
                && own == state
                && embeds(cubes, &[&pending[..], std::slice::from_ref(&self.memory)].concat())
                && self.has_threads(rest, taken | 1 << at)
        })
    }

    fn is_covered_by(&self, other: &Plain) -> bool {
        other.memory.is_subset(&self.memory) && self.has_threads(&other.threads, 0)
    }
}

#[test]
fn the_index_finds_a_cover_just_if_one_of_its_constraints_is_one() {
    let mut answers = [0; 2];
    for seed in 0..400 {
        let (rng, mut index) = (&mut Rng::with_seed(seed), Index::default());
        let kept = [1, 2, 2, 3, 3, 3].map(|threads| Plain::random(rng, threads));
        kept.iter().for_each(|it| _ = it.packed(|it| index.add(it)));
        for threads in (2..7).cycle().take(20) {
            let query = Plain::random(rng, threads);
            let expected = kept.each_ref().map(|it| query.is_covered_by(it));
            query.packed(|packed| {
                for (at, &covers) in expected.iter().enumerate() {
                    let first = Kept::at(at);
                    let alone = packed.is_covered_by(index.record(first));
                    let from_here = index.covers(packed, first, &mut 0);
                    assert_eq!(
                        (alone, from_here),
                        (covers, expected[at..].contains(&true)),
                        "seed {seed}: {query:?}, from {at} on in {kept:?}"
                    );
                    answers[usize::from(covers)] += 1;
                }
            });
        }
    }
    assert!(answers.iter().all(|&it| it > 2000), "{answers:?}");
}

#[test]
fn cubes_of_several_words_clash_just_if_they_leave_a_variable_no_value() {
    let mut clashes = [0; 2];
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let variable = |var| {
            let size: Value = [1, 2, 3, 31, 62, 63, 64, 65, 130][rng.usize(..9)];
            (Var(var), Vec::from_iter(0..size), 1)
        };
        let variables = [0, 1, 2].map(variable);
        let layout = Layout::of(&variables);
        let (mut sets, mut is_empty) = ([Atoms::new(), Atoms::new()], false);
        let shares = rng.bool();
        for (var, values, _) in &variables {
            let spared = rng.choice(values).filter(|_| rng.u8(..4) > 0);
            is_empty |= spared.is_none();
            for &value in values.iter().filter(|it| Some(*it) != spared) {
                let atom = layout.atom(Fact { var: *var, value }).index();
                for _ in 0..1 + u8::from(shares) {
                    sets[rng.usize(..2)].insert(atom);
                }
            }
        }
        let [one, other] = sets.each_ref().map(|it| bits(it, layout.words));
        assert_eq!(layout.clash(&one, &other), is_empty, "seed {seed}");
        assert_eq!(cube::meets(&one, &other), !sets[0].is_disjoint(&sets[1]), "seed {seed}");
        let mut rest = one.clone();
        cube::remove(&mut rest, &other);
        assert_eq!(Atoms::from_iter(cube::ones(rest)), &sets[0] - &sets[1], "seed {seed}");
        clashes[usize::from(is_empty)] += 1;
    }
    assert!(clashes.iter().all(|&it| it > 300), "{clashes:?}");
}
