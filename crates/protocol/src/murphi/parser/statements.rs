//! Statements, and the marks among them.

use super::expressions::{constant, never_holds};
use super::*;

impl Parser {
    fn is_end_of_block(&self) -> bool {
        let word = self.fixed();
        word.starts_with("end")
            || matches!(word, "else" | "elsif" | "case")
            || self.token().word == Word::End
    }

    pub(super) fn statements(&mut self) -> Parsed<Vec<Stmt>> {
        let mut all = Vec::new();
        while !self.is_end_of_block() {
            let line = self.line();
            all.push(Stmt { kind: self.scoped(Self::statement)?, line });
            if !self.semicolons() && !self.is_end_of_block() {
                return self.expected("`;`");
            }
        }
        Ok(all)
    }

    /// `do ... end`
    fn block(&mut self, construct: &str) -> Parsed<Vec<Stmt>> {
        self.expect("do")?;
        let body = self.statements()?;
        self.end(construct).map(|()| body)
    }

    fn statement(&mut self) -> Parsed<StmtKind> {
        if self.is_name() {
            return self.assignment_or_call();
        }
        if let Some((property, condition)) = self.property(Category::Assertion)? {
            return Ok(StmtKind::Property(property, condition));
        }
        let (first, start, word) = (self.next, self.here(), self.fixed());
        self.next += 1;
        Ok(match word {
            "alias" => StmtKind::Alias(self.aliases()?, self.block("alias")?),
            "for" => StmtKind::For(self.quantifier()?, self.block("for")?),
            "while" => StmtKind::While(self.condition()?, self.block("while")?),
            "if" => self.branches()?,
            "switch" => self.cases()?,
            "clear" => StmtKind::Clear(self.expression()?),
            "undefine" => StmtKind::Undefine(self.expression()?),
            "return" if self.is_end_of_block() || self.fixed() == ";" => StmtKind::Return(None),
            "return" => StmtKind::Return(Some(self.expression()?)),
            "put" => {
                if self.label().0.is_none() {
                    self.expression()?;
                }
                // Its output would land in the middle of Rumur's.
                self.program.replacements.push((start..self.behind(), "assert true".to_owned()));
                StmtKind::Put
            }
            _ => {
                self.next = first;
                return self.expected("a statement");
            }
        })
    }

    fn assignment_or_call(&mut self) -> Parsed<StmtKind> {
        let (start, line, name) = (self.here(), self.line(), self.name()?);
        if let Some(mark) = mark_named(&name) {
            return self.mark(mark, start, line);
        }
        if let Some(Meaning::Routine(routine)) = self.meaning(&name) {
            return self.call(routine, line).map(StmtKind::Call);
        }
        let target = self.named(&name, line)?;
        self.expect(":=")?;
        Ok(StmtKind::Assign(target, self.expression()?))
    }

    fn mark(&mut self, mark: Mark, start: usize, line: u32) -> Parsed<StmtKind> {
        self.expect("(")?;
        let (head, arguments) = (start..self.behind(), self.list(")")?);
        let wanted: &[&str] =
            if mark == Mark::Fence { &["core"] } else { &["core", "address", "value"] };
        if arguments.len() != wanted.len() {
            return refuse(line, format!("write `{}({})`", mark.procedure(), wanted.join(", ")));
        }
        let types = arguments.iter().map(|it| it.ty).collect();
        self.program.sites.push(Site { mark, types, is_disabled: self.is_disabled, head, line });
        Ok(StmtKind::Mark(SiteId(self.program.sites.len() - 1), arguments))
    }

    fn branches(&mut self) -> Parsed<StmtKind> {
        let (mut arms, mut is_taken) = (Vec::new(), false);
        loop {
            let condition = if arms.is_empty() || self.eat("elsif") {
                self.condition().and_then(|it| self.expect("then").map(|()| it))?
            } else if self.eat("else") {
                constant(1, TypeId::BOOLEAN, self.line())
            } else {
                return self.end("if").map(|()| StmtKind::If(arms));
            };

            let body = self.disabled_if(is_taken || never_holds(&condition), Self::statements)?;
            is_taken |= condition.constant() == Some(1);
            arms.push((condition, body));
        }
    }

    fn cases(&mut self) -> Parsed<StmtKind> {
        let (subject, mut arms) = (self.expression()?, Vec::new());
        while self.eat("case") {
            arms.push((self.list(":")?, self.statements()?));
        }
        if self.eat("else") {
            arms.push((Vec::new(), self.statements()?));
        }
        self.end("switch").map(|()| StmtKind::Switch(subject, arms))
    }

    /// Declares them in the current scope.
    pub(super) fn aliases(&mut self) -> Parsed<Vec<VariableId>> {
        let mut all = Vec::new();
        while self.is_name() {
            let (line, names, target) = (self.line(), self.names()?, self.expression()?);
            for name in names {
                all.push(self.add_variable(name, target.ty, Role::Alias(target.clone()), line)?);
            }
            self.semicolons();
        }
        Ok(all)
    }

    /// A property, if one comes. `asserted` is what `assert` and `invariant` are in this place.
    pub(super) fn property(&mut self, asserted: Category) -> Parsed<Option<(PropertyId, Expr)>> {
        let (start, line) = (self.here(), self.line());
        let category = match self.fixed() {
            "assert" | "invariant" => asserted,
            "error" if asserted == Category::Assertion => Category::Error,
            "assume" => Category::Assumption,
            "cover" => Category::Cover,
            "liveness" => Category::Liveness,
            _ => return Ok(None),
        };
        self.next += 1;
        let (mut name, mut label) = self.label();
        let condition = match category {
            Category::Error => constant(0, TypeId::BOOLEAN, line),
            _ => self.condition()?,
        };
        if name.is_none() {
            (name, label) = self.label();
        }
        let span = start..self.behind();
        self.program.properties.push(Property { category, name, label, span, line });
        Ok(Some((PropertyId(self.program.properties.len() - 1), condition)))
    }
}
