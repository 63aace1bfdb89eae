//! Cutaway's JavaScript parser and scope analysis.
