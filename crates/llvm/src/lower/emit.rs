//! Writes bytecode. Each operation puts its result in a new register.

use bytecode::{
    Binary, Block, BlockId, Float, FloatOp, Function, Instruction, Loading, Op, Operand, Reg,
    Terminator, Unary, Width,
};
use graph::Order;
use source::Site;

pub const ZERO: Operand = Operand::Const(0);
pub const ONE: Operand = Operand::Const(1);
pub const BIT: Width = Width(1);

pub struct Emitter {
    blocks: Vec<Block>,
    current: BlockId,
    registers: u32,
    /// The site of what is written next.
    pub site: Site,
}

impl Emitter {
    /// Starts in the first of so many blocks.
    pub fn new(blocks: usize) -> Emitter {
        let mut out =
            Emitter { blocks: Vec::new(), current: BlockId(0), registers: 0, site: Site::NONE };
        (0..blocks).for_each(|_| _ = out.block());
        out
    }

    pub fn finish(self, parameters: u32) -> Function {
        Function { parameters, registers: self.registers, blocks: self.blocks }
    }

    pub fn registers(&self) -> u32 {
        self.registers
    }

    pub fn register(&mut self) -> Reg {
        self.registers += 1;
        Reg(self.registers - 1)
    }

    /// A new block, which the caller has to end.
    pub fn block(&mut self) -> BlockId {
        self.trap("")
    }

    /// A new block that only traps.
    pub fn trap(&mut self, message: &str) -> BlockId {
        let end = Terminator::Trap(message.into());
        self.blocks.push(Block { body: Vec::new(), end, site: self.site });
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn current(&self) -> BlockId {
        self.current
    }

    pub fn enter(&mut self, block: BlockId) {
        self.current = block;
    }

    pub fn end(&mut self, end: Terminator) {
        let block = &mut self.blocks[self.current.0 as usize];
        (block.end, block.site) = (end, self.site);
    }

    pub fn emit(&mut self, op: Op) {
        self.blocks[self.current.0 as usize].body.push(Instruction { op, site: self.site });
    }

    /// Puts an instruction at the very start of the function.
    pub fn prepend(&mut self, op: Op, site: Site) {
        self.blocks[0].body.insert(0, Instruction { op, site });
    }

    pub fn compute(&mut self, make: impl FnOnce(Reg) -> Op) -> Operand {
        let dst = self.register();
        self.emit(make(dst));
        Operand::Reg(dst)
    }

    pub fn assign(&mut self, registers: &[Reg], operands: &[Operand]) {
        for (&dst, &src) in registers.iter().zip(operands) {
            self.emit(Op::Move { dst, src });
        }
    }

    pub fn copy(&mut self, src: Operand) -> Operand {
        self.compute(|dst| Op::Move { dst, src })
    }

    pub fn unary(&mut self, op: Unary, width: Width, src: Operand) -> Operand {
        self.compute(|dst| Op::Unary { dst, op, width, src })
    }

    pub fn binary(&mut self, op: Binary, width: Width, left: Operand, right: Operand) -> Operand {
        self.compute(|dst| Op::Binary { dst, op, width, left, right })
    }

    pub fn float(&mut self, op: FloatOp, format: Float, left: Operand, right: Operand) -> Operand {
        self.compute(|dst| Op::Float { dst, op, format, left, right })
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.compute(|dst| Op::Select { dst, condition, then, otherwise })
    }

    pub fn load(&mut self, address: Operand, size: u8, how: Loading) -> Operand {
        self.compute(|dst| Op::Load { dst, address, size, how })
    }

    pub fn store(&mut self, address: Operand, value: Operand, size: u8, order: Option<Order>) {
        self.emit(Op::Store { address, value, size, order });
    }

    pub fn fence(&mut self, order: Order) {
        self.emit(Op::Fence(order));
    }

    /// An address plus a constant.
    pub fn offset(&mut self, address: Operand, bytes: u64) -> Operand {
        match address {
            _ if bytes == 0 => address,
            Operand::Const(start) => Operand::Const((start as u64).wrapping_add(bytes).into()),
            _ => self.binary(Binary::Add, Width::POINTER, address, Operand::Const(bytes.into())),
        }
    }

    /// Truncates or zero-extends.
    pub fn resize(&mut self, value: Operand, from: Width, to: Width) -> Operand {
        if to < from { self.unary(Unary::Truncate, to, value) } else { value }
    }

    /// Truncates or sign-extends.
    pub fn resize_signed(&mut self, value: Operand, from: Width, to: Width) -> Operand {
        match to > from {
            true => self.unary(Unary::SignExtend(to), from, value),
            false => self.resize(value, from, to),
        }
    }

    fn shift(&mut self, op: Binary, width: Width, value: Operand, bits: u32) -> Operand {
        if bits == 0 { value } else { self.binary(op, width, value, Operand::Const(bits.into())) }
    }

    /// Lays parts end to end, the first lowest, and cuts the bits anew. Missing bits are zero.
    pub fn repack(&mut self, parts: &[(Operand, Width)], into: &[Width]) -> Vec<Operand> {
        let mut parts = parts.iter().peekable();
        // How many bits of the first of `parts` are used up.
        let mut used = 0;
        let mut cut = |width: Width| {
            let (mut result, mut filled) = (None, 0);
            while let Some(&&(part, part_width)) = parts.peek().filter(|_| filled < width.0) {
                let taken = (part_width.0 - used).min(width.0 - filled);
                let bits = self.shift(Binary::LShr, part_width, part, used.into());
                let bits = self.resize(bits, Width(part_width.0 - used), Width(taken));
                let bits = self.shift(Binary::Shl, width, bits, filled.into());
                result = Some(result.map_or(bits, |low| self.binary(Binary::Or, width, low, bits)));
                (filled, used) = (filled + taken, used + taken);
                if used == part_width.0 {
                    parts.next();
                    used = 0;
                }
            }
            result.unwrap_or(ZERO)
        };
        into.iter().map(|width| cut(*width)).collect()
    }
}
