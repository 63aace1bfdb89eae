//! The seeds of `Math.random` and of the hash tables. They are fields of the isolate, which generated code reads.

use std::hash::{BuildHasher, RandomState};

use cutaway_layout::isolate;

use crate::Vm;

impl Vm {
    pub(crate) fn seed_random(&mut self) {
        let source = RandomState::new();
        let word = |index: u64| match self.options.predictable {
            true => 0x9e37_79b9_7f4a_7c15u64.wrapping_mul(index),
            false => source.hash_one(index),
        };
        isolate::set(isolate::RANDOM_STATE, [word(1) | 1, word(2)]);
        isolate::set(isolate::HASH_SEED, word(3) as u32);
        isolate::set(isolate::HASH_FACTOR, word(4) as u32 | 1);
    }

    /// The next number of the xorshift128+ sequence behind `Math.random`.
    pub fn random(&mut self) -> f64 {
        next_random()
    }
}

pub(crate) fn next_random() -> f64 {
    let [mut first, second]: [u64; 2] = isolate::get(isolate::RANDOM_STATE);
    first ^= first << 23;
    first ^= (first >> 17) ^ second ^ (second >> 26);
    isolate::set(isolate::RANDOM_STATE, [second, first]);
    (first.wrapping_add(second) >> 11) as f64 / (1u64 << 53) as f64
}
