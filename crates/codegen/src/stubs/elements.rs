//! Loading and storing an element of any kind, for a keyed access whose key is a Smi and whose site knows the shape.

use cutaway_layout::feedback::{SiteRef, keyed};
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::TEMP;
use cutaway_masm::*;

use super::access::{HANDLER, KEY, OBJECT, SHAPE, SITE, VALUE};
use crate::asm::*;

pub(super) const STORE: Reg = S0;
const INDEX: Reg = S1;
const SCRATCH: Reg = S2;

fn note_out_of_bounds(asm: &mut Asm) {
    asm.modify(Op::Or, W32, field(SITE, SiteRef::SIZE + SiteRef::STRONG), keyed::OUT_OF_BOUNDS);
}

/// Writes one case for each group of kinds, and jumps to the object's. Other kinds miss.
fn switch_on_kind(
    asm: &mut Asm,
    groups: &[&[ElementsKind]],
    miss: Label,
    mut write: impl FnMut(&mut Asm, ElementsKind),
) {
    let labels: Vec<Label> = groups.iter().map(|_| asm.label()).collect();
    let label_of = |kind: usize| {
        groups.iter().position(|group| group.iter().any(|&k| k as usize == kind)).map_or(miss, |at| labels[at])
    };
    let table: Vec<Label> = (0..=ElementsKind::BigUint64 as usize).map(label_of).collect();
    asm.load(W8, SCRATCH, field(SHAPE, Shape::ELEMENTS_KIND));
    asm.jump_table(SCRATCH, &table);
    for (group, label) in groups.iter().zip(labels) {
        asm.bind(label);
        write(asm, group[0]);
    }
}

/// Loads a fast store, from where the object's shape says that it is.
pub(super) fn load_store(asm: &mut Asm, object: Reg, shape: Reg) {
    asm.mov(SCRATCH, field(shape, Shape::ELEMENTS_LOCATION));
    asm.mov(STORE, object);
    asm.rarely(any_bits(SCRATCH, 1), move |asm| {
        asm.mov(STORE, field(object, Object::STORE));
        asm.sub(SCRATCH, SCRATCH, 1);
    });
    asm.add(STORE, STORE, SCRATCH);
    asm.mov(STORE, field(STORE, 0));
}

fn typed_element(asm: &mut Asm, kind: ElementsKind, out_of_bounds: Label, miss: Label) -> Mem {
    asm.rarely(is_broken(Protector::NoDetachedBuffer), move |asm| {
        asm.mov(STORE, field(OBJECT, View::BUFFER));
        asm.branch(any_bits(field(STORE, ArrayBuffer::FLAGS), ArrayBuffer::DETACHED as i32), miss);
    });
    asm.sar(INDEX, KEY, 1);
    asm.branch(above_eq(INDEX, field(OBJECT, View::FAST_LENGTH)), out_of_bounds);
    asm.mov64(STORE, field(OBJECT, View::DATA));
    Mem::indexed(STORE, INDEX, kind.size_shift(), 0)
}

/// Past the end of a typed array there is nothing, whatever its prototypes have.
fn typed_out_of_bounds(asm: &mut Asm, miss: Label) -> Label {
    asm.defer(move |asm| {
        asm.branch(eq(field(OBJECT, View::FAST_LENGTH), 0), miss);
        note_out_of_bounds(asm);
        asm.constant(ACC, Value::UNDEFINED);
        asm.ret();
    })
}

