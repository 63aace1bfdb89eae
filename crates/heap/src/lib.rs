//! Cutaway's heap and garbage collector.
