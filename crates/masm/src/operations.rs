//! The operations. Each encoder has a method of the same name for each entry of the table.

use crate::Width::*;
use crate::regs::SP;
use crate::*;

/// In an ordinary build this has one variant, so choosing costs nothing.
pub(crate) enum Encoder {
    #[cfg(any(target_arch = "x86_64", feature = "every-cpu"))]
    X64(x64::Encoder),
    #[cfg(any(target_arch = "aarch64", feature = "every-cpu"))]
    Arm64(arm64::Encoder),
}

macro_rules! with_encoder {
    ($any:expr, $encoder:ident => $work:expr) => {
        match $any {
            #[cfg(any(target_arch = "x86_64", feature = "every-cpu"))]
            Encoder::X64($encoder) => $work,
            #[cfg(any(target_arch = "aarch64", feature = "every-cpu"))]
            Encoder::Arm64($encoder) => $work,
        }
    };
}

macro_rules! operations {
    ($($(#[$doc:meta])* fn $name:ident($($operand:ident: $type:ty),*);)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(&mut self, $($operand: $type),*) {
            with_encoder!(&mut self.encoder, encoder => encoder.$name($($operand),*))
        }
    )*};
}

macro_rules! shorthands {
    ($($name:ident $op:ident $width:ident),*) => {$(
        #[inline]
        pub fn $name(&mut self, target: Reg, left: Reg, right: impl Into<Src>) {
            self.sized_op(Op::$op, $width, target, left, right);
        }
    )*};
}

/// Assembles one piece of code.
pub struct Masm {
    encoder: Encoder,
    cpu: &'static Cpu,
}

impl Masm {
    /// For code that will run on this machine, with whatever extensions it has.
    pub fn for_this_cpu() -> Masm {
        Masm { encoder: this_cpu::native::encoder(), cpu: Cpu::NATIVE }
    }

    /// For code that is linked into a program, and must run on any CPU of a kind.
    pub fn for_any(cpu: &'static Cpu) -> Masm {
        Masm { encoder: (cpu.encoder)(), cpu }
    }

