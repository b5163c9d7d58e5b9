//! Turns the bytes of a file into a tree of values that know their place in it.
//!
//! The syntax is [RON](https://github.com/ron-rs/ron), with two allowances for text that people
//! type or paste: a no-break space is a space, and a backslash in a file's name is a slash.
//!
//! The parser is our own, because errors and in-place edits need the span of every value. The `ron`
//! crate gives no spans, and drops the names of structs and variants unless it is given a serde
//! type. `ron2` gives both, but it cannot read `.5` or `5.`, and its error recovery never ends on a
//! file that is cut off inside a list. Neither has the two allowances.

mod explain;
mod grammar;
mod lexer;
mod node;
mod string;
mod text;

pub use self::string::TEXTURE_EXTENSIONS;
pub(crate) use grammar::parse;
pub use lexer::skip_trivia;
pub(crate) use node::Kind;
pub use node::Node;
pub(crate) use text::{MAX_BYTES, decode, position_after};
