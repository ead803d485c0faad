//! A protocol in product with a monitor, as Murphi for Rumur.
//!
//! The product is the user's text with edits, and none adds or drops a line, so Rumur's places are
//! the user's. Marks become calls of the monitor, and rules and properties get names that say which
//! they are.

mod monitor;

use crate::Protocol;
use crate::axioms::Model;
use crate::class::nodes;
use crate::murphi::*;

/// The most stores of one core that may be between their marks and their commits.
pub const MOST_WAITING: usize = 15;

/// The parameter by which a monitor picks a core.
pub const PICK: &str = "weakmem_pick";

/// One search of Rumur's. Each has a monitor, in the file of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// The model's own properties, deadlocks, and whether all marks are reached.
    Progress,
    /// A cheap proof for a protocol in which no load is ever stale.
    Timely,
    /// The patterns of the model.
    Patterns,
    /// The model's own checks on values, in the runs that the other monitors leave out too.
    Values,
}

/// A name in the product, by which Rumur's output is traced back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Rule(RuleId),
    Property(PropertyId),
    Site(SiteId),
    /// A core's loads or stores of an address. `None` is any value of a scalarset.
    Access(Mark, Option<i64>, Option<i64>),
    /// Where cores and addresses are one scalarset: those of the core's own address, or of another.
    Kin(Mark, bool),
    Cycle,
    /// The arguments of a mark cannot be right. The replay says why.
    Misuse,
    Untimely,
    Stuck,
    Waits,
}

pub struct Product {
    pub text: String,
    /// A label is spelled as the reserved prefix and its index.
    labels: Vec<Label>,
}

impl Product {
    /// The first label in a message of Rumur's.
    pub fn label(&self, message: &str) -> Option<Label> {
        let (_, rest) = message.split_once(RESERVED)?;
        let digits = rest.split(|it: char| !it.is_ascii_digit()).next()?;
        self.labels.get(digits.parse::<usize>().ok()?).copied()
    }
}

struct Builder<'a> {
    protocol: &'a Protocol,
    pass: Pass,
    labels: Vec<Label>,
    edits: Vec<(Span, String)>,
}

pub fn build(protocol: &Protocol, model: Model, pass: Pass) -> Product {
    let (program, signature) = (&protocol.program, &protocol.signature);
    let mut builder = Builder { protocol, pass, labels: Vec::new(), edits: Vec::new() };
    let monitor = builder.monitor(model);
    builder.insert(program.first_use.unwrap_or(0), monitor);
    builder.edits.extend(program.replacements.iter().cloned());
    let count = match pass {
        Pass::Progress => 1,
        Pass::Timely | Pass::Patterns => 2,
        Pass::Values => signature.checked_values.unwrap_or(2),
    };
    let last = signature.initial.saturating_add(count as i64 - 1);
    let values = format!("{}..{last}", signature.initial);
    builder.edits.push((program[signature.value].span.clone(), values));
    builder.rules();
    builder.properties();
    builder.sites();
    if pass == Pass::Patterns {
        builder.pass_the_pick();
    }
    Product { text: apply(&protocol.text, builder.edits), labels: builder.labels }
}

impl Builder<'_> {
    fn insert(&mut self, at: usize, text: String) {
        self.edits.push((at..at, text));
    }

    /// With its quotes.
    fn spell(&mut self, label: Label) -> String {
        self.labels.push(label);
        format!("\"{RESERVED}{}\"", self.labels.len() - 1)
    }

    fn name(&self, ty: TypeId) -> &str {
        self.protocol.program[ty].name.as_deref().unwrap_or_default()
    }

    fn is_storing(&self, node: Node) -> bool {
        let Protocol { program, signature, .. } = self.protocol;
        match node {
            Node::Stmt(Stmt { kind: StmtKind::Mark(it, _), .. }) => {
                program[*it].mark == Mark::Store
            }
            _ => node.call().is_some_and(|call| signature.storing[call.routine.0]),
        }
    }

    fn rules(&mut self) {
        let Protocol { program, signature, .. } = self.protocol;
        for (id, rule) in program.rules.iter().enumerate() {
            let picks = match self.pass {
                Pass::Progress => rule.is_start,
                Pass::Timely | Pass::Values => false,
                Pass::Patterns => nodes(program, &rule.body).any(|node| self.is_storing(node)),
            };
            if picks {
                self.insert(
                    rule.span.start,
                    format!("ruleset {PICK}: {} do", self.name(signature.core)),
                );
                self.insert(rule.span.end, "end".to_owned());
            }
            let label = self.spell(Label::Rule(RuleId(id)));
            self.edits.push((rule.label.clone(), label));
            // Without it, Rumur takes a call at the start of a body for a guard.
            if !rule.has_begin {
                self.insert(rule.body_start, "begin".to_owned());
            }
            if rule.is_start {
                let parameters = rule.context.parameters.iter().map(|it| &program[it.variable]);
                for value in parameters.filter(|it| it.ty == signature.value) {
                    let assumption = format!("assume {} = {};", value.name, signature.initial);
                    self.insert(rule.body_start, assumption);
                }
                let pick = if picks { PICK } else { "" };
                self.insert(rule.body_start, format!("{RESERVED}start({pick});"));
            } else if self.pass == Pass::Progress {
                self.insert(rule.body_start, format!("{RESERVED}step();"));
            }
        }
    }

    fn properties(&mut self) {
        for (id, property) in self.protocol.program.properties.iter().enumerate() {
            // The other monitors leave runs out, which may be those that these two need.
            let needs_all_runs = matches!(property.category, Category::Cover | Category::Liveness);
            if needs_all_runs && self.pass != Pass::Progress {
                self.edits.push((property.span.clone(), "assert true".to_owned()));
            } else {
                let label = self.spell(Label::Property(PropertyId(id)));
                self.edits.push((property.label.clone(), label));
            }
        }
    }

    fn sites(&mut self) {
        for (id, site) in self.protocol.program.sites.iter().enumerate() {
            let mut call = site.mark.procedure().replace("mark_", RESERVED) + "(";
            if self.pass == Pass::Patterns && site.mark == Mark::Store {
                call += &format!("{PICK},");
            }
            if self.pass == Pass::Progress && !site.is_disabled {
                call = format!("cover {} true; {call}", self.spell(Label::Site(SiteId(id))));
            }
            self.edits.push((site.head.clone(), call));
        }
    }

    /// From each rule down to its store, as one more parameter of the routines between them.
    fn pass_the_pick(&mut self) {
        let Protocol { program, signature, .. } = self.protocol;
        for (routine, _) in program.routines.iter().zip(&signature.storing).filter(|it| *it.1) {
            self.insert(routine.open, format!("{PICK}: {};", self.name(signature.core)));
        }
        let calls = program.roots().flat_map(|it| it.descendants(program)).filter_map(Node::call);
        for call in calls.filter(|call| signature.storing[call.routine.0]) {
            self.insert(call.open, format!("{PICK},"));
        }
    }
}

/// Insertions at one place keep their order. An edit inside a replaced part is dropped.
fn apply(text: &str, mut edits: Vec<(Span, String)>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
    let (mut result, mut done) = (String::new(), 0);
    for (span, new) in edits {
        if span.start >= done {
            let newlines = "\n".repeat(text[span.clone()].matches('\n').count());
            result.extend([&text[done..span.start], " ", &new, " ", &newlines]);
            done = span.end;
        }
    }
    result + &text[done..] + "\n"
}
