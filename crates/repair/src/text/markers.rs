//! The copy of a file in which each place passes its order through a numbered call. No line moves.

use super::edit::{self, Edit};
use super::{File, Form, Place};
use llvm::Language;

/// A part of the name of the function that takes a number and an order, and gives the order.
pub const ORDER: &str = "__weakmem_order";
/// The same for the one that takes the number of a gap.
pub const GAP: &str = "__weakmem_gap";

/// Comes before each file in C and C++.
pub const C_PRELUDE: &str = "\
#ifdef __cplusplus
extern \"C\" {
#endif
__attribute__((__nothrow__)) int __weakmem_order(int, int);
__attribute__((__nothrow__)) void __weakmem_gap(int);
#ifdef __cplusplus
}
#endif
#define __weakmem_order(n, order) ((__typeof__(order))__weakmem_order(n, (int)(order)))
";

/// Comes after the root of a crate.
const RUST_POSTLUDE: &str = "
extern crate std as __weakmem_std;
#[inline(never)]
fn __weakmem_order(_: u32, order: __weakmem_std::sync::atomic::Ordering) -> __weakmem_std::sync::atomic::Ordering { order }
#[inline(never)]
fn __weakmem_gap(_: u32) {}
";

/// Each place comes with the number of its first order.
pub fn marked(file: &File, is_root: bool, places: &[(usize, &Place)]) -> Vec<u8> {
    let scope = if file.language == Language::Rust { "crate::" } else { "" };
    let strongest = match file.language {
        Language::Cpp => "::std::memory_order_seq_cst",
        _ => "__ATOMIC_SEQ_CST",
    };
    let mut edits = Vec::new();
    for &(number, place @ Place { bytes, form, .. }) in places {
        let orders =
            (number..number + place.orders()).map(|it| format!("{ORDER}({it}, {strongest})"));
        let orders = Vec::from_iter(orders).join(", ");
        match form {
            Form::Written(_) => edits.extend([
                Edit::before(bytes, format!(" {scope}{ORDER}({number}, ")),
                Edit::after(bytes, ")"),
            ]),
            &Form::Call { name_end, has_arguments, .. } => {
                edits.extend(edit::pass_orders(bytes, name_end, has_arguments, &orders));
            }
            // The builtins need no header.
            Form::Operator(operator) => {
                edits.extend(
                    operator.edits(file, bytes, &orders, |it| format!("__c11_atomic_{it}")),
                );
            }
            Form::Gap(gap) => {
                edits.push(gap.within_line(bytes, &format!("{scope}{GAP}({number});")))
            }
        }
    }
    let (mut text, _) = edit::apply(&file.text, &edits);
    if is_root && file.language == Language::Rust {
        text.extend(RUST_POSTLUDE.as_bytes());
    }
    text
}
