//! Rules, start states and invariants, and the rulesets and aliases around them.

use super::expressions::never_holds;
use super::*;

impl Parser {
    pub(super) fn rule(&mut self, context: &Context) -> Parsed<()> {
        if let Some((property, condition)) = self.property(Category::Invariant)? {
            self.program.claims.push(Claim { property, context: context.clone(), condition });
        } else {
            match self.fixed() {
                "rule" | "startstate" => self.scoped(|parser| parser.transition(context))?,
                "ruleset" | "alias" => self.scoped(|parser| parser.group(context.clone()))?,
                _ => return self.expected("a declaration or a rule"),
            }
        }
        self.semicolons();
        Ok(())
    }

    fn group(&mut self, mut context: Context) -> Parsed<()> {
        let construct = self.fixed();
        self.next += 1;
        if construct == "alias" {
            context.aliases.extend(self.aliases()?);
        } else {
            self.parameter(&mut context)?;
            while self.semicolons() {
                self.parameter(&mut context)?;
            }
        }
        self.expect("do")?;
        while !self.fixed().starts_with("end") {
            self.rule(&context)?;
        }
        self.end(construct)
    }

    /// Rumur makes the parameters of all rulesets around a rule those of one function in C.
    fn parameter(&mut self, context: &mut Context) -> Parsed<()> {
        let (line, parameter) = (self.line(), self.quantifier()?);
        let name = |it: &Quantifier| &self.program[it.variable].name;
        if context.parameters.iter().any(|outer| name(outer) == name(&parameter)) {
            let name = name(&parameter);
            return refuse(
                line,
                format!("an outer ruleset has a parameter `{name}` too: rename one"),
            );
        }
        context.parameters.push(parameter);
        Ok(())
    }

    /// Whether `==>` comes before anything that no guard can have.
    fn has_guard(&self) -> bool {
        let decisive = self.tokens[self.next..].iter().find_map(|it| match it.word {
            Word::Fixed(word @ ("==>" | "begin" | "rule" | "startstate" | ";")) => Some(word),
            _ => None,
        });
        decisive == Some("==>")
    }

    fn transition(&mut self, context: &Context) -> Parsed<()> {
        let (start, line, construct) = (self.here(), self.line(), self.fixed());
        let is_start = construct == "startstate";
        self.next += 1;
        let (name, label) = self.label();
        let mut guard = None;
        if !is_start && self.has_guard() {
            guard = Some(self.condition()?);
            self.expect("==>")?;
        }
        let locals = self.declarations(|| Role::Local)?;
        let has_begin = self.eat("begin");
        let body_start = self.behind();
        let body = self.disabled_if(guard.as_ref().is_some_and(never_holds), Self::statements)?;
        self.end(construct)?;
        let (context, span) = (context.clone(), start..self.behind());
        let rule = Rule {
            name,
            is_start,
            context,
            guard,
            locals,
            body,
            span,
            label,
            has_begin,
            body_start,
            line,
        };
        self.program.rules.push(rule);
        Ok(())
    }
}
