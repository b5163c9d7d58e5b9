//! Serde for the settings that reflection cannot see into, so that Bevy can save a world that has them.
//!
//! Each is saved with its contents, since one that was made in code has no file to be read from.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use bevy_reflect::{
    FromReflect, TypeRegistry,
    serde::{TypedReflectDeserializer, TypedReflectSerializer},
};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeSeed, Error as _},
    ser::Error as _,
};

use crate::{
    effect::{MeshData, TriangleMesh},
    picture::Picture,
    shader::Wgsl,
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Picture")]
struct SavedPicture {
    path: Option<String>,
    /// A PNG file, or one that is left to the game's loaders, in base64.
    png: Option<String>,
}

impl Serialize for Picture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let png = if let Some(encoded) = self.encoded() {
            Some(BASE64_STANDARD.encode(encoded))
        } else if self.rgba().is_empty() {
            None
        } else {
            Some(BASE64_STANDARD.encode(self.to_png().map_err(S::Error::custom)?))
        };
        SavedPicture { path: self.path().map(String::from), png }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Picture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SavedPicture { path, png } = SavedPicture::deserialize(deserializer)?;
        let mut picture = Self::default();
        if let Some(png) = png {
            let bytes = BASE64_STANDARD.decode(png).map_err(D::Error::custom)?;
            picture = match Self::decode(&bytes) {
                Err(_) if path.as_deref().is_some_and(Self::is_left_to_the_game) => {
                    Self::undecoded(&bytes)
                }
                decoded => decoded.map_err(D::Error::custom)?,
            };
        }
        Ok(match path {
            Some(path) => picture.named(&path),
            None => picture,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Wgsl")]
struct SavedShader {
    path: Option<String>,
    source: Option<String>,
}

impl Serialize for Wgsl {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (path, source) = (self.path().map(String::from), self.source().map(String::from));
        SavedShader { path, source }.serialize(serializer)
    }
}

/// The text is checked again, as any shader's is.
impl<'de> Deserialize<'de> for Wgsl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SavedShader { path, source } = SavedShader::deserialize(deserializer)?;
        let shader = source.as_deref().map(Self::new).transpose().map_err(D::Error::custom)?;
        Ok(shader.unwrap_or_default().named(&path.unwrap_or_default()))
    }
}

/// A mesh is saved as reflection saves its `MeshData`, whether or not the game has registered that.
static MESH_TYPES: LazyLock<TypeRegistry> = LazyLock::new(|| {
    let mut registry = TypeRegistry::new();
    registry.register::<MeshData>();
    registry
});

impl Serialize for TriangleMesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        TypedReflectSerializer::new(self.data(), &MESH_TYPES).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for TriangleMesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let reflected =
            TypedReflectDeserializer::of::<MeshData>(&MESH_TYPES).deserialize(deserializer)?;
        let data = MeshData::from_reflect(&*reflected);
        data.map(Self::from).ok_or_else(|| D::Error::custom("expected the data of a mesh"))
    }
}
