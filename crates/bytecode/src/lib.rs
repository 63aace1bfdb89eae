//! Cutaway's instruction set.
