//! Why a command failed. Each exits with 1; bad usage, which clap reports, exits with 2.

use std::{
    io,
    path::{Path, PathBuf},
};

use bevy_motes::{EffectError, PictureError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Effect(#[from] EffectError),
    #[error("`{0}` is neither a file nor a built-in scene; `motes list` shows the scenes")]
    NoSuchEffect(String),
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    #[error("cannot write to standard output: {0}")]
    Print(io::Error),
    #[error("{} is the input {}, which writing would destroy; choose another output", .0, .1.display())]
    OutputIsInput(String, PathBuf),
    #[error("{} exists already, and is never overwritten; choose another name", .0.display())]
    Exists(PathBuf),
    #[error("cannot use the picture {}: {}", .0.display(), .1)]
    Picture(PathBuf, PictureError),
    #[error("this effect does not emit from a picture, so there is none to replace")]
    NoPictureShape,
    #[error("{} is outside the asset folder, {}; write the effect beside it", .0.display(), .1.display())]
    OutsideAssets(PathBuf, PathBuf),
    #[error("no cloth could be made; the message above says why")]
    NoCloth,
    #[error("{0} of {1} effects failed the check")]
    Check(usize, usize),
    #[error("{0} of {1} files were not imported")]
    Import(usize, usize),
    #[error("{0}: cannot use the model {1}: {2}")]
    Model(String, String, String),
    #[error(
        "no graphics adapter was found. Install your graphics card's Vulkan driver, or the \
         software one: `sudo apt install mesa-vulkan-drivers` on Debian and Ubuntu, \
         `sudo dnf install mesa-vulkan-drivers` on Fedora, `sudo pacman -S vulkan-swrast` on \
         Arch. `motes check` and `motes simulate` need none"
    )]
    NoAdapter,
    #[error(
        "cannot open a window: {0}. It needs an X11 or XWayland display, and on Debian the \
         packages libxkbcommon-x11-0, libxcursor1 and libxi6. `motes render` needs no display"
    )]
    NoWindow(String),
    #[error("the renderer stopped; the messages above say why")]
    Renderer,
}

impl Error {
    pub fn read(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |why| Self::Read(path.to_owned(), why)
    }

    pub fn write(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |why| Self::Write(path.to_owned(), why)
    }
}

pub type Result<T = ()> = std::result::Result<T, Error>;
