//! The cutaway command.
