pub mod code;
pub mod files;
pub mod math;
pub mod pages;
pub mod process;
pub mod sampling;
pub mod stack;
pub mod start;
