//! Vector fields from Bevy's 3D images.

use bevy::{ecs::entity_disabling::Disabled, prelude::*, render::render_resource::TextureFormat};
use motes_core::effect::{Force, ForceField, force::VectorField};
use motes_ecs::AwaitsAsset;

use motes_models::ChangedAssets;

/// On a `ForceField` of a `VectorField`: replaces its picture with this 3D image, once that has
/// loaded and whenever it changes. The image must keep `RenderAssetUsages::MAIN_WORLD`.
///
/// Texel (0, 0, 0) is at the box's least corner. Floats are vectors as they stand, and in other
/// formats the middle value is 0. The greatest component in the image has the field's `strength`.
#[derive(Component, FromTemplate, Debug, Clone, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[require(AwaitsAsset, Vectors)]
pub struct FieldTexture(pub Handle<Image>);

/// The vectors that were last read from a [`FieldTexture`].
#[derive(Component, Default)]
pub(crate) struct Vectors(Option<VectorField>);

/// Keeps the vectors of each force field those of its [`FieldTexture`], once that has loaded.
pub(crate) fn apply(
    mut fields: Query<
        (NameOrEntity, Ref<FieldTexture>, Has<AwaitsAsset>, &mut Vectors, &mut ForceField),
        Allow<Disabled>,
    >,
    images: Res<Assets<Image>>,
    mut changes: ChangedAssets<Image>,
    mut commands: Commands,
) {
    let changed = changes.read();
    for (name, texture, is_waiting, mut vectors, mut field) in &mut fields {
        let is_stale = is_waiting || texture.is_changed() || changed.contains(&texture.0.id());
        if let Some(image) = images.get(&texture.0).filter(|_| is_stale) {
            commands.entity(name.entity).try_remove::<AwaitsAsset>();
            match read(image) {
                Ok(new) => vectors.0 = Some(new),
                Err(why) => error!("force field {name}: cannot use its FieldTexture: {why}"),
            }
            if !matches!(field.force, Force::VectorField(_)) {
                error!("force field {name}: a FieldTexture needs a `VectorField` force");
            }
            field.set_changed();
        }

        if let (Some(given), Force::VectorField(own)) = (&vectors.0, &field.force)
            && (&own.picture, own.columns, own.rows) != (&given.picture, given.columns, given.rows)
        {
            let VectorField { picture, columns, rows, .. } = given.clone();
            field.force = Force::VectorField(VectorField { picture, columns, rows, ..own.clone() });
        }
    }
}

/// When the texture is taken away, a field that waited for it goes on with its own picture.
pub(crate) fn stop_waiting(removed: On<Remove, FieldTexture>, mut commands: Commands) {
    commands.entity(removed.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.contains::<FieldTexture>() {
            return;
        }
        entity.remove::<(AwaitsAsset, Vectors)>();
        if let Some(mut field) = entity.get_mut::<ForceField>() {
            field.set_changed();
        }
    });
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
