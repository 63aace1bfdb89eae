//! Cutaway's portable macro assembler.
