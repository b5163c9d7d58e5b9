//! One pipeline for each mix of look and view.

use bevy::{
    asset::RenderAssetUsages,
    core_pipeline::{core_3d::CORE_3D_DEPTH_FORMAT, prepass::prepass_target_descriptors},
    ecs::system::SystemParam,
    mesh::{MeshVertexBufferLayoutRef, MeshVertexBufferLayouts},
    pbr::{MeshPipeline, MeshPipelineKey},
    platform::collections::HashMap,
    prelude::*,
    render::{
        mesh::RenderMesh,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        texture::GpuImage,
        view::ViewUniform,
    },
    shader::ShaderDefVal,
    sprite_render::{Mesh2dPipeline, Mesh2dPipelineKey},
};
use motes_core::effect::Blend;

use super::program::{self, Shaders};
use crate::scene::key::{Figure, LookKey, Variant};

/// A pass of some view, with all that its pipelines depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    Flat(Mesh2dPipelineKey),
    Main(MeshPipelineKey),
    Prepass(MeshPipelineKey),
    Shadow,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    pass: Pass,
    program: Variant,
    mesh: Option<(MeshVertexBufferLayoutRef, PrimitiveTopology)>,
}

#[derive(Resource)]
pub(super) struct Pipelines {
    /// The emitter table, and a look's texture.
    look_layout: BindGroupLayoutDescriptor,
    /// Those, and the instances.
    pulled_layout: BindGroupLayoutDescriptor,
    /// The view alone, for the passes that write only depth.
    pub depth_view_layout: BindGroupLayoutDescriptor,
    shaders: Shaders,
    /// Bevy's pipelines are specialised for this, to learn their bindings and shader definitions.
    stand_in: MeshVertexBufferLayoutRef,
    /// `None` for a key that cannot be drawn.
    built: HashMap<Key, Option<CachedRenderPipelineId>>,
}

impl FromWorld for Pipelines {
    fn from_world(world: &mut World) -> Self {
        let look_entries = (
            texture_2d(TextureSampleType::Float { filterable: false }),
            texture_2d(TextureSampleType::Float { filterable: true }),
            sampler(SamplerBindingType::Filtering),
        );
        let stages = ShaderStages::VERTEX_FRAGMENT;
        let instances =
            storage_buffer_read_only_sized(false, None).visibility(ShaderStages::VERTEX);
        let pulled_entries = (look_entries.0, look_entries.1, look_entries.2, instances);
        let stand_in = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::empty())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::<Vec3>::new())
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, Vec::<Vec3>::new());
        Self {
            look_layout: BindGroupLayoutDescriptor::new(
                "motes look",
                &BindGroupLayoutEntries::sequential(stages, look_entries),
            ),
            pulled_layout: BindGroupLayoutDescriptor::new(
                "motes pulled look",
                &BindGroupLayoutEntries::sequential(stages, pulled_entries),
            ),
            depth_view_layout: BindGroupLayoutDescriptor::new(
                "motes depth view",
                &BindGroupLayoutEntries::single(stages, uniform_buffer::<ViewUniform>(true)),
            ),
            shaders: Shaders::load(world),
            stand_in: stand_in
                .get_mesh_vertex_buffer_layout(&mut MeshVertexBufferLayouts::default()),
            built: HashMap::new(),
        }
    }
}

impl Pipelines {
    pub fn layout_of(&self, program: &Variant) -> &BindGroupLayoutDescriptor {
        if program.is_pulled() { &self.pulled_layout } else { &self.look_layout }
    }
}

/// Whether a look can be drawn in a pass.
pub(super) enum Status {
    Ready(CachedRenderPipelineId),
    /// An asset or the pipeline is on its way. A pipeline may be compiled before the frame is drawn.
    Waiting(Option<CachedRenderPipelineId>),
    /// It never can, and why has been logged.
    Broken,
}

#[derive(SystemParam)]
pub(super) struct Specializer<'w> {
    pipelines: ResMut<'w, Pipelines>,
    cache: Res<'w, PipelineCache>,
    meshes: Res<'w, RenderAssets<RenderMesh>>,
    images: Res<'w, RenderAssets<GpuImage>>,
    bevy_3d: Option<Res<'w, MeshPipeline>>,
    bevy_2d: Option<Res<'w, Mesh2dPipeline>>,
}

