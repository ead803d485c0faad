//! The syntax of one line of a trace.

use super::{Action, Mask, Operation};

pub(super) enum Line {
    Blank,
    Check,
    /// With its time of issue, if it has one.
    Operation(Operation, Option<u64>),
}

/// What is left of a line. It never starts with a space.
struct Cursor<'t>(&'t [u8]);

type Parsed<T> = Result<T, String>;

pub(super) fn parse(text: &[u8], line: u32) -> Parsed<Line> {
    let mut cursor = Cursor(text.trim_ascii_start());
    let mut operation = Operation {
        line,
        thread: 0,
        action: Action::Final,
        address: 0,
        mask: Mask::ALL,
        read: 0,
        written: 0,
        begin: 0,
        end: Operation::NEVER,
    };
    let parsed = if cursor.is_at_number() {
        let thread = u32::try_from(cursor.number("a thread")?);
        operation.thread = thread.map_err(|_| "a thread's number must fit in 32 bits")?;
        cursor.expect(":")?;
        cursor.action(&mut operation)?;
        let begin = cursor.times(&mut operation)?;
        Line::Operation(operation, begin)
    } else if cursor.is_at_end() {
        Line::Blank
    } else if cursor.eat("check") {
        Line::Check
    } else if cursor.eat("final") {
        cursor.load(&mut operation)?;
        cursor.mask(&mut operation)?;
        Line::Operation(operation, None)
    } else {
        return Err(cursor.expected("a thread's number, `final` or `check`"));
    };
    if cursor.is_at_end() { Ok(parsed) } else { Err(cursor.expected("the end of the line")) }
}

impl Cursor<'_> {
    fn is_at_end(&self) -> bool {
        matches!(self.0, [] | [b'#', ..])
    }

    fn is_at_number(&self) -> bool {
        self.0.first().is_some_and(u8::is_ascii_digit)
    }

    #[cold]
    fn expected(&self, what: &str) -> String {
        if self.is_at_end() {
            return format!("the line ends too early: expected {what}");
        }
        let rest = String::from_utf8_lossy(self.0.trim_ascii_end());
        let found = String::from_iter(rest.chars().take(20).flat_map(char::escape_debug));
        format!("expected {what}, and found `{found}`")
    }

    #[inline]
    fn eat(&mut self, word: &str) -> bool {
        let rest = self.0.strip_prefix(word.as_bytes());
        rest.inspect(|rest| self.0 = rest.trim_ascii_start()).is_some()
    }

    #[inline]
    fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    #[inline]
    fn number(&mut self, what: &str) -> Parsed<u64> {
        let (radix, digits) = self.0.strip_prefix(b"0x").map_or((10, self.0), |rest| (16, rest));
        let (mut value, mut count) = (0u64, 0);
        for digit in digits.iter().map_while(|&it| char::from(it).to_digit(radix)) {
            let next = value.checked_mul(radix.into()).and_then(|it| it.checked_add(digit.into()));
            value = next.ok_or("a number must fit in 64 bits")?;
            count += 1;
        }
        if count == 0 {
            return Err(self.expected(what));
        }
        self.0 = digits[count..].trim_ascii_start();
        Ok(value)
    }

    fn address(&mut self, what: &str) -> Parsed<u64> {
        if self.eat("v") {
            return self.number("an address");
        }
        if !self.eat("M") {
            return Err(self.expected(what));
        }
        self.expect("[")?;
        let address = self.number("an address")?;
        self.expect("]").map(|()| address)
    }

    fn load(&mut self, operation: &mut Operation) -> Parsed<()> {
        operation.address = self.address("`M[`")?;
        self.expect("==")?;
        operation.read = self.number("a value")?;
        Ok(())
    }

    fn action(&mut self, operation: &mut Operation) -> Parsed<()> {
        if self.eat("sync") {
            operation.action = Action::Sync;
            return Ok(());
        }
        if let Some((_, close)) = [("{", "}"), ("<", ">")].into_iter().find(|it| self.eat(it.0)) {
            self.load(operation)?;
            self.expect(";")?;
            if self.address("`M[`")? != operation.address {
                return Err("an atomic update must read and write the same address".into());
            }
            self.expect(":=")?;
            (operation.action, operation.written) = (Action::Update, self.number("a value")?);
            self.expect(close)?;
            return self.mask(operation);
        }
        operation.address = self.address("`M[`, `{` or `sync`")?;
        if self.eat("==") {
            (operation.action, operation.read) = (Action::Load, self.number("a value")?);
        } else if self.eat(":=") {
            (operation.action, operation.written) = (Action::Store, self.number("a value")?);
        } else {
            return Err(self.expected("`==` or `:=`"));
        }
        self.mask(operation)
    }

    fn mask(&mut self, operation: &mut Operation) -> Parsed<()> {
        if self.eat("mask") {
            let bits = u8::try_from(self.number("a mask")?).ok().filter(|&it| it != 0);
            let mask = Mask(bits.ok_or("a mask has a bit for each of 8 bytes: 0x01 to 0xff")?);
            // Other lanes of a bus may hold anything.
            let [read, written] = [operation.read, operation.written].map(|it| mask.of(it));
            *operation = Operation { mask, read, written, ..*operation };
        }
        Ok(())
    }

    /// Sets the end, and gives the begin.
    fn times(&mut self, operation: &mut Operation) -> Parsed<Option<u64>> {
        if !self.eat("@") {
            return Ok(None);
        }
        let begin = self.is_at_number().then(|| self.number("a time")).transpose()?;
        self.expect(":")?;
        if !self.is_at_number() {
            return Ok(begin);
        }
        operation.end = self.number("a time")?;
        match operation.action {
            Action::Store => Err("a store has no response, and so no end time".into()),
            _ if begin > Some(operation.end) => Err("the operation ends before it begins".into()),
            _ => Ok(begin),
        }
    }
}
