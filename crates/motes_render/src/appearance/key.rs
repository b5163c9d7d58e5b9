//! The keys by which the shared code tells looks apart, without knowing their types.

use std::{
    hash::{Hash, Hasher},
    ptr,
};

use bevy::{platform::collections::HashMap, prelude::*};
use motes_core::effect::Blend;

use super::look::{Look, LookPipeline, Traits, Winding};
use crate::{
    bindings::{Bindings, LayoutKey},
    instance::{InstanceLayout, InstanceSource},
};

/// Emitters with equal keys can share a draw call.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct LookKey {
    pub program: ProgramKey,
    pub bindings: Bindings,
    pub mesh: Option<AssetId<Mesh>>,
    pub winding: Winding,
}

impl LookKey {
    /// The key for an emitter that has been mirrored, if that needs a pipeline of its own.
    pub fn mirrored(&self) -> Option<Self> {
        self.mesh.map(|_| Self { winding: Winding::Either, ..self.clone() })
    }

    pub fn layout(&self) -> LayoutKey {
        LayoutKey::new(&self.bindings, self.program.is_pulled(), self.program.variant.reads_scene)
    }
}

/// Everything about an emitter that changes its shaders.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ProgramKey {
    pub variant: &'static Variant,
    /// Whether its instances are in their emitter's frame.
    pub is_local: bool,
    /// Whether its particles live on the GPU, and are drawn indirectly.
    pub is_resident: bool,
    /// Whether each has a `VariedInstance`.
    pub is_varied: bool,
}

impl ProgramKey {
    /// How many slots of the instance buffer one instance takes.
    pub fn slots(&self) -> u32 {
        if self.is_varied { 4 } else { self.variant.slots }
    }

    pub fn layout(&self) -> InstanceLayout {
        if self.is_varied { self.variant.layout.varied() } else { self.variant.layout }
    }

    /// Whether its instances come from the entity's `GeneratedInstances`, and not from its pool.
    pub fn is_generated(&self) -> bool {
        self.variant.layout.source == InstanceSource::Generated
    }

    /// Whether it is drawn as a list of quads whose vertices look up their instances.
    pub fn is_pulled(&self) -> bool {
        self.is_resident && self.variant.layout.can_pull
    }
}

/// One value of one look's pipeline key. Each exists once, so two are compared by their addresses.
#[derive(Debug, Deref)]
pub(crate) struct Variant {
    pub pipeline: Box<dyn LookPipeline>,
    pub layout: InstanceLayout,
    #[deref]
    traits: Traits,
    slots: u32,
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self, state);
    }
}

/// Interns the variants of one look. They are never freed, and nor are Bevy's pipelines for them.
/// A look has two if it takes more slots to write motion vectors.
pub(super) struct Variants<L>(HashMap<(L, u32), &'static Variant>);

impl<L> Default for Variants<L> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<L: Look> Variants<L> {
    pub fn intern(&mut self, look: L, wants_motion: bool) -> &'static Variant {
        let traits = look.traits();
        let writes_motion = wants_motion && traits.blend == Blend::Opaque;
        let layout = if writes_motion { look.moving_layout() } else { look.instance_layout() };
        self.0.entry((look, layout.slots())).or_insert_with(|| {
            let pipeline = Box::new(look);
            Box::leak(Box::new(Variant { pipeline, layout, traits, slots: layout.slots() }))
        })
    }
}
