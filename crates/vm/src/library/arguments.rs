//! What native functions share: their arguments, C strings and `errno`.

use crate::machine::{Flow, Machine, Stop};
use crate::state::Private;
use crate::value::Value;
use graph::{Address, ErrorKind};
use std::rc::Rc;

pub(super) const EPERM: i32 = 1;
pub(super) const ENOENT: i32 = 2;
pub(super) const EAGAIN: i32 = 11;
pub(super) const ENOMEM: i32 = 12;
pub(super) const EBUSY: i32 = 16;
pub(super) const EINVAL: i32 = 22;
pub(super) const ERANGE: i32 = 34;
pub(super) const EDEADLK: i32 = 35;
pub(super) const ETIMEDOUT: i32 = 110;

/// An `int` as a result.
pub(super) fn int(value: i32) -> Flow<u128> {
    Ok((value as u32).into())
}

/// A pointer as a result.
pub(super) fn pointer(address: Address) -> Flow<u128> {
    Ok(address.0.into())
}

impl Machine<'_> {
    /// An argument, without using it.
    pub(super) fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    /// An argument to compute with.
    pub(super) fn bits(&mut self, index: usize, mask: u128) -> Flow<u128> {
        let argument = self.argument(index);
        self.distinguish_all_in(argument.bits);
        self.demand(argument, mask, "an argument")
    }

    pub(super) fn word(&mut self, index: usize) -> Flow<u64> {
        Ok(self.bits(index, u64::MAX.into())? as u64)
    }

    /// An argument that is only followed, copied or compared for equality.
    pub(super) fn pointer(&mut self, index: usize) -> Flow<Address> {
        Ok(Address(self.demand(self.argument(index), u64::MAX.into(), "an argument")? as u64))
    }

    pub(super) fn unsigned(&mut self, index: usize) -> Flow<u32> {
        Ok(self.bits(index, u32::MAX.into())? as u32)
    }

    pub(super) fn int(&mut self, index: usize) -> Flow<i32> {
        Ok(self.unsigned(index)? as i32)
    }

    pub(crate) fn private_mut(&mut self) -> &mut Private {
        Rc::make_mut(&mut self.private)
    }

    pub(super) fn byte(&mut self, address: Address) -> Flow<u8> {
        self.spend(1)?;
        Ok(self.read_value(address, 1)? as u8)
    }

    /// The bytes before the first zero, or the first `limit` bytes.
    pub(super) fn string_at(&mut self, address: Address, limit: u64) -> Flow<Vec<u8>> {
        let mut bytes = Vec::new();
        for offset in 0..limit {
            match self.byte(address.offset(offset))? {
                0 => break,
                byte => bytes.push(byte),
            }
        }
        Ok(bytes)
    }

    /// The C string that an argument points to.
    pub(super) fn string(&mut self, index: usize) -> Flow<Vec<u8>> {
        let address = self.pointer(index)?;
        self.string_at(address, u64::MAX)
    }

    /// Writes bytes and a zero after them.
    pub(super) fn write_string(&mut self, to: Address, bytes: &[u8]) -> Flow {
        self.write_bytes(to, bytes)?;
        self.write_value(to.offset(bytes.len() as u64), 1, 0u8)
    }

    /// Where this thread's `errno` is, if the program can tell.
    pub(super) fn errno(&mut self) -> Flow<Option<Address>> {
        self.program.image().errno.map(|image| self.thread_local(image)).transpose()
    }

    pub(super) fn set_errno(&mut self, error: i32) -> Flow {
        let Some(errno) = self.errno()? else { return Ok(()) };
        if self.id == graph::ThreadId::MAIN {
            self.note_thread_state();
        }
        self.write_value(errno, 4, error as u32)
    }

    /// Sets `errno` and gives -1.
    pub(super) fn fail(&mut self, error: i32) -> Flow<u128> {
        self.set_errno(error)?;
        int(-1)
    }

    pub(super) fn misuse(&self, message: &str, object: Address) -> Stop {
        self.fault(ErrorKind::LockMisuse, message, Some(object))
    }
}
