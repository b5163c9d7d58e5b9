//! Resolves the material from a look's settings, and from what the game or a model gives.

use bevy::{math::Affine3A, prelude::*};
use motes_core::effect::{
    Billboard, Blend, DrawOrder, Facing, MapSource, Shading, SpriteShape, TextureFilter,
};

use super::{
    custom::CustomShader,
    extras,
    figure::Figure,
    key::{Features, MaterialKey},
};
use crate::{
    appearance::{given::GivenItem, look::Description},
    bindings::{Bindings, BoundTexture, Slot},
    library::{Content, LookAssets, Sheet},
    table::{Style, rows_of},
};

/// What the material is put on.
#[derive(Clone, Copy)]
pub(crate) struct Canvas<'a> {
    /// The text of the look's vertex entry point.
    pub vertex: &'static str,
    /// Along which axes the texture repeats, whatever its settings are.
    pub repeats: [bool; 2],
    /// For a mesh: its own material if it has one, and its place in its model.
    pub mesh: Option<(Option<&'a StandardMaterial>, Affine3A)>,
}

/// The material, resolved.
pub(crate) struct Paint {
    pub key: MaterialKey,
    /// The width of one frame of the texture over its height. It is 1 without a texture.
    pub aspect: f32,
    /// The longest side of any frame, in heights of the first.
    pub largest_frame: f32,
    /// The material's part of the style, for the look to add to.
    pub style: Style,
    /// Likewise of the rest of the description.
    pub description: Description,
}

/// Along which axes a texture runs past its edges.
fn wraps(tiling: Vec2, scroll: Vec2) -> [bool; 2] {
    (tiling.cmpne(Vec2::ONE) | scroll.cmpne(Vec2::ZERO)).into()
}

/// The textures of one material, while they are gathered.
struct Textures<'a, 'w, 's> {
    assets: &'a mut LookAssets<'w, 's>,
    filter: TextureFilter,
    bound: Vec<BoundTexture>,
}

impl Textures<'_, '_, '_> {
    /// Binds an image, unless the slot has one already.
    fn add(&mut self, slot: Slot, image: Option<&Handle<Image>>, repeats: [bool; 2]) {
        if let Some(image) = image.filter(|_| !self.has(slot)) {
            let sampling = self.assets.sampling(image, self.filter, repeats);
            self.bound.push(BoundTexture { slot, image: image.id(), sampling });
        }
    }

    fn add_map(&mut self, slot: Slot, map: &MapSource, grid: UVec2, repeats: [bool; 2]) {
        let image = self.assets.map(map, grid, self.filter);
        self.add(slot, image.as_ref(), if *map == MapSource::Noise { [true; 2] } else { repeats });
    }

    fn has(&self, slot: Slot) -> bool {
        self.bound.iter().any(|it| it.slot == slot)
    }

    fn add_layers(
        &mut self,
        Shading { mask, erosion, distortion, .. }: &Shading,
        always: [bool; 2],
    ) {
        for (slot, map, tiling, scroll) in [
            (Slot::Mask, &mask.texture, mask.tiling, mask.scroll),
            (Slot::Erosion, &erosion.texture, erosion.tiling, erosion.scroll),
            (Slot::Distortion, &distortion.texture, distortion.tiling, distortion.scroll),
        ] {
            self.add_map(slot, map, UVec2::ONE, either(always, wraps(tiling, scroll)));
        }
    }

    /// A material's images keep their own samplers, unless the look's settings need them to repeat.
    fn add_standard(&mut self, material: &StandardMaterial, repeats: [bool; 2]) {
        self.add(Slot::Base, material.base_color_texture.as_ref(), repeats);
        if !material.unlit {
            self.add(Slot::Normal, material.normal_map_texture.as_ref(), repeats);
            self.add(
                Slot::MetallicRoughness,
                material.metallic_roughness_texture.as_ref(),
                repeats,
            );
            self.add(Slot::Emissive, material.emissive_texture.as_ref(), repeats);
            self.add(Slot::Occlusion, material.occlusion_texture.as_ref(), repeats);
        }
    }
}

fn either(a: [bool; 2], b: [bool; 2]) -> [bool; 2] {
    [a[0] || b[0], a[1] || b[1]]
}

/// The blend and the cutoff. The look's own come before those of a mesh's material.
fn blending(settings: &Billboard, standard: Option<&StandardMaterial>) -> (Blend, f32) {
    let (blend, cutoff) =
        match standard.map(|it| it.alpha_mode).filter(|_| settings.blend == Blend::Opaque) {
            None | Some(AlphaMode::Opaque) => (settings.blend, 0.0),
            Some(AlphaMode::Mask(cutoff)) => (Blend::Opaque, cutoff),
            Some(AlphaMode::AlphaToCoverage) => (Blend::Opaque, 0.5),
            Some(AlphaMode::Blend) => (Blend::Alpha, 0.0),
            Some(AlphaMode::Premultiplied) => (Blend::Premultiplied, 0.0),
            Some(AlphaMode::Add) => (Blend::Add, 0.0),
            Some(AlphaMode::Multiply) => (Blend::Multiply, 0.0),
        };
    (blend, if settings.shading.cutoff > 0.0 { settings.shading.cutoff } else { cutoff })
}

