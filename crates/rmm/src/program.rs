//! The graphs of all processes, as a [`finite::Program`]. Each node is a site.

use crate::control::{self, Node, NodeId};
use crate::effects::{MOST_WAYS, Runner, Way};
use crate::lexer::{self, Token};
use crate::scope::{self, Scope};
use crate::syntax::{self, Declaration, Effect};
use crate::{Error, MOST_VALUES, Result, macros, parser, rewrite};
use finite::{
    Action, Copies, Kind, Label, Local, Process, ProcessId, Role, Row, Step, Value, Values, Var,
    Variable,
};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use source::{Diagnostic, FileKind, Location, Site};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

/// A plain write of one process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    /// What names it.
    pub site: Site,
    /// The name of its process.
    pub process: String,
    /// Within a macro, the line there.
    pub line: u32,
    /// The statement, once it is locked.
    pub locked: String,
}

/// A control point.
struct Point {
    process: ProcessId,
    line: u32,
    /// Its edges lead to sites.
    node: Node,
}

/// An RMM program.
pub struct Program {
    file: String,
    source: Vec<u8>,
    /// The globals come first.
    variables: Vec<Variable>,
    domains: Vec<RangeInclusive<Value>>,
    globals: usize,
    /// Each with the domains of its registers.
    processes: Vec<(Process, Vec<RangeInclusive<Value>>)>,
    /// By site.
    points: Vec<Point>,
    forbidden: Vec<Row>,
    labels: Vec<String>,
    writes: Vec<Write>,
    locked: BTreeSet<Site>,
    /// A register that is dead holds 0.
    locals: IndexSet<(Site, Vec<Value>), FxBuildHasher>,
}

fn process_name(process: usize) -> String {
    format!("P{process}")
}

impl Program {
    /// Reads a file.
    ///
    /// # Errors
    /// It cannot be read, or is no program.
    pub fn load(path: &Path) -> std::result::Result<Program, Diagnostic> {
        Program::parse(&path.to_string_lossy(), FileKind::Rmm.read_bytes(path)?)
    }

    /// The same, of a text that goes by the name of a file.
    ///
    /// # Errors
    /// It is no program.
    pub fn parse(file: &str, source: Vec<u8>) -> std::result::Result<Program, Diagnostic> {
        FileKind::Rmm.check_size(file, source.len() as u64)?;
        let (variables, domains, processes, points, forbidden) = Default::default();
        let (labels, writes, locked, locals) = Default::default();
        let mut program = Program {
            file: file.to_owned(),
            source: Vec::new(),
            variables,
            domains,
            globals: 0,
            processes,
            points,
            forbidden,
            labels,
            writes,
            locked,
            locals,
        };
        match lexer::tokens(&source).and_then(|it| program.compile(&macros::expand(&it)?)) {
            Ok(()) => Ok(Program { source, ..program }),
            Err(Error(line, message)) => Err(Diagnostic::at(file, line, message)),
        }
    }

