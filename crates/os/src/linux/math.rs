//! The C library's `pow`, which V8 calls too. Loading its library takes a tenth of a start, so that waits for the first call.

use std::sync::LazyLock;

type Pow = extern "C" fn(f64, f64) -> f64;

/// `None` where the library cannot be loaded.
pub static POW: LazyLock<Option<Pow>> = LazyLock::new(|| {
    // SAFETY: both names are C strings, the library is never unloaded, and its function of this name has this type.
    unsafe {
        let library = std::ptr::NonNull::new(libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_LAZY))?;
        std::mem::transmute::<*mut libc::c_void, Option<Pow>>(libc::dlsym(library.as_ptr(), c"pow".as_ptr()))
    }
});
