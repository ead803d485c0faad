//! What the analysis says of a model, against running that model on small executions.
//!
//! `WEAKMEM_SEEDS=FROM..TO` selects the random models.

mod executions;
mod models;

use executions::{Graph, parse};
use fastrand::Rng;
use models::{COHERENT, IMM, PSO, RA, RC11, REWORDED, SC, TSO, older};
use std::collections::BTreeMap;
use weakmem_model::{AnyModel, Cat, Causality, Checker, Model, ModelFiles, Sequences, Tuned};

fn cat(text: &str) -> Cat {
    Cat::new(parse(text).expect("it parses"))
}

fn analysed(text: &str) -> Result<Checker, String> {
    let model = AnyModel::of("model.cat", parse(text).expect("it parses"));
    model.map(|it| it.checker).map_err(|error| error.to_string())
}

/// The checker, in a few words.
fn summary(checker: &Checker) -> String {
    let name = |tuned: &Tuned| format!("{} {:?}", tuned.model.name(), tuned.sequences);
    match checker {
        Checker::Tuned(tuned) => name(tuned),
        Checker::Filtered(tuned, _) => format!("{} filtered", name(tuned)),
        Checker::General(model) => {
            let it = model.assumptions;
            if it.splits_updates {
                return "no updates".to_owned();
            }
            let stuck = if it.extensible { "" } else { " inextensible" };
            format!(
                "{:?}{stuck}{}",
                it.causality,
                if it.synchronises { " synchronises" } else { "" }
            )
        }
    }
}

/// Each property, as a model that says no more than that.
struct Definitions {
    coherent: Cat,
    causal: [Cat; 2],
    synchronised: Cat,
    strong_races: Cat,
    tuned: Vec<(Tuned, Cat)>,
}

impl Definitions {
    fn new() -> Self {
        let (hb, _) = RA.split_once("let hb").expect("it defines that");
        let (_, races) = RA.split_once("let conflict").expect("it defines that");
        let with_races = |hb: &str| cat(&format!("{hb}\nlet conflict{races}"));
        let tuned = |model, sequences, text: &str| (Tuned { model, sequences }, cat(text));
        let carried = "(addr; [R] | (data; [W] | [RMW]); rfi)*";
        let dependencies = format!("rfe; {carried}; (addr | data | ctrl | [RMW])");
        Self {
            coherent: cat(COHERENT),
            causal: ["po | rf", &dependencies].map(|it| cat(&format!("{COHERENT}acyclic {it}"))),
            synchronised: with_races(&format!(
                "{hb}let hb = (sb | sw)+\nirreflexive hb; (rf | co | fr)* as a"
            )),
            strong_races: with_races(&format!("{hb}let hb = (po | [A]; rf; [A])+")),
            tuned: vec![
                tuned(Model::Sc, Sequences::Cpp20, SC),
                tuned(Model::Tso, Sequences::Cpp20, TSO),
                tuned(Model::Rc11, Sequences::Cpp20, RC11),
                tuned(Model::Rc11, Sequences::Cpp11, &older(RC11)),
                tuned(Model::Ra, Sequences::Cpp20, RA),
                tuned(Model::Ra, Sequences::Cpp11, &older(RA)),
            ],
        }
    }

