//! The compute pipelines. They are the same for every effect, so no edit compiles another.

use wgpu::*;

use crate::layout::{self, snake_case};

macro_rules! kernels {
    ($($name:ident),+ $(,)?) => {
        /// An entry point of the shader.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Kernel { $($name),+ }

        const KERNELS: &[Kernel] = &[$(Kernel::$name),+];
    };
}

kernels! {
    Begin, Restyle, PlanBirths, Spawn, ListHosts, CountOffspring, SumBlocks, SumAll, SpawnOffspring,
    PlanPlaces, Force, GatherBalls, BinBalls, FindNeighbours, PickContacts, MoveBalls, Collide,
    Advance, AdvancePlain, RankBlocks, RankAll, Measure, FollowLamps, ListBatches, WriteKeys, Merge,
    MarkStrands, PlaceBatches, Pack, PackPlain, PackSorted, TraceStrands,
}

macro_rules! sources {
    ($($name:literal),+) => { concat!($(include_str!(concat!("shaders/", $name, ".wgsl"))),+) };
}

const SOURCE: &str = sources!(
    "memory", "math", "ranks", "plan", "spawn", "family", "force", "collide", "balls", "advance",
    "survey", "sort", "pack", "strips"
);

/// The storage buffers that `memory.wgsl` binds.
pub const STORAGE_BUFFERS: u32 = 8;

pub struct Kernels {
    pub layout: BindGroupLayout,
    pipelines: Vec<ComputePipeline>,
    /// That of `calls.wgsl`, which the render world runs.
    pub count_instances: ComputePipeline,
}

impl Kernels {
    /// Bevy quits on an error that reaches it, so any that a driver raises is caught here.
    pub async fn compile(device: Device) -> Result<Self, String> {
        let (kernels, errors) = {
            let scopes = [ErrorFilter::Internal, ErrorFilter::Validation]
                .map(|it| device.push_error_scope(it));
            let kernels = Self::new(&device);
            let [outer, inner] = scopes;
            (kernels, [inner.pop(), outer.pop()])
        };
        for error in errors {
            error.await.map_or(Ok(()), |error| Err(error.to_string()))?;
        }
        Ok(kernels)
    }

    fn new(device: &Device) -> Self {
        let entries = (0..=STORAGE_BUFFERS).map(|binding| BindGroupLayoutEntry {
            binding,
            visibility: ShaderStages::COMPUTE,
            ty: BindingType::Buffer {
                ty: match binding {
                    0 => BufferBindingType::Uniform,
                    _ => BufferBindingType::Storage { read_only: binding <= 2 },
                },
                has_dynamic_offset: binding == 0,
                min_binding_size: None,
            },
            count: None,
        });
        let label = Some("motes");
        let entries = &entries.collect::<Vec<_>>();
        let layout = device.create_bind_group_layout(&BindGroupLayoutDescriptor { label, entries });
        let shared = device.create_pipeline_layout(&PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });

        let module = |source: String| {
            device.create_shader_module(ShaderModuleDescriptor {
                label,
                source: ShaderSource::Wgsl(source.into()),
            })
        };
        let pipeline = |module: &ShaderModule, layout, name: &str| {
            device.create_compute_pipeline(&ComputePipelineDescriptor {
                label: Some(name),
                layout,
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        let (main, calls) = (module(layout::wgsl() + SOURCE), module(sources!("calls").into()));
        Self {
            pipelines: KERNELS
                .iter()
                .map(|it| pipeline(&main, Some(&shared), &snake_case(it)))
                .collect(),
            count_instances: pipeline(&calls, None, "count_instances"),
            layout,
        }
    }

    pub fn get(&self, kernel: Kernel) -> &ComputePipeline {
        &self.pipelines[kernel as usize]
    }
}
