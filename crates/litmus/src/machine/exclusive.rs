//! The store-conditional that AArch64, Arm and RISC-V share.

use super::{Data, Events, Link, Register, Thread};

/// A store-conditional whose operands have been read.
pub(crate) struct StoreConditional {
    /// The hidden register in which a load-exclusive left its address. It is cleared.
    pub reservation: Register,
    pub address: Data,
    /// The events from which the stored value flows.
    pub data: Events,
    /// The register that gets 0 on success and 1 on failure, unless that is discarded.
    pub status: Option<Register>,
    /// Whether only failure is possible.
    pub must_fail: bool,
    /// Whether success needs the reserved address.
    pub same_address: bool,
    /// Whether the status depends on the write, unless `-variant switchdepscwrite` says otherwise.
    pub status_follows_write: bool,
    /// Whether it depends on the address, unless `-variant switchdepscresult` says otherwise.
    pub status_follows_address: bool,
}

impl Thread<'_> {
    /// Forks into failure and success. On success, `store` makes the write from the address.
    pub fn store_conditional(
        &mut self,
        operands: StoreConditional,
        store: impl FnOnce(&mut Self, Data) -> Events,
    ) {
        let succeeds = !operands.must_fail && self.choose(2) == 1;
        self.decided_store_conditional(succeeds, operands, store);
    }

    /// The same for a caller that has forked itself.
    pub fn decided_store_conditional(
        &mut self,
        succeeds: bool,
        operands: StoreConditional,
        store: impl FnOnce(&mut Self, Data) -> Events,
    ) {
        let StoreConditional { reservation, address, data, .. } = operands;
        let reserved = self.read(reservation);
        let nothing = self.integer(0);
        let cleared = self.write(reservation, nothing);
        self.link(Link::Control, reserved.from, cleared);
        if succeeds && operands.same_address {
            self.assume_equal(reserved, address);
        }
        let write = if succeeds { store(self, address) } else { Events::NONE };
        let before_write = self.union(reserved.from, address.from);
        self.link(Link::Control, before_write, write);

        let Some(register) = operands.status else { return };
        let status = self.integer((!succeeds).into());
        let status = self.write(register, status);
        self.each_node(status, |node| node.success_port = true);
        let full = self.has_variant("fullscdepend") || self.has_variant("scdepend");
        let follows_address =
            operands.status_follows_address ^ self.has_variant("switchdepscresult");
        if follows_address && (full || succeeds) {
            self.link(Link::Data, address.from, status);
        }
        if full && !self.has_variant("success") {
            self.link(Link::Data, data, status);
        }
        if operands.status_follows_write ^ self.has_variant("switchdepscwrite") {
            self.link(Link::Control, write, status);
        }
    }
}