    /// The first claim of the analysis that an execution shows to be false.
    fn refute(
        &self,
        model: &Cat,
        checker: &Checker,
        graph: &Graph,
        random: &mut Rng,
    ) -> Option<&str> {
        let allowed = graph.is_allowed_by(model);
        let is_judged = |graph: &Graph| !graph.has_update() || summary(checker) != "no updates";
        if !is_judged(graph) {
            return None;
        }
        let races = allowed && graph.races_under(model);
        let (causality, extensible) = match checker {
            Checker::General(it) => (it.assumptions.causality, it.assumptions.extensible),
            _ => (Causality::ProgramOrder, true),
        };
        let mut claims = Vec::new();
        if allowed {
            let (shorter, longer) = (graph.shortened(random), graph.extended(random));
            claims.extend([
                ("coherence", graph.is_allowed_by(&self.coherent)),
                ("causality", graph.is_allowed_by(&self.causal[causality as usize])),
                ("closure", shorter.is_none_or(|it| it.is_allowed_by(model))),
                ("extension", !extensible || !is_judged(&longer) || longer.is_allowed_by(model)),
            ]);
        }
        match checker {
            Checker::General(it) if allowed && it.assumptions.synchronises => claims.extend([
                ("synchronisation", graph.is_allowed_by(&self.synchronised)),
                ("ordered races", !races || graph.races_under(&self.synchronised)),
            ]),
            Checker::General(it) => {
                claims.push(("no races", !races || it.assumptions.defines_races))
            }
            Checker::Tuned(tuned) | Checker::Filtered(tuned, _) => {
                let (_, base) =
                    self.tuned.iter().find(|it| it.0 == *tuned).expect("all are listed");
                let is_strong = matches!(tuned.model, Model::Sc | Model::Tso);
                let in_base = graph.is_allowed_by(base);
                let racy =
                    in_base && graph.races_under(if is_strong { &self.strong_races } else { base });
                let passes = match checker {
                    Checker::Filtered(..) if racy => allowed,
                    Checker::Filtered(_, filter) => filter.allows(&graph.without_plain()),
                    _ => true,
                };
                // One that defines no race, or only in words, gets those of the tuned model.
                let mut has_races = || {
                    ["data-race", "racy"].iter().any(|it| model.names().contains(*it))
                        && (0..100).any(|_| Graph::random(random).races_under(model))
                };
                claims.push(("the same executions", allowed == (in_base && passes)));
                claims
                    .push(("the same races", !allowed || races == racy || !(races || has_races())));
            }
        }
        claims.into_iter().find(|(_, holds)| !holds).map(|(claim, _)| claim)
    }

    fn hold(&self, text: &str, checker: &Checker, random: &mut Rng, executions: u32) {
        let model = cat(text);
        for _ in 0..executions {
            let graph = Graph::random(random);
            if let Some(claim) = self.refute(&model, checker, &graph, random) {
                panic!(
                    "{claim} is false of this, taken for `{}`:\n{text}\n{graph:#?}",
                    summary(checker)
                );
            }
        }
    }
}

#[test]
fn what_is_derived_of_a_random_model_holds_of_its_executions() {
    let seeds = std::env::var("WEAKMEM_SEEDS").unwrap_or("0..80".to_owned());
    let (from, to) = seeds.split_once("..").expect("a range");
    let (definitions, mut tally) = (Definitions::new(), BTreeMap::<String, u32>::new());
    for seed in from.parse().expect("a number")..to.parse().expect("a number") {
        let random = &mut Rng::with_seed(seed);
        let text = models::random(random);
        let Some(syntax) = parse(&text) else { continue };
        let Ok(AnyModel { checker, .. }) = AnyModel::of("model.cat", syntax) else { continue };
        eprintln!("seed {seed}: {}", summary(&checker));
        definitions.hold(&text, &checker, random, 150);
        *tally.entry(summary(&checker)).or_default() += 1;
    }
    assert!(tally.len() >= 6, "few kinds of checker were tried: {tally:?}");
}

#[test]
fn each_model_gets_the_fastest_checker_for_its_meaning() {
    let own = |axioms: &str| format!("\"\"\ninclude \"cos.cat\"\n{axioms}");
    let rows = [
        (RC11.to_owned(), "rc11 Cpp20"),
        (REWORDED.to_owned(), "rc11 Cpp20"),
        (older(RC11), "rc11 Cpp11"),
        (RA.to_owned(), "ra Cpp20"),
        (
            RC11.replace("acyclic psc-base", "let unused = psc-base").replace(" as sc\n", "\n"),
            "ra Cpp20",
        ),
        (SC.to_owned(), "sc Cpp20"),
        (own("irreflexive (fr | po | co | rf)+"), "sc Cpp20"),
        (TSO.to_owned(), "tso Cpp20"),
        (TSO.replace("(try ATTEMPT with {})", "{}"), "ProgramOrder synchronises"),
        (TSO.replace("ATTEMPT", "ATTEMPT & SC"), "ProgramOrder synchronises"),
        (format!("{RC11}acyclic po | rf | co"), "rc11 Cpp20 filtered"),
        (format!("{RA}acyclic po | rf | co | fr"), "rc11 Cpp20 filtered"),
        (PSO.to_owned(), "ProgramOrder synchronises"),
        (
            format!("{COHERENT}empty rmw & (fre; coe)\nacyclic po \\ W * R | rfe | co | fr"),
            "no updates",
        ),
        (IMM.to_owned(), "Dependencies synchronises"),
        (REWORDED.replace("IW * M |", "IW * A |"), "ProgramOrder"),
        (format!("{COHERENT}acyclic po | rf"), "ProgramOrder"),
        (format!("{COHERENT}acyclic addr | data | ctrl | rf"), "Dependencies"),
        (format!("{COHERENT}acyclic po | rf\nempty (rfe; po) & rfe"), "ProgramOrder inextensible"),
    ];
    let (definitions, mut wrong) = (Definitions::new(), Vec::new());
    for (row, (text, expected)) in rows.iter().enumerate() {
        let checker = analysed(text).unwrap();
        definitions.hold(text, &checker, &mut Rng::with_seed(0), 300);
        wrong.extend(Some((row, summary(&checker))).filter(|it| it.1 != *expected));
    }
    assert_eq!(wrong, []);
}

