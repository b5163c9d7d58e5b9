//! The images and meshes that looks name. Emitters that name the same one share it.

mod mipmaps;
mod texture;

use std::sync::Arc;

use bevy::{
    asset::AssetPath, ecs::system::SystemParam, image::ImageFilterMode,
    platform::collections::HashMap, prelude::*, render::renderer::RenderDevice,
};
use motes_core::{
    effect::{SolidShape, SpriteShape},
    picture::Picture,
};

pub(crate) use self::mipmaps::Sheet;
use self::texture::Filter;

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

#[derive(Resource)]
pub(crate) struct Library {
    images: HashMap<(Source, Sheet), Entry>,
    meshes: HashMap<SolidShape, Handle<Mesh>>,
    /// How the game's own pictures are sampled.
    picture_filter: Filter,
}

impl Library {
    pub fn new(app: &App) -> Self {
        let plugins = app.get_added_plugins::<ImagePlugin>();
        let picture_filter = match plugins.first().map(|it| it.default_sampler.min_filter) {
            Some(ImageFilterMode::Nearest) => Filter::PixelArt,
            _ => Filter::Default,
        };
        Self { images: HashMap::new(), meshes: HashMap::new(), picture_filter }
    }
}

/// Finds or makes the assets that looks name.
#[derive(SystemParam)]
pub(crate) struct LookAssets<'w> {
    library: ResMut<'w, Library>,
    pub images: ResMut<'w, Assets<Image>>,
    pub meshes: ResMut<'w, Assets<Mesh>>,
    pub shaders: ResMut<'w, Assets<Shader>>,
    server: Res<'w, AssetServer>,
    device: Res<'w, RenderDevice>,
}

impl LookAssets<'_> {
    /// The image of a shape, or `None` if the shader draws it from a formula.
    pub fn texture(&mut self, shape: &SpriteShape) -> Option<Handle<Image>> {
        self.sheet(shape, Sheet { grid: UVec2::ONE, is_premultiplied: false })
    }

    /// Likewise, for a picture that may have frames or be premultiplied.
    pub fn sheet(&mut self, shape: &SpriteShape, sheet: Sheet) -> Option<Handle<Image>> {
        let source = match shape {
            SpriteShape::Texture(picture) => Source::Picture(picture.clone()),
            SpriteShape::Text(text) => Source::Text(text.clone()),
            SpriteShape::Smoke => Source::BuiltIn(BuiltIn::Smoke),
            SpriteShape::Flame => Source::BuiltIn(BuiltIn::Flame),
            SpriteShape::Spark => Source::BuiltIn(BuiltIn::Spark),
            SpriteShape::Ring => Source::BuiltIn(BuiltIn::Ring),
            _ => return None,
        };
        let Library { images, picture_filter, .. } = &mut *self.library;
        let entry = images.entry((source, sheet)).or_insert_with_key(|(source, _)| {
            let (pixels, filter) = match source {
                Source::Picture(picture) => (texture::from_picture(picture), *picture_filter),
                Source::BuiltIn(own) => (texture::from_picture(&own.picture()), Filter::Smooth),
                Source::Text(text) => (texture::from_text(text), Filter::Smooth),
            };
            let max_side = self.device.limits().max_texture_dimension_2d;
            let image = texture::to_image(pixels, sheet, filter, max_side);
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

/// Whether the library's is the only handle to an asset.
fn is_unused<A: Asset>(handle: &Handle<A>) -> bool {
    matches!(handle, Handle::Strong(shared) if Arc::strong_count(shared) == 1)
}

/// Drops the models that nothing uses, and the images that nothing has used for a while.
pub(crate) fn forget_unused(mut library: ResMut<Library>) {
    library
        .meshes
        .retain(|shape, mesh| !(matches!(shape, SolidShape::Model(_)) && is_unused(mesh)));
    let mut idle = 0;
    library.images.retain(|_, entry| {
        let in_use = !is_unused(&entry.image);
        entry.idle_frames = if in_use { 0 } else { entry.idle_frames + 1 };
        idle += usize::from(!in_use);
        in_use || (entry.idle_frames < KEPT_FRAMES && idle <= KEPT_IMAGES)
    });
}
