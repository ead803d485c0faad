//! The judge against all total orders, on random axioms and random cycles for five nodes or fewer.

use super::*;
use fastrand::Rng;
use uspec::{Design, Stage, Test};

const DESCRIPTION: &str = r#"
    uarch = ""
    cores = 2
    reset.input = ""
    code = { memory = "", start = [0, 0] }
    data = { memory = "", start = 0, settled = "" }
    retire = { when = "", value = "" }
    stages = {}
"#;
const TEST: &str = "Alternative\n0 0 0 0 (Fence)\n1 1 0 0 (Fence)\nPermitted";

fn nodes() -> Vec<Node> {
    let node = |(id, stage)| Node { microop: MicroopId(id), core: id, stage: Stage(stage) };
    [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1)].map(node).to_vec()
}

fn axioms(random: &mut Rng) -> String {
    let mut text = String::from("StageName 0 \"A\". StageName 1 \"B\". StageName 2 \"C\".");
    for number in 0..4 {
        let edges = (0..random.usize(1..3)).map(|_| {
            let mut ends = ["(i, A)", "(i, B)", "(i, C)", "(j, A)", "(j, B)"];
            random.shuffle(&mut ends);
            let sign = if random.u8(..3) == 0 { "~" } else { "" };
            format!("{sign}EdgeExists ({}, {}, \"\")", ends[0], ends[1])
        });
        text += &format!(
            "\nAxiom \"{number}\": forall microop \"i\", forall microop \"j\", \
             (OnCore 0 i /\\ OnCore 1 j) => ({}).",
            edges.format(" \\/ ")
        );
    }
    text
}

/// The nodes that exist, in their order.
struct Graph(Vec<Node>);

impl World for Graph {
    fn node(&mut self, _: &mut Logic, node: Node) -> Bit {
        self.0.contains(&node).into()
    }

    fn edge(&mut self, _: &mut Logic, from: Node, to: Node, _: bool) -> Bit {
        self.0.iter().skip_while(|&&it| it != from).contains(&to).into()
    }

    fn fact(&mut self, _: &mut Logic, _: Fact) -> Bit {
        unreachable!("the axioms have none")
    }
}

#[test]
fn a_run_keeps_the_axioms_if_one_order_of_its_ties_does() {
    let (description, test) =
        (toml::from_str(DESCRIPTION).unwrap(), Test::parse("", TEST).unwrap().0);
    let (shape, stop) = (&test.shapes[0], &|| false);
    let program = &Program::new(&description, &test, shape).unwrap();
    let (mut kept, mut broken_together) = (0, 0);
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let text = axioms(&mut random);
        let uarch = &Design::read("".as_ref(), &|_, _| Ok(text.clone())).unwrap();
        let cycles =
            nodes().into_iter().map(|it| (it, random.choice([0, 0, 0, 0, 0, 1, 1, 2]).unwrap()));
        let cycles = FxHashMap::from_iter(cycles.filter(|it| it.1 < 2));
        let can_hold = |some: &[usize]| {
            let orders = cycles.keys().copied().permutations(cycles.len());
            orders.filter(|it| it.is_sorted_by_key(|node| cycles[node])).map(Graph).any(
                |mut graph| {
                    let mut holds = |it: &uspec::Axiom| {
                        it.ground(uarch, shape, &mut Logic::default(), &mut graph, stop)
                    };
                    some.iter().all(|&it| holds(&uarch.axioms[it]) == Ok(Bit::TRUE))
                },
            )
        };
        let judge = Judge { uarch, program, stop };
        let atoms = judge.atoms().unwrap();
        let holds = |atom| match atom {
            _ if !atoms.contains(&atom) => panic!("seed {seed}: {atom:?} is not listed"),
            Atom::Happens(node) => cycles.contains_key(&node),
            Atom::Earlier(a, b) => cycles.get(&a).unwrap_or(&2) < cycles.get(&b).unwrap_or(&2),
            Atom::Loads(..) | Atom::Ends(..) => unreachable!("the test has no access"),
        };
        match judge.order(&holds).unwrap() {
            Ok(ranks) => {
                assert!(can_hold(&[0, 1, 2, 3]), "seed {seed}");
                let keeps = judge.keeps(&mut Logic::default(), &|_, it| holds(it).into(), &ranks);
                assert_eq!(keeps, Ok(Bit::TRUE), "seed {seed}");
                kept += 1;
            }
            Err(broken) => {
                assert!(!can_hold(&broken), "seed {seed}");
                let alone = (0..4).filter(|&it| !can_hold(&[it])).collect_vec();
                let mut smaller = broken.iter().copied().combinations(broken.len() - 1);
                assert!(
                    broken == alone || alone.is_empty() && smaller.all(|it| can_hold(&it)),
                    "seed {seed}"
                );
                broken_together += usize::from(alone.is_empty());
            }
        }
    }
    assert!(kept > 200 && broken_together > 20, "{kept}, {broken_together}");
}