    fn declare<'a>(&mut self, data: &[Declaration<'a>], owner: &str) -> Result<scope::Names<'a>> {
        let names = scope::names(data, self.variables.len())?;
        for Declaration { name, initial, domain } in data {
            let (name, initial) = (format!("{owner}{}", name.text), initial.clone());
            let key = name.clone();
            self.variables.push(Variable { name, key, initial, most_values: MOST_VALUES });
            self.domains.push(domain.clone());
        }
        Ok(names)
    }

    fn compile(&mut self, tokens: &[Token]) -> Result<()> {
        let syntax = parser::parse(tokens)?;
        let globals = self.declare(&syntax.data, "")?;
        self.globals = globals.len();
        let has_many = syntax.processes.iter().any(|it| it.count.is_none());
        let mut locals = Vec::new();
        for (number, process) in syntax.instances().enumerate() {
            if let Some(first) = process.data.first().filter(|_| has_many) {
                return first.name.error("in a program with `process(*)`, all data is global");
            }
            locals.push(self.declare(&process.data, &format!("{}.", process_name(number)))?);
        }
        if let Some(row) = syntax.forbidden.iter().find(|it| it.len() != locals.len()) {
            let (width, processes) = (row.len(), locals.len());
            let has_many = syntax.processes.iter().any(|it| it.count.is_none());
            let hint =
                if has_many { "; for two of its copies, write a `process(*)` twice" } else { "" };
            return row[0].error(format!(
                "a forbidden row needs one column for each process: this has {width}, not {processes}{hint}"
            ));
        }
        self.forbidden = vec![Row::new(); syntax.forbidden.len()];
        let names = syntax.forbidden.iter().flatten().map(|it| it.text).filter(|it| *it != "*");
        let labels = IndexSet::<&str, FxBuildHasher>::from_iter(names);
        let label = |name: &str| labels.get_index_of(name).map(Label::at);
        for (number, process) in syntax.instances().enumerate() {
            let registers = scope::names(&process.registers, 0)?;
            let scope = Scope { process: number, globals: &globals, locals: &locals, registers };
            let mut graph = control::build(&scope, &process.registers, &process.text)?;
            for (row, columns) in self.forbidden.iter_mut().zip(&syntax.forbidden) {
                let name = columns[number];
                let Some(label) = label(name.text) else { continue };
                if !graph.labels.contains_key(name.text) {
                    return name
                        .error(format!("unknown label `{}` of process {number}", name.text));
                }
                row.push((ProcessId::at(number), label));
            }
            for (name, node) in &graph.labels {
                graph.nodes[node.index()].labels.extend(label(name));
            }
            self.add(process, graph, tokens);
        }
        self.labels = labels.iter().map(|&it| it.to_owned()).collect();
        Ok(())
    }

    fn add(&mut self, process: &syntax::Process, graph: control::Graph, tokens: &[Token]) {
        let (id, first) = (ProcessId::at(self.processes.len()), self.points.len());
        let name = process_name(id.index());
        for mut node in graph.nodes {
            node.edges.iter_mut().for_each(|it| it.to = NodeId::at(first + it.to.index()));
            let (site, words) = (Site(self.points.len() as u32), &tokens[node.span.clone()]);
            if node.edges.iter().any(|it| it.kind == Kind::Write) {
                let (process, locked) = (name.clone(), rewrite::locked(words));
                self.writes.push(Write { site, process, line: words[0].line, locked });
            }
            self.points.push(Point { process: id, line: words[0].line, node });
        }
        let registers = process.registers.iter().map(|it| *it.initial.start()).collect();
        let start = self.local(Site((first + graph.start.index()) as u32), registers);
        let copies = if process.count.is_some() { Copies::One } else { Copies::Many };
        let domains = process.registers.iter().map(|it| it.domain.clone()).collect();
        self.processes.push((Process { name, copies, start }, domains));
    }

    fn local(&mut self, site: Site, mut registers: Vec<Value>) -> Local {
        let live = &self.points[site.0 as usize].node.live;
        registers.iter_mut().zip(live).for_each(|(value, &is_live)| *value *= Value::from(is_live));
        Local::at(self.locals.insert_full((site, registers)).0)
    }

    fn point(&self, local: Local) -> &Point {
        &self.points[self.locals[local.index()].0.0 as usize]
    }

    /// The plain writes, by process.
    pub fn writes(&self) -> &[Write] {
        &self.writes
    }

    /// From now on these of them are locked, and no others.
    pub fn lock(&mut self, writes: &BTreeSet<Site>) {
        self.locked.clone_from(writes);
    }

    /// The program's text, with these of them locked.
    pub fn text_with_locked(&self, writes: &BTreeSet<Site>) -> Vec<u8> {
        let place = |site: &Site| {
            let point = &self.points[site.0 as usize];
            (point.process, point.node.span.start)
        };
        rewrite::text(&self.source, &writes.iter().map(place).collect())
            .expect("the text has been parsed before")
    }
}

impl finite::Program for Program {
    fn roots(&self) -> Vec<ProcessId> {
        (0..self.processes.len()).map(ProcessId::at).collect()
    }

    fn process(&self, process: ProcessId) -> &Process {
        &self.processes[process.index()].0
    }

    fn variable(&self, var: Var) -> &Variable {
        &self.variables[var.index()]
    }

    fn steps(
        &mut self,
        local: Local,
        values: &mut Values,
    ) -> std::result::Result<Vec<Step>, Diagnostic> {
        let ((site, registers), point) = (&self.locals[local.index()], self.point(local));
        let (site, mut found) = (*site, Vec::new());
        let mut runner = Runner {
            variables: &self.variables,
            domains: &self.domains,
            register_domains: &self.processes[point.process.index()].1,
            globals: self.globals,
            values,
        };
        for edge in &point.node.edges {
            let start = Way { registers: registers.clone(), ..Way::default() };
            let ways = runner.run(&edge.deeds, vec![start]).ok_or_else(|| {
                let message = format!("this step can go more than {MOST_WAYS} ways");
                Diagnostic::at(&self.file, point.line, message)
            })?;
            for Way { registers, reads, writes } in ways {
                let kind = match edge.kind {
                    Kind::Read if reads.is_empty() => Kind::Local,
                    Kind::Write if self.locked.contains(&site) => Kind::Locked,
                    kind => kind,
                };
                let role = match edge.deeds[..] {
                    [Effect::Open(register)] => Role::Choice(registers[register.index()]),
                    _ => Role::Plain,
                };
                found.push((Action { kind, reads, writes }, role, Site(edge.to.0), registers));
            }
        }
        let steps = found.into_iter().map(|(action, role, to, registers)| Step {
            action,
            to: self.local(to, registers),
            site,
            role,
        });
        Ok(steps.collect())
    }

    fn forbidden(&self) -> &[Row] {
        &self.forbidden
    }

    fn labels(&self) -> &[String] {
        &self.labels
    }

    fn labels_at(&self, local: Local) -> &[Label] {
        &self.point(local).node.labels
    }

    fn site(&self, local: Local) -> Site {
        self.locals[local.index()].0
    }

    fn locate(&self, site: Site) -> Option<Location> {
        let line = self.points.get(site.0 as usize)?.line;
        Some(Location { file: self.file.clone(), line, function: None })
    }
}
