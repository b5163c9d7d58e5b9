//! Builds one render pipeline for each mix of look and pass.

use bevy::{
    asset::RenderAssetUsages,
    core_pipeline::{
        core_3d::CORE_3D_DEPTH_FORMAT,
        prepass::{PreviousViewData, prepass_target_descriptors},
    },
    ecs::system::SystemParam,
    mesh::{MeshVertexBufferLayoutRef, MeshVertexBufferLayouts, VertexBufferLayout},
    pbr::{MeshPipeline, MeshPipelineKey},
    platform::collections::HashMap,
    prelude::*,
    render::{
        mesh::RenderMesh,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::RenderDevice,
        texture::GpuImage,
        view::ViewUniform,
    },
    shader::ShaderDefVal,
    sprite_render::Mesh2dPipeline,
};
use motes_core::effect::Blend;

use crate::{
    appearance::{
        key::{LookKey, ProgramKey},
        look::{MeshLayout, Winding},
    },
    bindings::{self, LayoutKey},
    material::game::GameMaterials,
    pass::Pass,
};

/// All that a pipeline depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PipelineKey {
    pass: Pass,
    program: ProgramKey,
    layout: LayoutKey,
    mesh: Option<MeshLayout>,
}

#[derive(Resource)]
pub(crate) struct Pipelines {
    /// The view alone, for the passes that write only depth.
    pub depth_view_layout: BindGroupLayoutDescriptor,
    /// That, and the view of the last frame, for a prepass that writes motion vectors.
    pub motion_view_layout: BindGroupLayoutDescriptor,
    /// A mesh layout for which Bevy's pipelines are specialised, only to learn their view bindings
    /// and shader definitions.
    stand_in: MeshVertexBufferLayoutRef,
    /// `None` for a key that cannot be drawn.
    built: HashMap<PipelineKey, Option<CachedRenderPipelineId>>,
}

impl FromWorld for Pipelines {
    fn from_world(_: &mut World) -> Self {
        let stages = ShaderStages::VERTEX_FRAGMENT;
        let view = uniform_buffer::<ViewUniform>(true);
        let last_view = uniform_buffer::<PreviousViewData>(true);
        let stand_in = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::empty())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::<Vec3>::new())
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, Vec::<Vec3>::new());
        Self {
            depth_view_layout: BindGroupLayoutDescriptor::new(
                "motes depth view",
                &BindGroupLayoutEntries::single(stages, view),
            ),
            motion_view_layout: BindGroupLayoutDescriptor::new(
                "motes motion view",
                &BindGroupLayoutEntries::with_indices(stages, ((0, view), (2, last_view))),
            ),
            stand_in: stand_in
                .get_mesh_vertex_buffer_layout(&mut MeshVertexBufferLayouts::default()),
            built: HashMap::new(),
        }
    }
}

/// Whether a look can be drawn in a pass.
pub(crate) enum Status {
    Ready(CachedRenderPipelineId),
    /// An asset or the pipeline is on its way. A pipeline may be compiled before the frame is drawn.
    Waiting(Option<CachedRenderPipelineId>),
    /// It can never be drawn, and the reason has been logged.
    Broken,
}

/// Finds or queues the pipelines of looks.
#[derive(SystemParam)]
pub(crate) struct Specializer<'w> {
    pipelines: ResMut<'w, Pipelines>,
    cache: Res<'w, PipelineCache>,
    server: Res<'w, AssetServer>,
    meshes: Res<'w, RenderAssets<RenderMesh>>,
    images: Res<'w, RenderAssets<GpuImage>>,
    materials: Res<'w, GameMaterials>,
    device: Res<'w, RenderDevice>,
    bevy_3d: Option<Res<'w, MeshPipeline>>,
    bevy_2d: Option<Res<'w, Mesh2dPipeline>>,
}