pub(super) fn load(asm: &mut Asm, miss: Label) {
    use ElementsKind::*;
    let past_typed = typed_out_of_bounds(asm, miss);
    let absent = asm.defer(move |asm| {
        asm.branch(lt(KEY, 0), miss);
        asm.branch(is_broken(Protector::NoPrototypeElements), miss);
        note_out_of_bounds(asm);
        asm.constant(ACC, Value::UNDEFINED);
        asm.ret();
    });
    let is_exotic =
        shape_has(SHAPE, ShapeFlags::EXOTIC_ELEMENTS | ShapeFlags::EXOTIC_NAMES | ShapeFlags::INHERITS_ELEMENTS);
    let groups: &[&[ElementsKind]] = &[
        &[Packed, Holey, PackedSmi, HoleySmi],
        &[PackedDouble, HoleyDouble],
        &[None],
        &[Uint8, Uint8Clamped],
        &[Int8],
        &[Int16],
        &[Uint16],
        &[Int32],
        &[Uint32],
        &[Float32],
        &[Float64],
    ];
    switch_on_kind(asm, groups, miss, |asm, kind| {
        match kind {
            Packed | PackedDouble => {
                asm.branch(is_exotic, miss);
                load_store(asm, OBJECT, SHAPE);
                // What lies between an array's length and its capacity is holes.
                asm.branch(above_eq(KEY, field(STORE, Sequence::COUNT)), absent);
                let place = asm.element(SCRATCH, STORE, KEY, 1, kind);
                if kind == Packed {
                    asm.mov(ACC, place);
                    asm.branch(is(ACC, Value::HOLE), absent);
                } else {
                    asm.branch(Asm::is_double_hole(place), absent);
                    asm.load_double(F0, place);
                    asm.tag_float(ACC, F0);
                }
            }
            None => {
                asm.branch(is_exotic, miss);
                asm.branch(above_eq(SHAPE, shape_word(Kind::Object)), absent);
                asm.branch(ne(SHAPE, shape_word(Kind::Latin1)), miss);
                asm.branch(above_eq(KEY, field(OBJECT, JsString::COUNT)), absent);
                asm.shr(INDEX, KEY, 1);
                asm.load_code_unit(SCRATCH, OBJECT, INDEX, miss);
                asm.character_string(ACC, SCRATCH);
            }
            Float32 | Float64 => {
                let place = typed_element(asm, kind, past_typed, miss);
                if kind == Float32 {
                    asm.load_single(F0, place)
                } else {
                    asm.load_double(F0, place)
                }
                asm.tag_float(ACC, F0);
            }
            _ => {
                let place = typed_element(asm, kind, past_typed, miss);
                asm.load_typed_int(kind, SCRATCH, place);
                asm.tag_int(ACC, SCRATCH, kind == Uint32);
            }
        }
        asm.ret();
    });
}

/// Stores `value` in a fast store of this kind at the Smi `index`, or jumps if it does not fit the kind. `before` runs
/// once it is known to.
pub(super) fn store_fast(
    asm: &mut Asm,
    kind: ElementsKind,
    [store, index, value]: [Reg; 3],
    unfit: Label,
    before: impl FnOnce(&mut Asm),
) {
    match kind {
        _ if kind.is_smi() => asm.branch(!is_smi(value), unfit),
        _ if kind.is_double() => asm.number_to_float(F0, value, Some(unfit)),
        _ => {}
    }
    before(asm);
    let place = asm.element(SCRATCH, store, index, 1, kind);
    if kind.is_double() {
        return asm.store_canonical(place, F0);
    }
    asm.store(W32, place, value);
    if !kind.is_smi() {
        asm.write_barrier(Some(store), place, value);
    }
}

/// Gives a small array with tagged elements room for `needed`, or jumps. `length` and `needed` are Smis, and are kept.
pub(super) fn grow(asm: &mut Asm, [array, store, length, needed]: [Reg; 4], scratch: [Reg; 3], too_large: Label) {
    const MAX_LENGTH: i32 = 1000;
    let [larger, index, capacity] = scratch;
    asm.branch(above(needed, Value::smi(MAX_LENGTH).imm()), too_large);
    asm.shr(capacity, needed, 1);
    asm.shr(index, needed, 2);
    asm.add(capacity, capacity, index);
    asm.select(eq(capacity, 1), index, 3, 12);
    asm.add(capacity, capacity, index);
    asm.shl(index, capacity, 2);
    asm.add(index, index, FixedArray::SIZE as i32);
    asm.allocate(larger, index);
    asm.store(W32, shape_of(larger), shape_word(Kind::FixedArray));
    asm.shl(index, capacity, 1);
    asm.store(W32, field(larger, Sequence::COUNT), index);
    asm.store_field(array, Array::ELEMENTS, larger);
    asm.shr(index, length, 1);
    let target = asm.element(larger, larger, capacity, 0, ElementsKind::Packed);
    let again = asm.here();
    asm.sub(capacity, capacity, 1);
    asm.store(W32, target, Value::HOLE.imm());
    asm.branch(ne(capacity, index), again);
    let source = asm.element(store, store, capacity, 0, ElementsKind::Packed);
    asm.count_down_loop(capacity, |asm| {
        asm.mov(TEMP, source);
        asm.store(W32, target, TEMP);
    });
    asm.mov(store, field(array, Array::ELEMENTS));
}

