//! The keys by which the shared code tells looks apart, without knowing their types.

use std::{
    hash::{Hash, Hasher},
    ptr,
};

use bevy::{platform::collections::HashMap, prelude::*};
use motes_core::effect::Blend;

use super::look::{Look, LookPipeline};
use crate::instance::InstanceLayout;

/// Emitters with equal keys can share a draw call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LookKey {
    pub program: ProgramKey,
    pub texture: Option<AssetId<Image>>,
    pub mesh: Option<AssetId<Mesh>>,
}

/// Everything about an emitter that changes its shaders.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ProgramKey {
    pub variant: &'static Variant,
    /// Whether its instances are in their emitter's frame.
    pub is_local: bool,
    /// Whether its particles live on the GPU, and are drawn indirectly.
    pub is_resident: bool,
}

impl ProgramKey {
    /// How many slots of the instance buffer one instance takes.
    pub fn slots(&self) -> u32 {
        self.variant.slots
    }

    /// Whether it is drawn as a list of quads whose vertices look up their instances.
    pub fn is_pulled(&self) -> bool {
        self.is_resident && self.variant.layout.can_pull
    }
}

/// One value of one look's pipeline key. Each exists once, so two are compared by their addresses.
#[derive(Debug)]
pub(crate) struct Variant {
    pub pipeline: Box<dyn LookPipeline>,
    pub layout: InstanceLayout,
    pub blend: Blend,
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
pub(super) struct Variants<L>(HashMap<L, &'static Variant>);

impl<L> Default for Variants<L> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<L: Look> Variants<L> {
    pub fn intern(&mut self, look: L) -> &'static Variant {
        self.0.entry(look).or_insert_with(|| {
            let (layout, blend) = (look.instance_layout(), look.blend());
            let pipeline = Box::new(look);
            Box::leak(Box::new(Variant { pipeline, layout, blend, slots: layout.slots() }))
        })
    }
}
