//! Loops over the subject, a vector at a time where the sets are simple. No load strays outside the subject.

use super::{
    sets::simpler_side,
    translate::{CHARACTER, LENGTH, LIMIT, POSITION, Translator},
};
use crate::{
    charset::CharSet,
    program::{Direction, Probe, SetId},
    tree::UNBOUNDED,
};
use cutaway_masm::{
    FReg, Label, Op, Reg, VECTOR_BYTES, VectorOp, above, eq, gt, le, lt, ne,
    regs::{FLOATS, TEMP},
};

const MAX_VECTOR_RANGES: usize = 4;

/// Runs of a set with fewer ASCII members than this tend to be too short for vectors.
const MIN_VECTOR_SPAN_MEMBERS: u32 = 20;

const UNITS: FReg = FLOATS[0];
const IN_RANGE: FReg = FLOATS[1];
const IN_SET: FReg = FLOATS[2];
const IN_ALL: FReg = FLOATS[3];

/// A demand that the unit at `offset` be, or not be, in a set of few ranges.
struct VectorProbe {
    offset: i32,
    set: CharSet,
    wanted: bool,
}

impl Translator<'_> {
    pub fn span(&mut self, set: SetId, direction: Direction, max: u32) {
        let (probe, members) = (Probe { offset: direction.next_unit(), set }, &self.program.sets[set as usize].members);
        let [next, stopped, done] = self.masm.labels();
        if direction == Direction::Forward && max == UNBOUNDED {
            if *members != CharSet::range(0, self.program.encoding.max_unit()) {
                self.seek(&[probe], false, 1, stopped);
                self.masm.jump(done);
            }
            self.masm.bind(stopped);
            self.masm.mov(POSITION, LENGTH);
            return self.masm.bind(done);
        }
        let reach = direction.offset(max.min(i32::MAX as u32));
        self.masm.add(LIMIT, POSITION, reach);
        match direction {
            Direction::Forward => self.masm.select(above(LIMIT, LENGTH), LIMIT, LENGTH, LIMIT),
            Direction::Backward => self.masm.select(lt(LIMIT, 0), LIMIT, 0, LIMIT),
        }
        // The limit waits in a floating-point register, since testing a unit may take all the free integer ones.
        self.masm.bits_to_float(UNITS, LIMIT);
        self.masm.bind(next);
        self.masm.float_to_bits(LIMIT, UNITS);
        self.masm.branch(eq(POSITION, LIMIT), done);
        self.branch_on_probe(probe, false, done);
        self.masm.add(POSITION, POSITION, direction.offset(1));
        self.masm.jump(next);
        self.masm.bind(done);
    }

    /// Moves forward to where `length` units remain and whether each probe holds equals `wanted`.
    pub fn seek(&mut self, probes: &[Probe], wanted: bool, length: u32, exhausted: Label) {
        let [next, scalar, found] = self.masm.labels();
        let (mut vector_probes, mut scalar_probes) = (Vec::new(), Vec::new());
        for &probe in probes {
            match self.vector_probe(probe, wanted) {
                Some(vector_probe) => vector_probes.push(vector_probe),
                None => scalar_probes.push(probe),
            }
        }
        if !vector_probes.is_empty() {
            let again = self.masm.here();
            self.seek_by_vectors(&vector_probes, length, scalar, exhausted);
            let rejected = self.masm.label();
            scalar_probes.iter().for_each(|&probe| self.branch_on_probe(probe, !wanted, rejected));
            self.masm.jump(found);
            if !scalar_probes.is_empty() {
                self.masm.bind(rejected);
                self.masm.add(POSITION, POSITION, 1);
                self.masm.jump(again);
            }
        }
        self.masm.bind(scalar);
        self.masm.sub(POSITION, POSITION, 1);
        self.masm.bind(next);
        self.masm.add(POSITION, POSITION, 1);
        if length == 1 {
            self.masm.branch(eq(POSITION, LENGTH), exhausted);
        } else {
            self.masm.add(LIMIT, POSITION, length as i32);
            self.masm.branch(above(LIMIT, LENGTH), exhausted);
        }
        probes.iter().for_each(|&probe| self.branch_on_probe(probe, !wanted, next));
        self.masm.bind(found);
    }

    fn vector_probe(&self, probe: Probe, wanted: bool) -> Option<VectorProbe> {
        let members = &self.program.sets[probe.set as usize].members;
        let ascii_members: u32 = members.within(0, 0x7F).ranges().iter().map(|range| range.1 - range.0 + 1).sum();
        let (set, is_members) = simpler_side(members, 0, self.program.encoding.max_unit());
        let pays = wanted || ascii_members >= MIN_VECTOR_SPAN_MEMBERS;
        (pays && (1..=MAX_VECTOR_RANGES).contains(&set.ranges().len())).then_some(VectorProbe {
            offset: probe.offset,
            set,
            wanted: wanted == is_members,
        })
    }

    fn seek_by_vectors(&mut self, probes: &[VectorProbe], length: u32, too_short: Label, exhausted: Label) {
        let unit_shift = self.program.encoding.unit_bytes().ilog2() as i32;
        let lanes = VECTOR_BYTES as i32 >> unit_shift;
        let [whole, tail, hit] = self.masm.labels();
        // The limit is the last position from which a whole vector of candidates fits.
        self.masm.sub(LIMIT, LENGTH, (length as i32).saturating_add(lanes - 1));
        self.masm.branch(lt(LIMIT, i32::from(probes.iter().any(|probe| probe.offset < 0))), too_short);
        self.masm.label_address(TEMP, self.constants.start);
        self.masm.branch(gt(POSITION, LIMIT), tail);
        self.masm.bind(whole);
        self.find_candidates(probes, POSITION);
        self.masm.branch(ne(CHARACTER, 0), hit);
        self.masm.add(POSITION, POSITION, lanes);
        self.masm.branch(le(POSITION, LIMIT), whole);

        // The last vector overlaps what has been seen; those lanes are shifted out.
        self.masm.bind(tail);
        self.find_candidates(probes, LIMIT);
        self.masm.sub(LIMIT, POSITION, LIMIT);
        self.masm.branch(gt(LIMIT, lanes - 1), exhausted);
        self.masm.shl(LIMIT, LIMIT, unit_shift);
        self.masm.op(Op::Shr, CHARACTER, CHARACTER, LIMIT);
        self.masm.branch(eq(CHARACTER, 0), exhausted);

        self.masm.bind(hit);
        self.masm.trailing_zeros(CHARACTER, CHARACTER);
        if unit_shift != 0 {
            self.masm.shr(CHARACTER, CHARACTER, unit_shift);
        }
        self.masm.add(POSITION, POSITION, CHARACTER);
    }

    /// Sets in `CHARACTER` a bit for each byte of the lanes from `position` on where all probes are met.
    fn find_candidates(&mut self, probes: &[VectorProbe], position: Reg) {
        let lane = self.unit_width();
        let inverts_signs = matches!(probes, [VectorProbe { wanted: false, .. }]);
        for (index, probe) in probes.iter().enumerate() {
            let result = if index == 0 { IN_ALL } else { IN_SET };
            self.masm.load_vector(UNITS, self.unit_at(position, probe.offset));
            self.compare_lanes(&probe.set, result);
            if !probe.wanted && !inverts_signs {
                self.combine_lanes(VectorOp::Equal, result, result, 0);
            }
            if index > 0 {
                self.masm.vector_op(VectorOp::And, lane, IN_ALL, result);
            }
        }
        self.masm.vector_signs(CHARACTER, IN_ALL);
        if inverts_signs {
            self.masm.xor(CHARACTER, CHARACTER, (1 << VECTOR_BYTES) - 1);
        }
    }

    /// Marks in `result` the lanes of `UNITS` that are in `set`.
    fn compare_lanes(&mut self, set: &CharSet, result: FReg) {
        let most_positive = self.program.encoding.max_unit() / 2;
        for (index, &(first, last)) in set.ranges().iter().enumerate() {
            let target = if index == 0 { result } else { IN_RANGE };
            if first == last {
                self.combine_lanes(VectorOp::Equal, target, UNITS, first);
            } else {
                // Moved to the top of the signed numbers, the range has only one bound.
                self.combine_lanes(VectorOp::Add, target, UNITS, most_positive.wrapping_sub(last));
                self.combine_lanes(VectorOp::Greater, target, target, most_positive.wrapping_sub(last - first + 1));
            }
            if index > 0 {
                self.masm.vector_op(VectorOp::Or, self.unit_width(), result, target);
            }
        }
    }

    fn combine_lanes(&mut self, op: VectorOp, target: FReg, left: FReg, value: u32) {
        let lane = self.unit_width();
        let constant = self.constants.add(&value.to_le_bytes()[..lane as usize].repeat(VECTOR_BYTES / lane as usize));
        self.masm.vector_op_constant(op, lane, target, left, constant);
    }
}
