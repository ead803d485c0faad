//! The text of BTOR2. Its `bad` lines are read and left out, since the caller brings the question.

use crate::system::ones;
use crate::{Node, Operation, Sort, System, derived};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use source::Diagnostic;

/// The most room that a system takes, in nodes. Each 512 bits of a constant count as one more.
const MOST_NODES: usize = 1 << 22;

type Parsed<T> = Result<T, String>;

#[derive(Clone, Copy)]
enum Entry {
    Sort(Sort),
    Node(Node),
    Other,
}

struct Reader<'t> {
    system: System,
    entries: FxHashMap<u64, Entry>,
    /// How many nodes are counted, and their room.
    counted: usize,
    room: usize,
    /// The rest of the line.
    words: std::str::SplitWhitespace<'t>,
}

/// Reads a system. `file` is for messages.
pub fn parse(file: &str, text: &str) -> Result<System, Diagnostic> {
    let (system, entries) = Default::default();
    let mut reader = Reader { system, entries, counted: 0, room: 0, words: "".split_whitespace() };
    for (line, number) in source::without_mark(text).lines().zip(1..) {
        let line = line.split(';').next().unwrap_or_default();
        if !line.trim().is_empty() {
            reader.words = line.split_whitespace();
            reader
                .line()
                .and_then(|()| reader.count())
                .map_err(|cause| Diagnostic::at(file, number, cause))?;
        }
    }
    Ok(reader.system)
}

fn demand(holds: bool, keyword: &str) -> Parsed<()> {
    if holds { Ok(()) } else { Err(format!("the sorts do not fit `{keyword}`")) }
}

