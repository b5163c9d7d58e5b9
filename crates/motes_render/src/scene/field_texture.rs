//! Vector fields from Bevy's 3D images.

use bevy::{prelude::*, render::render_resource::TextureFormat};
use motes_core::effect::{Force, ForceField, force::VectorField};
use motes_ecs::AwaitsAsset;

use super::changed_assets::ChangedAssets;

/// On a `ForceField` of a `VectorField`: replaces its picture with this 3D image, once that has
/// loaded and whenever it changes. The image must keep `RenderAssetUsages::MAIN_WORLD`.
///
/// Texel (0, 0, 0) is at the box's least corner. Floats are vectors as they stand, and in other
/// formats the middle value is 0. The greatest component in the image has the field's `strength`.
#[derive(Component, Debug, Clone, Reflect)]
#[reflect(Component)]
#[require(AwaitsAsset)]
pub struct FieldTexture(pub Handle<Image>);

/// Gives each force field its [`FieldTexture`], when that has loaded or changed.
pub(crate) fn apply(
    mut fields: Query<(NameOrEntity, Ref<FieldTexture>, Has<AwaitsAsset>, &mut ForceField)>,
    images: Res<Assets<Image>>,
    mut changes: ChangedAssets<Image>,
    mut commands: Commands,
) {
    let changed = changes.read();
    for (name, texture, waiting, mut field) in &mut fields {
        let stale = waiting || texture.is_changed() || changed.contains(&texture.0.id());
        let Some(image) = images.get(&texture.0).filter(|_| stale) else { continue };
        commands.entity(name.entity).try_remove::<AwaitsAsset>();
        match (read(image), &mut field.force) {
            (Ok(new), Force::VectorField(own)) => {
                (own.picture, own.columns, own.rows) = (new.picture, new.columns, new.rows);
            }
            (Ok(_), _) => error!("force field {name}: a FieldTexture needs a `VectorField` force"),
            (Err(why), _) => error!("force field {name}: cannot use its FieldTexture: {why}"),
        }
    }
}

fn read(image: &Image) -> Result<VectorField, Box<dyn std::error::Error>> {
    use TextureFormat::*;
    let (size, format) = (image.texture_descriptor.size, image.texture_descriptor.format);
    let is_float = matches!(format, Rg16Float | Rg32Float | Rgba16Float | Rgba32Float);
    // This fails for an image whose format cannot be read, or whose data is only on the GPU.
    image.get_color_at_3d(0, 0, 0)?;
    let cells = uvec3(size.width, size.height, size.depth_or_array_layers);
    Ok(VectorField::from_fn(cells, |cell| {
        let stored = match image.get_color_at_3d(cell.x, cell.y, cell.z) {
            Ok(Color::Srgba(bytes)) => bytes.to_vec3(),
            other => other.map_or(Vec3::NAN, |color| color.to_linear().to_vec3()),
        };
        if is_float { stored } else { stored - 128.0 / 255.0 }
    })?)
}
