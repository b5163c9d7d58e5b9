//! The images and meshes that looks name. Emitters that name the same one share it.

mod images;
mod mipmaps;
mod shapes;
mod texture;

use std::sync::Arc;

use bevy::{
    asset::{AssetPath, UntypedAssetId},
    ecs::system::SystemParam,
    image::{ImageFilterMode, ImageSampler},
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::renderer::RenderDevice,
};
use motes_core::effect::{MapSource, SolidShape, SpriteShape, TextureFilter};
use motes_models::{ModelFiles, Primitive};

use self::images::{ImageKey, Images, Source};
pub(crate) use self::mipmaps::{Content, Sheet};
pub use self::{images::map_image, shapes::solid_mesh};
use crate::bindings::Sampling;

/// A model is drawn once for each of its meshes, and may have this many.
const MAX_PRIMITIVES: usize = 64;

#[derive(Resource)]
pub(crate) struct Library {
    images: Images,
    shapes: HashMap<SolidShape, Handle<Mesh>>,
    models: HashMap<String, Model>,
    /// The assets that have changed since the last frame.
    changed: HashSet<UntypedAssetId>,
    /// Whether the game's default sampler takes the nearest texel.
    is_pixel_art: bool,
}

struct Model {
    /// `None` if its path is not one.
    asset: Option<UntypedHandle>,
    has_been_reported: bool,
}

impl Library {
    pub fn new(app: &App) -> Self {
        let plugins = app.get_added_plugins::<ImagePlugin>();
        let is_pixel_art = plugins
            .first()
            .is_some_and(|it| it.default_sampler.min_filter == ImageFilterMode::Nearest);
        Self {
            images: default(),
            shapes: default(),
            models: default(),
            changed: default(),
            is_pixel_art,
        }
    }
}

/// The assets that a look was worked out from.
#[derive(Debug, Default)]
pub(crate) struct Dependencies {
    /// All of them, which these handles keep alive.
    pub used: Vec<UntypedHandle>,
    /// Those that had not arrived.
    pub missing: Vec<UntypedAssetId>,
}

/// Finds or makes the assets that looks name.
#[derive(SystemParam)]
pub(crate) struct LookAssets<'w, 's> {
    library: ResMut<'w, Library>,
    images: ResMut<'w, Assets<Image>>,
    pub meshes: ResMut<'w, Assets<Mesh>>,
    pub shaders: ResMut<'w, Assets<Shader>>,
    atlases: Option<Res<'w, Assets<TextureAtlasLayout>>>,
    pub materials: Option<ResMut<'w, Assets<StandardMaterial>>>,
    models: ModelFiles<'w>,
    device: Res<'w, RenderDevice>,
    dependencies: Local<'s, Dependencies>,
}

impl Dependencies {
    fn read<'a, A: Asset>(
        &mut self,
        handle: &Handle<A>,
        all: Option<&'a Assets<A>>,
    ) -> Option<&'a A> {
        let asset = all.and_then(|all| all.get(handle));
        self.used.push(handle.clone().untyped());
        self.missing.extend(asset.is_none().then_some(handle.id().untyped()));
        asset
    }
}

/// Reading assets. A look is worked out again when one that it has read arrives or changes.
impl LookAssets<'_, '_> {
    pub fn tracking<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> (T, Dependencies) {
        (resolve(self), std::mem::take(&mut *self.dependencies))
    }

    pub fn is_stale(&self, dependencies: &Dependencies) -> bool {
        let changed = &self.library.changed;
        dependencies.missing.iter().any(|&id| !self.models.has_failed(id))
            || (!changed.is_empty()
                && dependencies.used.iter().any(|it| changed.contains(&it.id())))
    }

    /// Holds the effect at its start, for an asset that something else reads.
    pub fn wait_for(&mut self, id: UntypedAssetId) {
        self.dependencies.missing.push(id);
    }

    pub fn image(&mut self, handle: &Handle<Image>) -> Option<&Image> {
        self.dependencies.read(handle, Some(&self.images))
    }

    pub fn mesh(&mut self, handle: &Handle<Mesh>) -> Option<&Mesh> {
        self.dependencies.read(handle, Some(&self.meshes))
    }

    pub fn atlas(&mut self, handle: &Handle<TextureAtlasLayout>) -> Option<&TextureAtlasLayout> {
        self.dependencies.read(handle, self.atlases.as_deref())
    }

