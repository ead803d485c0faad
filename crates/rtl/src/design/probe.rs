//! From an expression to a node of the system, for one instruction.

use super::expression::{Expression, Operator};
use btor::{BigUint, Binary, Node, System};

/// What an expression is about.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    /// For `{core}`: the core that runs the instruction.
    pub core: u32,
    /// For `{place}`: the core whose stage is meant.
    pub place: u32,
    /// The values of `$pc` and the like.
    pub properties: Vec<(&'static str, u32)>,
}

impl Subject {
    pub fn of_core(core: u32) -> Subject {
        Subject { core, place: core, properties: Vec::new() }
    }

    pub fn fill(&self, text: &str) -> String {
        text.replace("{core}", &self.core.to_string()).replace("{place}", &self.place.to_string())
    }

    /// A word. All are unsigned, and the narrower of two operands is filled up with zeros.
    pub fn word(&self, system: &mut System, expression: &Expression) -> Result<Node, String> {
        let node = self.value(system, expression)?;
        match (system.sort(node).index, expression) {
            (Some(_), Expression::Signal(name)) => {
                Err(format!("`{name}` is a memory, and needs an index"))
            }
            (Some(_), _) => Err("a memory needs an index".to_owned()),
            (None, _) => Ok(node),
        }
    }

    fn value(&self, system: &mut System, expression: &Expression) -> Result<Node, String> {
        Ok(match expression {
            Expression::Number(it) => system.constant(it.clone(), (it.bits() as u32).max(32)),
            Expression::Signal(name) => signal(system, name)?,
            Expression::Property(name) => {
                let found = self.properties.iter().find(|it| it.0 == name);
                system.constant(found.ok_or_else(|| format!("there is no `{name}` here"))?.1, 32)
            }
            Expression::Not(inner) => {
                let holds = self.condition(system, inner)?;
                system.not(holds)
            }
            Expression::Invert(inner) => self.word(system, inner).map(|it| system.not(it))?,
            Expression::Binary(operator, sides) => {
                let [a, b] = self.alike(system, [&sides[0], &sides[1]])?;
                apply(system, *operator, a, b)
            }
            Expression::Select(parts) => {
                let condition = self.condition(system, &parts[0])?;
                let [then, otherwise] = self.alike(system, [&parts[1], &parts[2]])?;
                system.select(condition, then, otherwise)
            }
            Expression::Index(parts) => self.element(system, &parts[0], &parts[1])?,
            &Expression::Slice(ref inner, high, low) => {
                let word = self.word(system, inner)?;
                bits(system, word, high, low)?
            }
        })
    }

    /// Whether a word is not zero.
    pub fn condition(&self, system: &mut System, expression: &Expression) -> Result<Node, String> {
        self.word(system, expression).map(|it| system.is_set(it))
    }

    fn alike(&self, system: &mut System, sides: [&Expression; 2]) -> Result<[Node; 2], String> {
        let [a, b] = [self.word(system, sides[0])?, self.word(system, sides[1])?];
        let width = system.width(a).max(system.width(b));
        Ok([a, b].map(|it| system.resize(it, width)))
    }

    fn element(
        &self,
        system: &mut System,
        of: &Expression,
        at: &Expression,
    ) -> Result<Node, String> {
        // Yosys makes a signal of each element of an array that is no memory.
        if let (Expression::Signal(name), Expression::Number(number)) = (of, at)
            && let Some(&node) = system.names.get(&format!("{name}[{number}]"))
        {
            return Ok(node);
        }
        let (whole, index) = (self.value(system, of)?, self.word(system, at)?);
        match (system.sort(whole).index, at) {
            (Some(bits), Expression::Number(number)) if *number >= BigUint::from(1u64 << bits) => {
                Err(format!("a memory of {} words has no word {number}", 1u64 << bits))
            }
            (Some(bits), _) => {
                let index = system.resize(index, bits);
                Ok(system.read(whole, index))
            }
            (None, Expression::Number(number)) => {
                let place = number.try_into().unwrap_or(u32::MAX);
                bits(system, whole, place, place)
            }
            (None, _) => {
                let [word, index] = self.alike(system, [of, at])?;
                let shifted = system.binary(Binary::ShiftRight, word, index);
                Ok(system.resize(shifted, 1))
            }
        }
    }
}