impl Specializer<'_> {
    pub fn status(&mut self, look: &LookKey, pass: Pass) -> Status {
        let mesh = match look.mesh.map(|mesh| self.meshes.get(mesh)) {
            Some(None) => return Status::Waiting(None),
            mesh => mesh.flatten().map(|mesh| (mesh.layout.clone(), mesh.primitive_topology())),
        };
        let key = Key { pass, program: look.program, mesh };
        if !self.pipelines.built.contains_key(&key) {
            let descriptor = self.describe(&key);
            let built = descriptor.inspect_err(|why| error!("cannot draw particles: {why}")).ok();
            let id = built.map(|descriptor| self.cache.queue_render_pipeline(descriptor));
            self.pipelines.built.insert(key.clone(), id);
        }
        let Some(id) = self.pipelines.built[&key] else { return Status::Broken };
        let textured = look.texture.is_none_or(|texture| self.images.get(texture).is_some());
        match self.cache.get_render_pipeline_state(id) {
            CachedPipelineState::Ok(_) if textured => Status::Ready(id),
            CachedPipelineState::Err(_)
                if !self.cache.waiting_pipelines().any(|other| other == id.id()) =>
            {
                Status::Broken
            }
            _ => Status::Waiting(Some(id)),
        }
    }

    fn describe(&self, key: &Key) -> Result<RenderPipelineDescriptor> {
        let mut descriptor = self.for_pass(key.pass)?;
        let [vertex_shader, fragment_shader] = self.pipelines.shaders.of(&key.program);
        let flat = matches!(key.pass, Pass::Flat(_));

        let mut defs = std::mem::take(&mut descriptor.vertex.shader_defs);
        defs.extend(shader_defs(key, descriptor.layout.len()));
        descriptor.label = Some("motes".into());
        descriptor.layout.push(self.pipelines.layout_of(&key.program).clone());
        descriptor.vertex = VertexState {
            shader: vertex_shader,
            shader_defs: defs.clone(),
            entry_point: None,
            buffers: program::instance_layouts(&key.program),
        };
        descriptor.primitive = default();
        if !key.program.is_pulled() {
            descriptor.primitive.topology = PrimitiveTopology::TriangleStrip;
        }
        if let Some((layout, topology)) = &key.mesh {
            if *topology != PrimitiveTopology::TriangleList {
                return Err("a particle mesh must be a triangle list".into());
            }
            descriptor.vertex.buffers.push(layout.0.get_layout(&[
                Mesh::ATTRIBUTE_POSITION.at_shader_location(6),
                Mesh::ATTRIBUTE_NORMAL.at_shader_location(7),
            ])?);
            let cull_mode = (key.pass != Pass::Shadow).then_some(Face::Back);
            descriptor.primitive = PrimitiveState { cull_mode, ..default() };
        }

        let opaque = key.program.blend == Blend::Opaque;
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.depth_write_enabled = Some(opaque && !flat);
        }
        let main = matches!(key.pass, Pass::Main(_));
        descriptor.multisample.alpha_to_coverage_enabled =
            main && key.program.figure == Figure::Sphere && descriptor.multisample.count > 1;

        let fragment = descriptor.fragment_mut()?;
        if key.program.figure == Figure::Mesh && fragment.targets.is_empty() {
            return Ok(RenderPipelineDescriptor { fragment: None, ..descriptor });
        }
        (fragment.shader, fragment.shader_defs) = (fragment_shader, defs);
        if let (true, [Some(target)]) = (flat || (main && !opaque), &mut fragment.targets[..]) {
            target.blend = Some(blend_state(key.program.blend));
        }
        Ok(descriptor)
    }

    /// A descriptor with the pass's targets, view bindings and shader definitions. Bevy's own are
    /// used where it has them, since fog, tonemapping and environment maps all change them.
    fn for_pass(&self, pass: Pass) -> Result<RenderPipelineDescriptor> {
        let stand_in = &self.pipelines.stand_in;
        let depth_only = |samples, targets| RenderPipelineDescriptor {
            layout: vec![self.pipelines.depth_view_layout.clone()],
            fragment: Some(FragmentState { targets, ..default() }),
            depth_stencil: Some(DepthStencilState {
                format: CORE_3D_DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(CompareFunction::GreaterEqual),
                stencil: default(),
                bias: default(),
            }),
            multisample: MultisampleState { count: samples, ..default() },
            ..default()
        };
        let mut descriptor = match pass {
            Pass::Flat(view) => {
                self.bevy_2d.as_ref().ok_or("no 2D renderer")?.specialize(view, stand_in)?
            }
            Pass::Main(view) => {
                self.bevy_3d.as_ref().ok_or("no 3D renderer")?.specialize(view, stand_in)?
            }
            Pass::Prepass(view) => {
                return Ok(depth_only(view.msaa_samples(), prepass_targets(view)));
            }
            Pass::Shadow => return Ok(depth_only(1, Vec::new())),
        };
        // The last group is Bevy's data for each mesh, which particles do not have.
        descriptor.layout.pop();
        Ok(descriptor)
    }
}

/// Particles write normals. They leave the motion vectors of what is behind them.
fn prepass_targets(view: MeshPipelineKey) -> Vec<Option<ColorTargetState>> {
    let normals = view.contains(MeshPipelineKey::NORMAL_PREPASS);
    let motion = view.contains(MeshPipelineKey::MOTION_VECTOR_PREPASS);
    let mut targets = prepass_target_descriptors(normals, motion, false);
    if let Some(motion) = &mut targets[1] {
        motion.write_mask = ColorWrites::empty();
    }
    if normals || motion { targets } else { Vec::new() }
}

fn shader_defs(key: &Key, look_group: usize) -> Vec<ShaderDefVal> {
    let pass: &[&str] = match key.pass {
        Pass::Flat(_) => &["FLAT_PASS"],
        Pass::Main(_) => &["MAIN_PASS"],
        Pass::Prepass(view) if !prepass_targets(view).is_empty() => &["DEPTH_PASS", "WRITE_NORMAL"],
        Pass::Prepass(_) => &["DEPTH_PASS", "NO_TARGET"],
        Pass::Shadow => &["DEPTH_PASS", "SHADOW_PASS"],
    };
    let numbers = [("MOTES_GROUP", look_group as u32), ("MATERIAL_BIND_GROUP", 3)];
    let look = program::definitions(&key.program, matches!(key.pass, Pass::Main(_)));
    (pass.iter().copied().chain(look).map(ShaderDefVal::from))
        .chain(numbers.map(|(name, number)| ShaderDefVal::UInt(name.into(), number)))
        .collect()
}

/// The shaders multiply colour by alpha, and an additive one writes an alpha of 0.
fn blend_state(blend: Blend) -> BlendState {
    match blend {
        Blend::Multiply => BlendState {
            color: BlendComponent { src_factor: BlendFactor::Dst, ..BlendComponent::OVER },
            alpha: BlendComponent::OVER,
        },
        _ => BlendState::PREMULTIPLIED_ALPHA_BLENDING,
    }
}
