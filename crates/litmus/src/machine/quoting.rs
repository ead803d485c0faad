//! Instructions as values. A load from a label that is in a register gets the instruction there,
//! and states and conditions write it as `instr:"B .+8"`. Two are equal if their texts are.

use super::assembly::{Dialect, Names};
use super::listing;
use crate::format::{Constant, Frame, Section};
use source::Diagnostic;
use std::collections::BTreeMap;

/// The instruction at each exported label. `lines` are those of the hash.
pub(super) fn readable<D: Dialect>(
    names: &Names,
    lines: &[Vec<String>],
) -> BTreeMap<usize, String> {
    let is_instruction = |line: &&String| !line.ends_with(':');
    let threads =
        Vec::from_iter(lines.iter().map(|it| Vec::from_iter(it.iter().filter(is_instruction))));
    let instruction = |place: usize| {
        let at = names.labels[place].1;
        let text = *threads[at.thread].get(at.index as usize)?;
        // A label in it becomes its distance, which makes equal encodings equal texts.
        let relative = text.rsplit_once('L').and_then(|(_, number)| {
            let (name, target) = names.labels.get(number.parse::<usize>().ok()?)?;
            let start = text.strip_suffix(&names.hashed(name))?;
            Some(format!("{start}.{:+}", 4 * (target.index - at.index)))
        });
        D::quote(relative.as_ref().unwrap_or(text))
    };
    names.exported.iter().filter_map(|&place| Some((place, instruction(place)?))).collect()
}

/// Spells the instructions in the initial state and in conditions as the dialect does.
pub(super) fn normalize<D: Dialect>(
    frame: &mut Frame,
    names: &mut Names,
) -> Result<(), Diagnostic> {
    let file = &frame.file.clone();
    frame.change_values(|value, line| {
        let Constant::Instruction(text) = value else { return Ok(()) };
        let section = Section { file, text, line };
        let (_, hashed) = listing::parse::<D>(section.cursor(&section.tokens()?), names)?;
        let refusal = || section.error("instructions cannot be values in this language");
        *text = D::quote(&hashed).ok_or_else(refusal)?;
        Ok(())
    })
}
