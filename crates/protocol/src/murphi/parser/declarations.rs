//! Constants, types, variables and routines.

use super::*;

impl Parser {
    pub(super) fn is_declaration(&self) -> bool {
        matches!(self.fixed(), "const" | "type" | "var")
    }

    /// Gives the variables among them.
    pub(super) fn declarations(&mut self, role: fn() -> Role) -> Parsed<Vec<VariableId>> {
        let mut variables = Vec::new();
        while self.is_declaration() {
            let section = self.fixed();
            self.next += 1;
            while self.is_declared() {
                let (line, names) = (self.line(), self.names()?);
                match section {
                    "const" => self.constants(&names, line)?,
                    "type" => self.types(&names, line)?,
                    _ => variables.extend(self.variables(names, role, line)?),
                }
                self.semicolons();
            }
        }
        Ok(variables)
    }

    /// Whether a name comes that does not begin a statement.
    pub(super) fn is_declared(&self) -> bool {
        self.is_name()
            && !matches!(self.tokens[self.next + 1].word, Word::Fixed(":=" | "[" | "." | "("))
    }

    /// `a, b:`
    pub(super) fn names(&mut self) -> Parsed<Vec<String>> {
        let mut names = vec![self.name()?];
        while self.eat(",") && self.is_name() {
            names.push(self.name()?);
        }
        self.expect(":").map(|()| names)
    }

    fn constants(&mut self, names: &[String], line: u32) -> Parsed<()> {
        let start = self.here();
        let (mut value, ty) = self.constant()?;
        let is_global = self.scopes.len() == 1;
        let defined = self.defines.extract_if(.., |it| is_global && names.contains(&it.0)).last();
        if let Some((name, text)) = defined {
            let given = match self.program[ty].shape {
                Shape::Enum(ref members) => {
                    members.iter().position(|it| *it == text).map(|at| at as i64)
                }
                _ => text.parse::<i32>().ok().map(i64::from),
            };
            let Some(given) = given.filter(|_| names.len() == 1) else {
                let old = self.program.spell(ty, value);
                let message = format!(
                    "-D {name}: this needs a constant that is declared alone, and a value like its \
                     own, as in -D {name}={old}"
                );
                return refuse(line, message);
            };
            value = given;
            self.program.replacements.push((start..self.behind(), self.program.spell(ty, value)));
        }
        names.iter().try_for_each(|name| self.declare(name, Meaning::Constant(value, ty), line))
    }

    fn constant(&mut self) -> Parsed<(i64, TypeId)> {
        let expr = self.expression()?;
        match expr.constant() {
            Some(value) => Ok((value, expr.ty)),
            None => refuse(expr.line, "expected a constant"),
        }
    }

    fn types(&mut self, names: &[String], line: u32) -> Parsed<()> {
        let ty = self.type_expression()?;
        for name in names {
            let declared = &mut self.program.types[ty.0];
            if declared.name.is_none() && self.scopes.len() == 1 {
                declared.name = Some(name.clone());
            } else {
                declared.renamed = Some(line);
            }
            if let Some(Meaning::Type(hidden)) = self.meaning(name) {
                self.program.types[hidden.0].renamed = Some(line);
            }
            self.declare(name, Meaning::Type(ty), line)?;
        }
        Ok(())
    }

    fn variables(
        &mut self,
        names: Vec<String>,
        role: fn() -> Role,
        line: u32,
    ) -> Parsed<Vec<VariableId>> {
        let ty = self.type_expression()?;
        names.into_iter().map(|name| self.add_variable(name, ty, role(), line)).collect()
    }

    pub(super) fn add_variable(
        &mut self,
        name: String,
        ty: TypeId,
        role: Role,
        line: u32,
    ) -> Parsed<VariableId> {
        let (id, cell) = (VariableId(self.program.variables.len()), self.program.cells);
        self.program.cells += self.program[ty].cells;
        if self.program.cells > MOST_CELLS {
            return refuse(line, format!("the variables hold more than {MOST_CELLS} values"));
        }
        self.declare(&name, Meaning::Variable(id), line)?;
        self.program.variables.push(Variable { name, ty, role, cell });
        Ok(id)
    }

    /// A type whose text began at the token `first`.
    pub(super) fn add_type(&mut self, shape: Shape, first: usize) -> Parsed<TypeId> {
        let (program, line) = (&self.program, self.tokens[first].line);
        let cells = match &shape {
            Shape::Record(fields) => fields.iter().map(|it| program[it.1].cells).sum(),
            Shape::Array { index, element } => {
                program.count(*index).saturating_mul(program[*element].cells.max(1))
            }
            _ => 1,
        };
        if !(1..=MOST_CELLS).contains(&cells) {
            return refuse(line, format!("a type must hold from 1 to {MOST_CELLS} values"));
        }
        let height = match &shape {
            Shape::Record(fields) => {
                1 + fields.iter().map(|it| self.heights[it.1.0]).max().unwrap_or(0)
            }
            Shape::Array { element, .. } => 1 + self.heights[element.0],
            _ => 0,
        };
        if height > MOST_DEPTH {
            return refuse(line, TooDeep(MOST_DEPTH).to_string());
        }
        self.heights.push(height);
        if let Shape::Record(fields) = &shape {
            let (record, mut before) = (TypeId(program.types.len()), 0);
            for (name, ty) in fields {
                self.fields.entry((record, name.clone())).or_insert((before, *ty));
                before += program[*ty].cells;
            }
        }
        let span = self.tokens[first].span.start..self.behind();
        self.program.types.push(Type { shape, name: None, renamed: None, cells, span, line });
        Ok(TypeId(self.program.types.len() - 1))
    }

