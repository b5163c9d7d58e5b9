//! Makes each instance's parts match its asset and its parameters.

mod aspects;
mod matching;
mod parameters;
mod parts;
mod reload;

pub(crate) use self::{parameters::apply_parameters, reload::apply_assets};
