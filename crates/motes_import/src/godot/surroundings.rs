//! The colliders and attractors that a GPU node's particles meet.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_motes::{
    ColliderShape, Collision, Effect, EffectCollider, EffectForceField, FieldShape, ForceField,
    MeshData, MotesLayers, ParticleCollider, Placement, Response,
    force::{Attractor, Wind},
};

use super::{
    properties::Properties,
    scene::{Frame, NodeId, Scene},
    sizing::Scale,
    source::{Processor, Source},
    value::Value,
};
use crate::{
    amount::{short, short_vector, vector_formula},
    draft::{Dimensions, EmitterDraft},
};

const MAX_PARTS: usize = 256;
/// Attractors are on this layer, which only the emitters that feel them share.
const ATTRACTED: u32 = 1;

#[derive(Default)]
pub(super) struct Surroundings {
    taken: BTreeSet<NodeId>,
    colliders: Vec<EffectCollider>,
    fields: Vec<EffectForceField>,
}

impl Surroundings {
    /// The draft must have its size. `name` gives each part one of its own.
    pub fn meet(
        &mut self,
        source: &Source,
        draft: &mut EmitterDraft,
        name: &mut impl FnMut(NodeId) -> String,
    ) {
        let (scene, collides) = (source.scene, respond(source, draft));
        let is_attracted = source.process.flag("attractor_interaction_enabled", true);
        if source.processor == Processor::Cpu {
            return;
        }
        for id in scene.ids() {
            let class = &*scene[id].object.class;
            let is_collider =
                class.starts_with("GPUParticlesCollision") || class == "LightOccluder2D";
            let is_felt = if is_collider {
                collides
            } else {
                is_attracted && class.starts_with("GPUParticlesAttractor")
            };
            if !is_felt
                || class.ends_with("2D") != (source.dimensions == Dimensions::Two)
                || !is_in_reach(source, id)
            {
                continue;
            }
            if !is_collider {
                draft.part.placement.layers = MotesLayers::default().with(ATTRACTED);
            }
            if self.taken.len() >= MAX_PARTS {
                return source.reading.drop(
                    class,
                    format_args!("an effect takes {MAX_PARTS} colliders and attractors at most"),
                );
            }
            if self.taken.insert(id) {
                let (node, frame) = (
                    source.reading.open(scene[id].object.clone()),
                    scene.frame(id, source.dimensions),
                );
                node.ignore(&[
                    "transform",
                    "position",
                    "rotation",
                    "scale",
                    "top_level",
                    "cull_mask",
                ]);
                let placement = Placement {
                    name: name(id),
                    position: short_vector(frame.position),
                    tilt: frame.tilt(),
                    ..default()
                };
                if is_collider {
                    self.add_collider(&node, &frame, placement)
                } else {
                    self.add_attractor(&node, &frame, placement, source.pace)
                }
            }
        }
    }

    pub fn add_to(self, effect: &mut Effect) {
        (effect.colliders, effect.force_fields) = (self.colliders, self.fields);
    }

    fn add_collider(&mut self, node: &Properties, frame: &Frame, placement: Placement) {
        let shape = match node.class() {
            "GPUParticlesCollisionBox3D" => Some(ColliderShape::Box(box_size(node, frame))),
            "GPUParticlesCollisionSphere3D" => Some(ColliderShape::Sphere(radius(node, frame))),
            "LightOccluder2D" => walls(node, frame),
            _ => {
                node.drop_whole(
                    &placement.name,
                    "which is baked from the level; give the level a `ModelCollider`",
                );
                None
            }
        };
        self.colliders.extend(shape.map(|shape| EffectCollider {
            placement,
            collider: ParticleCollider::new(shape),
            ..default()
        }));
    }

    /// Its pull is its strength times (1 - the fraction of the way to its edge), to the power of its attenuation.
    fn add_attractor(&mut self, node: &Properties, frame: &Frame, placement: Placement, pace: f32) {
        let (shape, reach) = match node.class() {
            "GPUParticlesAttractorSphere3D" => (
                FieldShape::Sphere(radius(node, frame)),
                format!("length(position) / {}", radius(node, frame)),
            ),
            "GPUParticlesAttractorBox3D" => {
                let size = box_size(node, frame);
                let part =
                    |axis| format!("(abs(position) / {}).{axis}", vector_formula(size / 2.0));
                (
                    FieldShape::Box(size),
                    format!("max(max({}, {}), {})", part('x'), part('y'), part('z')),
                )
            }
            _ => return node.drop_whole(&placement.name, "whose texture is not read"),
        };
        let (strength, aimed) =
            (node.number("strength", 1.0) * pace * pace, node.fraction("directionality", 0.0));
        let falloff = match short(node.number("attenuation", 1.0).max(0.0)) {
            1.0 => format!("saturate(1 - {reach})"),
            power => format!("pow(saturate(1 - {reach}), {power})"),
        };
        if aimed > 0.0 && aimed < 1.0 {
            node.reading.approximate("directionality", "the two pulls are added");
        }
        let along_z = Wind { space: bevy_motes::Space::Local, ..default() };
        let pulls = [
            (ForceField::new(Attractor::default()), "force.strength", 1.0 - aimed, ""),
            (ForceField::new(along_z), "force.z", -aimed, " aim"),
        ];
        for (mut field, setting, share, suffix) in pulls.into_iter().filter(|it| it.2 != 0.0) {
            field.shape = shape;
            field.drivers.set(setting, format!("{} * {falloff}", short(share * strength)).as_str());
            let placement = Placement {
                name: format!("{}{suffix}", placement.name),
                layers: MotesLayers::layer(ATTRACTED),
                ..placement.clone()
            };
            self.fields.push(EffectForceField { placement, field, ..default() });
        }
    }
}