    #[inline]
    pub fn cpu(&self) -> &'static Cpu {
        self.cpu
    }

    pub fn finish(mut self) -> Assembled {
        self.flush_out_of_line();
        with_encoder!(self.encoder, encoder => encoder.buffer.finish())
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        with_encoder!(&mut self.encoder, encoder => encoder.buffer.label())
    }

    pub fn labels<const N: usize>(&mut self) -> [Label; N] {
        std::array::from_fn(|_| self.label())
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        with_encoder!(&mut self.encoder, encoder => encoder.buffer.bind(label))
    }

    /// A label for the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// An instruction may follow only a multiple of four bytes, or `align`.
    pub fn data(&mut self, bytes: &[u8]) {
        with_encoder!(&mut self.encoder, encoder => encoder.buffer.bytes.extend_from_slice(bytes))
    }

    /// In code with no frame, the place at `offset` from where the caller left `SP`.
    pub fn callers_stack(&self, offset: i32) -> Mem {
        Mem::at(SP, self.cpu.return_address_bytes + offset)
    }

    shorthands!(add Add W32, sub Sub W32, and And W32, or Or W32, xor Xor W32, shl Shl W32, shr Shr W32, sar Sar W32);
    shorthands!(add64 Add W64, sub64 Sub W64);

    #[inline]
    pub fn op(&mut self, op: Op, target: Reg, left: Reg, right: impl Into<Src>) {
        self.sized_op(op, W32, target, left, right);
    }

    operations! {
        /// Pads with instructions that do nothing.
        fn align(boundary: u32);
        /// Emits the out-of-line parts of earlier operations. Control must not fall into them.
        fn flush_out_of_line();

        /// Moves or loads 32 bits.
        fn mov(target: Reg, source: impl Into<Src>);
        fn mov64(target: Reg, source: impl Into<Src>);
        fn mov_word(target: Reg, word: u64);
        /// Reads `width` bytes of a register or of memory, and extends them with zeros.
        fn load(width: Width, target: Reg, source: impl Into<Src>);
        /// Reads `width` bytes of a register or of memory, and extends their sign to the width `to`.
        fn load_signed(width: Width, to: Width, target: Reg, source: impl Into<Src>);
        /// Stores a register or an immediate.
        fn store(width: Width, target: Mem, source: impl Into<Src>);
        /// Computes an address, or its low 32 bits.
        fn address(width: Width, target: Reg, mem: Mem);

        fn sized_op(op: Op, width: Width, target: Reg, left: Reg, right: impl Into<Src>);
        /// Adds, subtracts or multiplies 32 bits. On overflow it jumps, with the operands unchanged.
        fn checked(op: Op, target: Reg, left: Reg, right: impl Into<Src>, overflow: Label);
        /// Adds to, subtracts from or combines bits with memory, not atomically.
        fn modify(op: Op, width: Width, target: Mem, operand: impl Into<Src>);
        /// Subtracts from 32 bits of memory, and jumps if the result is negative.
        fn count_down(counter: Mem, amount: impl Into<Src>, negative: Label);
        fn negate(target: Reg, source: Reg);
        /// Counts a 32-bit value's leading zeros: 32 for zero. Overwrites `TEMP`.
        fn leading_zeros(target: Reg, source: Reg);
        /// Counts the trailing zeros of a 32-bit value that is not zero.
        fn trailing_zeros(target: Reg, source: Reg);
        /// Reverses the bytes of a 32-bit or a 64-bit value.
        fn reverse_bytes(width: Width, reg: Reg);
        fn divide(division: Division, target: Reg, left: Reg, right: Reg);

        /// A floating-point register holds a double; singles exist only in memory.
        fn mov_float(target: FReg, source: FReg);
        fn float_constant(target: FReg, value: f64);
        fn load_double(target: FReg, source: Mem);
        fn store_double(target: Mem, source: FReg);
        fn load_single(target: FReg, source: Mem);
        fn store_single(target: Mem, source: FReg);
        fn bits_to_float(target: FReg, source: Reg);
        fn float_to_bits(target: Reg, source: FReg);
        /// Converts a signed integer of 32 or 64 bits.
        fn int_to_float(width: Width, target: FReg, source: Reg);
        /// Rounds toward zero to 32 bits. The result is unspecified for NaN and for what does not fit.
        fn float_to_int(target: Reg, source: FReg);
        /// Rounds toward zero and keeps the low 32 bits. It jumps for magnitudes from 2^63 on. For NaN it either jumps
        /// or gives zero.
        fn float_to_low_bits(target: Reg, source: FReg, too_large: Label);
        fn float_op(op: FloatOp, target: FReg, left: FReg, right: FReg);
        fn float_unary(op: FloatUnary, target: FReg, source: FReg);

        /// Loads [`VECTOR_BYTES`] from any address, as lanes of 8 or 16 bits.
        fn load_vector(target: FReg, source: Mem);
        fn store_vector(target: Mem, source: FReg);
        /// Combines each lane of `target` with that of `right`.
        fn vector_op(op: VectorOp, lane: Width, target: FReg, right: FReg);
        /// Combines each lane of `left` with that of a constant, whose address is a multiple of its size.
        fn vector_op_constant(op: VectorOp, lane: Width, target: FReg, left: FReg, constant: Mem);
        /// Gathers the top bit of each byte, the first byte's lowest.
        fn vector_signs(target: Reg, source: FReg);

        /// A label may be at any distance.
        fn jump(target: Label);
        fn branch(test: Test, target: Label);
        /// Sets `target` to one of two 32-bit values without a branch. The test may use `TEMP`; the values may not.
        fn select(test: Test, target: Reg, if_true: impl Into<Src>, if_false: impl Into<Src>);
        /// Jumps to the address in a register or in memory.
        fn jump_to(address: impl Into<Src>);
        /// Jumps to `targets[index]`. Overwrites `index`, which is in range and zero-extended, and `TEMP`.
        fn jump_table(index: Reg, targets: &[Label]);
        fn label_address(target: Reg, label: Label);
        fn trap();

        /// Code that calls needs a frame, since its own return address may be in a register.
        fn call(target: Label);
        /// Calls the address in a register or in memory.
        fn call_to(address: impl Into<Src>);
        /// Calls from code with no frame. The callee looks at no frame, takes nothing on the stack, and calls nothing.
        fn call_without_frame(target: Label);
        fn ret();
        /// Calls a C function, whose address is in memory or in a register with no role in the call.
        fn call_c(address: impl Into<Src>);
        /// The first operation of code that is called as a C function.
        fn enter_from_c();
        /// Stores every register that a C function must keep, but `FP`, in the frame below the offset `end`.
        fn save_kept_registers(end: i32);
        fn restore_kept_registers(end: i32);

        /// Saves the frame pointer below the return address, and points `FP` and `SP` at it.
        fn enter_frame();
        /// Undoes `enter_frame`, wherever `SP` is. The return address is what the frame now holds.
        fn leave_frame();
        /// In code with no frame, moves the return address to a register, so that `SP` is as the caller left it.
        fn take_return_address(target: Reg);
        /// Undoes `take_return_address`.
        fn give_return_address(source: Reg);
        /// Pushes 64-bit slots in order, after one of padding if their number is odd. None is addressed from `SP`.
        fn push(slots: &[Src]);
        /// Undoes a `push` of the same registers in the same order.
        fn pop(registers: &[Reg]);
    }
}
