//! An engine's locale and time zone, and the optional libraries that use them.

use cutaway_builtins::library::{self, Zone};
use cutaway_layout::Realm;
use cutaway_vm::Vm;

use crate::{Error, Result};

/// `None` is the system's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Defaults {
    pub locale: Option<String>,
    pub time_zone: Option<String>,
}

impl Defaults {
    /// Sets up an isolate that has only the standard library, and whose realm is in `home_realm`.
    pub fn apply(self, vm: &mut Vm) -> Result<()> {
        if let Some(name) = self.time_zone {
            Zone::named(&name).ok_or_else(|| Error::range_error(format!("Unknown time zone: {name}")))?.make_local(vm);
        }
        #[cfg(feature = "intl")]
        if let Some(tag) = self.locale.as_ref().filter(|tag| !cutaway_intl::has_locale(tag)) {
            return Err(Error::range_error(format!("Unknown locale: {tag}")));
        }
        vm.extension::<library::Libraries>().locale = self.locale;
        let announcers: &[fn(&mut Vm)] = &[
            #[cfg(feature = "temporal")]
            cutaway_temporal::announce,
            #[cfg(feature = "intl")]
            cutaway_intl::announce,
        ];
        vm.enter(|vm| {
            let realm = Realm::unchecked(vm.roots.handles[vm.home_realm]);
            vm.in_realm(realm, |vm| announcers.iter().for_each(|&announcer| library::add(vm, announcer)));
        });
        Ok(())
    }
}