fn bits(system: &mut System, word: Node, high: u32, low: u32) -> Result<Node, String> {
    let width = system.width(word);
    match low <= high && high < width {
        true => Ok(system.slice(word, high, low)),
        false => Err(format!("a signal of {width} bits has no bits [{high}:{low}]")),
    }
}

/// The node with a name.
pub fn signal(system: &System, name: &str) -> Result<Node, String> {
    system.names.get(name).copied().ok_or_else(|| {
        // Comparing two names takes the product of their lengths.
        let is_near = |it: &&String| it.len().abs_diff(name.len()) <= 3 && it.len() <= 500;
        let distances = system
            .names
            .keys()
            .filter(is_near)
            .map(|it| (strsim::damerau_levenshtein(it, name), it));
        let nearest = distances.min().filter(|it| it.0 <= 3.min(name.len() / 2));
        let below = name.split_once('.').map(|it| it.1).filter(|it| system.names.contains_key(*it));
        let meant = below.or(nearest.map(|it| &**it.1));
        let hint = meant.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
        format!("the design has no signal `{name}`{hint}")
    })
}

fn apply(system: &mut System, operator: Operator, a: Node, b: Node) -> Node {
    use Operator::*;
    let (a, b) = match operator {
        Either | Both => (system.is_set(a), system.is_set(b)),
        Greater | AtMost => (b, a),
        _ => (a, b),
    };
    let binary = match operator {
        Subtract => return system.subtract(a, b),
        Either | Or => Binary::Or,
        Both | And => Binary::And,
        Xor => Binary::Xor,
        Equal | Unequal => Binary::Equal,
        Less | Greater | AtMost | AtLeast => Binary::Less,
        ShiftLeft => Binary::ShiftLeft,
        ShiftRight => Binary::ShiftRight,
        Add => Binary::Add,
    };
    let result = system.binary(binary, a, b);
    if matches!(operator, Unequal | AtMost | AtLeast) { system.not(result) } else { result }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(text: &str) -> Result<u64, String> {
        let design = "1 sort bitvec 4\n2 constd 1 6 t[1].six\n3 constd 1 9 nine[2]\n\
                      4 sort array 1 1\n5 state 4 m\n6 init 4 5 3";
        let (mut system, mut trace) = (btor::parse("", design).unwrap(), btor::Trace::default());
        let subject = Subject { core: 1, place: 2, properties: vec![("$pc", 8)] };
        let node = subject.word(&mut system, &Expression::parse(&subject.fill(text))?.0)?;
        trace.cycles = 1;
        Ok(btor::simulate(&system, &trace)[0].word(node).try_into().unwrap())
    }

    #[test]
    fn operators_bind_and_compute_as_in_verilog() {
        for (text, value) in [
            ("t[{core}].six + nine[{place}]", 15),
            ("t[1].six[2:1] + m[$pc]", 12),
            ("t[1].six[0] | t[1].six[$pc - 6] << 1", 2),
            ("~t[1].six", 9),
            ("10 - 3 - 2 == 5 && !0", 1),
            ("2 && 4 || 0", 1),
            ("1 | 2 ^ 7 & 0x1_e", 5),
            ("0 + (2 < 3) + (3 <= 3) + (4 > 3) + (3 >= 3) + (1 != 2)", 5),
            ("0 + (3 < 3) + (4 <= 3) + (3 > 3) + (2 >= 3) + (2 != 2)", 0),
            ("0 ? 1 : 4'b10 ? 8'hF0 >> 4 : 3", 15),
        ] {
            assert_eq!(evaluate(text), Ok(value), "{text}");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, cause) in [
            ("t[1].sex", "the design has no signal `t[1].sex`; did you mean `t[1].six`?"),
            ("m", "`m` is a memory, and needs an index"),
            ("m[16]", "a memory of 16 words has no word 16"),
            ("t[1].six[4]", "a signal of 4 bits has no bits [4:4]"),
            ("$ip", "there is no `$ip` here"),
            ("(1", "expected `)` at the end of the expression"),
            ("1 = 1", "expected an operator, found `=`"),
            ("é", "expected a signal or a number, found `é`"),
            ("4'bx", "`4'bx` is not a number"),
        ] {
            assert_eq!(evaluate(text), Err(cause.to_owned()));
        }
    }
}
