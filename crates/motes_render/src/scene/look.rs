//! Keeps each emitter's look resolved, as its components change and its assets arrive.

use bevy::{camera::primitives::MeshAabb, ecs::query::QueryData, prelude::*};
use motes_core::{EffectError, effect::*, setting};
use motes_ecs::{BackendStatus, EffectPart, LastError, PoolStep};

use super::{bounds::ParticleBounds, key::*, library::Store, sprite};

/// On an emitter with a `Billboard` or a `Ribbon`: draws this image in place of its shape.
#[derive(Component, Debug, Clone, Reflect)]
#[reflect(Component)]
pub struct ParticleTexture(pub Handle<Image>);

/// On an emitter with a `Solid`: draws this mesh in place of the solid's shape. It needs
/// positions and normals, and each particle scales it by its size.
#[derive(Component, Debug, Clone, Reflect)]
#[reflect(Component)]
pub struct ParticleMesh(pub Handle<Mesh>);

#[derive(Debug, Clone)]
pub(crate) struct Resolved {
    pub key: LookKey,
    pub style: Style,
    pub order: DrawOrder,
    /// How far from its position a particle of size 1 can reach.
    pub reach: f32,
    pub casts_shadows: bool,
    /// Keeps the texture or the mesh loaded.
    pub asset: Option<UntypedHandle>,
    /// Whether the asset has arrived, and so its proportions are known.
    pub complete: bool,
}

impl Resolved {
    pub fn plain(program: Variant) -> Self {
        Self {
            key: LookKey { program, texture: None, mesh: None },
            style: default(),
            order: DrawOrder::YoungOnTop,
            reach: 0.5,
            casts_shadows: false,
            asset: None,
            complete: true,
        }
    }
}

/// An emitter's last valid look.
#[derive(Component, Debug, Default)]
#[require(ParticleBounds, Visibility)]
pub(crate) struct Drawn {
    pub look: Option<Resolved>,
    /// Which of the look components it had, so that a removal is noticed.
    present: [bool; 6],
    error: LastError,
}

#[derive(QueryData)]
pub(crate) struct LookComponents {
    solid: Option<Ref<'static, Solid>>,
    ribbon: Option<Ref<'static, Ribbon>>,
    billboard: Option<Ref<'static, Billboard>>,
    lines: Option<Ref<'static, SpringLook>>,
    texture: Option<Ref<'static, ParticleTexture>>,
    mesh: Option<Ref<'static, ParticleMesh>>,
}

impl LookComponentsItem<'_, '_> {
    /// For each that is there, whether it has changed.
    fn changes(&self) -> [Option<bool>; 6] {
        [
            self.solid.as_ref().map(Ref::is_changed),
            self.ribbon.as_ref().map(Ref::is_changed),
            self.billboard.as_ref().map(Ref::is_changed),
            self.lines.as_ref().map(Ref::is_changed),
            self.texture.as_ref().map(Ref::is_changed),
            self.mesh.as_ref().map(Ref::is_changed),
        ]
    }

    fn resolve(&self, store: &mut Store) -> Result<Option<Resolved>, EffectError> {
        let texture = self.texture.as_ref().map(|texture| texture.0.clone());
        Ok(Some(if let Some(solid) = self.solid.as_deref() {
            setting::validate(&mut solid.clone())?;
            solid_look(solid, self.mesh.as_ref().map(|mesh| mesh.0.clone()), store)
        } else if let Some(ribbon) = self.ribbon.as_deref() {
            setting::validate(&mut ribbon.clone())?;
            sprite::ribbon_look(ribbon, texture, store)
        } else if let Some(billboard) = self.billboard.as_deref() {
            setting::validate(&mut billboard.clone())?;
            sprite::look(billboard, texture, store)
        } else if let Some(mut lines) = self.lines.as_deref().copied() {
            setting::validate(&mut lines)?;
            Resolved::plain(Variant::opaque(Figure::Line))
        } else {
            return Ok(None);
        }))
    }
}

pub(crate) fn resolve(
    mut emitters: Query<(NameOrEntity, &mut Drawn, LookComponents)>,
    mut store: Store,
) {
    for (name, mut drawn, components) in &mut emitters {
        let changes = components.changes();
        let present = changes.map(|change| change.is_some());
        let complete = drawn.look.as_ref().is_none_or(|look| look.complete);
        if complete && !changes.contains(&Some(true)) && present == drawn.present {
            continue;
        }
        drawn.present = present;
        let result = components.resolve(&mut store).map(|look| drawn.look = look);
        drawn.error.report(result.err(), format_args!("look of {name}"));
    }
}

/// Notes where each look's particles are: on which back end, and in which space.
pub(crate) fn follow_pools(
    mut emitters: Query<(Entity, &mut Drawn, &Emitter, &PoolStep, Option<&EffectPart>)>,
    players: Query<&BackendStatus>,
) {
    for (entity, mut drawn, emitter, step, part) in &mut emitters {
        let status = players.get(EffectPart::player(part, entity));
        if let Some(look) = &mut drawn.bypass_change_detection().look {
            let program = &mut look.key.program;
            program.is_resident = status.is_ok_and(|status| status.running() == Backend::Gpu);
            program.is_local =
                [emitter.space, step.space()].contains(&Space::Local) && !program.is_ribbon();
        }
    }
}

fn solid_look(solid: &Solid, given: Option<Handle<Mesh>>, store: &mut Store) -> Resolved {
    let mesh = given.or_else(|| store.mesh(&solid.shape));
    let reach = match &mesh {
        Some(mesh) => (store.meshes.get(mesh).and_then(Mesh::compute_aabb))
            .map(|aabb| (aabb.center.abs() + aabb.half_extents).length()),
        // A 2D shadow reaches farther than the sphere.
        None => Some(if solid.shadows { 1.0 } else { 0.5 }),
    };
    let program = match mesh {
        Some(_) if solid.tumble => {
            Variant { geometry: Geometry::Tumbling, ..Variant::opaque(Figure::Mesh) }
        }
        Some(_) => Variant::opaque(Figure::Mesh),
        None => Variant::opaque(Figure::Sphere),
    };
    Resolved {
        key: LookKey { program, texture: None, mesh: mesh.as_ref().map(Handle::id) },
        style: Style {
            axis: solid.axis.normalize(),
            surface: Vec4::new(solid.roughness, solid.metallic, solid.reflectance, solid.emissive),
            extra: solid.shadows.into(),
            brightness: 1.0,
            ..default()
        },
        reach: reach.unwrap_or(1.0),
        casts_shadows: solid.shadows,
        asset: mesh.map(Handle::untyped),
        complete: reach.is_some(),
        ..Resolved::plain(program)
    }
}