impl Specializer<'_> {
    /// Queues the look's pipeline for this pass, if that has not been done, and says how it stands.
    pub fn status(&mut self, look: &LookKey, pass: Pass) -> Status {
        if look.bindings.material.is_some_and(|id| !self.materials.groups.contains_key(&id)) {
            return Status::Waiting(None);
        }
        let mut key =
            PipelineKey { pass, program: look.program, layout: look.layout(), mesh: None };
        if let Some(mesh) = look.mesh {
            let Some(mesh) = self.meshes.get(mesh) else { return Status::Waiting(None) };
            let (vertices, topology) = (mesh.layout.clone(), mesh.primitive_topology());
            let winding = match pass {
                // A 2D view's key does not tell whether its camera is flipped.
                Pass::Main2d(_) => Winding::Either,
                Pass::Main3d(_) | Pass::Prepass(_) => look.winding,
                // Both faces cast shadows.
                Pass::Shadow => Winding::Original,
            };
            key.mesh = Some(MeshLayout { vertices, topology, winding });
        }
        let Some(id) = self.find_or_queue(key) else { return Status::Broken };
        let has_textures =
            look.bindings.textures.iter().all(|it| self.images.get(it.image).is_some());
        // A pipeline whose shader has yet to load has an error too, but is tried again.
        let is_retried = || self.cache.waiting_pipelines().any(|other| other == id.id());
        match self.cache.get_render_pipeline_state(id) {
            CachedPipelineState::Ok(_) if has_textures => Status::Ready(id),
            CachedPipelineState::Err(_) if !is_retried() => Status::Broken,
            _ => Status::Waiting(Some(id)),
        }
    }

    fn find_or_queue(&mut self, key: PipelineKey) -> Option<CachedRenderPipelineId> {
        if let Some(&id) = self.pipelines.built.get(&key) {
            return id;
        }
        let descriptor =
            self.describe(&key).inspect_err(|why| error!("cannot draw particles: {why}"));
        let id = descriptor.ok().map(|descriptor| self.cache.queue_render_pipeline(descriptor));
        self.pipelines.built.insert(key, id);
        id
    }

    /// Starts from the pass's descriptor, adds what all looks share, and lets the look finish it.
    fn describe(&self, key: &PipelineKey) -> Result<RenderPipelineDescriptor> {
        let (program, variant) = (&key.program, key.program.variant);
        let shaders = variant.pipeline.shaders(&self.server);
        let mut descriptor = self.for_pass(key.pass)?;
        descriptor.label = Some("motes".into());

        let mut defs = std::mem::take(&mut descriptor.vertex.shader_defs);
        defs.extend(shader_defs(key, descriptor.layout.len()));
        descriptor.layout.push(key.layout.layout());
        descriptor.layout.extend(
            key.layout.material.and_then(|kind| self.materials.layouts.get(&kind).cloned()),
        );
        bindings::check_limits(&descriptor.layout, &self.device.limits())?;
        descriptor.vertex = VertexState {
            shader: shaders.vertex,
            shader_defs: defs.clone(),
            entry_point: None,
            buffers: instance_buffers(program),
        };
        descriptor.primitive = default();
        if !program.is_pulled() {
            descriptor.primitive.topology = PrimitiveTopology::TriangleStrip;
        }

        let is_blended = match key.pass {
            // In 2D even what is opaque is drawn in order, with no depth.
            Pass::Main2d(_) => true,
            Pass::Main3d(_) => variant.blend != Blend::Opaque,
            Pass::Prepass(_) | Pass::Shadow => false,
        };
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.depth_write_enabled = Some(!is_blended);
        }
        descriptor.multisample.alpha_to_coverage_enabled = false;
        if key.pass.sorts_fragments(variant.blend)
            && !variant.reads_scene
            && has_fragment_lists(&descriptor)
        {
            defs.push("OIT_ENABLED".into());
        }
        let fragment = descriptor.fragment_mut()?;
        fragment.shader = shaders.fragment;
        fragment.shader_defs = defs;
        if is_blended && let [Some(target)] = &mut fragment.targets[..] {
            target.blend = Some(blend_state(variant.blend));
        }

        variant.pipeline.specialize(&mut descriptor, key.pass, key.mesh.as_ref())?;
        Ok(descriptor)
    }

    /// A descriptor with the pass's targets, view bindings and shader definitions. Bevy's own are
    /// used where it has them, since fog, tonemapping and environment maps all change them.
    fn for_pass(&self, pass: Pass) -> Result<RenderPipelineDescriptor> {
        let stand_in = &self.pipelines.stand_in;
        let Pipelines { depth_view_layout, motion_view_layout, .. } = &*self.pipelines;
        let view_layout = if pass.writes_motion() { motion_view_layout } else { depth_view_layout };
        let depth_only = |samples, targets| RenderPipelineDescriptor {
            layout: vec![view_layout.clone()],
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
            Pass::Main2d(view) => {
                self.bevy_2d.as_ref().ok_or("no 2D renderer")?.specialize(view, stand_in)?
            }
            Pass::Main3d(view) => {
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

/// Whether the view's bindings have the lists of order-independent transparency, which are the only
/// ones that a shader writes to. Bevy leaves them out on a device that cannot have them.
fn has_fragment_lists(descriptor: &RenderPipelineDescriptor) -> bool {
    let written = BufferBindingType::Storage { read_only: false };
    let mut entries = descriptor.layout[0].entries.iter();
    entries.any(|entry| matches!(entry.ty, BindingType::Buffer { ty, .. } if ty == written))
}

/// The targets of a view's prepass.
fn prepass_targets(view: MeshPipelineKey) -> Vec<Option<ColorTargetState>> {
    let normals = view.contains(MeshPipelineKey::NORMAL_PREPASS);
    let motion = view.contains(MeshPipelineKey::MOTION_VECTOR_PREPASS);
    if normals || motion { prepass_target_descriptors(normals, motion, false) } else { Vec::new() }
}

/// The vertex buffers that hold a look's instances: one, and one more for each of lookahead.
fn instance_buffers(program: &ProgramKey) -> Vec<VertexBufferLayout> {
    if program.is_pulled() {
        return Vec::new();
    }
    let layout = program.layout();
    let attributes = layout.attributes.iter().copied();
    let own = VertexBufferLayout::from_vertex_formats(VertexStepMode::Instance, attributes);
    let locations = layout.attributes.len() as u32;
    (0..=layout.lookahead).map(|nth| own.clone().offset_locations_by(nth * locations)).collect()
}

/// The definitions that any look's shaders can test, and then the look's own.
fn shader_defs(key: &PipelineKey, look_group: usize) -> Vec<ShaderDefVal> {
    let program = &key.program;
    let mut names = match key.pass {
        Pass::Main2d(_) => vec!["FLAT_PASS"],
        Pass::Main3d(_) => vec!["MAIN_PASS"],
        Pass::Prepass(view) => prepass_defs(view),
        Pass::Shadow => vec!["DEPTH_PASS", "SHADOW_PASS", "NO_TARGET"],
    };
    names.push(match program.variant.blend {
        Blend::Opaque => "MOTES_OPAQUE",
        Blend::Add => "MOTES_ADD",
        Blend::Premultiplied => "MOTES_PREMULTIPLIED",
        Blend::Multiply => "MOTES_MULTIPLY",
        _ => "MOTES_ALPHA",
    });
    if program.slots() >= 2 {
        names.push("DETAILED");
    }
    if program.is_varied {
        names.push("VARIED");
    }
    if program.is_local {
        names.push("LOCAL");
    }
    if program.is_pulled() {
        names.push("PULLED");
    }
    names.extend(key.layout.shader_defs());
    names.extend(program.variant.pipeline.shader_defs(key.pass));

    let mut defs: Vec<_> = names.into_iter().map(ShaderDefVal::from).collect();
    defs.push(ShaderDefVal::UInt("MOTES_GROUP".into(), look_group as u32));
    // A game's material is bound there. Bevy's lighting modules need it to be defined in any case.
    defs.push(ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), look_group as u32 + 1));
    defs
}

fn prepass_defs(view: MeshPipelineKey) -> Vec<&'static str> {
    let options = [
        ("DEPTH_PASS", true),
        ("NO_TARGET", prepass_targets(view).is_empty()),
        ("WRITE_NORMAL", view.contains(MeshPipelineKey::NORMAL_PREPASS)),
        ("WRITE_MOTION", view.contains(MeshPipelineKey::MOTION_VECTOR_PREPASS)),
        ("MULTISAMPLED", view.msaa_samples() > 1),
    ];
    options.into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| name).collect()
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
