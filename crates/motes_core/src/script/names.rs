//! The built-in names that a formula can read, and where.

/// When a formula is worked out, which decides what it can know.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// For a setting outside an emitter.
    Effect,
    /// Once in a step, for a whole emitter.
    Emitter,
    /// For a particle that has no place yet.
    Launch,
    Birth,
    /// In the middle of a step.
    Force,
    /// Likewise, for any pool that is in a force field.
    Field,
    /// At the end of a step with a hit.
    Hit,
    /// At the end of every step.
    Step,
}

/// Something built in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "`NAMES` describes each")]
pub enum Name {
    Time,
    EmitterTime,
    Dt,
    Random,
    Index,
    Age,
    Life,
    Lifetime,
    Position,
    Velocity,
    Speed,
    WorldPosition,
    WorldVelocity,
    Size,
    Scale,
    Rotation,
    Spin,
    Orientation,
    AngularVelocity,
    Color,
    Hue,
    Normal,
    HitSpeed,
}

/// Each, as a formula writes it.
pub const NAMES: [(&str, Name); 23] = [
    ("time", Name::Time),
    ("emitter_time", Name::EmitterTime),
    ("dt", Name::Dt),
    ("random", Name::Random),
    ("index", Name::Index),
    ("age", Name::Age),
    ("life", Name::Life),
    ("lifetime", Name::Lifetime),
    ("position", Name::Position),
    ("velocity", Name::Velocity),
    ("speed", Name::Speed),
    ("world_position", Name::WorldPosition),
    ("world_velocity", Name::WorldVelocity),
    ("size", Name::Size),
    ("scale", Name::Scale),
    ("rotation", Name::Rotation),
    ("spin", Name::Spin),
    ("orientation", Name::Orientation),
    ("angular_velocity", Name::AngularVelocity),
    ("color", Name::Color),
    ("hue", Name::Hue),
    ("normal", Name::Normal),
    ("hit_speed", Name::HitSpeed),
];

impl Name {
    pub(super) fn of(text: &str) -> Option<Self> {
        NAMES.iter().find(|(own, _)| *own == text).map(|&(_, name)| name)
    }

    /// Why it cannot be read at a stage, if it cannot.
    pub(super) fn hidden_at(self, stage: Stage) -> Option<&'static str> {
        match (self, stage) {
            (Self::Time | Self::EmitterTime, _) => None,
            (Self::Normal | Self::HitSpeed, Stage::Hit) => None,
            (Self::Normal | Self::HitSpeed, _) => Some("is known only in `on_hit`"),
            (_, Stage::Effect) => {
                Some("is not known here; this setting can follow parameters and `time`")
            }
            (Self::Dt | Self::Random, _) => None,
            (_, Stage::Emitter) => {
                Some("is a particle's own, and this setting is one for the whole emitter")
            }
            (Self::Index, _) => None,
            (_, Stage::Launch) => Some(
                "is not known until the particle has been launched; use `on_birth`, `on_step` or a force",
            ),
            (Self::Color, Stage::Field) => Some("is not known to a force field"),
            _ => None,
        }
    }
}
