//! A fast JavaScript engine that you can see into.
