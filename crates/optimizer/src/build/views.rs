//! The accessors of `DataView`.

use cutaway_masm::{self as masm, Cond};

use super::calls::Call;
use super::memory::TYPED_ELEMENTS;
use super::*;

const KINDS: [ElementsKind; 8] = {
    use ElementsKind::*;
    [Int8, Uint8, Int16, Uint16, Int32, Uint32, Float32, Float64]
};

impl Builder<'_> {
    pub(super) fn view_intrinsic(&mut self, intrinsic: Intrinsic, call: Call) -> Attempt {
        let number = (intrinsic as usize).checked_sub(Intrinsic::GetInt8 as usize).filter(|&n| n < KINDS.len() * 2)?;
        let (kind, is_store) = (KINDS[number % KINDS.len()], number >= KINDS.len());
        let is_usable = call.arguments.len() > usize::from(is_store) && self.may_guess();
        is_usable.then(|| self.access_view(kind, is_store, call))
    }

    fn access_view(&mut self, kind: ElementsKind, is_store: bool, call: Call) -> Option<NodeId> {
        let Call { receiver: view, arguments, .. } = call;
        self.check_kind(view, Kind::DataView)?;
        let (index, length) = (self.small_int(arguments[0])?, self.typed_length(view));
        self.check(self.compare(index, Cond::Below, length))?;
        let size = self.int_constant(1 << kind.size_shift());
        let end = self.wrapping(masm::Op::Add, index, size);
        self.check(self.compare(end, Cond::Le, length))?;
        let word = if is_store { Some(self.fit_typed(arguments[1], kind)?) } else { None };
        let (data, zero, undefined) = (self.typed_data(view), self.int_constant(0), self.constant(Value::UNDEFINED));
        let address = self.pure(Op::ByteAddress, &[data, index], Type::INTERNAL);
        let access = |builder: &mut Self, address: NodeId| match word {
            Some(word) => {
                builder.effect(Op::StoreElement { kind, has_barrier: false }, &[address, zero, word, view]);
                builder.clobber(TYPED_ELEMENTS);
                undefined
            }
            None => builder.read_typed(kind, [address, zero, view]),
        };
        let reversed = |builder: &mut Self| {
            let scratch = cage::below::<u8>(isolate::SAVING_ARGUMENTS, 0).addr() as u64;
            let (scratch, copy) =
                (builder.pure(Op::Address(scratch), &[], Type::INTERNAL), Op::CopyReversed(kind.size_shift()));
            if !is_store {
                builder.effect(copy, &[address, scratch, view]);
                builder.clobber(TYPED_ELEMENTS);
            }
            let result = access(builder, scratch);
            if is_store {
                builder.effect(copy, &[scratch, address, view]);
            }
            Some(result)
        };
        let is_little_endian = match arguments.get(1 + usize::from(is_store)) {
            Some(&flag) if kind.size_shift() > 0 => self.is_truthy(flag),
            _ => facts::Answer::Known(kind.size_shift() == 0),
        };
        self.choose(is_little_endian, |builder| Some(access(builder, address)), reversed)
    }
}
