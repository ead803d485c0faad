//! From the call of a built-in function to an [`Operation`], with the mode of each of its events.

use super::code::{Formula, Gives, Mode, Operation, Order, Primitive, Tag};
use super::functions::{self, Argument, Family, Function};
use super::lower::{Lowered, Lowering, Within, substituted};
use super::syntax::{Call, Expression};
use smallvec::smallvec;

impl<'a> Lowering<'a> {
    pub(super) fn operation(
        &mut self,
        call: &'a Call,
        within: Within<'a, '_>,
    ) -> Lowered<Operation> {
        let function = self.function(call, within)?;
        let mode = match function.family {
            Family::Tagged => self.tagged(call, within)?,
            _ if !call.tags.is_empty() => {
                return Err(self.error(format!("`{}` takes no tags", call.name), within));
            }
            Family::Atomic => Mode::Order(Order::SequentiallyConsistent),
            Family::Mutex | Family::SpinLock => Mode::Plain,
        };
        let mut operation = Operation::new(function.primitive, Vec::new(), mode);
        let size = self.size;
        for (&kind, argument) in function.arguments.iter().zip(&call.arguments) {
            self.argument(&mut operation, kind, argument, within)?;
        }
        match function.family {
            Family::Atomic if self.settings.variants.contains("normw") => split(&mut operation),
            Family::Tagged => self.kernel_modes(&mut operation, call),
            _ => {}
        }
        if let Primitive::CompareExchange { split: true, .. } = operation.primitive {
            // It computes its operands twice.
            self.grow(self.size - size, within)?;
        }
        Ok(operation)
    }

    fn function(&self, call: &Call, within: Within) -> Lowered<Function> {
        let found = match &*call.name {
            // The macro files of older kernels count on this one being built in.
            "atomic_add_unless" => functions::find("__atomic_add_unless"),
            name => functions::find(name),
        };
        let Some(function) = found else {
            let hint = match self.settings.macros {
                Some(macros) if macros.file.starts_with("<built-in>") => {
                    "neither C11 nor the kernel has it, and no macro file is given".to_owned()
                }
                Some(macros) => {
                    format!("C11 does not have it, and {} does not define it", macros.file)
                }
                None => "C11 does not have it, and no macro file is given".to_owned(),
            };
            // The kernel's scripts look for the first line.
            return Err(self.error(format!("Unknown macro {}\n{hint}", call.name), within));
        };
        let most = function.arguments.len();
        let least = function.arguments.partition_point(|&kind| kind != Argument::Optional);
        match (least..=most).contains(&call.arguments.len()) {
            true => Ok(function),
            false => Err(self.miscounted(call, most, within)),
        }
    }

    fn argument(
        &mut self,
        operation: &mut Operation,
        kind: Argument,
        argument: &'a Expression,
        within: Within<'a, '_>,
    ) -> Lowered<()> {
        match kind {
            Argument::Value | Argument::Optional => {
                operation.operands.push(self.value(argument, within)?);
            }
            Argument::Place => match self.value(argument, within)? {
                Formula::Operation(mut load)
                    if load.primitive == Primitive::Load && load.mode == Mode::Plain =>
                {
                    operation.operands.append(&mut load.operands);
                }
                _ => return Err(self.error("expected a place in memory, such as `*x`", within)),
            },
            Argument::Order => {
                operation.mode = self.order(argument, within)?;
                operation.write = operation.mode.clone();
            }
            Argument::FailureOrder => operation.failure = self.order(argument, within)?,
            Argument::Operator => match (substituted(argument, within).0, &mut operation.primitive)
            {
                (Expression::Operator(given), Primitive::Update { operator, .. }) => {
                    *operator = *given;
                }
                _ => return Err(self.error("expected one of `+ - & | ^ &~`", within)),
            },
        }
        Ok(())
    }

    fn order(&self, argument: &'a Expression, within: Within<'a, '_>) -> Lowered<Mode> {
        let Expression::Name(name) = substituted(argument, within).0 else {
            return Err(self.error("expected a memory order", within));
        };
        let unknown = || self.error(format!("unknown memory order `{name}`"), within);
        Order::from_name(name).map(Mode::Order).ok_or_else(unknown)
    }

    /// A tag may be declared for any kind of event: the kernel puts `srcu-lock` on a read.
    fn tagged(&mut self, call: &'a Call, within: Within) -> Lowered<Mode> {
        if let Some(bell) = self.settings.bell
            && let Some(tag) = call.tags.iter().find(|tag| !crate::bell::declares(bell, tag))
        {
            return Err(self.error(crate::bell::unknown_tag(tag), within));
        }
        Ok(Mode::Tags(call.tags.iter().map(|tag| self.tag(tag)).collect()))
    }

    fn tag(&mut self, name: &'a str) -> Tag {
        let place = self.tags.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.tags.push(name);
            self.tags.len() - 1
        });
        Tag(place as u32)
    }

    fn only(&mut self, tag: &'a str) -> Mode {
        Mode::Tags(smallvec![self.tag(tag)])
    }

    /// The tags that mean more than they say. Under `lkmmv2`, each event of a read-modify-write
    /// has the tags as written. Under `lkmmv1`, the default, `acquire` goes on the read, `release`
    /// on the write, `mb` on a fence at each end, and all else is `once`.
    fn kernel_modes(&mut self, operation: &mut Operation, call: &Call) {
        let tag = if let [tag] = &call.tags[..] { &**tag } else { "" };
        let (read, write, fenced) = match operation.primitive {
            Primitive::Srcu { .. } => {
                let numbered = tag == "srcu-lock" && operation.operands.len() == 1;
                operation.primitive = Primitive::Srcu { numbered };
                return;
            }
            Primitive::Load if matches!(tag, "deref" | "lderef") => {
                operation.mode = self.only("once");
                operation.after = Some(self.only("rb_dep"));
                return;
            }
            Primitive::Load | Primitive::Store | Primitive::Fence => return,
            _ if self.settings.variants.contains("lkmmv2") => return,
            Primitive::Update { gives: Gives::Nothing, .. } => ("noreturn", "once", false),
            Primitive::AddUnless => ("once", "once", true),
            _ if tag == "acquire" => ("acquire", "once", false),
            _ if tag == "release" => ("once", "release", false),
            _ => ("once", "once", tag == "mb"),
        };
        operation.mode = self.only(read);
        operation.write = self.only(write);
        operation.failure = self.only("once");
        operation.before = fenced.then(|| self.only("mb"));
        operation.after = operation.before.clone();
    }
}

/// Makes one of C11's read-modify-writes a read and a write, each with its half of the order.
fn split(operation: &mut Operation) {
    if let Primitive::Exchange { split }
    | Primitive::Fetch { split, .. }
    | Primitive::CompareExchange { split, .. } = &mut operation.primitive
        && let Mode::Order(order) = operation.mode
    {
        let (read, write) = order.halves();
        (*split, operation.mode, operation.write) = (true, Mode::Order(read), Mode::Order(write));
    }
}
