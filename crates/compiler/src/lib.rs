//! Cutaway's bytecode generator.