impl Paint {
    /// Reads the fields of a `Billboard` that say how pixels are coloured.
    pub fn new(
        settings: &Billboard,
        canvas: Canvas,
        given: &GivenItem,
        assets: &mut LookAssets,
    ) -> Self {
        use Features as F;
        let (shading, figure) = (&settings.shading, Figure::new(settings, given, assets));
        let (standard, place) = canvas.mesh.unwrap_or((None, Affine3A::IDENTITY));
        let wgsl = match &given.material {
            Some(material) if material.shader.is_none() => {
                assets.wait_for(material.shader_id);
                None
            }
            Some(material) => material.shader.as_ref(),
            None => Some(&settings.shader),
        };
        let shader = wgsl.and_then(|it| CustomShader::add(it, canvas.vertex, &mut assets.shaders));
        let uses = shader.map(|it| it.uses).unwrap_or_default();

        let moves = wraps(shading.tiling, shading.scroll);
        let repeats = if figure.features.contains(F::FLIPBOOK) {
            [false; 2]
        } else {
            either(canvas.repeats, moves)
        };
        let mut textures = Textures { assets, filter: shading.filter, bound: Vec::new() };
        textures.add(Slot::Base, figure.image.as_ref(), repeats);
        textures.add_map(Slot::Normal, &shading.normal_map, figure.grid, repeats);
        textures.add_layers(shading, canvas.repeats);
        if let Some(standard) = standard {
            textures.add_standard(standard, moves);
        }
        for (slot, picture) in
            Slot::CUSTOM.into_iter().zip(&shading.textures).filter(|_| uses.sample_texture)
        {
            let shape = SpriteShape::Texture(picture.clone());
            let image = textures.assets.sheet(&shape, Sheet::whole(Content::Data), shading.filter);
            textures.add(slot, image.as_ref(), [true; 2]);
        }

        let (mut blend, mut cutoff) = blending(settings, standard);
        let reads_scene = shading.refraction > 0.0 || uses.scene_color;
        if shading.refraction > 0.0 || (reads_scene && blend == Blend::Opaque) {
            blend = Blend::Alpha;
        }
        let has_layers =
            [Slot::Mask, Slot::Erosion, Slot::Distortion].into_iter().any(|it| textures.has(it));
        let has_outline = canvas.mesh.is_none()
            || settings.shape != SpriteShape::Square
            || given.texture.is_some();
        if cutoff == 0.0
            && blend == Blend::Opaque
            && (has_outline || has_layers || shader.is_some())
        {
            cutoff = 0.5;
        }
        let is_moving = has_layers || moves.contains(&true);
        let casts_shadows =
            settings.shadows && !reads_scene && !matches!(blend, Blend::Add | Blend::Multiply);
        let flags = [
            (
                F::LIT,
                settings.lit && standard.is_none_or(|it| !it.unlit) && shading.refraction == 0.0,
            ),
            // What lies on a surface would fade away altogether.
            (
                F::SOFT,
                settings.soft > 0.0 && blend != Blend::Opaque && settings.facing != Facing::Surface,
            ),
            (F::FADES_NEAR, settings.near_fade > 0.0),
            (F::CUTS, cutoff > 0.0),
            (F::WRAPS, moves.contains(&true)),
            (F::REFRACTS, shading.refraction > 0.0),
            (
                F::EXTRAS,
                is_moving
                    || reads_scene
                    || uses.values
                    || textures.has(Slot::Normal)
                    || place != Affine3A::IDENTITY,
            ),
            (F::SOLID, canvas.mesh.is_some()),
            (F::STANDARD | F::EXTRAS, standard.is_some()),
            (F::CASTS_SHADOWS, casts_shadows),
            (F::NEEDS_DETAILS, is_moving || shader.is_some()),
        ];
        let features = figure.features
            | flags.into_iter().filter_map(|(flag, is_on)| is_on.then_some(flag)).collect();

        let material = [
            vec4(
                settings.soft,
                settings.near_fade,
                figure.outline_width,
                figure.starts_at_random.into(),
            ),
            figure.texels[0],
            figure.texels[1],
            vec4(cutoff, figure.first_frame as f32, 0.0, 0.0),
        ];
        let mut style = Style { brightness: settings.brightness, material, ..default() };
        if features.contains(F::EXTRAS) {
            style.extras = extras::texels(
                shading,
                standard.unwrap_or(&default()),
                rows_of(place),
                figure.frames.iter().copied(),
            );
        }
        let order = match (blend, settings.order) {
            // These blends commute, so the cheapest order will do.
            (Blend::Add | Blend::Multiply, DrawOrder::OldOnTop) => DrawOrder::YoungOnTop,
            (_, order) => order,
        };
        let bindings = Bindings {
            textures: textures.bound.into(),
            material: given.material.as_ref().map(|it| it.id),
        };
        let sizes =
            figure.frames.iter().map(|it| (it.size() / figure.frames[0].size()).max_element());
        Self {
            key: MaterialKey { blend, features, shader },
            aspect: figure.frame_size.x / figure.frame_size.y.max(1e-3),
            largest_frame: sizes.fold(1.0, f32::max),
            style,
            description: Description {
                bindings,
                order,
                casts_shadows,
                sort_bias: shading.sort_bias,
                is_unbounded: uses.move_vertex,
                ..default()
            },
        }
    }
}
