//! The compute shaders and their entry points. They are the same for every effect, so no edit
//! compiles another.

use std::borrow::Cow;

use bevy::{prelude::*, shader::ValidateShader};

use crate::{
    layout::{self, snake_case},
    modules, scripts,
};

/// The label of each kernel's pipeline starts with this, and so an error can be traced to one.
pub const LABEL: &str = "motes kernel";

/// Makes a shader from a file's text, or from WGSL that Rust has generated. `path` names it in errors.
fn shader(path: &str, source: impl Into<Cow<'static, str>>) -> Shader {
    let mut shader = Shader::from_wgsl(source, format!("motes_gpu/{path}"));
    // The kernels load from indices such as `NONE` and discard the result, so they need bounds checks.
    shader.validate_shader = ValidateShader::Enabled;
    shader
}

macro_rules! shader_file {
    ($path:literal) => {
        shader($path, include_str!($path))
    };
}

/// The modules that the kernels import, each by its `#define_import_path`.
fn libraries() -> Vec<Shader> {
    vec![
        shader("layout/codes.rs", layout::constants_wgsl()),
        shader("layout/records.rs", layout::records_wgsl()),
        shader("layout/particle.wgsl", layout::particle_wgsl()),
        shader_file!("layout/words.wgsl"),
        shader_file!("shaders/bindings.wgsl"),
        shader_file!("shaders/events.wgsl"),
        shader_file!("shaders/math.wgsl"),
        shader_file!("shaders/pool.wgsl"),
        shader_file!("shaders/query.wgsl"),
        shader_file!("shaders/random.wgsl"),
        shader_file!("shaders/tree.wgsl"),
        shader("scripts/machine.wgsl", motes_core::formula::WGSL),
        shader("scripts/scripts.wgsl", scripts::wgsl()),
        shader_file!("passes/spawn/init.wgsl"),
        shader_file!("passes/spawn/rounds.wgsl"),
        shader_file!("passes/update/pieces.wgsl"),
        shader_file!("passes/spawn/skin.wgsl"),
        shader_file!("passes/spawn/shapes.wgsl"),
        shader_file!("passes/update/balls/storage.wgsl"),
        shader_file!("passes/update/integrate.wgsl"),
        shader_file!("passes/update/sweep.wgsl"),
        shader("modules/modules.wgsl", modules::wgsl()),
        shader_file!("passes/compact/dead_mask.wgsl"),
        shader_file!("passes/compact/prefix_sum.wgsl"),
        shader_file!("passes/sort/rows.wgsl"),
        shader_file!("passes/pack/batches.wgsl"),
    ]
}

macro_rules! kernels {
    ($($path:literal: $($name:ident),+;)+) => {
        /// A compute entry point. Its name in WGSL is in snake case.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Kernel { $($($name,)+)+ }

        /// Each shader that has entry points, with those, in the order of [`Kernel`].
        fn kernel_shaders() -> Vec<(Shader, &'static [Kernel])> {
            vec![$((shader_file!($path), &[$(Kernel::$name),+]),)+]
        }
    };
}

kernels! {
    "passes/spawn/plan.wgsl": Begin, Evict, ListParents, PlanBirths;
    "passes/spawn/spawn.wgsl": Spawn, ApplyEdits;
    "passes/spawn/sub_emitters.wgsl": CountChildren, SpawnChildren;
    "passes/grab/grab.wgsl": PullGrabbed;
    "passes/update/force.wgsl": ApplyForces, ApplyFormulas;
    "passes/update/balls/search.wgsl": GatherBalls, BinBalls, FindNeighbours;
    "passes/update/balls/solve.wgsl": PickContacts, MoveBalls;
    "passes/update/collide.wgsl": Collide;
    "passes/update/advance.wgsl": Advance, AdvancePlain, AdvanceScripted;
    "passes/compact/compact.wgsl": PlacePools, CountDead, FinishStep, ScanBlocks, ScanTotals;
    "passes/sort/merge.wgsl": Merge;
    "passes/pack/pack.wgsl": ListBatches, WriteKeys, PlaceBatches, Pack, PackPlain, PackSorted;
    "passes/pack/ribbons.wgsl": MarkStrands, TraceStrands;
    "passes/pack/draws.wgsl": CountInstances;
    "readback/measure.wgsl": Measure, FollowLights, TakeEvents;
}

impl Kernel {
    pub fn entry_point(self) -> String {
        snake_case(self)
    }
}

/// The shader assets. They are added when an effect first wants the GPU.
#[derive(Resource)]
pub struct KernelShaders {
    /// Each kernel and its shader, in the order of [`Kernel`].
    pub kernels: Vec<(Kernel, Handle<Shader>)>,
    _libraries: Vec<Handle<Shader>>,
}

impl FromWorld for KernelShaders {
    fn from_world(world: &mut World) -> Self {
        let mut assets = world.resource_mut::<Assets<Shader>>();
        let libraries = libraries().into_iter().map(|shader| assets.add(shader)).collect();
        let mut kernels = Vec::new();
        for (shader, entry_points) in kernel_shaders() {
            let handle = assets.add(shader);
            kernels.extend(entry_points.iter().map(|&kernel| (kernel, handle.clone())));
        }
        Self { kernels, _libraries: libraries }
    }
}
