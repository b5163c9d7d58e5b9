//! Materials.

use bevy::prelude::*;
use bevy_motes::{Blend, DrawOrder, MapSource, Shading, SpriteShape, TextureFilter};

use super::{
    color::Encoding,
    flipbook::Sheet,
    properties::Properties,
    source::{Processor, Source},
    textures::Sprite,
};
use crate::{amount::short, output::Output};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MaterialBlend {
    Plain(Blend),
    Subtract,
}

impl MaterialBlend {
    pub fn of(material: &Properties) -> Self {
        use Blend::*;
        material.choice(
            "blend_mode",
            &[
                Self::Plain(Alpha),
                Self::Plain(Add),
                Self::Subtract,
                Self::Plain(Multiply),
                Self::Plain(Premultiplied),
            ],
        )
    }

    pub fn nearest(self) -> Blend {
        if let Self::Plain(blend) = self { blend } else { Blend::Alpha }
    }

    pub fn tint(self, color: LinearRgba, source: &Source) -> LinearRgba {
        if self != Self::Subtract {
            return color;
        }
        source.reading.approximate("blend_mode", "what subtracts is drawn in black");
        LinearRgba::BLACK.with_alpha(color.alpha)
    }
}

pub(super) fn draw_order(source: &Source, blend: Blend) -> DrawOrder {
    use DrawOrder::*;
    let orders: &[_] = if source.processor == Processor::Gpu {
        &[YoungOnTop, YoungOnTop, OldOnTop, Depth]
    } else {
        &[YoungOnTop, YoungOnTop, Depth]
    };
    let order = source.node.choice("draw_order", orders);
    if matches!(blend, Blend::Alpha | Blend::Premultiplied) { order } else { YoungOnTop }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BillboardMode {
    None,
    Camera,
    Upright,
    /// As `Camera`, with the particle's angle and frame.
    Particles,
}

/// What a 3D material does.
pub(super) struct Surface {
    pub sprite: Sprite,
    pub sheet: Sheet,
    pub albedo: LinearRgba,
    pub emission: Vec3,
    pub encoding: Encoding,
    pub blend: Blend,
    pub lit: bool,
    pub two_sided: bool,
    pub billboard: BillboardMode,
    pub keeps_scale: bool,
    pub soft: f32,
    pub near_fade: f32,
    pub roughness: f32,
    pub metallic: f32,
    pub reflectance: f32,
    pub shading: Shading,
}

impl Surface {
    /// That of a mesh with no material.
    pub fn grey() -> Self {
        Self {
            sprite: Sprite::PLAIN,
            sheet: Sheet::WHOLE,
            albedo: LinearRgba::rgb(0.6, 0.6, 0.6),
            emission: Vec3::ZERO,
            encoding: Encoding::Unused,
            blend: Blend::Opaque,
            lit: true,
            two_sided: false,
            billboard: BillboardMode::None,
            keeps_scale: true,
            soft: 0.0,
            near_fade: 0.0,
            roughness: 0.8,
            metallic: 0.0,
            reflectance: 0.5,
            shading: default(),
        }
    }

    /// For a material that cannot be had: the particle's own colour, and on a quad a glow.
    pub fn stand_in(is_quad: bool) -> Self {
        let plain = Self { albedo: LinearRgba::WHITE, encoding: Encoding::Linear, ..Self::grey() };
        if is_quad {
            Self {
                sprite: Sprite::STAND_IN,
                blend: Blend::Alpha,
                lit: false,
                billboard: BillboardMode::Particles,
                ..plain
            }
        } else {
            plain
        }
    }

    pub fn of(
        key: &str,
        material: &Properties,
        is_quad: bool,
        source: &Source,
        output: &mut Output,
    ) -> Self {
        if matches!(material.class(), "StandardMaterial3D" | "ORMMaterial3D") {
            return Self::standard(material, source, output);
        }
        material.drop_whole(key, "and a plain material stands in");
        let colors = ["albedo", "albedo_color", "color", "base_color"].map(|name| {
            material.get(&format!("shader_parameter/{name}")).and_then(|it| it.array())
        });
        let albedo = colors.into_iter().flatten().next().map_or(Vec4::ONE, Vec4::from);
        Self { albedo: Encoding::Srgb.decode(albedo), ..Self::stand_in(is_quad) }
    }

    fn standard(material: &Properties, source: &Source, output: &mut Output) -> Self {
        use BillboardMode as Mode;
        let billboard = material
            .choice("billboard_mode", &[Mode::None, Mode::Camera, Mode::Upright, Mode::Particles]);
        let (sheet, sprite) =
            (Sheet::of(material), Sprite::of(material, "albedo_texture", output, |it| it));
        let encoding = match (
            material.is_on("vertex_color_use_as_albedo"),
            material.is_on("vertex_color_is_srgb"),
        ) {
            (false, _) => Encoding::Unused,
            (true, false) => Encoding::Linear,
            (true, true) => Encoding::Srgb,
        };
        let mode = MaterialBlend::of(material);
        let mut surface = Self {
            sheet: if billboard == Mode::Particles && sprite.has_picture() {
                sheet
            } else {
                Sheet::WHOLE
            },
            sprite,
            albedo: mode
                .tint(Encoding::Srgb.decode(material.color("albedo_color", Vec4::ONE)), source),
            encoding,
            blend: mode.nearest(),
            lit: material.count("shading_mode", 1) != 0,
            two_sided: material.choice("cull_mode", &[false, true, true]),
            billboard,
            keeps_scale: material.is_on("billboard_keep_scale") | (billboard == Mode::None),
            roughness: short(material.fraction("roughness", 1.0)),
            metallic: short(material.fraction("metallic", 0.0)),
            reflectance: short(material.fraction("metallic_specular", 0.5)),
            ..Self::grey()
        };
        surface.transparency(material);
        surface.maps(material, output);
        surface.lighting(material);
        surface
    }

    fn transparency(&mut self, material: &Properties) {
        // The first builds of Godot 4 had the shorter name.
        let (is_soft, distance) = (
            material.is_on("proximity_fade_enabled") | material.is_on("proximity_fade_enable"),
            material.number("proximity_fade_distance", 1.0),
        );
        self.soft = if is_soft { short(distance.abs()) } else { 0.0 };
        let cutoff = short(material.fraction("alpha_scissor_threshold", 0.5));
        match material.choice("transparency", &[0, 1, 2, 3, 4]) {
            0 if self.blend == Blend::Alpha && !is_soft => self.blend = Blend::Opaque,
            2 if self.blend == Blend::Alpha && !is_soft => {
                (self.blend, self.shading.cutoff) = (Blend::Opaque, cutoff)
            }
            3 => material.reading.approximate("transparency", "hashed alpha is blended"),
            _ => {}
        }
        let (near, far) = (
            material.number("distance_fade_min_distance", 0.0),
            material.number("distance_fade_max_distance", 10.0),
        );
        if material.count("distance_fade_mode", 0) != 0 {
            if near < far && self.billboard != BillboardMode::None {
                self.near_fade = short(far.abs());
                material.reading.approximate(
                    "distance_fade_mode",
                    "it is gone at half of the greater distance",
                );
            } else {
                material
                    .reading
                    .drop("distance_fade_mode", "only a sprite fades, and only as it comes near");
            }
        }
        self.shading.sort_bias = short(material.number("render_priority", 0.0) * 100.0);
        material.ignore(&[
            "use_particle_trails",
            "depth_draw_mode",
            "alpha_hash_scale",
            "texture_repeat",
            "albedo_texture_force_srgb",
            "grow_amount",
        ]);
        material.ignore_group("alpha_antialiasing_");
    }

    fn maps(&mut self, material: &Properties, output: &mut Output) {
        if material.count("texture_filter", 3).is_multiple_of(2) && self.sprite.has_picture() {
            self.shading.filter = TextureFilter::Nearest;
        }
        let tiling = material.vector("uv1_scale", Vec3::ONE).xy().map(short);
        if self.sprite.has_picture() {
            self.shading.tiling = tiling;
        }
        if material.is_on("normal_enabled") && self.lit {
            if let SpriteShape::Texture(picture) =
                Sprite::of(material, "normal_texture", output, |it| it).shape
            {
                self.shading.normal_map = MapSource::Texture(picture);
            }
            if material.number("normal_scale", 1.0) != 1.0 {
                material.reading.approximate("normal_scale", "it is taken as 1");
            }
        }
        material.ignore_group("normal_");
    }

    fn lighting(&mut self, material: &Properties) {
        if material.is_on("emission_enabled") && self.lit {
            self.emission = Encoding::Srgb.decode(material.color("emission", Vec4::W)).to_vec3()
                * material.number("emission_energy_multiplier", 1.0).max(0.0);
        } else {
            material.ignore_group("emission");
        }
        for key in [
            "diffuse_mode",
            "specular_mode",
            "disable_receive_shadows",
            "disable_ambient_light",
            "disable_specular_occlusion",
        ] {
            if material.get(key).is_some() && self.lit {
                material.reading.approximate(key, "it is lit as Bevy's standard material is");
            }
        }
        // The settings of what is off, or needs light, are saved too.
        for feature in ["rim", "backlight", "clearcoat", "anisotropy", "ao", "subsurf_scatter"] {
            if material.is_on(&format!("{feature}_enabled")) && self.lit {
                material.reading.drop(&format!("{feature}_enabled"), "particles are not lit so");
            }
            material.ignore(&[feature]);
            material.ignore_group(&format!("{feature}_"));
        }
    }
}
