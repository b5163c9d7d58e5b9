//! One particle node, as it is being read.

use bevy::math::Vec3;

use super::{
    properties::{Properties, Reading},
    scene::{Frame, NodeId, Scene},
    value::Object,
};
use crate::{amount::Amount, draft::Dimensions};

/// What turns a 2D node's axes, with y down, into an effect's.
const Y_UP: Vec3 = Vec3::new(1.0, -1.0, 1.0);
const EARTH: Vec3 = Vec3::new(0.0, -9.8, 0.0);

/// A CPU node has its settings itself. A GPU node has them in its process material.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Processor {
    Cpu,
    Gpu,
}

pub(super) fn kind_of(node: &Object) -> Option<(Processor, Dimensions)> {
    match &*node.class {
        "CPUParticles2D" => Some((Processor::Cpu, Dimensions::Two)),
        "CPUParticles3D" => Some((Processor::Cpu, Dimensions::Three)),
        "GPUParticles2D" => Some((Processor::Gpu, Dimensions::Two)),
        "GPUParticles3D" => Some((Processor::Gpu, Dimensions::Three)),
        _ => None,
    }
}

pub(super) struct Source<'a> {
    pub scene: &'a Scene,
    pub id: NodeId,
    pub reading: &'a Reading<'a>,
    pub node: Properties<'a>,
    /// What has the settings of motion and colour.
    pub process: Properties<'a>,
    pub processor: Processor,
    pub dimensions: Dimensions,
    pub frame: Frame,
    /// Whether its particles are kept in its own frame.
    pub is_local: bool,
    /// Whether they are simulated in the x-y plane.
    pub is_planar: bool,
    /// With y up, and before its clock and its scale are applied.
    pub gravity: Vec3,
    /// How fast its clock runs.
    pub pace: f32,
    /// The real seconds of one cycle, which is also the longest life.
    pub cycle: f32,
}

impl<'a> Source<'a> {
    pub fn new(
        scene: &'a Scene,
        id: NodeId,
        (processor, dimensions): (Processor, Dimensions),
        reading: &'a Reading<'a>,
    ) -> Self {
        let node = reading.open(scene[id].object.clone());
        node.ignore(&["transform", "position", "rotation", "scale", "top_level"]);
        if scene
            .carriers(id)
            .skip(1)
            .any(|it| scene[it].object.class.is_empty() && scene[it].object.properties.is_empty())
        {
            reading.approximate("transform", "an ancestor is in a scene that cannot be read, and is taken to be at its parent's place");
        }
        let process =
            if processor == Processor::Cpu { node.clone() } else { process_material(&node) };
        let mut is_planar = process.is_on("particle_flag_disable_z");
        let mut gravity = process.vector("gravity", EARTH);
        match (processor, dimensions) {
            (Processor::Cpu, Dimensions::Two) => {
                (is_planar, gravity) = (true, process.vector("gravity", 980.0 * Vec3::Y))
            }
            // The node takes such a material for a new one, and sets it up for 2D.
            (Processor::Gpu, Dimensions::Two) if !is_planar && gravity == EARTH => {
                (is_planar, gravity) = (true, 98.0 * Vec3::Y)
            }
            _ => {}
        }
        let mut pace = node.number("speed_scale", 1.0);
        if pace < 1e-3 {
            reading.approximate("speed_scale", "a stopped clock is taken to run");
            pace = 1.0;
        }
        let (frame, is_local, cycle) = (
            scene.frame(id, dimensions),
            node.is_on("local_coords"),
            node.number("lifetime", 1.0) / pace,
        );
        let gravity = if dimensions == Dimensions::Two { gravity * Y_UP } else { gravity };
        Self {
            scene,
            id,
            reading,
            node,
            process,
            processor,
            dimensions,
            frame,
            is_local,
            is_planar,
            gravity,
            pace,
            cycle: cycle.max(0.002),
        }
    }

    /// Whether its particles are to stay at z = 0.
    pub fn is_flat(&self) -> bool {
        self.is_planar || self.dimensions == Dimensions::Two
    }

    pub fn y_up(&self, vector: Vec3) -> Vec3 {
        if self.dimensions == Dimensions::Two { vector * Y_UP } else { vector }
    }

    /// A pair such as `damping_min` and `damping_max`. Each drags the other along, and the second is set last.
    pub fn range(&self, name: &str, default: f32) -> Amount {
        let (min, max) = (
            self.process.number(&format!("{name}_min"), default),
            self.process.optional(&format!("{name}_max")),
        );
        max.map_or(Amount::between(min, min.max(default)), |max| Amount::between(min.min(max), max))
    }

    /// Such a pair, whose default is 0, and its curve.
    pub fn amount(&self, name: &str) -> Amount {
        Amount { curve: self.process.curve(&format!("{name}_curve")), ..self.range(name, 0.0) }
    }

    /// What the node's scale does to what is measured in the particles' own space. In the world it does nothing.
    pub fn space_scale(&self) -> f32 {
        if self.is_local { self.frame.mean_scale() } else { 1.0 }
    }

    /// -1 if the particles' space is a mirror image.
    pub fn handedness(&self) -> f32 {
        if self.is_local { self.frame.scale.x.signum() } else { 1.0 }
    }

    /// How many steps it takes in a second.
    pub fn step_rate(&self) -> f32 {
        Some(
            self.node
                .number("fixed_fps", if self.processor == Processor::Gpu { 30.0 } else { 0.0 }),
        )
        .filter(|&it| it > 0.0)
        .unwrap_or(60.0)
    }
}

/// The first builds of Godot 4 had the shorter name.
pub(super) fn is_process_material(class: &str) -> bool {
    matches!(class, "ParticleProcessMaterial" | "ParticlesMaterial")
}

fn process_material<'a>(node: &Properties<'a>) -> Properties<'a> {
    match node.resource("process_material") {
        Some(material) if is_process_material(material.class()) => return material,
        Some(other) => other.drop_whole("process_material", "so the default one stands in"),
        None if node.get("process_material").is_none() => node
            .reading
            .approximate("process_material", "it has none, so the default one stands in"),
        None => {}
    }
    node.reading.open(Object::of_class("ParticleProcessMaterial").into())
}
