//! The images and meshes that looks name. Emitters that name the same one share it.

mod texture;

use bevy::{
    asset::AssetPath, ecs::system::SystemParam, platform::collections::HashMap, prelude::*,
};
use motes_core::{
    effect::{SolidShape, SpriteShape},
    picture::Picture,
};

/// Frames that an unused image is kept, so that an effect which comes and goes finds it ready.
const KEPT_FRAMES: u32 = 3600;
/// The most unused images that are kept. A changing text would otherwise leave one each frame.
const KEPT_IMAGES: usize = 64;

/// What an image was made from.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Picture(Picture),
    Text(String),
    BuiltIn(BuiltIn),
}

/// The textures that any effect can name. `scripts/make-art` draws them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum BuiltIn {
    Smoke,
    Flame,
    Spark,
    Ring,
}

impl BuiltIn {
    fn picture(self) -> Picture {
        let png: &[u8] = match self {
            Self::Smoke => include_bytes!("../../textures/smoke.png"),
            Self::Flame => include_bytes!("../../textures/flame.png"),
            Self::Spark => include_bytes!("../../textures/spark.png"),
            Self::Ring => include_bytes!("../../textures/ring.png"),
        };
        Picture::decode(png).unwrap_or_default()
    }
}

struct Entry {
    image: Handle<Image>,
    /// For how many frames nothing else has held the image.
    idle_frames: u32,
}

#[derive(Resource, Default)]
pub(crate) struct Library {
    images: HashMap<Source, Entry>,
    meshes: HashMap<SolidShape, Handle<Mesh>>,
}

/// Finds or makes the assets that looks name.
#[derive(SystemParam)]
pub(crate) struct LookAssets<'w> {
    library: ResMut<'w, Library>,
    pub images: ResMut<'w, Assets<Image>>,
    pub meshes: ResMut<'w, Assets<Mesh>>,
    pub shaders: ResMut<'w, Assets<Shader>>,
    server: Res<'w, AssetServer>,
}

impl LookAssets<'_> {
    /// The image of a shape, or `None` if the shader draws it from a formula.
    pub fn texture(&mut self, shape: &SpriteShape) -> Option<Handle<Image>> {
        let source = match shape {
            SpriteShape::Texture(picture) => Source::Picture(picture.clone()),
            SpriteShape::Text(text) => Source::Text(text.clone()),
            SpriteShape::Smoke => Source::BuiltIn(BuiltIn::Smoke),
            SpriteShape::Flame => Source::BuiltIn(BuiltIn::Flame),
            SpriteShape::Spark => Source::BuiltIn(BuiltIn::Spark),
            SpriteShape::Ring => Source::BuiltIn(BuiltIn::Ring),
            _ => return None,
        };
        let entry = self.library.images.entry(source).or_insert_with_key(|source| {
            let image = match source {
                Source::Picture(picture) => texture::from_picture(picture),
                Source::BuiltIn(own) => texture::from_picture(&own.picture()),
                Source::Text(text) => texture::from_text(text),
            };
            Entry { image: self.images.add(image), idle_frames: 0 }
        });
        Some(entry.image.clone())
    }

    /// The mesh of a shape. A model's may still be loading.
    pub fn mesh(&mut self, shape: &SolidShape) -> Handle<Mesh> {
        let Self { library, meshes, server, .. } = self;
        let build = || match shape {
            SolidShape::Model(path) => match AssetPath::try_parse(path) {
                Ok(path) => server.load(path.into_owned()),
                Err(why) => {
                    error!("\"{path}\" is not the path of a mesh: {why}");
                    Handle::default()
                }
            },
            SolidShape::Sphere => meshes.add(Sphere::default()),
            SolidShape::Tetrahedron => meshes.add(Tetrahedron::default()),
            SolidShape::Cylinder => meshes.add(Cylinder::default().mesh().resolution(20)),
            SolidShape::Cone => meshes.add(Cone::default().mesh().resolution(20)),
            _ => meshes.add(Cuboid::default()),
        };
        library.meshes.entry(shape.clone()).or_insert_with(build).clone()
    }
}

/// Drops the images that nothing has used for a while.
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