/// Sets what a hit does, and returns whether that is anything.
fn respond(source: &Source, draft: &mut EmitterDraft) -> bool {
    let process = &source.process;
    let mode =
        process.choice("collision_mode", &[Response::Ignore, Response::Bounce, Response::Kill]);
    // The first builds of Godot 4 had only a switch.
    let response = if process.is_on("collision_enabled") { Response::Bounce } else { mode };
    let (friction, restitution) = (
        process.fraction("collision_friction", 0.0),
        short(process.fraction("collision_bounce", 0.0)),
    );
    let reach = source
        .node
        .number(
            "collision_base_size",
            if source.dimensions == Dimensions::Two { 1.0 } else { 0.01 },
        )
        .abs();
    let reach =
        reach * if process.is_on("collision_use_scale") { Scale::of(source).mean() } else { 1.0 };
    if response == Response::Ignore {
        return false;
    }
    let size = match draft.size {
        bevy_motes::Value::Uniform { min, max } => min.midpoint(max),
        other => other.most(),
    };
    draft.collision =
        Collision { response, radius: short((2.0 * reach / size.max(1e-6)).min(1e4)), ..default() };
    if response == Response::Bounce {
        (draft.collision.restitution, draft.collision.friction) =
            (restitution, short((3.0 * friction / (1.0 - friction)).min(10.0)));
        if friction > 0.0 {
            source.reading.approximate(
                "collision_friction",
                "it is Coulomb's, and Godot takes a part of the speed in each step",
            );
        }
    }
    true
}

/// In 3D, particles meet only what is within their node's visibility box.
fn is_in_reach(source: &Source, other: NodeId) -> bool {
    let (scene, object): (&Scene, _) = (source.scene, &source.scene[other].object);
    if source.dimensions == Dimensions::Two {
        return object.get("sdf_collision").and_then(Value::flag) != Some(false);
    }
    let layers = |value: Option<&Value>, default: u32| {
        if let Some(&Value::Number(bits)) = value { bits as u32 } else { default }
    };
    if layers(object.get("cull_mask"), u32::MAX) & layers(source.node.get("layers"), 1) == 0 {
        return false;
    }
    let bounds = scene[source.id]
        .object
        .array("visibility_aabb")
        .unwrap_or([-4.0, -4.0, -4.0, 8.0, 8.0, 8.0]);
    let half = Vec3::from_slice(&bounds[3..]) / 2.0;
    let size = object
        .array("size")
        .map(|it| Vec3::from(it) / 2.0)
        .or(object.array("extents").map(Vec3::from));
    let (own, frame) = (source.frame, scene.frame(other, Dimensions::Three));
    let extent = |frame: &Frame, half: Vec3| {
        Mat3::from_quat(frame.rotation).abs() * (frame.scale * half).abs()
    };
    let reach = extent(&own, half)
        + extent(&frame, size.unwrap_or(Vec3::splat(object.number("radius").unwrap_or(1.0))));
    let center = own.position + own.rotation * (own.scale * (Vec3::from_slice(&bounds) + half));
    (frame.position - center).abs().cmple(reach).all()
}

/// The first builds of Godot 4 gave half of it.
fn box_size(node: &Properties, frame: &Frame) -> Vec3 {
    short_vector((node.vector("size", 2.0 * node.vector("extents", Vec3::ONE)) * frame.scale).abs())
        .max(Vec3::splat(1e-4))
}

fn radius(node: &Properties, frame: &Frame) -> f32 {
    short((node.number("radius", 1.0) * frame.mean_scale()).abs()).max(1e-4)
}

/// An occluder's outline, as walls that reach along z.
fn walls(node: &Properties, frame: &Frame) -> Option<ColliderShape> {
    const DEPTH: f32 = 100.0;
    node.ignore(&[
        "sdf_collision",
        "occluder_light_mask",
        "modulate",
        "self_modulate",
        "z_index",
        "show_behind_parent",
    ]);
    let outline = node.resource("occluder")?;
    outline.ignore(&["cull_mode"]);
    let (corners, is_closed) =
        (outline.numbers("polygon")?.as_chunks().0, outline.flag("closed", true));
    if !(2..=600).contains(&corners.len()) {
        node.reading.drop("occluder", "its outline must have from 2 to 600 corners");
        return None;
    }
    let (mut mesh, count) = (MeshData::default(), 2 * corners.len() as u32);
    mesh.positions = corners
        .iter()
        .flat_map(|&[x, y]| {
            [-DEPTH, DEPTH].map(|z| short_vector(vec3(x, -y, 0.0) * frame.scale).with_z(z))
        })
        .collect();
    let edges = (0..if is_closed { count } else { count - 2 }).step_by(2);
    mesh.indices =
        edges.flat_map(|first| [0, 1, 2, 2, 1, 3].map(|offset| (first + offset) % count)).collect();
    Some(ColliderShape::Mesh(mesh.into()))
}
