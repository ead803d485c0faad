//! Random programs with at most six orders, against the oracle. `WEAKMEM_SEEDS=0..1000` tries more.

use crate::Bench;
use crate::oracle::{Deed, ORDERS, Sketch, Step};
use fastrand::Rng;
use graph::Order;
use weakmem::Model;

const NAMES: [&str; 5] = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"];

const HEAD: &str = "#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
static atomic_int v[2];
static int datum, copy, hit[3];
#define PUT(at, order) atomic_store_explicit(at, 1, memory_order_##order)
#define STORE(at, order) atomic_store_explicit(at, 1, order)
static int get(atomic_int *at, memory_order order) { return atomic_load_explicit(at, order); }
static int add(atomic_int *at, memory_order order) { return atomic_fetch_add_explicit(at, 2, order); }
static int swap(atomic_int *at, memory_order success, memory_order failure) {
    int old = 0;
    atomic_compare_exchange_strong_explicit(at, &old, 2, success, failure);
    return old;
}
";

fn draw(rng: &mut Rng) -> Sketch {
    let mut threads = vec![Vec::new(); rng.usize(2..=3)];
    let (mut left, mut turn) = (rng.usize(4..=6), 0);
    while left > 0 {
        use Deed::{Add, Fence, Load, Store, Swap};
        let deeds = [Load, Load, Load, Store, Store, Store, Add, Fence, Swap];
        let deed = deeds[rng.usize(..deeds.len() - usize::from(left < 2))];
        let order =
            if rng.u8(..3) == 0 { *rng.choice(deed.legal()).unwrap() } else { Order::Relaxed };
        let step = Step {
            deed,
            variable: rng.usize(..2),
            wanted: rng.u32(..4),
            order,
            failure: Order::Relaxed,
        };
        let count = threads.len();
        threads[turn % count].push(step);
        (left, turn) = (left - 1 - usize::from(deed == Swap), turn + 1);
    }
    threads.retain(|it| !it.is_empty());
    Sketch { threads, races: rng.u8(..8) == 0 }
}

/// Each order is written out, or comes through a macro or a wrapper.
fn source(sketch: &Sketch, rng: &mut Rng) -> String {
    let (mut head, mut code, count) = (HEAD.to_owned(), String::new(), sketch.threads.len());
    for (index, steps) in sketch.threads.iter().enumerate() {
        code += &format!("static void *thread{index}(void *unused) {{\n    int hits = 1;\n");
        code += if sketch.races && index == 0 { "    datum = 1;\n" } else { "" };
        for (nth, Step { deed, variable, wanted, order, failure }) in steps.iter().enumerate() {
            let [mut order, failure] =
                [order, failure].map(|it| format!("memory_order_{}", NAMES[*it as usize]));
            if rng.u8(..4) == 0 {
                head += &format!("#define ORDER_{index}_{nth} {order}\n");
                order = format!("ORDER_{index}_{nth}");
            }
            let at = format!("&v[{variable}]");
            let call = match (deed, rng.bool()) {
                (Deed::Load, true) => format!("get({at}, {order})"),
                (Deed::Load, false) => format!("atomic_load_explicit({at}, {order})"),
                (Deed::Store, true) if rng.bool() && order.starts_with("memory") => {
                    format!("PUT({at}, {})", order.replace("memory_order_", ""))
                }
                (Deed::Store, true) => format!("STORE({at}, {order})"),
                (Deed::Store, false) => format!("atomic_store_explicit({at}, 1, {order})"),
                (Deed::Add, true) => format!("add({at}, {order})"),
                (Deed::Add, false) => format!("atomic_fetch_add_explicit({at}, 2, {order})"),
                (Deed::Swap, _) => format!("swap({at}, {order}, {failure})"),
                (Deed::Fence, _) => format!("atomic_thread_fence({order})"),
            };
            let reads = !matches!(deed, Deed::Store | Deed::Fence);
            code += &if reads {
                format!("    hits &= {call} == {wanted};\n")
            } else {
                format!("    {call};\n")
            };
        }
        code +=
            if sketch.races && index + 1 == count { "    if (hits) copy = datum;\n" } else { "" };
        code += &format!("    hit[{index}] = hits;\n    return NULL;\n}}\n");
    }
    code += &format!(
        "int main(void) {{\n    pthread_t t[3];\n    int all = {};\n",
        u8::from(!sketch.races)
    );
    (0..count)
        .for_each(|it| code += &format!("    pthread_create(&t[{it}], NULL, thread{it}, NULL);\n"));
    code += &format!(
        "    for (int i = 0; i < {count}; i++) pthread_join(t[i], NULL), all &= hit[i];\n"
    );
    head + &code + "    assert(!all);\n}\n"
}

