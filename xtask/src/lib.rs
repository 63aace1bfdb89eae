//! Chores for working on Cutaway.
