//! Says once that a component has no effect where it is.

use bevy::{
    core_pipeline::prepass::DepthPrepass,
    ecs::{query::QueryFilter, system::SystemParam},
    prelude::*,
};
use motes_core::effect::{
    Billboard, Cloth, Emitter, ForceField, ParticleCollider, ParticleLights, Ribbon, Solid,
    Structure,
};
use motes_ecs::ParticleEffect;
use motes_models::ShapeMesh;

use crate::{
    appearance::given::{ParticleAtlas, ParticleMesh, ParticleTexture},
    scene::field_texture::FieldTexture,
};

/// The most entities that one mistake is said of.
const MAX_NAMES: usize = 16;

/// The entities that have one mistake.
#[derive(SystemParam)]
pub(crate) struct Mistake<'w, 's, F: QueryFilter + 'static> {
    entities: Query<'w, 's, NameOrEntity, F>,
    /// Entities of one name, or of none, count as one: a game may spawn thousands alike.
    said: Local<'s, Vec<Option<Name>>>,
}

impl<F: QueryFilter> Mistake<'_, '_, F> {
    fn say(&mut self, component: &str, why: &str) {
        for entity in &self.entities {
            let is_said = self.said.iter().any(|name| name.as_ref() == entity.name);
            if !is_said && self.said.len() < MAX_NAMES {
                self.said.push(entity.name.cloned());
                warn!("the {component} of {entity} has no effect: {why}");
            }
        }
    }
}

type Pool = Or<(With<Emitter>, With<Cloth>, With<Structure>)>;
type NoPool = (Without<Emitter>, Without<Cloth>, Without<Structure>);
type NoLook = (Without<Solid>, Without<Billboard>, Without<Ribbon>);
type Textured = Or<(With<ParticleTexture>, With<ParticleAtlas>)>;
type Material = Or<(
    (With<MeshMaterial3d<StandardMaterial>>, Without<Solid>),
    With<MeshMaterial2d<ColorMaterial>>,
)>;
type Effect = Or<(With<Emitter>, With<Structure>, With<ParticleEffect>)>;

const ON_THE_EMITTER: &str =
    "it belongs beside an Emitter. In an effect, put it on one of the EffectParts";

pub(crate) fn report_looks(
    mut billboards: Mistake<(With<Billboard>, Pool, Or<(With<Solid>, With<Ribbon>)>)>,
    mut ribbons: Mistake<(With<Ribbon>, Pool, With<Solid>)>,
    mut stray_looks: Mistake<(Or<(With<Solid>, With<Ribbon>)>, NoPool)>,
    mut stray_lights: Mistake<(With<ParticleLights>, NoPool)>,
    mut materials: Mistake<(Material, Effect, Without<Cloth>, Without<Mesh3d>, Without<Mesh2d>)>,
) {
    billboards.say("Billboard", "its Solid or its Ribbon is drawn in its place");
    ribbons.say("Ribbon", "its Solid is drawn in its place");
    stray_looks.say("Solid or Ribbon", ON_THE_EMITTER);
    stray_lights.say("ParticleLights", ON_THE_EMITTER);
    materials.say(
        "MeshMaterial3d or MeshMaterial2d",
        "only a StandardMaterial beside an emitter's Solid is used",
    );
}

pub(crate) fn report_assets(
    mut textures: Mistake<(Textured, Pool, NoLook)>,
    mut meshes: Mistake<(With<ParticleMesh>, Pool, Without<Solid>)>,
    mut stray_textures: Mistake<(Textured, NoPool)>,
    mut stray_meshes: Mistake<(With<ParticleMesh>, NoPool)>,
    mut shapes: Mistake<(
        With<ShapeMesh>,
        (Without<Emitter>, Without<Cloth>, Without<ParticleCollider>, Without<ParticleEffect>),
    )>,
    mut fields: Mistake<(With<FieldTexture>, Without<ForceField>)>,
) {
    textures.say("ParticleTexture", "it needs a Billboard, a Ribbon or a Solid");
    meshes.say("ParticleMesh", "only particles drawn as a Solid have one");
    stray_textures.say("ParticleTexture", ON_THE_EMITTER);
    stray_meshes.say("ParticleMesh", ON_THE_EMITTER);
    shapes.say("ShapeMesh", "it needs a Cloth, a ParticleCollider, an Emitter or a ParticleEffect");
    fields.say("FieldTexture", "it needs a ForceField");
}

/// Says once that `soft` has no depth to read. A game may give its camera that a little after an
/// effect appears, so it takes two looks, some frames apart.
pub(crate) fn report_softness(
    looks: Query<(NameOrEntity, AnyOf<(&Billboard, &Ribbon)>), Pool>,
    cameras: Query<Has<DepthPrepass>, With<Camera3d>>,
    mut frames: Local<u32>,
    mut sightings: Local<u32>,
) {
    const PERIOD: u32 = 30;
    *frames = (*frames + 1) % PERIOD;
    if *frames != 0 || *sightings == 2 {
        return;
    }
    let lacks_depth = !cameras.is_empty() && !cameras.iter().any(|has_depth| has_depth);
    let soft = looks.iter().find(|(_, (billboard, ribbon))| {
        billboard.is_some_and(|it| it.soft > 0.0) || ribbon.is_some_and(|it| it.soft > 0.0)
    });
    let Some((entity, _)) = soft.filter(|_| lacks_depth) else {
        *sightings = 0;
        return;
    };
    *sightings += 1;
    if *sightings == 2 {
        warn!("the `soft` of {entity} has no effect: the camera needs a DepthPrepass");
    }
}