#[test]
fn the_executions_refute_a_checker_that_is_wrong() {
    let definitions = Definitions::new();
    let rows = [(RA, RC11), (TSO, SC), (PSO, TSO), (&older(RA), RA), (IMM, RC11)];
    for (text, taken_for) in rows {
        let (model, checker, random) =
            (cat(text), analysed(taken_for).unwrap(), &mut Rng::with_seed(0));
        let refutes =
            |_| definitions.refute(&model, &checker, &Graph::random(random), random).is_some();
        assert!((0..50_000).any(refutes), "{text}");
    }
}

#[test]
fn the_kernel_model_is_causal_by_its_dependencies() {
    let checker = AnyModel::load("lkmm", &ModelFiles::default()).unwrap().checker;
    assert_eq!(summary(&checker), "Dependencies synchronises");
}

#[test]
fn a_kernel_model_may_choose_co_among_the_orders_that_it_has_observed() {
    let lkmm = include_str!("../../models/lkmm.bell");
    let text = format!(
        "{lkmm}include \"cos-opt.cat\"\nacyclic po-loc | rf | co | fr\nempty rmw & (fre; coe)\n\
         acyclic addr | data | ctrl | rmw | rf"
    );
    assert_eq!(summary(&analysed(&text).unwrap()), "Dependencies");
}

#[test]
fn a_variant_that_would_change_the_events_is_refused() {
    let files = ModelFiles { variants: ["normw".to_owned()].into(), ..ModelFiles::default() };
    assert!(AnyModel::load("imm", &files).unwrap_err().to_string().contains("`normw`"));
}

#[test]
fn a_refusal_names_what_is_missing_or_the_axiom_and_its_line() {
    let causal = format!("{COHERENT}acyclic po | rf\n");
    let rows: [(String, &[&str]); 11] = [
        (COHERENT.to_owned(), &["thin air", "acyclic po | rf"]),
        (COHERENT.replace("po-loc |", "po | rf\nacyclic"), &["coherent"]),
        ("\"\"\nacyclic po | rf".to_owned(), &["atomic"]),
        (
            format!("{causal}empty W \\ IW \\ domain(rf) as all-read"),
            &["model.cat:5", "`all-read`", "monotone"],
        ),
        (format!("{causal}~empty rfe as talks"), &["model.cat:5", "`talks`"]),
        (format!("{causal}with s from linearisations(SC, po)"), &["model.cat:5", "choice"]),
        (
            "\"\"\ninclude \"cross.cat\"\nwith co from generate_orders(W, po)\nacyclic po | rf | co".to_owned(),
            &["model.cat:3", "initial write"],
        ),
        (format!("{causal}acyclic po; [MFENCE]"), &["model.cat:5", "`MFENCE`"]),
        (format!("{causal}let rec f(r) = f(r; r)\nacyclic f(rf)"), &["model.cat:5", "endless"]),
        (format!("{causal}undefined_unless empty rfe as shy"), &["model.cat:5", "`shy`"]),
        (causal.replacen("\"\"", "X86 \"\"", 1), &["X86 instructions"]),
    ];
    for (text, words) in rows {
        let message = analysed(&text).map(|it| summary(&it)).unwrap_err();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}
