//! One value of each type that is asked for. A type's place is known when it is compiled, so finding it is one
//! comparison.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

const PLACES: usize = 64;

/// The id is that of the data, so that checking it takes no virtual call.
type Extension = (TypeId, Box<dyn Any + Send>);

pub(crate) struct Extensions {
    places: [Option<Extension>; PLACES],
    /// Those whose place another has taken since they were last used.
    displaced: Vec<Extension>,
}

impl Default for Extensions {
    fn default() -> Extensions {
        Extensions { places: [const { None }; PLACES], displaced: Vec::new() }
    }
}

impl Extensions {
    #[inline]
    pub fn get<T: Any + Send + Default>(&mut self) -> &mut T {
        let id = TypeId::of::<T>();
        let place = &mut self.places[FxBuildHasher.hash_one(id) as usize % PLACES];
        let data: *mut dyn Any = match place {
            Some((known, data)) if *known == id => &mut **data,
            _ => move_in(place, &mut self.displaced, id, || Box::new(T::default())),
        };
        // SAFETY: what is filed under this id is a `T`, and `self` stays borrowed.
        unsafe { &mut *data.cast() }
    }
}

#[cold]
fn move_in<'a>(
    place: &'a mut Option<Extension>,
    displaced: &mut Vec<Extension>,
    id: TypeId,
    make: fn() -> Box<dyn Any + Send>,
) -> &'a mut dyn Any {
    let index = displaced.iter().position(|extension| extension.0 == id);
    let wanted = index.map_or_else(|| (id, make()), |index| displaced.swap_remove(index));
    displaced.extend(place.take());
    &mut *place.insert(wanted).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Counter<const A: usize, const B: usize>(usize);

    #[test]
    fn more_types_than_places_keep_their_values() {
        let mut extensions = Extensions::default();
        macro_rules! count {
            ($round:ident: $($a:literal)*) => { $(count!($round, $a: 0 1 2 3 4 5 6 7 8);)* };
            ($round:ident, $a:literal: $($b:literal)*) => {$(
                let counter = &mut extensions.get::<Counter<$a, $b>>().0;
                assert_eq!(std::mem::replace(counter, $round + 1), $round);
            )*};
        }
        for round in 0..3 {
            count!(round: 0 1 2 3 4 5 6 7 8);
        }
        assert!(!extensions.displaced.is_empty());
    }
}
