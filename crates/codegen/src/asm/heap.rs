//! Allocation and the write barrier.

use cutaway_layout::cage::{self, block};
use cutaway_layout::{Stub, isolate};

use super::*;

impl Asm {
    /// Takes `size` bytes of the nursery, and sets `target` to their tagged word. It keeps every other register. The
    /// caller fills the bytes before anything else allocates.
    pub fn allocate(&mut self, target: Reg, size: impl Into<Src>) {
        self.allocate_clearing(target, size, Vec::new());
    }

    /// [`Asm::allocate`], which may zero the `idle` registers. The collector would take a stale word in one for a root,
    /// for as long as a loop had no use for that register.
    pub fn allocate_clearing(&mut self, target: Reg, size: impl Into<Src>, idle: Vec<Reg>) {
        let (size, back) = (size.into(), self.label());
        let slow = self.defer(move |asm| {
            idle.into_iter().for_each(|reg| asm.mov(reg, 0));
            asm.mov(TEMP, size);
            asm.framed(|asm| asm.call_stub(Stub::Allocate));
            asm.mov(target, TEMP);
            asm.jump(back);
        });
        if let Src::Imm(bytes) = size
            && bytes as u32 > cage::MAX_SMALL_OBJECT
        {
            self.jump(slow);
            return self.bind(back);
        }
        if let Src::Reg(bytes) = size {
            self.branch(above(bytes, cage::MAX_SMALL_OBJECT as i32), slow);
        }
        self.mov(target, global(isolate::ALLOCATION_TOP));
        self.add(TEMP, target, size);
        self.branch(above(TEMP, global(isolate::ALLOCATION_LIMIT)), slow);
        self.store(W32, global(isolate::ALLOCATION_TOP), TEMP);
        self.add(target, target, 1);
        self.bind(back);
    }

    /// Whether the block that `word` points into has any of the flags.
    fn block_has(&mut self, word: Src, flags: u8) -> Test {
        let place = match word {
            Src::Imm(word) => global(cage::BLOCK_FLAGS + (word as u32 >> cage::BLOCK_SHIFT) as i32),
            Src::Reg(word) => {
                self.shr(TEMP, word, cage::BLOCK_SHIFT as i32);
                Mem::indexed(BASE, TEMP, 0, cage::BLOCK_FLAGS)
            }
            Src::Mem(_) => unreachable!("a barrier's value is in a register or a constant"),
        };
        any_bits(place, i32::from(flags))
    }

    /// Follows a store of `value` at `place`, in the object `host`. The low half of any address in the cage is its offset.
    pub fn write_barrier(&mut self, host: Option<Reg>, place: Mem, value: impl Into<Src>) {
        let (value, back) = (value.into(), self.label());
        let slow = self.defer(move |asm| {
            if let Src::Reg(value) = value {
                asm.branch(is_smi(value), back);
            }
            if host.is_none() {
                asm.address(W32, TEMP, place);
            }
            let is_young = asm.block_has(host.unwrap_or(TEMP).into(), block::YOUNG);
            asm.branch(is_young, back);
            asm.address(W32, TEMP, place);
            if asm.has_frame {
                asm.call_stub(Stub::RememberSlot);
            } else {
                let remember = asm.stub_label(Stub::RememberSlot);
                asm.call_without_frame(remember);
            }
            asm.jump(back);
        });
        let is_watched = self.block_has(value, block::WATCHED);
        self.branch(is_watched, slow);
        self.bind(back);
    }

    pub fn store_field(&mut self, host: Reg, offset: u32, value: Reg) {
        self.store(W32, field(host, offset), value);
        self.write_barrier(Some(host), field(host, offset), value);
    }
}
