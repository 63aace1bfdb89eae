//! Cutaway's isolate: objects, shapes, strings, inline caches and tiering.
