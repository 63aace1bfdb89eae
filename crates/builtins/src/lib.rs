//! Cutaway's standard library.
