//! What a look binds beside the emitter table, and the layout of that.

use std::{any::TypeId, sync::Arc};

use bevy::{
    prelude::*,
    render::{
        render_resource::{binding_types::*, *},
        renderer::RenderDevice,
        settings::WgpuLimits,
    },
};
use motes_core::effect::TextureFilter;

/// The bindings of a look's group. Each [`Slot`] then has two, for its texture and its sampler.
pub(crate) const TABLE: u32 = 0;
pub(crate) const INSTANCES: u32 = 1;
pub(crate) const SCENE_COLOR: u32 = 2;
const FIRST_SLOT: u32 = 4;

/// What a texture is for. `textures.wgsl` has the same list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Base,
    Normal,
    Mask,
    Erosion,
    Distortion,
    MetallicRoughness,
    Emissive,
    Occlusion,
    First,
    Second,
    Third,
    Fourth,
}

impl Slot {
    /// Those of a custom shader.
    pub const CUSTOM: [Self; 4] = [Self::First, Self::Second, Self::Third, Self::Fourth];
    /// The shader definition of each.
    const DEFS: [&str; 12] = [
        "TEXTURE",
        "NORMAL_MAP",
        "MASK_MAP",
        "EROSION_MAP",
        "DISTORTION_MAP",
        "METALLIC_ROUGHNESS_MAP",
        "EMISSIVE_MAP",
        "OCCLUSION_MAP",
        "FIRST_TEXTURE",
        "SECOND_TEXTURE",
        "THIRD_TEXTURE",
        "FOURTH_TEXTURE",
    ];

    pub fn binding(self) -> u32 {
        FIRST_SLOT + 2 * self as u32
    }
}

/// How a texture is sampled. The default is the image's own way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub filter: TextureFilter,
    /// Along each axis.
    pub repeats: [bool; 2],
}

impl Sampling {
    pub fn descriptor(self) -> SamplerDescriptor<'static> {
        let [address_mode_u, address_mode_v] = self
            .repeats
            .map(|repeats| if repeats { AddressMode::Repeat } else { AddressMode::ClampToEdge });
        let nearest = SamplerDescriptor { address_mode_u, address_mode_v, ..default() };
        if self.filter == TextureFilter::Nearest {
            return SamplerDescriptor { lod_max_clamp: 0.0, ..nearest };
        }
        let linear = FilterMode::Linear;
        SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            mipmap_filter: MipmapFilterMode::Linear,
            ..nearest
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BoundTexture {
    pub slot: Slot,
    pub image: AssetId<Image>,
    pub sampling: Sampling,
}

/// The assets that a look binds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Bindings {
    pub textures: Arc<[BoundTexture]>,
    /// A game's `ParticleMaterial`, which has the next bind group.
    pub material: Option<bevy::asset::UntypedAssetId>,
}

/// All that the layouts of a look's bind groups depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LayoutKey {
    /// A bit for each slot that has a texture.
    slots: u16,
    is_pulled: bool,
    reads_scene: bool,
    pub material: Option<TypeId>,
}

impl LayoutKey {
    pub fn new(bindings: &Bindings, is_pulled: bool, reads_scene: bool) -> Self {
        let slots = bindings.textures.iter().fold(0, |all, texture| all | 1 << texture.slot as u16);
        Self { slots, is_pulled, reads_scene, material: bindings.material.map(|id| id.type_id()) }
    }

    fn used(self) -> impl Iterator<Item = u32> {
        (0..Slot::DEFS.len() as u32).filter(move |nth| self.slots >> nth & 1 == 1)
    }

    pub fn shader_defs(self) -> impl Iterator<Item = &'static str> {
        self.used().map(|nth| Slot::DEFS[nth as usize])
    }

    /// The layout of the look's own group.
    pub fn layout(self) -> BindGroupLayoutDescriptor {
        let stages = ShaderStages::VERTEX_FRAGMENT;
        let mut entries =
            vec![texture_2d(TextureSampleType::Float { filterable: false }).build(TABLE, stages)];
        if self.is_pulled {
            entries.push(
                storage_buffer_read_only_sized(false, None).build(INSTANCES, ShaderStages::VERTEX),
            );
        }
        let scene = self.reads_scene.then_some(SCENE_COLOR);
        for binding in scene.into_iter().chain(self.used().map(|nth| FIRST_SLOT + 2 * nth)) {
            entries.push(
                texture_2d(TextureSampleType::Float { filterable: true }).build(binding, stages),
            );
            entries.push(sampler(SamplerBindingType::Filtering).build(binding + 1, stages));
        }
        BindGroupLayoutDescriptor::new("motes look", &entries)
    }
}

/// Refuses a pipeline that binds more than the device can, which Bevy would quit on.
pub(crate) fn check_limits(layouts: &[BindGroupLayoutDescriptor], limits: &WgpuLimits) -> Result {
    let seen = |is_kind: fn(&BindingType) -> bool| {
        let entries = layouts.iter().flat_map(|layout| &layout.entries);
        let plain = entries
            .filter(|it| it.count.is_none() && it.visibility.contains(ShaderStages::FRAGMENT));
        plain.filter(|it| is_kind(&it.ty)).count() as u32
    };
    let textures = seen(|ty| matches!(ty, BindingType::Texture { .. }));
    let samplers = seen(|ty| matches!(ty, BindingType::Sampler(_)));
    let excess = textures.saturating_sub(limits.max_sampled_textures_per_shader_stage);
    match excess.max(samplers.saturating_sub(limits.max_samplers_per_shader_stage)) {
        0 => Ok(()),
        excess => Err(format!(
            "a look has {excess} more textures than this device can bind beside the camera's"
        )
        .into()),
    }
}

/// Binding any other kind of texture is a validation error, and Bevy quits on those.
pub(crate) fn can_bind(texture: &Texture, device: &RenderDevice) -> bool {
    texture.dimension() == TextureDimension::D2
        && texture.depth_or_array_layers() == 1
        && texture.sample_count() == 1
        && texture.usage().contains(TextureUsages::TEXTURE_BINDING)
        && texture.format().sample_type(None, Some(device.features()))
            == Some(TextureSampleType::Float { filterable: true })
}
