//! The material's part of a pipeline key.

use bevy::{asset::load_embedded_asset, prelude::*};
use motes_core::{effect::Blend, shader::ShaderUses};

use super::custom::CustomShader;
use crate::{
    appearance::look::{Shaders, Traits},
    pass::Pass,
};

bitflags::bitflags! {
    /// What a material does. Each flag's name is a shader definition.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u32 {
        const DISC = 1;
        const TRIANGLE = 1 << 1;
        const GLOW = 1 << 2;
        const FLIPBOOK = 1 << 3;
        /// Each frame fades into the next.
        const BLEND_FRAMES = 1 << 4;
        /// The frames are a list of rectangles, and not a grid.
        const ATLAS = 1 << 5;
        const LIT = 1 << 6;
        const SOFT = 1 << 7;
        const FADES_NEAR = 1 << 8;
        /// It discards the pixels whose alpha is low.
        const CUTS = 1 << 9;
        /// It tiles or scrolls.
        const WRAPS = 1 << 10;
        const REFRACTS = 1 << 11;
        /// Its record has the texels of `extras.wgsl`.
        const EXTRAS = 1 << 12;
        /// It is a mesh's, and is lit as a surface.
        const SOLID = 1 << 13;
        /// It has the numbers of a `StandardMaterial`.
        const STANDARD = 1 << 14;
        const CASTS_SHADOWS = 1 << 15;
        /// It reads each particle's age or random number.
        const NEEDS_DETAILS = 1 << 16;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MaterialKey {
    pub blend: Blend,
    pub features: Features,
    pub(super) shader: Option<CustomShader>,
}

impl MaterialKey {
    pub fn has(&self, features: Features) -> bool {
        self.features.intersects(features)
    }

    fn uses(&self) -> ShaderUses {
        self.shader.map(|it| it.uses).unwrap_or_default()
    }

    pub fn traits(&self) -> Traits {
        Traits {
            blend: self.blend,
            reads_attributes: self.uses().attributes,
            reads_scene: self.reads_scene(),
            can_cast_shadows: self.has(Features::CASTS_SHADOWS),
        }
    }

    fn reads_scene(&self) -> bool {
        self.has(Features::REFRACTS) || self.uses().scene_color
    }

    /// Its shaders, given the look's own for vertices.
    pub fn shaders(&self, vertex: Handle<Shader>, server: &AssetServer) -> Shaders {
        match self.shader {
            Some(custom) if custom.uses.move_vertex => Shaders::both(custom.handle()),
            Some(custom) => Shaders { vertex, fragment: custom.handle() },
            None => Shaders { vertex, fragment: load_embedded_asset!(server, "fragment.wgsl") },
        }
    }

    pub fn shader_defs(&self, pass: Pass) -> Vec<&'static str> {
        use Features as F;
        let mut own = *self;
        own.features -= F::CASTS_SHADOWS | F::NEEDS_DETAILS;
        if !pass.is_main_3d() {
            own.features -= F::SOFT;
        }
        // A mesh has a lamp of its own in 2D.
        if !(pass.is_main_3d() || (self.has(F::SOLID) && matches!(pass, Pass::Main2d(_)))) {
            own.features -= F::LIT;
        }
        let (uses, is_custom) = (self.uses(), self.shader.is_some());
        let needs_normal = is_custom || own.has(F::LIT | F::SOLID | F::REFRACTS);
        let more = [
            ("STANDARD_MATERIAL_DIFFUSE_TRANSMISSION", own.has(F::LIT) && !own.has(F::SOLID)),
            ("NEEDS_NORMAL", needs_normal),
            ("NEEDS_WORLD", needs_normal || pass.has_fog() || pass.writes_motion()),
            ("NEEDS_NUMBERS", own.has(F::DISC | F::SOFT | F::CUTS | F::EXTRAS | F::SOLID)),
            ("NEEDS_LIFE", is_custom || own.has(F::EXTRAS)),
            ("READS_SCENE", self.reads_scene()),
            ("CUSTOM", is_custom),
            ("MOVES_VERTICES", uses.move_vertex),
            ("USES_TEXTURES", uses.sample_texture),
            ("USES_SCENE_COLOR", uses.scene_color),
            ("USES_SCENE_DEPTH", uses.scene_depth),
            ("USES_VALUES", uses.values),
        ];
        let more = more.into_iter().filter_map(|(name, is_on)| is_on.then_some(name));
        own.features.iter_names().map(|(name, _)| name).chain(more).collect()
    }
}
