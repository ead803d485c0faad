//! The code of assembly dialects: a column for each thread, with `|` between cells and `;` after
//! each row.

use super::{Cursor, Section, Token, TokenKind};
use source::Diagnostic;

/// The words that start the lines after the last row.
const TRAILERS: [&str; 3] = ["scopes", "regions", "levels"];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Item<'a> {
    /// `name:`
    Label(Token<'a>),
    /// The rest of a cell, which is not empty.
    Instruction(Cursor<'a>),
}

#[derive(Debug)]
pub(crate) struct Column<'a> {
    /// What follows `P0` in the first row.
    pub heading: Cursor<'a>,
    pub items: Vec<Item<'a>>,
}

#[derive(Debug)]
pub(crate) struct Table<'a> {
    pub columns: Vec<Column<'a>>,
    /// From `scopes:`, `regions:` or `levels:` on.
    pub trailer: Cursor<'a>,
}

impl<'a> Table<'a> {
    /// `tokens` are those of `code`.
    pub fn parse(code: &Section<'a>, tokens: &'a [Token<'a>]) -> Result<Self, Diagnostic> {
        let is_trailer = |pair: &[Token]| TRAILERS.contains(&pair[0].text) && pair[1].text == ":";
        let end = tokens.windows(2).position(is_trailer).unwrap_or(tokens.len());
        // A `;` may follow the initial state.
        let start = usize::from(tokens.first().is_some_and(|token| token.text == ";"));
        let mut rows = tokens[start..end].split_inclusive(|token| token.text == ";");
        let first = rows.next().ok_or_else(|| code.error("the test has no threads"))?;
        let mut columns = Vec::new();
        for (thread, mut heading) in cells(code, first).enumerate() {
            super::admit_thread(thread).map_err(|it| heading.error(it))?;
            if heading.peek().ends_with(".F") {
                return Err(heading.error("fault handlers are not supported"));
            }
            if heading.peek().strip_prefix(['P', 'p']).map(str::parse) != Some(Ok(thread)) {
                return Err(heading.expected(&format!("`P{thread}`")));
            }
            heading.take();
            columns.push(Column { heading, items: Vec::new() });
        }
        for row in rows {
            let (found, threads) = (cells(code, row).count(), columns.len());
            if found != threads {
                let message =
                    format!("this row has {found} cells, but there are {threads} threads");
                return Err(code.cursor(row).error(message));
            }
            columns.iter_mut().zip(cells(code, row)).for_each(|(column, cell)| column.add(cell));
        }
        Ok(Table { columns, trailer: code.cursor(&tokens[end..]) })
    }
}

fn cells<'a>(code: &Section<'a>, row: &'a [Token<'a>]) -> impl Iterator<Item = Cursor<'a>> {
    let (file, line) = (code.file, row[0].line);
    let row = &row[..row.len() - usize::from(row[row.len() - 1].text == ";")];
    row.split(|token| token.text == "|").map(move |cell| Cursor::new(file, cell, line))
}

impl<'a> Column<'a> {
    fn add(&mut self, mut cell: Cursor<'a>) {
        while cell.kind() == Some(TokenKind::Word) && cell.peek_at(1) == ":" {
            self.items.push(Item::Label(cell.rest()[0]));
            cell.take();
            cell.take();
        }
        if !cell.is_empty() {
            self.items.push(Item::Instruction(cell));
        }
    }
}
