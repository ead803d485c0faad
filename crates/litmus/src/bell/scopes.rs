//! `scopes: (system (cta P0 P1) (cta P2))`: relations between the events of threads that share
//! a scope. `levels:` has the same form, but relates only the threads that a node lists itself.

use super::{label, members, name};
use crate::Program;
use crate::format::Cursor;
use graph::Declarations;
use source::{Diagnostic, Nesting};
use std::collections::BTreeSet;

/// How deeply a tree may nest.
const DEEPEST: u32 = 64;

#[derive(Debug)]
struct Tree {
    tag: String,
    below: Forest,
}

#[derive(Debug)]
pub(super) struct Forest {
    threads: Vec<usize>,
    trees: Vec<Tree>,
    line: u32,
}

/// The program, as classes of threads are added to it.
struct Classes<'a> {
    program: &'a mut Program,
    bell: &'a Declarations,
    count: u32,
}

impl Forest {
    pub fn parse(cursor: &mut Cursor) -> Result<Forest, Diagnostic> {
        Forest::parse_at(cursor, Nesting::new(DEEPEST))
    }

    fn parse_at(cursor: &mut Cursor, nesting: Nesting) -> Result<Forest, Diagnostic> {
        let mut forest = Forest { threads: Vec::new(), trees: Vec::new(), line: cursor.line() };
        loop {
            if let Ok(thread) = cursor.peek().trim_start_matches('P').parse() {
                cursor.take();
                forest.threads.push(thread);
            } else if cursor.eat("(") {
                let tag = name(cursor, "the name of a scope")?;
                forest
                    .trees
                    .push(Tree { tag, below: Forest::parse_at(cursor, cursor.inside(nesting)?)? });
                cursor.expect(")")?;
            } else {
                return Ok(forest);
            }
        }
    }

    fn all_threads(&self) -> Vec<usize> {
        let below = self.trees.iter().flat_map(|tree| tree.below.all_threads());
        self.threads.iter().copied().chain(below).collect()
    }

    /// Scopes that the tree leaves out are filled in: one above each node that lacks it, and one
    /// for each thread below a leaf. All threads share the widest.
    pub fn add_scopes(&self, program: &mut Program, bell: &Declarations) -> Result<(), Diagnostic> {
        let mut classes = Classes { program, bell, count: 0 };
        let mut widest = members(bell, "scopes").iter().filter(|it| wider(bell, it).is_none());
        let (Some(root), None) = (widest.next(), widest.next()) else {
            let message = "the bell file must declare `scopes`, and order them under one widest";
            return Err(classes.error(self.line, message));
        };
        let whole = match (&self.threads[..], &self.trees[..]) {
            ([], [only]) if only.tag == *root => &only.below,
            _ => self,
        };
        classes.add(root, &whole.all_threads(), whole.line)?;
        classes.within(root, whole)
    }

    pub fn add_levels(
        &self,
        program: &mut Program,
        bell: &Declarations,
        names: &BTreeSet<String>,
    ) -> Result<(), Diagnostic> {
        let mut classes = Classes { program, bell, count: 0 };
        if names.contains("next-level") {
            return Err(classes.error(self.line, "the relation `next-level` is not supported"));
        } else if !self.threads.is_empty() {
            return Err(classes.error(self.line, "each thread must stand in a level"));
        }
        classes.levels(members(bell, "levels"), self)
    }
}

fn wider<'a>(bell: &'a Declarations, scope: &str) -> Option<&'a String> {
    bell.wider.iter().find(|pair| pair.0 == scope).map(|pair| &pair.1)
}

impl Classes<'_> {
    fn error(&self, line: u32, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(&self.program.file, line, message)
    }

    /// Relates all events of some threads.
    fn add(&mut self, relation: &str, threads: &[usize], line: u32) -> Result<(), Diagnostic> {
        let class = (label(&mut self.program.classes, relation), self.count);
        self.count += 1;
        for &thread in threads {
            let Some(paths) = self.program.threads.get_mut(thread) else {
                return Err(self.error(line, format!("the test has no thread P{thread}")));
            };
            let events = paths.iter_mut().flat_map(|path| &mut path.events);
            events.for_each(|event| event.classes.push(class));
        }
        Ok(())
    }

    /// Adds the scopes below one instance of `scope`.
    fn within(&mut self, scope: &str, forest: &Forest) -> Result<(), Diagnostic> {
        let bell = self.bell;
        for Tree { tag, below } in &forest.trees {
            if !members(bell, "scopes").contains(tag) {
                let message =
                    format!("unknown scope `{tag}`: it is not in the bell file's `scopes`");
                return Err(self.error(below.line, message));
            }
            let upwards = std::iter::successors(Some(tag), |it| wider(bell, it));
            let upwards: Vec<_> = upwards.take(bell.wider.len() + 1).collect();
            let Some(between @ 1..) = upwards.iter().position(|it| *it == scope) else {
                let message = format!("the scope `{tag}` is not narrower than `{scope}`");
                return Err(self.error(below.line, message));
            };
            let threads = below.all_threads();
            upwards[..between].iter().try_for_each(|it| self.add(it, &threads, below.line))?;
            self.within(tag, below)?;
        }
        forest.threads.iter().try_for_each(|&thread| self.alone(scope, thread, forest.line))
    }

    /// Gives a thread an instance of its own of each scope below `scope`.
    fn alone(&mut self, scope: &str, thread: usize, line: u32) -> Result<(), Diagnostic> {
        let (pairs, mut scope) = (&self.bell.wider, scope);
        for _ in pairs {
            let mut narrower = pairs.iter().filter(|pair| pair.1 == scope);
            match (narrower.next(), narrower.next()) {
                (None, _) => break,
                (Some(only), None) => scope = &only.0,
                _ => {
                    let message = format!("say which scope below `{scope}` P{thread} is in");
                    return Err(self.error(line, message));
                }
            }
            self.add(scope, &[thread], line)?;
        }
        Ok(())
    }

    /// The last of `levels` is that of the forest's roots.
    fn levels(&mut self, levels: &[String], forest: &Forest) -> Result<(), Diagnostic> {
        for Tree { tag, below } in &forest.trees {
            let Some((_, lower)) = levels.split_last().filter(|split| split.0 == tag) else {
                let message = format!("the bell file's `levels` do not have `{tag}` at this depth");
                return Err(self.error(below.line, message));
            };
            self.add(tag, &below.threads, below.line)?;
            self.levels(lower, below)?;
        }
        Ok(())
    }
}
