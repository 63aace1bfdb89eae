//! Questions about values, and access to strings and tables.

use cutaway_bytecode::TypeName;
use cutaway_layout::*;

use super::*;

impl Asm {
    /// The specification's ToBoolean. It falls through if the value is truthy.
    pub fn branch_if_falsy(&mut self, value: Reg, falsy: Label) {
        let [smi, truthy] = self.labels();
        let numeric = self.defer(move |asm| {
            asm.when(is_kind(value, Kind::BigInt), |asm| {
                asm.branch(eq(field(value, Sequence::COUNT), 0), falsy);
                asm.jump(truthy);
            });
            // Without its sign, zero has no bits and NaN has more than infinity.
            asm.mov64(TEMP, field(value, HeapNumber::NUMBER));
            asm.add64(TEMP, TEMP, TEMP);
            asm.branch(eq(TEMP, 0).wide(), falsy);
            asm.load_double(FLOAT_TEMP, field(value, HeapNumber::NUMBER));
            asm.branch(compare_floats(FLOAT_TEMP, FloatCond::Unordered, FLOAT_TEMP), falsy);
            asm.jump(truthy);
        });
        self.branch(is_smi(value), smi);
        self.branch(below_eq(value, Value::EMPTY_STRING.imm()), falsy);
        self.mov(TEMP, shape_of(value));
        self.sub(TEMP, TEMP, shape_word(Kind::HeapNumber));
        self.branch(below_eq(TEMP, shape_word(Kind::BigInt) - shape_word(Kind::HeapNumber)), numeric);
        self.bind(smi);
        self.branch(eq(value, 0), falsy);
        self.bind(truthy);
    }

    /// Holds for `undefined` and `null`, which differ in one bit. The test uses `TEMP`.
    pub fn is_nullish(&mut self, value: Reg) -> Test {
        self.or(TEMP, value, Value::UNDEFINED.imm() ^ Value::NULL.imm());
        is(TEMP, Value::NULL)
    }

    /// Falls through if `typeof value` is `name`.
    pub fn branch_unless_type(&mut self, value: Reg, name: TypeName, no: Label) {
        let yes = self.label();
        match name {
            TypeName::Number => self.branch(is_smi(value), yes),
            TypeName::Undefined | TypeName::Boolean => {}
            _ => self.branch(is_smi(value), no),
        }
        let holds = match name {
            TypeName::Number => is_kind(value, Kind::HeapNumber),
            TypeName::String => is_string(value),
            TypeName::Symbol => is_kind(value, Kind::Symbol),
            TypeName::BigInt => is_kind(value, Kind::BigInt),
            TypeName::Undefined => is(value, Value::UNDEFINED),
            TypeName::Boolean => {
                self.branch(is(value, Value::TRUE), yes);
                is(value, Value::FALSE)
            }
            TypeName::Function => {
                self.mov(TEMP, shape_of(value));
                shape_has(TEMP, ShapeFlags::CALLABLE)
            }
            TypeName::Object => {
                self.branch(is(value, Value::NULL), yes);
                self.branch(!is_object(value), no);
                self.mov(TEMP, shape_of(value));
                !shape_has(TEMP, ShapeFlags::CALLABLE)
            }
        };
        self.branch(!holds, no);
        self.bind(yes);
    }

    /// Falls through if the value is an array with fast elements and no symbols of its own, whose prototype is `array_prototype`.
    pub fn branch_unless_plain_array(&mut self, value: Reg, array_prototype: Src, no: Label) {
        self.branch(is_smi(value), no);
        self.mov(TEMP, shape_of(value));
        self.branch(shape_is(TEMP, Cond::Ne, Kind::Array), no);
        self.branch(shape_has(TEMP, ShapeFlags::HAS_SYMBOLS), no);
        self.branch(above(field(TEMP, Shape::ELEMENTS_KIND), ElementsKind::Holey as i32).byte(), no);
        self.branch(ne(field(TEMP, Shape::PROTOTYPE), array_prototype), no);
    }

    /// Loads the code unit at an index that is in range, or jumps if the string is a rope. `target` is neither operand.
    pub fn load_code_unit(&mut self, target: Reg, string: Reg, index: Reg, rope: Label) {
        let [direct, done] = self.labels();
        let indirect = self.defer(move |asm| {
            asm.branch(above_eq(shape_of(string), shape_word(Kind::RopeLatin1)), rope);
            asm.mov(target, field(string, Slice::START));
            asm.shr(target, target, 1);
            asm.add(target, target, index);
            asm.mov(TEMP, field(string, Slice::PARENT));
            asm.jump(direct);
        });
        self.branch(any_bits(shape_of(string), JsString::INDIRECT_BIT as i32), indirect);
        self.mov(TEMP, string);
        self.mov(target, index);
        self.bind(direct);
        self.add64(TEMP, TEMP, BASE);
        let wide = self.defer(move |asm| {
            asm.load(W16, target, Mem::indexed(TEMP, target, 1, JsString::SIZE as i32 - 1));
            asm.jump(done);
        });
        self.branch(any_bits(shape_of(string), JsString::WIDE_BIT as i32), wide);
        self.load(W8, target, Mem::indexed(TEMP, target, 0, JsString::SIZE as i32 - 1));
        self.bind(done);
    }

