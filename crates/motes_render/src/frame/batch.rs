//! One emitter's instances, with what decides where and when they are drawn.

use std::ops::Range;

use bevy::{
    camera::{
        primitives::{Aabb, Frustum},
        visibility::RenderLayers,
    },
    math::Affine3A,
    prelude::*,
};

/// An emitter that some view may draw. One that is sorted by depth has a batch for each camera.
#[derive(Clone)]
pub(crate) struct Batch {
    pub entity: Entity,
    /// An index into the frame's looks.
    pub look: usize,
    /// Its slots in the instance buffer. Only the GPU knows those of the particles that it simulates,
    /// so for them this is the batch's own index among the GPU's.
    pub slots: Range<u32>,
    /// Where its record starts in the emitter table, if its look reads one. It has the emitter's
    /// `MIRROR_BITS` too.
    pub record: Option<u32>,
    /// `None` if it is never culled.
    pub bounds: Option<Aabb>,
    pub layers: RenderLayers,
    pub arrangement: Arrangement,
    /// The point that it is sorted by in 3D.
    pub anchor: Vec3,
    /// The emitter's z, which it is sorted by in 2D.
    pub z: f32,
    /// How much nearer it counts as.
    pub sort_bias: f32,
    /// Whether cameras draw it, and whether lights do.
    pub is_shown: bool,
    pub casts_shadows: bool,
    pub order: FileOrder,
}

/// The order of batches at equal depth: by effect, and then as the effect's file lists them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FileOrder {
    pub effect: Entity,
    pub part: usize,
}

/// The order of a batch's particles.
#[derive(Clone, Copy)]
pub enum Arrangement {
    /// The young are drawn over the old.
    OldestFirst,
    /// The old are drawn over the young.
    YoungestFirst,
    /// From back to front.
    ByDepth(DepthOrder),
}

/// How a batch is sorted for one camera. Depth grows toward the camera.
#[derive(Clone, Copy)]
pub struct DepthOrder {
    /// A particle's depth is this times its position in the pool's frame, with a w of 1.
    pub depth: Vec4,
    pub(crate) camera: Entity,
    /// Toward a 3D camera, which sorts emitters together. In 2D each is a layer of its own.
    pub(crate) back: Option<Vec3>,
    /// The least and the greatest depth in its bounds.
    pub(crate) range: [f32; 2],
}

impl Batch {
    pub fn depth_order(&self) -> Option<&DepthOrder> {
        match &self.arrangement {
            Arrangement::ByDepth(order) => Some(order),
            Arrangement::OldestFirst | Arrangement::YoungestFirst => None,
        }
    }

    /// The camera for which it is sorted together with other batches, if it is.
    pub fn shared_sort(&self) -> Option<Entity> {
        self.depth_order().filter(|order| order.back.is_some()).map(|order| order.camera)
    }

    /// Whether the particles of the two are sorted as one list.
    pub fn is_sorted_with(&self, other: &Self) -> bool {
        self.look == other.look
            && self.shared_sort().is_some_and(|camera| other.shared_sort() == Some(camera))
    }

    pub fn is_on_layers(&self, layers: Option<&RenderLayers>) -> bool {
        self.layers.intersects(layers.unwrap_or_default())
    }

    /// The near plane is left out, since what lies before it may still cast a shadow.
    pub fn is_in_frustum(&self, frustum: &Frustum) -> bool {
        self.bounds
            .is_none_or(|aabb| frustum.intersects_obb(&aabb, &Affine3A::IDENTITY, false, false))
    }

    /// Whether a view draws it.
    pub fn is_visible(
        &self,
        view: Entity,
        frustum: &Frustum,
        layers: Option<&RenderLayers>,
    ) -> bool {
        let is_for_another = self.depth_order().is_some_and(|order| order.camera != view);
        !is_for_another && self.is_on_layers(layers) && self.is_in_frustum(frustum)
    }
}
