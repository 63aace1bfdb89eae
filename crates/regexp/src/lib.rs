//! Cutaway's regular expression compiler.
