//! Curl noise has the settings of turbulence.

pub use crate::modules::turbulence::settings::Noise;
