//! Cloth that a character wears, and chains of its bones.

pub(crate) mod chain;
pub(crate) mod drawn;
pub(crate) mod dress;
mod outfit;

pub use self::dress::FittedBody;
