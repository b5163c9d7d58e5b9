//! Which scene entities act on which particles.

use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_reflect::{Reflect, std_traits::ReflectDefault};

use crate::format::{EffectError, Node, Reader, Setting, reference::Manual};

/// A set of layers, numbered 0 to 31. A scene entity such as a collider acts on an emitter or
/// a particle only if the two share a layer. Without this component, an entity is on layer 0.
///
/// On a `ParticleEffect` it replaces the layers that the effect's file gives its parts.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq, Hash, Reflect)]
#[reflect(Component, Default, Debug, Clone, PartialEq, Hash)]
pub struct MotesLayers(u32);

impl Default for MotesLayers {
    fn default() -> Self {
        Self::layer(0)
    }
}

impl MotesLayers {
    /// On no layer.
    pub const NONE: Self = Self(0);
    /// On every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// On one layer. There is none above 31, so such a number gives [`Self::NONE`].
    pub const fn layer(layer: u32) -> Self {
        Self(if layer < u32::BITS { 1 << layer } else { 0 })
    }

    /// These layers and one more.
    pub const fn with(self, layer: u32) -> Self {
        Self(self.0 | Self::layer(layer).0)
    }

    /// One bit for each layer.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// Whether the two share a layer.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Setting for MotesLayers {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        *self = Self::NONE;
        for item in reader.list(node)? {
            let layer = (item.as_number())
                .filter(|layer| layer.fract() == 0.0 && (0.0..32.0).contains(layer))
                .ok_or_else(|| reader.expected("a layer from 0 to 31", item))?;
            *self = self.with(layer as u32);
        }
        Ok(())
    }

    fn describe(_: &mut Manual) -> String {
        "list of layers, 0 to 31".into()
    }

    fn spell(&self) -> Option<String> {
        let layers = (0..u32::BITS).filter(|&layer| self.intersects(Self::layer(layer)));
        Some(format!("{:?}", layers.collect::<Vec<_>>()))
    }
}
