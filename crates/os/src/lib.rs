//! All that Cutaway asks of the operating system beyond Rust's standard library.
//!
//! No other crate names a system, and no system's type appears in this interface. A port is a folder beside `linux`
//! with the same modules.

cfg_select! {
    all(
        target_os = "linux",
        target_env = "gnu",
        any(target_arch = "x86_64", target_arch = "aarch64"),
        target_endian = "little",
        target_pointer_width = "64",
    ) => {
        mod linux;
        pub use linux::*;
    }
    _ => {
        compile_error!(
            "Cutaway has not been ported to this system. \
             It builds for x86_64-unknown-linux-gnu and aarch64-unknown-linux-gnu."
        );
    }
}
