//! Opening, stepping and closing iterators. An ordinary array is walked by index, with no iterator object.

use cutaway_bytecode::TypeName;

use super::control::Completion;
use super::emit::{IF_FALSE, IF_NOT_HOLE, IF_NULLISH, IF_OBJECT, IF_TRUE, IF_TRUTHY, IF_UNDEFINED};
use super::*;

pub(super) struct Iterator {
    /// The iterator, or the array.
    pub object: Reg,
    /// The `next` method, or the hole while an array is walked.
    pub next: Reg,
    /// `None` if the protocol is always followed.
    index: Option<Reg>,
    pub is_async: bool,
    position: u32,
}

impl<'a> Generator<'a, '_> {
    pub(super) fn test_array_iterable(&mut self, object: Reg) {
        self.load(object);
        let site = self.site();
        self.emit(I::TestArrayIterable { site });
    }

    /// Adds the values of an iterable to `array`, whose length is in `index`.
    pub(super) fn append_spread(&mut self, iterable: Reg, [array, index]: [Reg; 2], position: u32) {
        self.at(position);
        self.call_runtime(Runtime::AppendPlainList, &[array, iterable].map(Argument::Register));
        let one_by_one = |this: &mut Self| {
            this.load(iterable);
            let iterator = this.open_protocol_iterator(false, position);
            this.append_rest(&iterator, array, index);
        };
        self.either(IF_UNDEFINED, |this| this.store(index), one_by_one);
    }

    /// Starts iterating over the accumulator.
    pub(super) fn open_iterator(&mut self, position: u32) -> Iterator {
        let (object, index, next) = (self.spill(), self.register(), self.register());
        self.set(index, I::LdaZero);
        self.test_array_iterable(object);
        self.either(IF_TRUE, |this| this.get_iterator(object, false, position), |this| this.emit(I::LdaTheHole));
        self.store(next);
        Iterator { object, next, index: Some(index), is_async: false, position }
    }

    pub(super) fn open_protocol_iterator(&mut self, is_async: bool, position: u32) -> Iterator {
        let object = self.spill();
        self.get_iterator(object, is_async, position);
        Iterator { object, next: self.spill(), index: None, is_async, position }
    }

    /// Replaces `object` with its iterator, and loads the `next` method.
    fn get_iterator(&mut self, object: Reg, is_async: bool, position: u32) {
        self.at(position);
        if is_async {
            self.call_runtime(Runtime::GetAsyncIterator, &[Argument::Register(object)]);
        } else {
            self.with_temporaries(|this| this.call_iterator_method(object));
        }
        self.store(object);
        self.get_named(object, Name::NEXT);
    }

    fn call_iterator_method(&mut self, object: Reg) {
        let (not_iterable, callable) = (self.label(), self.label());
        self.load(object);
        self.jump_if(IF_NULLISH, not_iterable);
        self.call_runtime(Runtime::IteratorSymbol, &[]);
        self.get_keyed(object);
        let method = self.spill();
        self.emit(I::TestTypeOf { name: TypeName::Function });
        self.jump_if(IF_TRUE, callable);
        // An object that poses as `undefined` can be called, whatever `typeof` says.
        self.load(method);
        self.jump_if(IF_OBJECT, callable);
        self.bind(not_iterable);
        self.throw(Runtime::NewNotIterableError, &[Argument::Register(object)]);
        self.bind(callable);
        self.call_registers(method, Some(object), &[]);
        self.unless(IF_OBJECT, |this| this.throw_type_error("Result of the Symbol.iterator method is not an object"));
    }

    pub(super) fn check_iterator_result(&mut self, is_async: bool) {
        self.await_if(is_async);
        self.unless(IF_OBJECT, |this| this.throw(Runtime::NewIteratorResultError, &[Argument::Accumulator]));
    }

    /// Puts the next value in `target`, or jumps to `done`. With no target, a result's `value` is not read.
    pub(super) fn step(&mut self, iterator: &Iterator, target: Option<Reg>, done: Label) {
        let Iterator { object, next, is_async, .. } = *iterator;
        let by_protocol = |this: &mut Self| {
            this.call_registers(next, Some(object), &[]);
            this.check_iterator_result(is_async);
            let result = this.spill();
            this.get_named(result, Name::DONE);
            this.jump_if(IF_TRUTHY, done);
            if let Some(target) = target {
                this.get_named(result, Name::VALUE);
                this.store(target);
            }
        };
        self.at(iterator.position);
        let Some(index) = iterator.index else { return self.with_temporaries(by_protocol) };
        let by_index = |this: &mut Self| {
            this.get_named(object, Name::LENGTH);
            let site = this.site();
            this.emit(I::TestLessThan { left: index, site });
            this.jump_if(IF_FALSE, done);
            this.load(index);
            this.get_keyed(object);
            if let Some(target) = target {
                this.store(target);
            }
            this.increment(index);
        };
        self.load(next);
        self.with_temporaries(|this| this.either(IF_NOT_HOLE, by_index, by_protocol));
    }

    /// Adds all the remaining values to `array`, counting in `index`.
    pub(super) fn append_rest(&mut self, iterator: &Iterator, array: Reg, index: Reg) {
        let done = self.label();
        self.repeat(|this| {
            let value = this.register();
            this.step(iterator, Some(value), done);
            this.load(value);
            this.define_keyed(array, index);
            this.increment(index);
        });
        self.bind(done);
    }

    pub(super) fn close_iterator(&mut self, iterator: &Iterator) {
        let (object, end) = (iterator.object, self.label());
        self.at(iterator.position);
        if let Some(index) = iterator.index {
            self.load(iterator.next);
            self.unless(IF_NOT_HOLE, |this| {
                this.test_array_iterable(object);
                this.jump_if(IF_TRUE, end);
                this.call_runtime(Runtime::CreateArrayIterator, &[object, index].map(Argument::Register));
                this.store(object);
            });
        }
        self.get_named(object, Name::RETURN);
        self.jump_if(IF_NULLISH, end);
        self.call_method(object, &[]);
        self.check_iterator_result(iterator.is_async);
        self.bind(end);
    }

    /// An exception that is already on its way wins over one from closing.
    pub(super) fn close_iterator_after(&mut self, iterator: &Iterator, completion: Completion) {
        self.try_catch(
            |this| this.close_iterator(iterator),
            |this| {
                let error = this.spill();
                this.test_is_throwing(completion);
                this.unless(IF_TRUE, |this| {
                    this.load(error);
                    this.emit(I::ReThrow);
                });
            },
        );
    }
}
