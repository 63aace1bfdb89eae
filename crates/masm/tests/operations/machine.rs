//! Runs a piece of code with every register set, and reads every register back.

use cutaway_masm::{Width::*, regs::*, *};
use std::{array, cell::Cell, env, fmt::Debug, mem::offset_of, sync::LazyLock};

/// Values at the edges of each width, and some with bits everywhere.
pub const WORDS: [u64; 12] = [
    0,
    1,
    33,
    0x80,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_ffff,
    0x1_0000_0000,
    0x1234_5678_9abc_def1,
    0xfedc_ba98_7654_8007,
    1 << 63,
    u64::MAX,
];

pub const IMMEDIATES: [i32; 14] = [0, 1, -1, 31, 32, 127, 128, -128, -129, 0xff, 0x100, 0xffff, i32::MAX, i32::MIN];
pub const WIDTHS: [Width; 4] = [W8, W16, W32, W64];

pub fn allocatable() -> impl Iterator<Item = Reg> + Clone {
    Cpu::NATIVE.allocatable.iter().copied()
}

/// All but `SP`.
pub fn registers() -> impl Iterator<Item = Reg> + Clone {
    allocatable().chain([BASE, FP, TEMP])
}

pub fn floats() -> impl Iterator<Item = FReg> + Clone {
    Cpu::NATIVE.allocatable_floats.iter().copied().chain([FLOAT_TEMP])
}

pub fn pairs<A: Copy, B>(
    a: impl IntoIterator<Item = A>,
    b: impl IntoIterator<Item = B> + Clone,
) -> impl Iterator<Item = (A, B)> {
    a.into_iter().flat_map(move |a| b.clone().into_iter().map(move |b| (a, b)))
}

/// Each register as a base, and as an index.
pub fn addresses() -> impl Iterator<Item = Mem> + Clone {
    let others = registers().cycle().skip(1);
    registers().zip(others).flat_map(|(base, index)| [Mem::at(base, 0), Mem::indexed(base, index, 2, -300)])
}

/// Every register, every immediate and some addresses.
pub fn sources() -> impl Iterator<Item = Src> + Clone {
    registers().map(Src::Reg).chain(IMMEDIATES.map(Src::Imm)).chain(addresses().map(Src::Mem))
}

pub fn truncate(width: Width, word: u64) -> u64 {
    word & (u64::MAX >> (64 - 8 * width as u32))
}

pub fn signed(width: Width, word: u64) -> i64 {
    let unused = 64 - 8 * width as u32;
    (word as i64) << unused >> unused
}

#[derive(Clone, Debug, PartialEq)]
#[repr(C, align(16))]
pub struct Machine {
    /// What every memory operand is made to point at.
    pub memory: u128,
    pub vectors: [u128; FLOAT_COUNT],
    pub words: [u64; COUNT],
    /// Whether the code jumped to the label that it was given.
    pub jumped: bool,
}

impl Machine {
    pub fn get(&self, source: impl Into<Src>) -> u64 {
        match source.into() {
            Src::Reg(reg) => self.words[reg.number()],
            Src::Imm(imm) => imm as u64,
            Src::Mem(_) => self.memory as u64,
        }
    }

    /// Gives an operand a value, as far as it can have one.
    pub fn set(&mut self, place: impl Into<Src>, word: u64) {
        match place.into() {
            Src::Reg(reg) => self.words[reg.number()] = word,
            Src::Imm(_) => {}
            Src::Mem(mem) => {
                self.memory = self.memory >> 64 << 64 | u128::from(word);
                self.aim(mem);
            }
        }
    }

    /// Sets the base register so that `mem` is the address of `memory`.
    pub fn aim(&mut self, mem: Mem) {
        let scaled = mem.index.map_or(0, |index| self.get(index) << mem.shift);
        self.set(mem.base, (&raw const self.memory as u64).wrapping_sub(scaled).wrapping_sub(mem.offset as u64));
    }

    pub fn store(&mut self, width: Width, word: u64) {
        self.memory = self.memory & !u128::from(truncate(width, u64::MAX)) | u128::from(truncate(width, word));
    }

    pub fn float(&self, reg: FReg) -> f64 {
        f64::from_bits(self.vectors[reg.number()] as u64)
    }

    pub fn set_float(&mut self, reg: FReg, value: f64) {
        self.vectors[reg.number()] = value.to_bits().into();
    }
}

/// An emulator translates each trial afresh, which is slow. With `TRIAL_STRIDE` set, a test makes its first trials, and
/// after those only one in so many.
fn is_next_trial_made() -> bool {
    static STRIDE: LazyLock<u32> = LazyLock::new(|| env::var("TRIAL_STRIDE").map_or(1, |text| text.parse().unwrap()));
    thread_local!(static TRIALS: Cell<u32> = const { Cell::new(0) });
    let number = TRIALS.replace(TRIALS.get() + 1);
    number < 500 || number.is_multiple_of(*STRIDE)
}

