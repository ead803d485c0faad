//! Loads, stores and read-modify-writes.

use super::{Halt, NAMED, Stepped, Stepper};
use crate::shared::{self, Place, bits_of, value_of};
use bytecode::Storage;
use finite::{Action, Fact, Facts, Kind, Role, Var};
use graph::{Address, Area, ErrorKind, Order};
use storebuffer::{Answer, Core};
use vm::{Atomic, Bits, Operation};

/// Where an access goes.
#[derive(Clone, Copy)]
enum Target {
    /// The private block that starts here.
    Private(u64),
    Constant(u128),
    Shared(Var),
}

/// An access, and how it stands to the buffer.
#[derive(Clone, Copy)]
struct Access {
    atomic: Atomic,
    is_atomic: bool,
    is_locked: bool,
    /// The bits that it stores, and that nothing has initialised.
    undefined: u128,
}

fn invalid<T>(message: &str) -> Stepped<T> {
    Err(Halt::Fails(ErrorKind::InvalidAccess, message.to_owned()))
}

impl Stepper<'_, '_> {
    fn target(&mut self, Atomic { address, size, operation, .. }: Atomic) -> Stepped<Target> {
        if let Some(block) = self.private.block(address, size) {
            return Ok(Target::Private(block));
        }
        let (frontend, globals) = (&*self.program.frontend, self.program.vm.globals());
        let global = shared::global(globals, address.0, size);
        let initial = global.map_or(0, |it| shared::initial_bits(it, address, size));
        let name =
            || shared::name(frontend, globals, address.0, size).unwrap_or("the library".into());
        match (global.map(|it| it.storage), address.area()) {
            (Some(Storage::Constant | Storage::ThreadLocal), _) if operation == Operation::Load => {
                return Ok(Target::Constant(initial));
            }
            (Some(Storage::Constant), _) => {
                return invalid(&format!("stores to the constant `{}`", name()));
            }
            (Some(Storage::External), _) => {
                return self.refuse(format!(
                    "the variable `{}` is declared, but the file does not define it",
                    name()
                ));
            }
            (Some(_), _) | (_, Some(Area::Runtime)) => {}
            (_, Some(Area::Stack(owner) | Area::ThreadLocal(owner)))
                if owner != self.program.task(self.process).thread =>
            {
                return self.outside("an access to another thread's local");
            }
            (_, None) if address.0 < Area::SIZE => {
                return invalid("accesses memory through a null pointer");
            }
            _ => return invalid("accesses memory outside any variable"),
        }
        if size > 8 {
            return self.outside_call(&format!("an access to {size} shared bytes at once"));
        }
        if !self.program.shared.claim(address, size) {
            return self.outside(&format!("accessing `{}` in pieces of different sizes", name()));
        }
        let key = match global {
            Some(it) => format!("{}+{}", it.name, address.0 - it.address.0),
            None => format!("library+{}", address.0 - Area::Runtime.base().0),
        };
        let describe = || (name(), key, value_of(initial, size));
        Ok(Target::Shared(self.program.shared.var(Place::Memory(address), describe)))
    }

    /// Refuses to let another thread have the address of a local.
    fn keep_private(&self, bits: u128) -> Stepped {
        if self.is_own(bits) { self.outside("sharing the address of a local") } else { Ok(()) }
    }

    /// Whether these bits point among the thread's locals, though maybe to none that lives.
    pub(super) fn is_own(&self, bits: u128) -> bool {
        Address(bits as u64).owner() == Some(self.program.task(self.process).thread)
    }

    /// Whether a read of a block takes only a piece of such an address.
    fn splits_own(&self, block: u64, address: Address, size: u8) -> bool {
        let ends = [address, address.offset(size.into())].into_iter().filter(|it| it.0 % 8 != 0);
        let mut words = ends.map(|it| Address(it.0 / 8 * 8));
        words.any(|word| {
            self.private.block(word, 8) == Some(block)
                && self.is_own(self.private.read(block, word, 8).value)
        })
    }

