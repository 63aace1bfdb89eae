//! Cutaway's bytecode handlers, stubs and baseline compiler.
