//! Why a file was not imported.

use std::{io, path::PathBuf};

use bevy_motes::EffectError;

/// A file that was not imported. Nothing was written for it, unless it was a write that failed.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", .file.display())]
#[non_exhaustive]
pub struct ImportError {
    /// The file.
    pub file: PathBuf,
    /// What was wrong.
    pub cause: Cause,
}

/// What was wrong with a file, or with one that it names.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// Its name has none of the known endings.
    #[error(
        "it is of no format that can be imported: .tscn, .tres, .plist, .pex or bevy_enoki's .ron"
    )]
    UnknownFormat,
    /// There is no regular file of that name.
    #[error("there is no such file")]
    Missing,
    /// It is outside the project of the file that names it.
    #[error("it is outside the project, so it is not read")]
    Outside,
    /// Reading it failed.
    #[error("it cannot be read: {0}")]
    Read(#[from] io::Error),
    /// It is past the limit that this names.
    #[error("it is too large: the limit is {0}")]
    TooLarge(&'static str),
    /// It is in one of Godot's binary formats.
    #[error("it is a binary file; in Godot, save it as .tscn or .tres")]
    Binary,
    /// It is from Godot 3 or earlier.
    #[error("it is from Godot 3 or earlier; open it in Godot 4, and save it")]
    OldGodot,
    /// It is not what its name says, for this reason.
    #[error("it is corrupt: {0}")]
    Corrupt(String),
    /// It is valid, and holds this in place of particles.
    #[error("it has no particles: it is {0}")]
    NoParticles(String),
    /// The node that was asked for has no particles, or is not there.
    #[error("no node `{name}` has particles; these do: {}", .others.join(", "))]
    NoSuchNode {
        /// The name that was asked for.
        name: String,
        /// The paths of the nodes that have some.
        others: Vec<String>,
    },
    /// It asks for more than an effect can do.
    #[error("it is past what an effect can hold: {0}")]
    Invalid(#[from] EffectError),
    /// Writing this file failed.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
}

impl Cause {
    pub(crate) fn corrupt(why: impl ToString) -> Self {
        Self::Corrupt(why.to_string())
    }
}

pub(crate) type Result<T, E = Cause> = std::result::Result<T, E>;
