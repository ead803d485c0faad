//! The path from an object to some bytes within it, such as `.slot[2].next`.

use super::types::{Member, Shape, SourceType};

/// How many types one search looks into. Nested unions could otherwise take exponential time.
const FUEL: u32 = 512;

/// `+12`, for bytes that have no name.
pub fn displacement(offset: u64) -> String {
    if offset == 0 { String::new() } else { format!("{:+}", offset as i64) }
}

/// The path to the outermost part that is just those bytes, or else the innermost that holds them.
pub fn path(ty: SourceType<'_>, offset: u64, size: u64) -> String {
    Search { size: size.max(1), goal: Goal::Extent, fuel: FUEL }.descend(ty, offset).path
}

/// What the pointer at an offset in an object points to.
pub fn pointee_at(ty: SourceType<'_>, offset: u64) -> Option<SourceType<'_>> {
    let found = Search { size: 8, goal: Goal::Pointer, fuel: FUEL }.descend(ty, offset);
    found.exact?.pointee()
}

#[derive(Clone, Copy)]
enum Goal {
    Extent,
    Pointer,
}

#[derive(Default)]
struct Found<'a> {
    path: String,
    /// The type there, if it is what was looked for.
    exact: Option<SourceType<'a>>,
}

impl Found<'_> {
    fn after(self, step: &str) -> Self {
        Found { path: step.to_owned() + &self.path, ..self }
    }
}

struct Search {
    size: u64,
    goal: Goal,
    fuel: u32,
}

impl Search {
    fn descend<'a>(&mut self, ty: SourceType<'a>, offset: u64) -> Found<'a> {
        let wanted = matches!((self.goal, &ty.shape), (Goal::Extent, _) | (_, Shape::Pointer(_)));
        if wanted && offset == 0 && ty.size == self.size && !ty.is_open_ended() {
            return Found { path: String::new(), exact: Some(ty) };
        }
        let Some(fuel) = self.fuel.checked_sub(1) else { return Found::default() };
        self.fuel = fuel;
        let found = match ty.shape {
            Shape::Array { .. } => ty.element().and_then(|element| self.element(element, offset)),
            Shape::Struct(_) | Shape::Union(_) => self.member(&ty, offset),
            Shape::Whole | Shape::Pointer(_) => None,
        };
        let outside = if offset < ty.size { 0 } else { offset };
        found.unwrap_or_else(|| Found { path: displacement(outside), exact: None })
    }

    /// An index outside the array is shown as it is, since that is the bug.
    fn element<'a>(&mut self, element: SourceType<'a>, offset: u64) -> Option<Found<'a>> {
        let stride = i64::try_from(element.size).ok()?;
        let index = (offset as i64).checked_div_euclid(stride)?;
        let within = (offset as i64).rem_euclid(stride) as u64;
        let fits = within.saturating_add(self.size) <= element.size;
        fits.then(|| self.descend(element, within).after(&format!("[{index}]")))
    }

    fn member<'a>(&mut self, ty: &SourceType<'a>, offset: u64) -> Option<Found<'a>> {
        let start = offset.checked_mul(8)?;
        let end = start.checked_add(self.size.checked_mul(8)?)?;
        let members = ty.members();
        let mut first = None;
        for member in members.iter().filter(|member| !member.bit_field && member.offset <= start) {
            if end - member.offset > member.size && !ty.is_open(member) {
                continue;
            }
            let Some(inner) = ty.at(member.ty) else { continue };
            let found = self.member_path(member, inner, offset - member.offset / 8);
            if found.exact.is_some() {
                return Some(found);
            }
            first = first.or(Some(found));
        }
        first.or_else(|| bit_fields(&members, start, end))
    }

    fn member_path<'a>(&mut self, member: &Member, ty: SourceType<'a>, offset: u64) -> Found<'a> {
        // The members of libstdc++'s classes go unnamed, but for the index in a `std::array`.
        if member.name.starts_with("_M_") {
            let found = self.descend(ty, offset);
            let path = if member.name == "_M_elems" { found.path } else { String::new() };
            return Found { path, ..found };
        }
        if !member.name.is_empty() {
            return self.descend(ty, offset).after(&format!(".{}", member.name));
        }
        // An anonymous member cannot be the answer, so look into it even if it fits.
        self.fuel = self.fuel.saturating_sub(1);
        (self.fuel > 0).then(|| self.member(&ty, offset)).flatten().unwrap_or_default()
    }
}

/// An access to one bit-field covers its neighbours too, and so names them all.
fn bit_fields<'a>(members: &[Member], start: u64, end: u64) -> Option<Found<'a>> {
    let overlaps =
        |member: &&Member| member.offset < end && start < member.offset.saturating_add(member.size);
    let touched: Vec<&Member> = members.iter().filter(overlaps).collect();
    let names = touched.iter().map(|member| member.bit_field.then_some(member.name.as_str()));
    let mut names: Vec<&str> = names.collect::<Option<_>>()?;
    names.retain(|name| !name.is_empty());
    let path = match names[..] {
        [] => return None,
        [name] => format!(".{name}"),
        _ => format!(".{{{}}}", names.join(", ")),
    };
    Some(Found { path, exact: None })
}

/// The path within a block that holds any number of `element`s.
pub fn indexed_path(element: SourceType<'_>, offset: u64, size: u64) -> String {
    let found =
        Search { size: size.max(1), goal: Goal::Extent, fuel: FUEL }.element(element, offset);
    found.map_or_else(|| displacement(offset), |found| found.path)
}
