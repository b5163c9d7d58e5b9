//! The description of an effect: everything that a file can say.

mod backend;
mod billboard;
mod character;
mod cloth;
mod collision;
mod color;
mod emitter;
mod flipbook;
pub mod force;
mod layers;
mod light;
mod look;
mod mesh;
pub mod motion;
mod parameter;
mod parent;
mod part;
pub mod preview;
mod ribbon;
mod root;
mod shading;
pub mod shape;
mod solid;
mod structure;
mod value;

pub use backend::{Backend, WhenUnseen};
pub use billboard::{Billboard, Blend, Disc, DrawOrder, Facing, SpriteShape};
pub use character::{BodyCollider, BoneChain, CharacterMesh, Dab, Skinning};
pub use cloth::{
    Air, Cloth, ClothGrid, ClothLook, ClothMass, ClothShape, ClothSurface, Pin, Print, Rope,
    Selection,
};
pub use collision::{Capsule, ColliderShape, Collision, Mass, ParticleCollider, Response};
pub use color::{BirthColor, Hues};
pub use emitter::{
    Burst, Emitter, KeepAlive, Kill, KillSphere, Priority, Region, Storage, Thinning,
};
pub use flipbook::{Flipbook, FrameRate, PixelRect};
pub use force::{FieldShape, Force, ForceField, Reach};
pub use layers::MotesLayers;
pub use light::{Lights, ParticleLights};
pub use look::Look;
pub use mesh::{MeshData, TriangleMesh};
pub use motion::Motion;
pub use parameter::{Parameter, ParameterKind, Parameters};
pub use parent::{Align, Inheritance, Parent};
pub use part::{
    EffectCloth, EffectCollider, EffectEmitter, EffectForceField, EffectStructure, Placement,
};
pub use preview::Preview;
pub use ribbon::{Ribbon, RibbonNoise, RibbonUv};
pub use root::Effect;
pub(crate) use root::FORMAT_VERSION;
pub use shading::{Distortion, Erosion, MapSource, Mask, Shading, TextureFilter};
pub use shape::Shape;
pub use solid::{Solid, SolidShape};
pub use structure::{NamedParticle, RestLength, SpringLook, SpringSet, SpringSettings, Structure};
pub use value::{OverLife, Value, Value3};

pub use crate::step::Space;