/// One piece of code, made both with and without this CPU's extensions.
pub struct Trial<D> {
    description: D,
    variants: Vec<Code>,
    scratch: Vec<Reg>,
    uses_vectors: bool,
}

impl<D: Debug> Trial<D> {
    pub fn new(description: D, emit: impl Fn(&mut Masm, Label)) -> Self {
        let assemblers = is_next_trial_made().then(|| [Masm::for_any(Cpu::NATIVE), Masm::for_this_cpu()]);
        let mut variants = Vec::from_iter(assemblers.into_iter().flatten().map(|masm| wrap(masm, &emit)));
        variants.dedup();
        let variants = variants.iter().map(|bytes| Code::new(bytes).unwrap()).collect();
        Trial { description, variants, scratch: Vec::new(), uses_vectors: false }
    }

    /// Lets the code leave anything in `reg`.
    pub fn overwriting(mut self, reg: impl Into<Option<Reg>>) -> Self {
        self.scratch.extend(reg.into());
        self
    }

    /// Compares all of each floating-point register, not only its double.
    pub fn on_vectors(self) -> Self {
        Trial { uses_vectors: true, ..self }
    }

    /// The code must change the machine that `prepare` leaves just as `model` does.
    pub fn check(&self, prepare: impl Fn(&mut Machine), model: impl Fn(&mut Machine)) {
        for code in &self.variants {
            let noise = |number: usize| 0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(number as u64 + 1);
            let vectors = array::from_fn(|number| noise(number + COUNT).into());
            let mut machine = Machine { memory: u128::MAX / 7, vectors, words: array::from_fn(noise), jumped: false };
            prepare(&mut machine);
            let mut expected = machine.clone();
            model(&mut expected);
            // SAFETY: `wrap` made the code a C function of a machine, and each test aims its operands at that machine.
            unsafe { std::mem::transmute::<usize, extern "C" fn(*mut Machine)>(code.address())(&raw mut machine) };
            for machine in [&mut machine, &mut expected] {
                self.scratch.iter().for_each(|&reg| machine.set(reg, 0));
                for reg in floats().filter(|_| !self.uses_vectors) {
                    let value = machine.float(reg);
                    machine.set_float(reg, if value.is_nan() { f64::NAN } else { value });
                }
            }
            assert!(machine == expected, "{:x?}\n     got {machine:x?}\nexpected {expected:x?}", self.description);
        }
    }
}

fn wrap(mut masm: Masm, emit: impl Fn(&mut Masm, Label)) -> Vec<u8> {
    let field = |offset: usize| Mem::at(ARGS[0], offset as i32);
    let word = |reg: Reg| field(offset_of!(Machine, words) + 8 * reg.number());
    let vector = |reg: FReg| field(offset_of!(Machine, vectors) + 16 * reg.number());
    let others = || registers().filter(|&reg| reg != ARGS[0]);
    let kept: Vec<Reg> = CALLEE_SAVED.into_iter().chain([BASE, FP, ARGS[1], ARGS[0]]).collect();
    let [jumped, done] = masm.labels();

    masm.enter_from_c();
    masm.enter_frame();
    masm.push(&Vec::from_iter(kept.iter().map(|&reg| reg.into())));
    masm.push(&[0.into(), 0.into()]);
    floats().for_each(|reg| masm.load_vector(reg, vector(reg)));
    others().chain([ARGS[0]]).for_each(|reg| masm.mov64(reg, word(reg)));
    emit(&mut masm, jumped);
    masm.jump(done);
    masm.bind(jumped);
    masm.store(W8, Mem::at(SP, 8), 1);
    masm.bind(done);
    masm.store(W64, Mem::at(SP, 0), ARGS[0]);
    masm.mov64(ARGS[0], Mem::at(SP, 16));
    others().for_each(|reg| masm.store(W64, word(reg), reg));
    floats().for_each(|reg| masm.store_vector(vector(reg), reg));
    masm.pop(&[ARGS[1], ARGS[2]]);
    masm.store(W8, field(offset_of!(Machine, jumped)), ARGS[1]);
    masm.store(W64, word(ARGS[0]), ARGS[2]);
    masm.pop(&kept);
    masm.leave_frame();
    masm.ret();
    masm.finish().bytes
}

/// A few pairs of values, different for each `turn`, so that many trials between them meet every pair.
pub fn some_pairs(turn: usize) -> impl Iterator<Item = (u64, u64)> {
    (0..6)
        .map(move |step| (turn * 5 + step * 25) % (WORDS.len() * WORDS.len()))
        .map(|at| (WORDS[at / WORDS.len()], WORDS[at % WORDS.len()]))
}
