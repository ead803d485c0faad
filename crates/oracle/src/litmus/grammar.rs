//! The grammar of random models. Every model is well typed.
//!
//! In a rule, `$r`, `$s`, `$w` and `$f` are a random relation, set of events, small set of events
//! and set of relations; `$t` is a test; `$d` is a name or a relation that depends on the candidate. `$0` to `$9` are new names. `«r0»` lets the holes after it
//! use `$0` as a relation until the rule ends; `‹r0›` does that for the rest of the model. `«»` ends
//! the first kind early. Each line that starts with `?` is a check, which may become an axiom.

use super::Feature::{self, *};

/// How often it is taken, what it shows, and its text.
pub type Rule = (u32, Feature, &'static str);

pub const RELATION_LEAVES: &[Rule] = &[
    (10, Plain, "rf"),
    (4, Plain, "rfe"),
    (6, Plain, "(rf^-1)"),
    (9, Plain, "po"),
    (3, Plain, "(po^-1)"),
    (2, Plain, "po-loc"),
    (4, Plain, "loc"),
    (3, Plain, "ext"),
    (1, Plain, "int"),
    (1, Plain, "id"),
    (1, Plain, "0"),
    (2, Plain, "(addr | data | ctrl | rmw)"),
    (2, Ends, "pco"),
    (2, Ends, "co0"),
    (8, Plain, "$d"),
];

/// Relations that seldom are the same in all candidates.
pub const DYNAMIC_LEAVES: &[Rule] = &[
    (2, Plain, "rf"),
    (1, Plain, "(rf^-1)"),
    (2, Plain, "(rf; po)"),
    (1, Plain, "(po; rf^-1)"),
    (1, Plain, "(rf^-1; po; rf)"),
    (1, Plain, "(rf^-1; rf)"),
    (1, Ends, "(pco; rf)"),
    (1, DynamicSet, "([domain(rf)]; loc)"),
    (1, DynamicSet, "(loc; [range([IW]; rf)])"),
];

pub const RELATIONS: &[Rule] = &[
    (14, Plain, "($r | $r)"),
    (3, Plain, "($r | $r | $r)"),
    (12, Plain, "($r; $r)"),
    (3, Plain, "($r; [$s]; $r)"),
    (4, Plain, "([$s]; $r)"),
    (4, Plain, "($r; [$s])"),
    // herd7 leaves out a closure in a union in an intersection, unless it has a name.
    (6, Plain, "(let $0 = $r and $1 = $r in $0 & $1)"),
    (2, Plain, "($r & ($s * $s))"),
    (3, Plain, "($s * $s)"),
    (1, Plain, "[$s]"),
    (4, Plain, "($r+)"),
    (1, Plain, "($r*)"),
    (2, Plain, "($r?)"),
    (3, Plain, "($r^-1)"),
    (1, Plain, "(let $0($1) = «r1»$r«» in $0($r))"),
    (10, Negation, "($r \\ $r)"),
    (2, Negation, "(~$r)"),
    (1, Negation, "(singlestep($r))"),
    (3, Values, "(different-values($r))"),
    (1, Values, "(loc \\ different-values(loc))"),
    (1, Closure, "(let rec $0 = $r | $0; $0 in $0)"),
    (1, Monotone, "(let rec $0 = $r | $0; $r in $0)"),
    (1, NonMonotone, "(let rec $0 = «r0»0 | $r | ($r \\ $r) in $0)"),
    (1, Condition, "(if $r $= $r then $r else $r)"),
    (1, Condition, "(match $r with || {} -> $r || _ ++ _ -> $r end)"),
    (1, Try, "(try $r | missing with $r)"),
    (1, Try, "(try (if $s $= $s then fail(0) else $r) with $r)"),
];

pub const SET_LEAVES: &[Rule] = &[
    (4, Plain, "R"),
    (4, Plain, "W"),
    (2, Plain, "M"),
    (2, Plain, "IW"),
    (3, Plain, "(W \\ IW)"),
    (1, Plain, "(F | B)"),
    (4, DynamicSet, "FW"),
    (3, DynamicSet, "(domain(rf))"),
    (3, DynamicSet, "(range([IW]; rf))"),
];

pub const SETS: &[Rule] = &[
    (6, DynamicSet, "(domain($r))"),
    (6, DynamicSet, "(range($r))"),
    (3, Plain, "($s | $s)"),
    (3, Plain, "($s & $s)"),
    (3, Negation, "($s \\ $s)"),
    (2, Negation, "(~$s)"),
    (1, Monotone, "(let rec $0 = $s | range([$0]; $r) in $0)"),
];

pub const SMALL_SETS: &[Rule] = &[
    (5, Plain, "(W \\ IW)"),
    (4, Plain, "R"),
    (2, Plain, "(R \\ W)"),
    (1, Plain, "(M \\ IW \\ range([M]; po))"),
    (1, Plain, "(range(po) & M)"),
    (1, DynamicSet, "((R | FW) & $s)"),
    (1, DynamicSet, "((W \\ IW) & $s)"),
];

pub const FAMILY_LEAVES: &[Rule] = &[
    (2, Orders, "(linearisations($w, $r))"),
    (3, Orders, "(linearisations($w, ($r \\ id) & (W * _ | po)))"),
    (3, Orders, "(linearisations($w, po & $r))"),
    (4, Orders, "(linearisations($w, 0))"),
    (3, Cross, "(generate_orders($w, [W]; $r; [R \\ W]; po))"),
    (2, Cross, "(generate_cos(co0 | po & $r))"),
    (1, Cross, "(cross(map (fun $0 -> {0, {$0}, {$0}^-1}) ([W]; po; [M] | [W]; rfe & $r)))"),
    (2, Orders, "(linearisations($w, po \\ $d))"),
    (2, Orders, "(linearisations($w, $d \\ id))"),
    (3, Listed, "{$r, $r}"),
    (2, Listed, "{0, po, po^-1 & loc}"),
    (2, Listed, "{loc & ext, [W]; po}"),
    (1, Listed, "{$r}"),
    (1, Listed, "(map (fun $0 -> {$0}) (rf & $r))"),
    (1, Listed, "(map (fun $0 -> [$0]; $r) (partition(M & $s)))"),
];

pub const FAMILIES: &[Rule] = &[
    (6, Cross, "(cross({$f, $f}))"),
    (2, Cross, "(cross({linearisations(W \\ IW, $r), linearisations(R \\ W, $r)}))"),
    (1, Cross, "(let $0 = $w in cross({linearisations($0, 0), linearisations($0, $r & id)}))"),
    (1, Cross, "(let $0 = $f in cross({$0, map (fun $1 -> «r1»$r) $0}))"),
    (1, Cross, "(cross(map (fun $0 -> «s0»linearisations($0, $r)) (partition(M \\ IW))))"),
    (1, Cross, "(cross(map (fun $0 -> {$0, $0^-1}) $f))"),
    (4, Map, "(map (fun $0 -> «r0»$r«») $f)"),
    (4, Map, "(map (fun $0 -> $0 | $r) $f)"),
    (2, Map, "(map (fun $0 -> $0 | (IW * M)) $f)"),
    (1, Map, "(map (fun $0 -> $0 | «r0»[IW]; $r«») $f)"),
    (1, Map, "(map (fun $0 -> $0 & $r) $f)"),
    (1, Algebra, "($f | $f)"),
    (1, Algebra, "($f \\ $f)"),
    (1, Algebra, "(let $0 = $f in $0 & ($0 | $f))"),
    (1, Algebra, "($r ++ $f)"),
    (1, Condition, "(match $f with || {} -> {$r} || _ ++ _ -> $f end)"),
    (1, Try, "(try map (fun $0 -> if $0 subset $r then fail(0) else $0) $f with $f)"),
    (
        7,
        Walk,
        "(let $4 = $f in let rec $0($1) = match $1 with || {} -> {} || $2 ++ $3 -> $m end in $0($4))",
    ),
    (
        7,
        Walk,
        "(let $4 = $f in let rec $0($5, $1) = match $1 with || {} -> $5 || $2 ++ $3 -> $a end \
         in $0($i, $4))",
    ),
    (
        2,
        Ordered,
        "(let rec $0($4, $1) = match $1 with || {} -> {} || $2 ++ $3 -> ($2 | $4) ++ $0([IW]; $r, $3) \
         end in $0(0, $f))",
    ),
];

/// What `$0` gives for the member `$2` and the rest `$3` of `$1`, which started as `$4`.
pub const MAPS: &[Rule] = &[
    (3, Walk, "($2 | $r) ++ $0($3)"),
    (1, Walk, "$0($3) | {$2}"),
    (1, Walk, "$2 ++ ($2^-1) ++ $0($3)"),
    (1, Walk, "$0($3) | $f"),
    (1, Walk, "$r ++ $0($3)"),
    (1, Walk, "$0($3)"),
    (3, Walk, "map (fun $6 -> $6 | $2) «r2»$f | $0($3)"),
    (2, Walk, "map (fun $6 -> $6 | $2) $4 | $0($3)"),
    (2, Walk, "map (fun $6 -> $6 | $2) $3 | $0($3)"),
    (1, Walk, "map (fun $6 -> $6 | $2) $1 | $0($3)"),
    (1, Walk, "$2 ++ map (fun $6 -> $6 | $2) ($0($3)) | $0($3)"),
    (2, Walk, "if $2 $= $r then $0($3) else $2 ++ $0($3)"),
    (1, Walk, "match $2 & $r with || {} -> $2 ++ $0($3) || _ ++ _ -> $0($3) end"),
    (1, Walk, "linearisations($w, $2) | $0($3)"),
    (1, Ordered, "{$2}"),
    (1, Ordered, "$2 ++ map (fun $6 -> $6 | $r) ($0($3))"),
    (1, Ordered, "match $3 with || {} -> {} || _ ++ _ -> $2 ++ $0($3) end"),
];

/// Likewise, with the accumulator `$5`.
pub const FOLDS: &[Rule] = &[
    (3, Walk, "$0(($2 | $r) ++ $5, $3)"),
    (1, Walk, "$2 ++ $0($5, $3)"),
    (1, Walk, "$0({}, $3) | {$2} | $5"),
    (2, Walk, "$0(map (fun $6 -> $6 | $2) «r2»$f | $5, $3)"),
    (1, Walk, "$0(map (fun $6 -> $6 | $2) $4 | $5, $3)"),
    (1, Walk, "$0(map (fun $6 -> $6 | $2) $5, $3)"),
    (2, Walk, "$0({}, $3) | {$2}"),
    (1, Walk, "$2 ++ $0({}, $3)"),
    (1, Walk, "$0($5 \\ {$2}, $3)"),
    (1, Walk, "$0((if $2 $= $r then $5 else $2 ++ $5), $3)"),
    (1, Ordered, "$0({$2}, $3)"),
    (1, Ordered, "$2 ++ $5"),
];

pub const ACCUMULATORS: &[Rule] = &[(4, Plain, "{}"), (1, Plain, "{0}"), (1, Plain, "$f")];

pub const COMPARISONS: &[Rule] = &[(3, Plain, "subset"), (1, Plain, "=")];

pub const TESTS: &[Rule] = &[
    (4, Plain, "acyclic $r"),
    (3, Plain, "acyclic (po | $r)"),
    (4, Plain, "irreflexive ($r; $r)"),
    (2, Plain, "irreflexive $r"),
    (3, Plain, "empty $r"),
    (3, Plain, "empty ($r \\ $r)"),
    (3, Plain, "empty (let $0 = $r and $1 = $r in $0 & $1)"),
    (3, Plain, "empty (let $0 = $r in $0 & ([$w]; $r))"),
    (3, Plain, "empty ([$w]; $r; [$w])"),
    (3, Negation, "empty ($d \\ $d)"),
    (2, Negation, "empty ($d \\ ($d \\ $d))"),
    (2, Values, "empty (($d \\ id) \\ different-values(M * M))"),
    (4, Plain, "irreflexive ($d; $d; $r)"),
    (2, Plain, "empty $s"),
    (2, Plain, "empty ($s \\ $s)"),
];

pub const STATEMENTS: &[Rule] = &[
    (10, Plain, "let $0 = $r‹r0›"),
    (3, Plain, "let $0 = $s‹s0›"),
    (3, Plain, "let $0 = $f‹f0›"),
    (1, Plain, "let ($0, $1) = ($r, $s)‹r0›‹s1›"),
    (2, Closure, "let rec $0 = $r | $r | $0; $0‹r0›"),
    (2, Monotone, "let rec $0 = $r | ($0; $r) | (($r; $0) \\ $r)‹r0›"),
    (1, Monotone, "let rec $0 = $r | [range($0)]; $r | $0; $0‹r0›"),
    (2, Mutual, "let rec $0 = $r | $1; $r and $1 = $0; $r | $r‹r0›‹r1›"),
    (1, Mutual, "let rec $0 = $s | range($1) and $1 = [$0]; $r | 0‹s0›‹r1›"),
    (1, Mutual, "let rec $0 = 0 | $1 and $1 = $2($0) and $2($3) = $r | $3; $r‹r0›‹r1›"),
    (2, NonMonotone, "let rec $0 = «r0»0 | $r | $r«»‹r0›"),
    (1, NonMonotone, "let rec $0 = «r0»«r1»0 | $r and $1 = ($r \\ $0) | $r«»‹r0›‹r1›"),
    (1, NonMonotone, "let rec $0 = «s0»$s \\ range([$0]; $r) | IW«»‹s0›"),
    (1, When, "let rec $0 = $r | $0; $r when irreflexive ($0; $r) as $1‹r0›"),
    (1, When, "let rec $0 = rf | $0; $r when ~empty ($0 \\ $r)‹r0›"),
    (20, Plain, "with $0 from $f‹r0›\nshow $0"),
    (2, Plain, "let $0 = $f\nwith $1 from $0\nwith $2 from $0‹r1›‹r2›"),
    (2, Monotone, "let rec $0 = $d | $0; $d‹r0›"),
    (1, OtherChoice, "with $0 from {$s, $s}‹s0›"),
    (1, OtherChoice, "with $0 from partition(M & $s)‹s0›"),
    (1, OtherChoice, "with $0 from {($r, $s), ($r, $s)}\nlet ($1, $2) = $0‹r1›‹s2›"),
    (1, OtherChoice, "with $0 from side\nlet $1 = match $0 with || 'one -> $r || _ -> $r end‹r1›"),
    (1, OtherChoice, "with $0 from {(fun $1 -> $1; $r), (fun $1 -> $r)}\nlet $2 = $0($r)‹r2›"),
    (1, OtherChoice, "with $0 from {$f, $f}\nwith $1 from $0‹r1›"),
    (
        1,
        OtherChoice,
        "with $0 from side\nmatch $0 with || 'one ->\n?$t\n|| 'other ->\nwith $1 from $f«r1»\n?$t\nend",
    ),
    (1, Procedure, "procedure $0($1) =«r1»\n?$t\nend«»\ncall $0($r)\ncall $0($r)"),
    (2, Procedure, "procedure $0($1) =«r1»\nwith $2 from $f«r2»\n?$t\n?$t\nend«»\ncall $0($r)"),
    (1, ForallStatement, "forall $0 in $f do«r0»\n?$t\nend"),
    (
        1,
        ForallStatement,
        "forall $0 in partition($w) do«s0»\nwith $1 from linearisations($0, $r)«r1»\n?$t\nend",
    ),
];

/// How a model starts.
pub const PRELUDES: &[Rule] =
    &[(3, Plain, ""), (1, Coherence, "include \"cos.cat\"\nlet $0 = co and $1 = fr‹r0›‹r1›")];
