//! The texels that only some materials need. `extras.wgsl` names them.

use bevy::prelude::*;
use motes_core::effect::{MapSource, Shading};

use crate::table::Texels;

/// The texel whose z says where the frames start.
const UV_SHIFT: usize = 10;

/// `place` has the rows of a mesh's pose in its model. `frames` are an atlas's, as fractions of its texture.
pub(super) fn texels(
    shading: &Shading,
    standard: &StandardMaterial,
    place: [Vec4; 3],
    frames: impl Iterator<Item = Rect>,
) -> Texels {
    let Shading { mask, erosion, distortion, .. } = shading;
    let motion = |tiling: Vec2, scroll: Vec2| vec4(tiling.x, tiling.y, scroll.x, scroll.y);
    let is_noise = [&mask.texture, &erosion.texture, &distortion.texture]
        .map(|it| f32::from(*it == MapSource::Noise));
    let uv = standard.uv_transform;
    let mut texels = Texels::default();
    texels.extend([
        motion(shading.tiling, shading.scroll),
        motion(mask.tiling, mask.scroll),
        motion(erosion.tiling, erosion.scroll),
        motion(distortion.tiling, distortion.scroll),
        Vec3::from(is_noise).extend(if standard.flip_normal_map_y { -1.0 } else { 1.0 }),
        vec4(erosion.softness, erosion.glow_width, distortion.strength, shading.refraction),
        erosion.glow.to_linear().to_vec4(),
        standard.base_color.to_linear().to_vec4(),
        standard.emissive.to_vec3().extend(standard.emissive_exposure_weight),
        Vec4::from(uv.matrix2.to_cols_array()),
        uv.translation.extend(0.0).extend(0.0),
    ]);
    texels.extend(place);
    let value = |nth: usize| shading.values.get(nth).copied().unwrap_or(0.0);
    texels.extend((0..4).map(|texel| Vec4::from([0, 1, 2, 3].map(|word| value(4 * texel + word)))));
    texels.extend(
        (0..4).map(|nth| shading.colors.get(nth).map_or(Vec4::ZERO, |it| it.to_linear().to_vec4())),
    );
    texels.push_curve(&erosion.amount);
    texels[UV_SHIFT].z = texels.len() as f32;
    texels.extend(frames.map(|it| vec4(it.min.x, it.min.y, it.width(), it.height())));
    texels
}
