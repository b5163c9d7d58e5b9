//! Why a particle died. What ends a life early says so in the lifetime that it leaves.

/// Why a particle died.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeathCause {
    /// It lived out its `lifetime`.
    Expired,
    /// It hit a collider, with `response: Kill`.
    Hit,
    /// It was in the kill volume with this index in its emitter's `kill`. With a `target`, it has arrived.
    KillVolume(usize),
    /// It shrank below `min_size`.
    Shrunk,
    /// It gave way to the budget.
    Evicted,
    /// A formula, an edit or the game set its lifetime to 0.
    Killed,
}

/// A lifetime that is smaller than this is a code, and its particle is not drawn.
pub const CODES: f32 = 1e-30;
/// The codes are whole multiples of this, 2⁻¹²⁰.
const UNIT: f32 = -f32::from_bits(7 << 23);
/// The lifetime of a particle that has given way to the budget. Its death sets nothing off.
pub const EVICTED: f32 = UNIT;
/// That of one which has shrunk away.
pub const SHRUNK: f32 = 2.0 * UNIT;

/// That of one in a kill volume.
pub(crate) fn in_kill_volume(index: usize) -> f32 {
    (3 + index) as f32 * UNIT
}

impl DeathCause {
    /// That of a dead particle with this lifetime. One that a hit has killed has it negated.
    #[doc(hidden)]
    pub fn of(lifetime: f32) -> Self {
        match lifetime {
            0.0 => Self::Killed,
            EVICTED => Self::Evicted,
            SHRUNK => Self::Shrunk,
            _ if lifetime > 0.0 => Self::Expired,
            _ if lifetime > -CODES => {
                Self::KillVolume(((lifetime / UNIT) as usize).saturating_sub(3))
            }
            _ => Self::Hit,
        }
    }
}
