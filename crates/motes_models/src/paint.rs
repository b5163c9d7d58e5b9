//! Reads the colour that a material gives a mesh.

use bevy::{ecs::system::SystemParam, math::Affine2, prelude::*};
use motes_core::picture::Picture;

use crate::scenes::Missing;

/// A material's base colour.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Paint {
    pub color: LinearRgba,
    pub uv_transform: Affine2,
    /// It is empty if there is none, or it cannot be read.
    pub texture: Picture,
}

#[cfg(not(feature = "materials"))]
#[derive(SystemParam)]
pub(crate) struct Paints;

#[cfg(not(feature = "materials"))]
impl Paints {
    pub fn of(&mut self, _: Entity) -> Result<Paint, Missing> {
        Ok(Paint::default())
    }

    pub fn begin_frame(&mut self) {}
}

#[cfg(feature = "materials")]
#[derive(SystemParam)]
pub(crate) struct Paints<'w, 's> {
    handles: Query<'w, 's, &'static MeshMaterial3d<StandardMaterial>>,
    materials: Option<Res<'w, Assets<StandardMaterial>>>,
    images: Option<Res<'w, Assets<Image>>>,
    files: crate::files::ModelFiles<'w>,
    changes: crate::changed_assets::ChangedAssets<'w, 's, Image>,
    /// The last few that have been read, each with whether its alpha counts.
    pictures: Local<'s, Vec<(AssetId<Image>, bool, Picture)>>,
}

#[cfg(feature = "materials")]
impl Paints<'_, '_> {
    /// A texture is read at no more than so many texels a side.
    const MAX_SIDE: u32 = 512;
    const MAX_KEPT: usize = 16;

    pub fn begin_frame(&mut self) {
        let changed = self.changes.read();
        self.pictures.retain(|(id, ..)| !changed.contains(id));
    }

    pub fn of(&mut self, entity: Entity) -> Result<Paint, Missing> {
        let absent = |id: bevy::asset::UntypedAssetId| {
            if self.files.is_loading(id) { Err(Missing::NotYet) } else { Ok(()) }
        };
        let Ok(handle) = self.handles.get(entity) else { return Ok(Paint::default()) };
        let Some(material) = self.materials.as_ref().and_then(|all| all.get(handle)) else {
            return absent(handle.id().untyped()).map(|()| Paint::default());
        };
        let has_alpha = material.alpha_mode != AlphaMode::Opaque;
        let color =
            if has_alpha { material.base_color } else { material.base_color.with_alpha(1.0) };
        let plain = Paint { color: color.into(), uv_transform: material.uv_transform, ..default() };
        let Some(id) = material.base_color_texture.as_ref().map(Handle::id) else {
            return Ok(plain);
        };
        let Some(image) = self.images.as_ref().and_then(|all| all.get(id)) else {
            return absent(id.untyped()).map(|()| plain);
        };
        if let Some((.., texture)) = self.pictures.iter().find(|it| (it.0, it.1) == (id, has_alpha))
        {
            return Ok(Paint { texture: texture.clone(), ..plain });
        }
        let texture = Self::sample(image, has_alpha).unwrap_or_else(|| {
            warn_once!("particles cannot take the colours of a texture that is compressed, or lacks `RenderAssetUsages::MAIN_WORLD`");
            Picture::default()
        });
        self.pictures.insert(0, (id, has_alpha, texture.clone()));
        self.pictures.truncate(Self::MAX_KEPT);
        Ok(Paint { texture, ..plain })
    }

    fn sample(image: &Image, has_alpha: bool) -> Option<Picture> {
        use bevy::render::render_resource::TextureFormat;

        let size = image.size().min(UVec2::splat(Self::MAX_SIDE));
        let is_plain = image.texture_descriptor.format == TextureFormat::Rgba8UnormSrgb;
        let mut texels = Vec::with_capacity(size.element_product() as usize);
        for cell in (0..size.y).flat_map(|y| (0..size.x).map(move |x| uvec2(x, y))) {
            let at = (2 * cell + 1) * image.size() / (2 * size);
            let [r, g, b, a] = if is_plain {
                *image.data.as_ref()?.as_chunks().0.get((at.y * image.width() + at.x) as usize)?
            } else {
                image.get_color_at(at.x, at.y).ok()?.to_srgba().to_u8_array()
            };
            texels.push([r, g, b, if has_alpha { a } else { u8::MAX }]);
        }
        Picture::from_rgba(size.x, size.y, texels.into_flattened()).ok()
    }
}
