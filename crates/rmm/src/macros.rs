//! `macro m(a, b) ... endmacro`. A call is replaced token by token, after its arguments are expanded.

use crate::lexer::{Class, Token};
use crate::{MOST_TOKENS, OUTSIDE, Result};
use rustc_hash::FxHashMap;
use source::Nesting;

struct Macro<'a> {
    parameters: FxHashMap<&'a str, usize>,
    body: Vec<Token<'a>>,
}

#[derive(Default)]
struct Expander<'a> {
    macros: FxHashMap<&'a str, Macro<'a>>,
    /// Those whose bodies are being expanded.
    active: Vec<&'a str>,
    /// How many tokens have been looked at.
    work: usize,
}

/// Takes `(a, b)` from the front, after the name of a macro, and gives what the commas separate.
fn arguments<'t, 'a>(name: Token, rest: &mut &'t [Token<'a>]) -> Result<Vec<&'t [Token<'a>]>> {
    let (tokens, mut depth) = (*rest, 0);
    let (mut parts, mut start) = (Vec::new(), 1);
    for (place, token) in tokens.iter().enumerate() {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        if depth == 0 || depth == 1 && token.text == "," {
            parts.extend((place > 1 || depth == 1).then(|| &tokens[start..place]));
            start = place + 1;
        }
        if depth == 0 {
            *rest = &tokens[start..];
            return Ok(parts);
        }
    }
    name.error(format!("the `(` after `{}` is not closed", name.text))
}

fn opens(rest: &[Token]) -> bool {
    rest.first().is_some_and(|it| it.text == "(")
}

impl<'a> Expander<'a> {
    fn define(&mut self, keyword: Token, rest: &mut &[Token<'a>]) -> Result<()> {
        let name = rest.split_off_first().filter(|it| it.class == Class::Name && opens(rest));
        let Some(&name) = name else {
            return keyword.error("a macro begins with `macro name(parameters)`");
        };
        let mut parameters = FxHashMap::default();
        for (place, parameter) in arguments(name, rest)?.into_iter().enumerate() {
            match parameter {
                [it] if matches!(it.class, Class::Name | Class::Register)
                    && parameters.insert(it.text, place).is_none() => {}
                _ => return name.error("the parameters of a macro are names, all different"),
            }
        }
        let mut depth = 1;
        let end = rest.iter().position(|it| {
            depth += i32::from(it.text == "macro") - i32::from(it.text == "endmacro");
            depth == 0
        });
        let Some(end) = end else {
            return keyword.error(format!("the macro `{}` has no `endmacro`", name.text));
        };
        let body = rest[..end].to_vec();
        *rest = &rest[end + 1..];
        match self.macros.insert(name.text, Macro { parameters, body }) {
            Some(_) => name.error(format!("the macro `{}` is defined twice", name.text)),
            None => Ok(()),
        }
    }

    fn spend(&mut self, tokens: usize, at: Token) -> Result<()> {
        self.work += tokens;
        match self.work > MOST_TOKENS {
            true => at.error(format!("expanding the macros takes more than {MOST_TOKENS} tokens")),
            false => Ok(()),
        }
    }

    /// The body of a macro, with the arguments of a call in it.
    fn call(
        &mut self,
        name: Token,
        rest: &mut &[Token<'a>],
        nesting: Nesting,
    ) -> Result<Vec<Token<'a>>> {
        if self.active.contains(&name.text) {
            return name.error(format!("the macro `{}` is recursive", name.text));
        }

        let mut values = Vec::new();
        for argument in arguments(name, rest)? {
            let mut value = Vec::new();
            self.expand(argument, &mut value, nesting)?;
            values.push(value);
        }
        let Macro { parameters, body } = &self.macros[name.text];
        let (wanted, given) = (parameters.len(), values.len());
        if wanted != given {
            let plural = if wanted == 1 { "" } else { "s" };
            let name_text = name.text;
            return name
                .error(format!("`{name_text}` takes {wanted} argument{plural}, not {given}"));
        }
        let mut tokens = Vec::new();
        for token in body {
            match parameters.get(token.text) {
                _ if tokens.len() > MOST_TOKENS => break,
                Some(&place) => tokens.extend(&values[place]),
                None => tokens.push(*token),
            }
        }
        Ok(tokens)
    }

    fn expand(
        &mut self,
        mut rest: &[Token<'a>],
        out: &mut Vec<Token<'a>>,
        nesting: Nesting,
    ) -> Result<()> {
        if let Some(&first) = rest.first() {
            self.spend(rest.len(), first)?;
        }
        while let Some(&token) = rest.split_off_first() {
            match token.text {
                "macro" => self.define(token, &mut rest)?,
                "endmacro" => return token.error("`endmacro` without a `macro`"),
                name if opens(rest) && self.macros.contains_key(name) => {
                    let inside = nesting.inside().or_else(|it| token.error(it.to_string()))?;
                    let body = self.call(token, &mut rest, inside)?;
                    self.active.push(name);
                    self.expand(&body, out, inside)?;
                    self.active.pop();
                }
                _ => out.push(token),
            }
        }
        Ok(())
    }
}

pub fn expand<'a>(tokens: &[Token<'a>]) -> Result<Vec<Token<'a>>> {
    let mut out = Vec::new();
    Expander::default().expand(tokens, &mut out, OUTSIDE)?;
    Ok(out)
}
