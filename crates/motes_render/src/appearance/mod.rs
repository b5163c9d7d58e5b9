//! What a look must provide, and how each entity's look is worked out from its components.

pub(crate) mod given;
pub(crate) mod key;
pub(crate) mod look;
pub(crate) mod resolve;