    /// Decides whether two strings are equal, if their lengths differ or both are short and have Latin-1 tails.
    /// It keeps the strings, and always jumps.
    pub fn compare_short_strings(&mut self, [a, b]: [Reg; 2], [index, scratch]: [Reg; 2], ways: [Label; 3]) {
        const MAX_LENGTH: i32 = 48;
        let [equal, different, unknown] = ways;
        self.mov(index, field(a, JsString::COUNT));
        self.branch(ne(index, field(b, JsString::COUNT)), different);
        self.branch(above(index, MAX_LENGTH * 2), unknown);
        self.mov(scratch, shape_of(a));
        self.or(scratch, scratch, shape_of(b));
        self.branch(any_bits(scratch, (JsString::WIDE_BIT | JsString::INDIRECT_BIT) as i32), unknown);
        // Words are read from the end. One that starts before the characters has those bytes shifted out.
        let word_of = |asm: &mut Asm, string: Reg| {
            asm.add(TEMP, string, index);
            field(TEMP, JsString::SIZE).plus(-8)
        };
        let last = self.label();
        self.shr(index, index, 1);
        let again = self.here();
        let word = word_of(self, a);
        self.mov64(scratch, word);
        let word = word_of(self, b);
        self.sized_op(Op::Xor, W64, scratch, scratch, word);
        self.branch(le(index, 8), last);
        self.branch(ne(scratch, 0).wide(), different);
        self.sub(index, index, 8);
        self.jump(again);
        self.bind(last);
        self.op(Op::Mul, index, index, -8);
        self.sized_op(Op::Shr, W64, scratch, scratch, index);
        self.branch(ne(scratch, 0).wide(), different);
        self.jump(equal);
    }

    /// The string of one code unit.
    pub fn character_string(&mut self, target: Reg, unit: Reg) {
        let back = self.label();
        let wide = self.defer(move |asm| {
            asm.call_rust_saving(Entry::CharacterString, &[unit.into()]);
            asm.mov(target, TEMP);
            asm.jump(back);
        });
        self.branch(above(unit, 255), wide);
        self.shl(target, unit, statics::CHARACTER_SHIFT as i32);
        self.add(target, target, statics::character(0).value().imm());
        self.bind(back);
    }

    /// The isolate's `hash_seeded`, not yet masked.
    pub fn hash_word(&mut self, target: Reg, word: Reg) {
        self.op(Op::Mul, target, word, global(isolate::HASH_FACTOR));
        self.xor(target, target, global(isolate::HASH_SEED));
        self.sized_op(Op::Mul, W64, target, target, Table::HASH_MULTIPLIER as i32);
        self.sized_op(Op::Shr, W64, target, target, Table::HASH_SHIFT as i32);
    }

    /// Finds the entry whose key is the word `key`, and leaves its place, as if it were an object, in `entry`. That
    /// register starts as the hash. `on_other` sees each other entry of the bucket.
    pub fn find_entry(&mut self, entry: Reg, table: Reg, key: Reg, absent: Label, on_other: impl FnOnce(&mut Asm)) {
        let [check, found] = self.labels();
        self.add(entry, entry, entry);
        self.and(entry, entry, field(table, Table::MASK));
        self.address(W32, entry, Mem::indexed(table, entry, 1, 0));
        self.mov(entry, field(entry, Table::SIZE));
        self.bind(check);
        self.branch(eq(entry, 0), absent);
        self.add(entry, entry, table);
        self.branch(eq(field(entry, Table::ENTRY_KEY), key), found);
        on_other(self);
        self.mov(entry, field(entry, Table::ENTRY_NEXT));
        self.jump(check);
        self.bind(found);
    }

    /// The address of an element, given its store and its index shifted left by `index_shift`. It uses `scratch`.
    pub fn element(&mut self, scratch: Reg, store: Reg, index: Reg, index_shift: u8, kind: ElementsKind) -> Mem {
        self.add64(scratch, store, BASE);
        Mem::indexed(scratch, index, kind.size_shift() - index_shift, FixedArray::SIZE as i32 - 1)
    }
}