    pub(super) fn type_expression(&mut self) -> Parsed<TypeId> {
        if self.eat("boolean") {
            return Ok(TypeId::BOOLEAN);
        }
        if let Word::Name(name) = &self.token().word
            && let Some(Meaning::Type(ty)) = self.meaning(name)
        {
            self.next += 1;
            return Ok(ty);
        }
        let first = self.next;
        let shape = self.nested(Self::shape)?;
        self.add_type(shape, first)
    }

    /// The same, where it may not be a record or an array.
    pub(super) fn simple_type(&mut self) -> Parsed<TypeId> {
        let (line, ty) = (self.line(), self.type_expression()?);
        match self.program.limits(ty) {
            Some(_) => Ok(ty),
            None => refuse(line, "expected a range, an enum or a scalarset"),
        }
    }

    fn shape(&mut self) -> Parsed<Shape> {
        let line = self.line();
        if let word @ ("union" | "real") = self.fixed() {
            return refuse(line, format!("Rumur does not support `{word}` types"));
        }
        if matches!(&self.token().word, Word::Name(it) if it.eq_ignore_ascii_case("multiset")) {
            return refuse(line, "Rumur does not support `multiset` types");
        }
        if self.eat("enum") {
            return self.enumeration();
        }
        if self.eat("record") {
            let mut fields = Vec::new();
            while self.is_name() {
                let (names, ty) = (self.names()?, self.type_expression()?);
                fields.extend(names.into_iter().map(|name| (name, ty)));
                self.semicolons();
            }
            return self.end("record").map(|()| Shape::Record(fields));
        }
        if self.eat("array") {
            self.expect("[")?;
            let index = self.simple_type()?;
            self.expect("]")?;
            self.expect("of")?;
            return Ok(Shape::Array { index, element: self.type_expression()? });
        }
        let shape = if self.eat("scalarset") {
            self.expect("(")?;
            let count = self.constant()?.0;
            self.expect(")")?;
            (count > 0).then_some(Shape::Scalarset(count))
        } else {
            let low = self.constant()?.0;
            self.expect("..")?;
            let high = self.constant()?.0;
            (low <= high).then_some(Shape::Range(low, high))
        };
        shape.map_or_else(|| refuse(line, "this type has no values"), Ok)
    }

    fn enumeration(&mut self) -> Parsed<Shape> {
        let (ty, mut members) = (TypeId(self.program.types.len()), Vec::new());
        self.expect("{")?;
        while members.is_empty() || self.eat(",") && self.is_name() {
            let (line, name) = (self.line(), self.name()?);
            self.declare(&name, Meaning::Constant(members.len() as i64, ty), line)?;
            members.push(name);
        }
        self.expect("}").map(|()| Shape::Enum(members))
    }

    /// A procedure or a function, after the keyword that began at `start`.
    pub(super) fn routine(&mut self, start: usize) -> Parsed<()> {
        let (line, name) = (self.line(), self.name()?);
        let is_mark = mark_named(&name).is_some();
        if !is_mark {
            self.declare(&name, Meaning::Unfinished, line)?;
        }
        let routine = self.scoped(|parser| parser.definition(name.clone()))?;
        self.semicolons();
        if !is_mark {
            let id = RoutineId(self.program.routines.len());
            self.program.routines.push(routine);
            return self.declare(&name, Meaning::Routine(id), line);
        }
        // An empty declaration lets the same file run in Rumur alone.
        if !routine.body.is_empty() {
            return refuse(
                line,
                format!("`{name}` is a mark: if it is declared, it must be empty"),
            );
        }
        self.program.replacements.push((start..self.behind(), String::new()));
        Ok(())
    }

    fn definition(&mut self, name: String) -> Parsed<Routine> {
        self.expect("(")?;
        let (open, mut parameters) = (self.behind(), Vec::new());
        while !self.eat(")") {
            let role: fn() -> Role =
                if self.eat("var") { || Role::ByReference } else { || Role::ByValue };
            let (line, names) = (self.line(), self.names()?);
            parameters.extend(self.variables(names, role, line)?);
            self.semicolons();
        }
        let result = if self.eat(":") { Some(self.type_expression()?) } else { None };
        self.semicolons();
        let locals = self.declarations(|| Role::Local)?;
        self.eat("begin");
        let body = self.statements()?;
        if !self.eat("endfunction") {
            self.end("procedure")?;
        }
        Ok(Routine { name, parameters, result, locals, body, open })
    }
}
