//! Random designs, against trying every set of nodes in every order.
//!
//! The oracle has its own trees and its own evaluator; the engine gets only their text.
//! `WEAKMEM_SEEDS=FROM..TO` runs other cases.

mod axioms;

use axioms::{Access, Formula, Machine};
use fastrand::Rng;
use itertools::Itertools;
use uspec::{Design, Test};
use weakmem_uarch::{Finding, examine, forbidding};

fn text(alternatives: &[Vec<Access>], last: Option<u32>) -> String {
    let mut text = String::new();
    for accesses in alternatives {
        text += "Alternative\n";
        for (id, Access { core, writes, address, data }) in accesses.iter().enumerate() {
            let kind = if *writes { "Write" } else { "Read" };
            text += &format!(
                "{id} {core} 0 0 ({kind} (VA {address} 0) (PA {address} 0) (Data {data}))\n"
            );
            let earlier = (0..id).filter(|&it| accesses[it].core == *core);
            text.extend(earlier.map(|it| format!("Relationship po {it} 0 -> {id} 0\n")));
        }
        text.extend(last.map(|it| format!("(PA 0 0) = {it}\n")));
    }
    text + "Forbidden"
}

fn is_observable(axioms: &[&Formula], alternatives: &[Vec<Access>], last: Option<u32>) -> bool {
    alternatives.iter().any(|accesses| {
        let cores = accesses.iter().map(|it| it.core + 1).max().unwrap();
        let nodes = (0..accesses.len()).cartesian_product(0..axioms::STAGES).powerset();
        nodes.flat_map(|it| it.clone().into_iter().permutations(it.len())).any(|order| {
            let machine = |core| Machine { accesses, last, order: &order, core };
            axioms.iter().all(|it| (0..cores).all(|core| it.holds(&machine(core), &mut Vec::new())))
        })
    })
}

/// Says whether the outcome is observable.
fn hold_together(seed: u64) -> bool {
    let random = &mut Rng::with_seed(seed);
    let access = |_| Access {
        core: random.u32(..2),
        writes: random.bool(),
        address: random.u32(..2),
        data: 0,
    };
    let shape = Vec::from_iter((0..2 + seed % 2).map(access));
    let (count, last) = (random.usize(1..4), random.bool().then(|| random.u32(..2)));
    let mut values =
        |_| Vec::from_iter(shape.iter().map(|&it| Access { data: random.u32(..2), ..it }));
    let alternatives = Vec::from_iter((0..count).map(&mut values));
    let axioms = Vec::from_iter((0..random.usize(1..4)).map(|_| Formula::random(random, 0, 5)));
    let (source, program) = (axioms::text(&axioms, random), text(&alternatives, last));
    let case = format!("seed {seed}\n{source}\n{program}");

    let design = Design::read("random.uarch".as_ref(), &|_, _| Ok(source.clone())).expect(&case);
    let test = Test::parse("random.test", &program).expect(&case).0;
    let finding = examine(&design, &test, &|| false).expect(&case).unwrap();
    let expected = is_observable(&Vec::from_iter(&axioms), &alternatives, last);
    assert_eq!(matches!(finding, Finding::Observable(_)), expected, "{case}");
    if matches!(finding, Finding::Unobservable) {
        let why = forbidding(&design, &test, &finding, &|| false).unwrap();
        let why = Vec::from_iter(why.iter().map(|it| &axioms[it.name.parse::<usize>().unwrap()]));
        assert!(!is_observable(&why, &alternatives, last), "{case}");
        let mut fewer = why.iter().copied().combinations(why.len() - 1);
        assert!(fewer.all(|it| is_observable(&it, &alternatives, last)), "{case}");
    }
    expected
}

#[test]
fn random_designs_show_what_some_total_order_does() {
    let seeds = std::env::var("WEAKMEM_SEEDS").unwrap_or("0..2000".into());
    let (first, last) = seeds.split_once("..").unwrap();
    let counts = (first.parse().unwrap()..last.parse().unwrap()).map(hold_together).counts();
    assert!(counts[&true] < 4 * counts[&false] && counts[&false] < 4 * counts[&true], "{counts:?}");
}
