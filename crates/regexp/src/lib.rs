//! Cutaway's regular expression engine. It knows nothing of the JavaScript heap.
//!
//! A pattern is parsed to a tree and lowered to bytecode, once for each encoding of subject that it meets. The bytecode
//! is interpreted while the pattern is cold, and translated to machine code when it is hot. No stage's use of the
//! machine stack grows with the pattern or the subject.
//!
//! ```
//! use cutaway_regexp::{Context, Flags, Regex};
//!
//! let regex = Regex::new(br"(\d+)px".as_slice(), Flags::parse("i".chars()).unwrap())?;
//! let mut captures = [0; 4];
//! assert!(regex.exec(b"top: 12PX".as_slice(), 0, &mut captures, &mut Context::default())?);
//! assert_eq!(captures, [5, 9, 5, 7]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod case;
mod charset;
mod context;
mod error;
mod facts;
mod flags;
mod interpreter;
mod lower;
mod native;
mod parser;
mod program;
mod property;
mod regex;
mod symbols;
mod text;
mod tree;

pub use context::{Context, Tiering};
pub use error::{ExecError, SyntaxError};
pub use flags::Flags;
pub use program::UNMATCHED;
pub use regex::{Regex, validate};
pub use text::Text;
pub use tree::GroupName;
