//! The macros of Power tests, such as `LOCK(r2)`. Each stands for several rows of its thread.

use crate::format::{Cursor, Token, TokenKind};
use source::Diagnostic;

/// In a body, `$0`, `$1` and `$2` are the arguments, and `@0` and `@1` the macro's own labels.
/// Those are the stems given here, with a number.
struct Macro {
    name: &'static str,
    arguments: usize,
    labels: &'static [&'static str],
    body: &'static str,
}

const fn define(
    name: &'static str,
    arguments: usize,
    labels: &'static [&'static str],
    body: &'static str,
) -> Macro {
    Macro { name, arguments, labels, body }
}

/// The instructions are those that herd7 hashes and runs, the redundant ones included.
#[rustfmt::skip]
const MACROS: &[Macro] = &[
    define("LWZ", 2, &[], "lwz $0,0($1)"),
    define("STA", 2, &["sta"], "@0: lwarx %%sta,r0,$1; stwcx. $0,r0,$1; bne @0"),
    define("STAX", 3, &["sta"], "@0: lwarx %%sta,$1,$2; stwcx. $0,$1,$2; bne @0"),
    define("FNO", 2, &["FNO"], "@0: lwarx $0,r0,$1; stwcx. $0,r0,$1; bne @0"),
    define("FNOX", 3, &["FNO"], "@0: lwarx $0,$1,$2; stwcx. $0,$1,$2; bne @0"),
    define("FNO2", 2, &["FNO", "FNO"],
        "@0: lwarx $0,r0,$1; cmpw r0,r0; beq @1; @1: isync; stwcx. $0,r0,$1; bne @0"),
    define("LOCK", 1, &["LOOP", "ATO"],
        "b @1; @0: lwz %%lock,0($0); cmpwi %%lock,0; cmplwi %%lock,0; bne @0; \
         @1: lwarx %%lock,r0,$0; cmpwi %%lock,0; cmplwi %%lock,0; bne @0; \
         li %%lock,1; lis %%lock,1; stwcx. %%lock,r0,$0; bne @0; isync"),
    define("UNLOCK", 1, &[], "lwsync; li %%lock,0; lis %%lock,0; stw %%lock,0($0)"),
    define("SF", 1, &[], "lwsync; li %%lock,1; lis %%lock,1; stw %%lock,0($0)"),
    define("RF", 2, &["NEXT"], "lwz $0,0($1); cmpw $0,$0; bne @0; @0: isync"),
    define("RFL", 1, &["LOOP"],
        "@0: lwz %%lock,0($0); cmpwi %%lock,0; cmplwi %%lock,0; beq @0; isync"),
];

struct Call<'a> {
    definition: &'static Macro,
    arguments: Vec<&'a str>,
    thread: usize,
    /// Its place among the pieces of the new code.
    piece: usize,
}

/// The code with its macros expanded, if it has any.
pub(super) fn expand(mut code: Cursor) -> Result<Option<Vec<(String, u32)>>, Diagnostic> {
    let is_call = |tokens: &[Token]| match tokens {
        [name, open, ..] => open.text == "(" && name.kind == TokenKind::Word,
        _ => false,
    };
    if !code.rest().windows(2).any(is_call) {
        return Ok(None);
    }
    let (mut pieces, mut calls) = (Vec::new(), Vec::new());
    let (mut thread, mut last_thread) = (0, 0);
    while !code.is_empty() {
        let line = code.line();
        if is_call(code.rest()) {
            calls.push(call(&mut code, thread, pieces.len())?);
            pieces.push((String::new(), line));
            continue;
        }
        let text = code.take();
        thread = if text == ";" { 0 } else { thread + usize::from(text == "|") };
        last_thread = last_thread.max(thread);
        pieces.push((text.to_string(), line));
    }
    // The hash depends on the order of the labels' names. herd7 numbers them thread by thread,
    // from the last call up.
    calls.sort_by_key(|call| (call.thread, std::cmp::Reverse(call.piece)));
    let mut labels = 0;
    for call in calls {
        pieces[call.piece].0 = call.text(labels, last_thread);
        labels += call.definition.labels.len();
    }
    Ok(Some(pieces))
}

fn call<'a>(code: &mut Cursor<'a>, thread: usize, piece: usize) -> Result<Call<'a>, Diagnostic> {
    let name = code.take();
    let definition = MACROS.iter().find(|known| known.name == name);
    let definition =
        definition.ok_or_else(|| code.error(format!("unknown Power macro `{name}`")))?;
    let mut arguments = Vec::new();
    for place in 0..definition.arguments {
        code.expect(if place == 0 { "(" } else { "," })?;
        arguments.push(code.word("a register")?);
    }
    code.expect(")")?;
    Ok(Call { definition, arguments, thread, piece })
}

impl Call<'_> {
    /// The body, with empty cells for the other threads between its instructions.
    fn text(&self, first_label: usize, last_thread: usize) -> String {
        let next_row = "|".repeat(last_thread - self.thread) + ";" + &"|".repeat(self.thread);
        let mut text = self.definition.body.replace(';', &next_row);
        for (place, argument) in self.arguments.iter().enumerate() {
            text = text.replace(&format!("${place}"), argument);
        }
        for (place, stem) in self.definition.labels.iter().enumerate() {
            text = text.replace(&format!("@{place}"), &format!("{stem}{:02}", first_label + place));
        }
        text
    }
}
