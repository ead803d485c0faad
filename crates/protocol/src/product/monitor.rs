//! The text of a monitor. In its template, `$` is the reserved prefix and braces are blanks to fill.

use super::{Builder, Label, MOST_WAITING, Pass};
use crate::axioms::{Kind, Model, Pair, Phase};
use crate::murphi::{Mark, RESERVED, TypeId};
use itertools::Itertools;

const SIGNALS: [(&str, Label); 5] = [
    ("\"$cycle\"", Label::Cycle),
    ("\"$misuse\"", Label::Misuse),
    ("\"$untimely\"", Label::Untimely),
    ("\"$stuck\"", Label::Stuck),
    ("\"$waits\"", Label::Waits),
];

impl Builder<'_> {
    /// On one line.
    pub(super) fn monitor(&mut self, model: Model) -> String {
        let template = match self.pass {
            Pass::Progress => include_str!("progress.m"),
            Pass::Timely => include_str!("timely.m"),
            Pass::Patterns => include_str!("patterns.m"),
            Pass::Values => include_str!("values.m"),
        };
        let signature = &self.protocol.signature;
        let automaton = model.automaton();
        let store_load = Pair {
            first: Kind::Store,
            second: Kind::Load,
            is_same_address: false,
            is_fenced: false,
        };
        let mut blanks = vec![
            ("{AUTOMATON}", functions(&automaton)),
            ("{LAST_PHASE}", (automaton.len() - 1).to_string()),
            ("{LOADS_WAIT}", model.orders(store_load).to_string()),
            ("{LOAD_COVERS}", self.covers(Mark::Load)),
            ("{STORE_COVERS}", self.covers(Mark::Store)),
            ("{RANKS}", rank("core", "{Core}") + &rank("address", "{Address}")),
            ("{MOST}", MOST_WAITING.to_string()),
            ("{OLD}", format!("({})", signature.initial)),
            ("{Core}", self.name(signature.core).to_owned()),
            ("{Address}", self.name(signature.address).to_owned()),
            ("{Value}", self.name(signature.value).to_owned()),
        ];
        blanks.extend(SIGNALS.map(|(blank, label)| (blank, self.spell(label))));
        let code = template.lines().filter(|line| !line.trim_start().starts_with("--")).join(" ");
        let code = blanks.iter().fold(code, |code, (blank, text)| code.replace(blank, text));
        code.replace('$', RESERVED)
    }

    /// Statements that note each core's access of each address. Under symmetry, any will do,
    /// but no permutation turns a core's own address into another.
    fn covers(&mut self, mark: Mark) -> String {
        let (program, signature) = (&self.protocol.program, &self.protocol.signature);
        let is_symmetric = |ty| program.is_scalarset(ty) && signature.asymmetry.is_none();
        let core = signature.core;
        if core == signature.address && is_symmetric(core) && program.count(core) > 1 {
            let cover = |is_own| {
                format!("cover {} ($c = $a) = {is_own};", self.spell(Label::Kin(mark, is_own)))
            };
            return [true, false].map(cover).join(" ");
        }
        let cases = |ty: TypeId, rank: &str| {
            if is_symmetric(ty) {
                return vec![(None, "true".to_owned())];
            }
            let values = program.values(ty).enumerate();
            values.map(|(at, value)| (Some(value), format!("{rank} = {at}"))).collect()
        };
        let addresses = cases(signature.address, "$address_rank($a)");
        let all = cases(signature.core, "$core_rank($c)").into_iter().cartesian_product(addresses);
        all.map(|((core, is_core), (address, is_address))| {
            let label = self.spell(Label::Access(mark, core, address));
            format!("cover {label} {is_core} & {is_address};")
        })
        .join(" ")
    }
}

/// A function that gives the position of a value in its type. A scalarset has no other way to tell.
fn rank(name: &str, ty: &str) -> String {
    format!(
        "function ${name}_rank($x: {ty}): 0..255; var $n: 0..255; begin $n := 0; \
         for $y: {ty} do if $y = $x then return $n end; $n := $n + 1 end; return $n end; "
    )
}

/// The automaton of a leg, as functions of its phase.
fn functions(automaton: &[Phase]) -> String {
    let step = |name: &str, next: fn(&Phase) -> usize| {
        let cases = automaton.iter().enumerate();
        let cases = cases.map(|(at, it)| format!("if $p = {at} then return {} end;", next(it)));
        format!("function $after_{name}($p: $Phase): $Phase; begin {} end;", cases.format(" "))
    };
    let exits = |name: &str, kind: Kind| {
        let cases = automaton.iter().enumerate().flat_map(|(at, phase)| {
            let exits = phase.exits.iter().filter(move |it| it.0 == kind);
            exits.map(move |(_, is_same)| format!("| $p = {at} & $same = {is_same}"))
        });
        format!(
            "function $exits_by_{name}($p: $Phase; $same: boolean): boolean; \
             begin return false {} end;",
            cases.format(" ")
        )
    };
    [
        step("load", |it| it.after_load),
        step("store", |it| it.after_store),
        step("fence", |it| it.after_fence),
        exits("load", Kind::Load),
        exits("store", Kind::Store),
    ]
    .join(" ")
}
