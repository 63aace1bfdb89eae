//! Cutaway's tagged values and memory layouts.
