//! Cutaway's optimizing compiler.