impl<'t> Reader<'t> {
    fn word(&mut self, expected: &str) -> Parsed<&'t str> {
        self.words.next().ok_or_else(|| format!("the line ends before {expected}"))
    }

    fn number<N: std::str::FromStr>(&mut self, expected: &str) -> Parsed<N> {
        let word = self.word(expected)?;
        word.parse().map_err(|_| format!("expected {expected}, found `{word}`"))
    }

    fn sort(&mut self) -> Parsed<Sort> {
        let id = self.number("the number of a sort")?;
        match self.entries.get(&id) {
            Some(&Entry::Sort(sort)) => Ok(sort),
            _ => Err(format!("no earlier line defines the sort {id}")),
        }
    }

    fn node(&mut self) -> Parsed<Node> {
        let id: i64 = self.number("the number of a node")?;
        match self.entries.get(&id.unsigned_abs()) {
            Some(&Entry::Node(node)) if id > 0 => Ok(node),
            Some(&Entry::Node(node)) if self.is_word(node) => Ok(self.system.not(node)),
            Some(Entry::Node(_)) => Err("an array cannot be negated".to_owned()),
            _ => Err(format!("no earlier line defines the node {}", id.unsigned_abs())),
        }
    }

    fn is_word(&self, node: Node) -> bool {
        self.system.sort(node).index.is_none()
    }

    /// One short line can stand for thousands of nodes, or of bits.
    fn count(&mut self) -> Parsed<()> {
        for node in (self.counted..self.system.size()).map(|it| Node(it as u32)) {
            self.counted += 1;
            self.room += match self.system.operation(node) {
                Operation::Constant(value) => 1 + value.bits() as usize / 512,
                _ => 1,
            };
        }
        if self.room > MOST_NODES {
            return Err(format!("the system has more than {MOST_NODES} nodes"));
        }
        Ok(())
    }

    fn line(&mut self) -> Parsed<()> {
        let id = self.number("the number of the line")?;
        let entry = match self.word("its keyword")? {
            "sort" => Entry::Sort(self.new_sort()?),
            keyword @ ("init" | "next") => self.update(keyword).map(|()| Entry::Other)?,
            "bad" => self.node().map(|_| Entry::Other)?,
            "constraint" => {
                let node = self.node()?;
                demand(self.system.sort(node) == Sort::word(1), "constraint")?;
                self.system.constraints.push(node);
                Entry::Other
            }
            "output" => {
                let node = self.node()?;
                self.name(node);
                Entry::Other
            }
            keyword @ ("fair" | "justice") => return Err(format!("`{keyword}` is not supported")),
            keyword => {
                let sort = self.sort()?;
                let node = self.operator(keyword, sort)?;
                demand(self.system.sort(node) == sort, keyword)?;
                self.name(node);
                Entry::Node(node)
            }
        };
        match self.entries.insert(id, entry) {
            None => Ok(()),
            Some(_) => Err(format!("an earlier line has the number {id} too")),
        }
    }

    fn name(&mut self, node: Node) {
        if let Some(name) = self.words.next() {
            self.system.names.entry(name.to_owned()).or_insert(node);
        }
    }

    fn new_sort(&mut self) -> Parsed<Sort> {
        match self.word("`bitvec` or `array`")? {
            "bitvec" => match self.number("a width")? {
                width @ 1..=Sort::WIDEST => Ok(Sort::word(width)),
                width => Err(format!("a word has from 1 to {} bits, not {width}", Sort::WIDEST)),
            },
            "array" => {
                let [index, word] = [self.sort()?, self.sort()?];
                if index.index.or(word.index).is_some() {
                    return Err("arrays of arrays are not supported".to_owned());
                } else if u64::from(word.width) << index.width.min(32) > Sort::LARGEST {
                    return Err(format!(
                        "a memory of 2^{} words of {} bits is too large: the limit is {} bits",
                        index.width,
                        word.width,
                        Sort::LARGEST
                    ));
                }
                Ok(Sort { width: word.width, index: Some(index.width) })
            }
            other => Err(format!("expected `bitvec` or `array`, found `{other}`")),
        }
    }

    fn update(&mut self, keyword: &str) -> Parsed<()> {
        let (sort, state, value) = (self.sort()?, self.node()?, self.node()?);
        let &Operation::State { mut initial, mut next } = self.system.operation(state) else {
            return Err(format!("`{keyword}` needs a state"));
        };
        let is_initial = keyword == "init";
        let fills = is_initial && self.system.sort(value) == Sort::word(sort.width);
        demand(self.system.sort(state) == sort, keyword)?;
        demand(self.system.sort(value) == sort || fills, keyword)?;
        if is_initial && value >= state {
            return Err("an initial value must be defined before its state".to_owned());
        } else if if is_initial { &mut initial } else { &mut next }.replace(value).is_some() {
            return Err(format!("this state has its `{keyword}` already"));
        }
        self.system.redefine(state, Operation::State { initial, next });
        // Yosys names some memories only here.
        self.name(state);
        Ok(())
    }

    fn literal(&mut self, radix: u32, width: u32) -> Parsed<BigUint> {
        let word = self.word("its value")?;
        let digits = word.strip_prefix('-').filter(|_| radix == 10);
        // Reading a decimal takes quadratic time.
        let value = Some(digits.unwrap_or(word))
            .filter(|it| it.trim_start_matches('0').len() <= Sort::WIDEST as usize)
            .and_then(|it| BigUint::parse_bytes(it.as_bytes(), radix))
            .filter(|it| it.bits() <= width.into())
            .ok_or_else(|| format!("`{word}` is no number of {width} bits in base {radix}"))?;
        Ok(if digits.is_some() { ones(width) + 1u8 - value } else { value })
    }

    fn operator(&mut self, keyword: &str, sort: Sort) -> Parsed<Node> {
        let value = match keyword {
            "input" => return Ok(self.system.add(Operation::Input, sort)),
            "state" => {
                return Ok(self.system.add(Operation::State { initial: None, next: None }, sort));
            }
            "ite" | "read" | "write" => return self.of_memories(keyword),
            "zero" => BigUint::ZERO,
            "one" => 1u8.into(),
            "ones" => ones(sort.width),
            "const" => self.literal(2, sort.width)?,
            "constd" => self.literal(10, sort.width)?,
            "consth" => self.literal(16, sort.width)?,
            _ => return self.of_words(keyword, sort),
        };
        Ok(self.system.constant(value, sort.width))
    }

    fn of_memories(&mut self, keyword: &str) -> Parsed<Node> {
        let [a, b] = [self.node()?, self.node()?];
        let [first, second] = [a, b].map(|it| self.system.sort(it));
        let is_index = first.index.map(Sort::word) == Some(second);
        if keyword == "read" {
            return demand(is_index, keyword).map(|()| self.system.read(a, b));
        }
        let c = self.node()?;
        let third = self.system.sort(c);
        if keyword == "write" {
            demand(is_index && third == Sort::word(first.width), keyword)?;
            return Ok(self.system.write(a, b, c));
        }
        demand(first == Sort::word(1) && second == third, keyword)?;
        Ok(self.system.select(a, b, c))
    }

    fn of_words(&mut self, keyword: &str, sort: Sort) -> Parsed<Node> {
        let (of_one, of_two) = (derived::of_one(keyword), derived::of_two(keyword));
        let changes_width = matches!(keyword, "concat" | "slice" | "uext" | "sext");
        if of_one.is_none() && of_two.is_none() && !changes_width {
            return Err(format!("`{keyword}` is not an operator of BTOR2"));
        }
        let a = self.node()?;
        let width = self.system.width(a);
        demand(self.is_word(a) || matches!(keyword, "eq" | "neq"), keyword)?;
        if let Some(make) = of_one {
            return Ok(make(&mut self.system, a));
        } else if let Some(make) = of_two {
            let b = self.node()?;
            demand(self.system.sort(a) == self.system.sort(b), keyword)?;
            return Ok(make(&mut self.system, a, b));
        }
        match keyword {
            "concat" => {
                let b = self.node()?;
                demand(self.is_word(b), keyword).map(|()| self.system.concat(a, b))
            }
            "slice" => {
                let [high, low] = [self.number("the high bit")?, self.number("the low bit")?];
                demand(low <= high && high < width, keyword)?;
                Ok(self.system.slice(a, high, low))
            }
            _ => {
                let more = self.number("the number of new bits")?;
                demand(width.checked_add(more) == Some(sort.width), keyword)?;
                let widen = if keyword == "uext" { System::resize } else { System::extend };
                Ok(widen(&mut self.system, a, sort.width))
            }
        }
    }
}
