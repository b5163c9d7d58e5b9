//! The images and meshes behind looks, shared by every emitter that names the same one.

use bevy::{asset::AssetPath, platform::collections::HashMap, prelude::*};
use motes_core::{
    Picture,
    effect::{SolidShape, SpriteShape},
};

use super::texture;

/// Frames that an unused image is kept, so that an effect which comes and goes finds it ready.
const KEPT_FRAMES: u32 = 3600;
/// The most unused images that are kept. A changing text would otherwise leave one each frame.
const KEPT_IMAGES: usize = 64;

#[derive(PartialEq, Eq, Hash)]
enum Source {
    Picture(Picture),
    Text(String),
}

struct Entry {
    image: Handle<Image>,
    idle_frames: u32,
}

#[derive(Resource, Default)]
pub(crate) struct Library {
    images: HashMap<Source, Entry>,
    meshes: HashMap<SolidShape, Handle<Mesh>>,
}

impl Library {
    /// The image for a shape that is drawn from one.
    pub fn texture(
        &mut self,
        shape: &SpriteShape,
        images: &mut Assets<Image>,
    ) -> Option<Handle<Image>> {
        let source = match shape {
            SpriteShape::Texture(picture) => Source::Picture(picture.clone()),
            SpriteShape::Text(text) => Source::Text(text.clone()),
            _ => return None,
        };
        let entry = self.images.entry(source).or_insert_with_key(|source| {
            let image = match source {
                Source::Picture(picture) => texture::from_picture(picture),
                Source::Text(text) => texture::from_text(text),
            };
            Entry { image: images.add(image), idle_frames: 0 }
        });
        Some(entry.image.clone())
    }

    pub fn mesh(
        &mut self,
        shape: &SolidShape,
        meshes: &mut Assets<Mesh>,
        server: &AssetServer,
    ) -> Handle<Mesh> {
        let build = || match shape {
            SolidShape::Mesh(path) => match AssetPath::try_parse(path) {
                Ok(path) => server.load(path.into_owned()),
                Err(why) => {
                    error!("\"{path}\" is not the path of a mesh: {why}");
                    Handle::default()
                }
            },
            SolidShape::Tetrahedron => meshes.add(Tetrahedron::default()),
            SolidShape::Cylinder => meshes.add(Cylinder::default().mesh().resolution(20)),
            SolidShape::Cone => meshes.add(Cone::default().mesh().resolution(20)),
            _ => meshes.add(Cuboid::default()),
        };
        self.meshes.entry(shape.clone()).or_insert_with(build).clone()
    }
}

pub(crate) fn forget_unused(mut library: ResMut<Library>) {
    let mut idle = 0;
    library.images.retain(|_, entry| {
        let in_use =
            matches!(&entry.image, Handle::Strong(shared) if std::sync::Arc::strong_count(shared) > 1);
        entry.idle_frames = if in_use { 0 } else { entry.idle_frames + 1 };
        idle += usize::from(!in_use);
        in_use || (entry.idle_frames < KEPT_FRAMES && idle <= KEPT_IMAGES)
    });
}