    /// Adds the step in which an access reads something, and stores unless it fails spuriously.
    fn perform(&mut self, core: &Core, access: Access, target: Target, answer: Answer) -> Stepped {
        let Access { atomic: atomic @ Atomic { address, size, operation, .. }, undefined, .. } =
            access;
        let (old, is_store) = (answer.bits.value, matches!(operation, Operation::Store(_)));
        let new = atomic.stores(old).filter(|_| !answer.spurious);
        let (mut private, mut reads, mut writes) =
            (self.private.clone(), Facts::new(), Facts::new());
        match (target, new) {
            (Target::Private(block), Some(value)) => {
                private.write(block, address, size, Bits { value, undefined })
            }
            (Target::Shared(_), Some(_)) if undefined != 0 => {
                return self.outside("storing uninitialised bytes to a global");
            }
            (Target::Shared(var), _) => {
                new.map_or(Ok(()), |it| self.keep_private(it))?;
                reads.extend((!is_store).then(|| Fact { var, value: value_of(old, size) }));
                writes.extend(new.map(|it| Fact { var, value: value_of(it, size) }));
            }
            _ => {}
        }
        let kind = match (reads.is_empty(), writes.is_empty()) {
            _ if access.is_locked => Kind::Locked,
            (true, true) => Kind::Local,
            (true, false) => Kind::Write,
            (false, _) => Kind::Read,
        };
        let is_internal = address.area() == Some(Area::Runtime)
            || self.origin.call.is_some() && !access.is_atomic && !is_store;
        let role = if is_internal { Role::Hidden } else { self.role() };
        self.arrive(
            (Action { kind, reads, writes }, role),
            core.after(&self.program.vm, answer),
            private,
        )
    }

    fn access(&mut self, core: &Core, access: Access) -> Stepped {
        let atomic @ Atomic { address, size, operation, .. } = access.atomic;
        let target = self.target(atomic)?;
        let defined = |value| Bits { value, undefined: 0 };
        let seen = match target {
            _ if matches!(operation, Operation::Store(_)) => vec![Bits::default()],
            Target::Private(block) if self.is_crowd() && self.splits_own(block, address, size) => {
                return self.refuse(NAMED.to_owned());
            }
            Target::Private(block) => vec![self.private.read(block, address, size)],
            Target::Constant(bits) => vec![defined(bits)],
            Target::Shared(var) => {
                let values = (self.values)(var, self.program.shared.get(var));
                values.into_iter().map(|it| defined(bits_of(it, size))).collect()
            }
        };
        for mut bits in seen {
            if access.is_atomic && bits.undefined != 0 {
                if !atomic.takes_as_padding(bits.undefined.count_ones()) {
                    let message = "reads uninitialised memory atomically".to_owned();
                    return Err(Halt::Fails(ErrorKind::UninitializedRead, message));
                }
                bits = defined(bits.value);
            }
            self.perform(core, access, target, Answer { bits, spurious: false })?;
            if matches!(operation, Operation::CompareExchange { expected, may_fail: true, .. } if expected == bits.value)
            {
                self.perform(core, access, target, Answer { bits, spurious: true })?;
            }
        }
        Ok(())
    }

    pub(super) fn plain(
        &mut self,
        core: &Core,
        (address, size): (Address, u8),
        operation: Operation,
        undefined: u128,
    ) -> Stepped {
        let (guarded, informed, blind, meeting, peeks) = Default::default();
        let atomic = Atomic {
            address,
            size,
            order: Order::Relaxed,
            operation,
            guarded,
            informed,
            blind,
            meeting,
            peeks,
        };
        self.access(core, Access { atomic, is_atomic: false, is_locked: false, undefined })
    }

    pub(super) fn atomic(&mut self, core: &Core, atomic: Atomic, is_locked: bool) -> Stepped {
        if !atomic.address.0.is_multiple_of(atomic.size.min(8).into()) {
            return invalid("makes an atomic access that is not aligned");
        }
        self.access(core, Access { atomic, is_atomic: true, is_locked, undefined: 0 })
    }
}