    pub fn material(&mut self, handle: &Handle<StandardMaterial>) -> Option<&StandardMaterial> {
        self.dependencies.read(handle, self.materials.as_deref())
    }

    /// How to sample an image. One that needs no other way keeps its own sampler.
    pub fn sampling(
        &mut self,
        handle: &Handle<Image>,
        mut filter: TextureFilter,
        repeats: [bool; 2],
    ) -> Sampling {
        let by_default = self.library.is_pixel_art;
        let is_sharp = match self.image(handle).map(|image| &image.sampler) {
            Some(ImageSampler::Descriptor(own)) => own.mag_filter == ImageFilterMode::Nearest,
            _ => by_default,
        };
        if filter == TextureFilter::Default && repeats.contains(&true) {
            filter = if is_sharp { TextureFilter::Nearest } else { TextureFilter::Linear };
        }
        Sampling { filter, repeats }
    }
}

/// Making assets.
impl LookAssets<'_, '_> {
    /// The image of a shape, or `None` if the shader draws it from a formula.
    pub fn texture(&mut self, shape: &SpriteShape) -> Option<Handle<Image>> {
        self.sheet(shape, Sheet::whole(Content::Color), TextureFilter::Default)
    }

    /// Likewise, for a picture that may have frames or be premultiplied.
    pub fn sheet(
        &mut self,
        shape: &SpriteShape,
        sheet: Sheet,
        filter: TextureFilter,
    ) -> Option<Handle<Image>> {
        Some(self.made(Source::of_shape(shape)?, sheet, filter))
    }

    /// The image of a map, with so many columns and rows of frames.
    pub fn map(
        &mut self,
        map: &MapSource,
        grid: UVec2,
        filter: TextureFilter,
    ) -> Option<Handle<Image>> {
        Some(self.made(Source::of_map(map)?, Sheet { grid, content: Content::Data }, filter))
    }

    fn made(&mut self, source: Source, sheet: Sheet, filter: TextureFilter) -> Handle<Image> {
        let key = ImageKey::new(source, sheet, filter, self.library.is_pixel_art);
        self.library.images.find_or_add(key, &mut self.images, &self.device)
    }

    /// The meshes of a shape. A model has none until it has loaded, or if it cannot.
    pub fn primitives(&mut self, shape: &SolidShape) -> Vec<Primitive> {
        let SolidShape::Model(written) = shape else {
            let build = || solid_mesh(shape).map(|mesh| self.meshes.add(mesh)).unwrap_or_default();
            return vec![
                self.library.shapes.entry(shape.clone()).or_insert_with(build).clone().into(),
            ];
        };
        let path = AssetPath::try_parse(written);
        let load = || Model {
            asset: path.as_ref().ok().and_then(|it| self.models.load(it)),
            has_been_reported: false,
        };
        let model = self.library.models.entry_ref(written).or_insert_with(load);
        self.dependencies.used.extend(model.asset.clone());
        let found = match (path, &model.asset) {
            (Ok(path), Some(asset)) => self.models.primitives(&path, asset).unwrap_or_else(|| {
                self.dependencies.missing.push(asset.id());
                Ok(Vec::new())
            }),
            (path, _) => Err(path.err().map(|why| why.to_string()).unwrap_or_default()),
        };
        let why = match found {
            Ok(found) if found.len() <= MAX_PRIMITIVES => return found,
            Ok(found) => format!("it has {} meshes, and may have {MAX_PRIMITIVES}", found.len()),
            Err(why) => why,
        };
        if !std::mem::replace(&mut model.has_been_reported, true) {
            error!("cannot draw the model \"{written}\": {why}");
        }
        Vec::new()
    }
}

pub(crate) fn note_changes<A: Asset>(
    mut events: MessageReader<AssetEvent<A>>,
    mut library: ResMut<Library>,
) {
    for event in events.read() {
        if let AssetEvent::Added { id } | AssetEvent::Modified { id } = event {
            library.changed.insert(id.untyped());
        }
    }
}

/// Drops the models that nothing uses, and the images that nothing has used for a while.
pub(crate) fn forget_unused(mut library: ResMut<Library>) {
    library.changed.clear();
    library.models.retain(|_, model| match &model.asset {
        Some(UntypedHandle::Strong(shared)) => Arc::strong_count(shared) > 1,
        _ => true,
    });
    library.images.forget_unused();
}