fn seeds() -> std::ops::Range<u64> {
    let seeds = std::env::var("WEAKMEM_SEEDS").unwrap_or("0..8".to_owned());
    let (first, end) = seeds.split_once("..").expect("a range such as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}

/// What the manual says that an order becomes. A fence that is relaxed is none.
fn steps(deed: Deed, from: Order) -> &'static [Order] {
    use Order::{AcqRel, Acquire, Relaxed, Release, SeqCst};
    match (deed, from) {
        (_, Relaxed) => &[],
        (_, Acquire | Release) => &[Relaxed],
        (Deed::Fence, AcqRel) => &[Acquire, Release, Relaxed],
        (_, AcqRel) => &[Acquire, Release],
        (Deed::Load, SeqCst) => &[Acquire],
        (Deed::Store, SeqCst) => &[Release],
        (Deed::Fence, SeqCst) => &[AcqRel, Relaxed],
        (_, SeqCst) => &[AcqRel],
    }
}

#[test]
fn each_weakening_is_listed_once_and_fares_as_the_program_that_is_built_with_it() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let strengthen = |mut sketch: Sketch, rng: &mut Rng| {
            for step in sketch.threads.iter_mut().flatten() {
                step.order = *rng.choice(step.deed.legal()).unwrap();
                step.failure = *rng.choice(Deed::Load.legal()).unwrap();
            }
            sketch
        };
        let sketch = std::iter::repeat_with(|| {
            Some(draw(rng)).filter(|it| !it.passes(Model::Rc11)).map(|it| strengthen(it, rng))
        })
        .flatten()
        .find(|it| it.passes(Model::Rc11))
        .unwrap();
        let mut expected = Vec::new();
        for (index, step) in sketch.threads.iter().flatten().enumerate() {
            let successes = steps(step.deed, step.order).iter();
            let successes = successes.map(|&to| (step.order, to, Step { order: to, ..*step }));
            let failures =
                steps(Deed::Load, step.failure).iter().filter(|_| step.deed == Deed::Swap);
            let failures = failures.map(|&to| (step.failure, to, Step { failure: to, ..*step }));
            for (from, to, step) in successes.chain(failures) {
                let mut weaker = sketch.clone();
                *weaker.threads.iter_mut().flatten().nth(index).unwrap() = step;
                expected.push((
                    NAMES[from as usize],
                    NAMES[to as usize],
                    weaker.passes(Model::Rc11),
                ));
            }
        }
        let text = source(&sketch, rng);
        let report = Bench::with("a.c", &text).weaken("a.c --json").json();
        let found = report["weakenings"].as_array().unwrap().iter().map(|it| {
            let [from, to] = ["from", "to"].map(|side| it[side].as_str().unwrap_or("relaxed"));
            (from, to, it["result"] == "passes")
        });
        assert_eq!(Vec::from_iter(found), expected, "seed {seed}\n{text}{report:#}");
    }
}

#[test]
fn no_repair_is_cheaper_than_the_one_found() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let model = match seed % 8 {
            3 => Model::Ra,
            5 => Model::Tso,
            _ => Model::Rc11,
        };
        let has_repair = seed % 16 != 7;
        let fits = |it: &Sketch| !it.passes(model) && it.strongest().passes(model) == has_repair;
        let sketch = std::iter::repeat_with(|| draw(rng)).find(fits).unwrap();
        let text = source(&sketch, rng);
        let (bench, words) = (Bench::with("a.c", &text), format!("a.c --model {}", model.name()));
        let report = bench.repair(&format!("{words} --json --write")).json();
        let case = format!("seed {seed}\n{text}{report:#}");
        assert_eq!(report["verdict"], if has_repair { "ok" } else { "violation" }, "{case}");
        let Some(changes) = report["repairs"][0].as_array() else { continue };
        assert!(bench.passes(&words), "{case}");

        // Whether an order is a fence's shows in the line that uses it.
        let mended = bench.read("a.c");
        let cost = |change: &serde_json::Value| {
            let line = change["text"].as_str().unwrap();
            let name = line.strip_prefix("#define ").and_then(|it| it.split(' ').next());
            let is_fence = line.contains("fence")
                || name.is_some_and(|it| mended.contains(&format!("fence({it})")));
            let [from, to] = ["from", "to"].map(|side| {
                let order = ORDERS[NAMES.iter().position(|it| change[side] == *it).unwrap_or(0)];
                if is_fence { Deed::Fence } else { Deed::Add }.cost(order)
            });
            to - from
        };
        let cost: u32 = changes.iter().map(cost).sum();
        assert_eq!(report["cost"], cost, "{case}");
        // The oracle has no wrappers, in which one fence can serve several calls.
        let is_in_wrapper =
            |it: &serde_json::Value| it["line"].as_u64() <= Some(HEAD.lines().count() as u64);
        assert!(
            changes.iter().any(is_in_wrapper) || sketch.with_gaps().can_pass(model, 0, cost),
            "{case}"
        );
        assert!(!sketch.with_gaps().can_pass(model, 0, cost - 1), "{case}");
    }
}