pub(super) fn store(asm: &mut Asm, miss: Label) {
    use ElementsKind::*;
    let (past_typed, again) = (typed_out_of_bounds(asm, miss), asm.here());
    let groups: &[&[ElementsKind]] = &[
        &[Packed],
        &[Holey],
        &[PackedSmi],
        &[HoleySmi],
        &[PackedDouble],
        &[HoleyDouble],
        &[Uint8, Int8],
        &[Uint8Clamped],
        &[Uint16, Int16],
        &[Int32, Uint32],
        &[Float32],
        &[Float64],
    ];
    switch_on_kind(asm, groups, miss, |asm, kind| {
        if kind.is_fast() {
            asm.branch(shape_has(SHAPE, ShapeFlags::GUARDED_ELEMENTS), miss);
            if kind.is_holey() {
                asm.branch(is_broken(Protector::NoPrototypeElements), miss);
            }
            if kind.is_smi() {
                asm.rarely(!is_smi(VALUE), move |asm| {
                    asm.branch(is_smi(HANDLER), miss);
                    asm.branch(is_kind(VALUE, Kind::HeapNumber), miss);
                    asm.store_field(OBJECT, HeapObject::SHAPE, HANDLER);
                    asm.mov(SHAPE, HANDLER);
                    asm.jump(again);
                });
            }
            load_store(asm, OBJECT, SHAPE);
            asm.rarely(above_eq(KEY, field(STORE, Sequence::COUNT)), move |asm| {
                if kind.is_double() {
                    return asm.jump(miss);
                }
                asm.branch(shape_is(SHAPE, Cond::Ne, Kind::Array), miss);
                asm.branch(ne(field(OBJECT, Array::LENGTH_VALUE), KEY), miss);
                asm.add(ACC, KEY, Value::smi(1).imm());
                grow(asm, [OBJECT, STORE, KEY, ACC], [INDEX, SCRATCH, S3], miss);
            });
            store_fast(asm, kind, [STORE, KEY, VALUE], miss, |asm| lengthen(asm, kind, miss));
            return asm.ret();
        }
        match kind {
            Float32 | Float64 | Uint8Clamped => asm.number_to_float(F0, VALUE, Some(miss)),
            _ => asm.truncate_number(ACC, VALUE, Some(miss)),
        }
        let place = typed_element(asm, kind, past_typed, miss);
        match kind {
            Float32 => asm.store_single(place, F0),
            Float64 => asm.store_double(place, F0),
            _ => {
                if kind == Uint8Clamped {
                    asm.clamp_float(ACC, F0);
                }
                asm.store_typed_int(kind, place, ACC);
            }
        }
        asm.ret();
    });
}

/// Makes an array long enough for an index within its capacity.
fn lengthen(asm: &mut Asm, kind: ElementsKind, miss: Label) {
    let (length, done) = (field(OBJECT, Array::LENGTH_VALUE), asm.label());
    if kind == ElementsKind::Holey {
        asm.branch(shape_is(SHAPE, Cond::Ne, Kind::Array), done);
    }
    asm.branch(below(KEY, length), done);
    if !kind.is_holey() {
        asm.branch(ne(KEY, length), miss);
        asm.branch(is_broken(Protector::NoPrototypeElements), miss);
    }
    note_out_of_bounds(asm);
    asm.add(INDEX, KEY, Value::smi(1).imm());
    asm.store(W32, length, INDEX);
    asm.bind(done);
}
