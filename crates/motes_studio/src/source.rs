//! Finds and reads the effect that a command names.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use bevy::asset::AssetPath;
use bevy_motes::{EffectAsset, EffectParameters, Picture, scenes::Scene};

use crate::{
    cli::Tuning,
    error::{Error, Result},
};

/// More than this is not read. It is far above the largest effect file, and any real picture.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    BuiltIn(Scene),
    File(EffectPath),
}

#[derive(Debug, Clone, PartialEq)]
pub struct EffectPath {
    /// As it was typed.
    pub shown: PathBuf,
    /// The folder that its paths may not leave: the nearest one called `assets`, or else its own.
    pub root: PathBuf,
    /// From the root.
    pub asset: AssetPath<'static>,
}

impl EffectPath {
    /// The asset folder of the files in a folder.
    pub fn root_of(folder: &Path) -> &Path {
        folder.ancestors().find(|folder| folder.ends_with("assets")).unwrap_or(folder)
    }
}

/// An effect file's name, without its folder or its ending.
pub fn short_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".effect.ron").into()
}

impl Source {
    /// Its asset folder.
    pub fn root(&self) -> PathBuf {
        match self {
            Self::BuiltIn(_) => std::env::current_dir().unwrap_or_default(),
            Self::File(file) => file.root.clone(),
        }
    }

    /// A file wins over a scene of the same name.
    pub fn find(name: &str) -> Result<Self> {
        let path = Path::new(name);
        if let Some(scene) = Scene::named(name).filter(|_| !path.is_file()) {
            return Ok(Self::BuiltIn(scene));
        }
        if !path.exists() {
            return Err(Error::NoSuchEffect(name.to_owned()));
        }
        let full = path.canonicalize().map_err(Error::read(path))?;
        let root = EffectPath::root_of(full.parent().unwrap_or(&full));
        let asset = AssetPath::from_path_buf(full.strip_prefix(root).unwrap_or(&full).to_owned());
        Ok(Self::File(EffectPath { shown: path.to_owned(), root: root.to_owned(), asset }))
    }

    pub fn name(&self) -> String {
        match self {
            Self::BuiltIn(scene) => scene.name().to_owned(),
            Self::File(file) => file.shown.display().to_string(),
        }
    }

    /// With no folder and no ending.
    pub fn short_name(&self) -> String {
        short_name(self.name().as_ref())
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        match self {
            Self::BuiltIn(scene) => Ok(scene.text().into()),
            Self::File(file) => read(&file.shown).map_err(Error::read(&file.shown)),
        }
    }

    /// Its path from the asset folder.
    pub fn asset_path(&self) -> AssetPath<'static> {
        match self {
            Self::BuiltIn(scene) => scene.name().into(),
            Self::File(file) => file.asset.clone(),
        }
    }

    /// A picture, a model or a shader, by its path from the asset folder.
    pub fn file_bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        let Self::File(file) = self else { return Scene::file(path).map(Vec::from) };
        let path = file.root.join(path);
        if !path.is_file() {
            return Err(io::Error::other(format!("there is no file {}", path.display())));
        }
        read(&path)
    }

    pub fn load(&self) -> Result<EffectAsset> {
        self.load_noting(|_, _| {})
    }

    /// Loads it, and adds each file on the disk that it reads to `inputs`.
    pub fn load_listing(&self, inputs: &mut Vec<PathBuf>) -> Result<EffectAsset> {
        let Self::File(file) = self else { return self.load() };
        inputs.push(file.shown.clone());
        self.load_noting(|path, _| inputs.push(file.root.join(path)))
    }

    /// `note` is given the path and the contents of each picture and shader.
    pub fn load_noting(&self, mut note: impl FnMut(&str, &[u8])) -> Result<EffectAsset> {
        let read_file = |path: &str| self.file_bytes(path).inspect(|bytes| note(path, bytes));
        let loaded =
            EffectAsset::from_bytes(&self.asset_path().to_string(), &self.bytes()?, read_file);
        Ok(loaded.map_err(|error| error.in_file(&self.name()))?)
    }
}

impl Tuning {
    pub fn parameters(&self) -> EffectParameters {
        self.set
            .iter()
            .flatten()
            .fold(EffectParameters::default(), |all, (name, value)| all.with(name, *value))
    }

    /// Checks the parameters against an effect, and replaces its picture.
    pub fn apply(&self, effect: EffectAsset) -> Result<EffectAsset> {
        effect.with_parameters(&self.parameters())?;
        match &self.image {
            Some(path) => effect.emitting_from(&read_picture(path)?).ok_or(Error::NoPictureShape),
            None => Ok(effect),
        }
    }
}

pub fn read_picture(path: &Path) -> Result<Picture> {
    let bytes = read(path).map_err(Error::read(path))?;
    Picture::decode(&bytes).map_err(|why| Error::Picture(path.to_owned(), why))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
