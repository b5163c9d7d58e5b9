//! Lights that follow particles.

use bevy::{camera::visibility::RenderLayers, ecs::entity_disabling::Disabled, prelude::*};
use motes_core::{
    effect::ParticleLights,
    format,
    particles::{Columns, Moment, Particles},
};
use motes_ecs::{EffectModifiers, EffectPart, LastError, Placer, Prewarming, Transient};

use crate::pool::{Pool, PoolItem};

/// An emitter's lights, which are its children.
#[derive(Component, Default)]
pub(crate) struct EmitterLights {
    /// The last valid settings.
    settings: Option<ParticleLights>,
    list: Vec<Light>,
    error: LastError,
}

#[derive(Clone, Copy)]
struct Light {
    entity: Entity,
    /// The key of the particle that it follows.
    carrier: Option<u32>,
}

/// Gives each emitter as many lights as it can use. Those that it has no particle for are hidden, and
/// not despawned.
pub(crate) fn spawn_lights(
    mut emitters: Query<(
        NameOrEntity,
        Option<Ref<ParticleLights>>,
        &mut EmitterLights,
        &Particles,
    )>,
    alive: Query<(), (With<PointLight>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    for (name, settings, mut lights, particles) in &mut emitters {
        match settings {
            Some(settings) if settings.is_changed() => {
                let mut settings = *settings;
                let error = format::validate(&mut settings).err();
                if error.is_none() {
                    lights.settings = Some(settings);
                }
                lights.error.report(error, format_args!("lights of {name}"));
            }
            Some(_) => {}
            None => lights.settings = None,
        }
        let most = lights.settings.map_or(0, |settings| settings.count as usize);
        lights.list.retain(|light| alive.contains(light.entity));
        let kept = most.min(lights.list.len());
        for light in lights.list.drain(kept..) {
            commands.entity(light.entity).try_despawn();
        }
        while lights.list.len() < most.min(particles.live().max(particles.drawn_len())) {
            let light = (PointLight::default(), Transient::ORIGINAL, ChildOf(name.entity));
            let entity = commands.spawn(light).id();
            lights.list.push(Light { entity, carrier: None });
        }
    }
}

/// Despawns the lights of an emitter that is disabled. Bevy would keep a disabled light shining, and
/// does not see one despawned until it is enabled.
pub(crate) fn put_out(
    disabled: On<Add, Disabled>,
    mut emitters: Query<&mut EmitterLights, Allow<Disabled>>,
    mut commands: Commands,
) {
    let Ok(mut lights) = emitters.get_mut(disabled.entity) else { return };
    for light in lights.list.drain(..) {
        commands.entity(light.entity).try_remove::<Disabled>().try_despawn();
    }
}

impl EmitterLights {
    /// The index, in the drawn columns, of the particle that the `nth` light follows. When that one is
    /// no longer drawn, the light moves to the youngest that has none.
    fn find_carrier(
        &mut self,
        nth: usize,
        particles: &Particles,
        moment: &Moment,
    ) -> Option<usize> {
        let columns = particles.drawn_columns();
        let (keys, dead) = (columns.key, particles.drawn_len() - particles.len());
        let is_drawn = |&index: &usize| index >= dead || life_at(moment, &columns, index).is_some();
        let is_free = |&index: &usize| self.list.iter().all(|it| it.carrier != Some(keys[index]));
        let current = self.list[nth].carrier.and_then(|key| match particles.index_of(key) {
            Some(index) => Some(dead + index),
            None => keys[..dead].iter().position(|&other| other == key).filter(is_drawn),
        });
        let index = current.or_else(|| (0..keys.len()).rev().filter(is_drawn).find(is_free));
        self.list[nth].carrier = index.map(|index| keys[index]);
        index
    }
}

/// The fraction of its life that a particle is drawn at, as in `Moment::draw_run`, or `None` if it is
/// not drawn. One that was born and has died since the last frame shows the middle of its life.
fn life_at(moment: &Moment, columns: &Columns, index: usize) -> Option<f32> {
    let (age, lifetime) = (columns.age[index] - moment.rewind, columns.lifetime[index].abs());
    if lifetime <= f32::MIN_POSITIVE {
        return None;
    }
    if age < -1e-6 {
        let is_last_chance = moment.shutter + 1e-6 >= moment.rewind;
        return (is_last_chance && columns.age[index] >= lifetime).then_some(0.5);
    }
    if age < lifetime {
        return Some(age / lifetime);
    }
    if age < moment.shutter - 1e-6 { Some(0.5) } else { None }
}

/// Puts each light on a particle, and gives it that particle's colour.
pub(crate) fn follow_particles(
    mut emitters: Query<(Entity, &mut EmitterLights, Pool, Option<&EffectPart>, Has<Prewarming>)>,
    mut point_lights: Query<(&mut PointLight, &mut Visibility)>,
    modifiers: Query<&EffectModifiers>,
    layers: Query<&RenderLayers>,
    mut placer: Placer,
    mut commands: Commands,
) {
    for (entity, mut lights, pool, part, is_prewarming) in &mut emitters {
        let Some(settings) = lights.settings else { continue };
        let effect = EffectPart::root(part, entity);
        let modifiers = EffectModifiers::valid(modifiers.get(effect).ok());
        let own_layers = layers.iter_many([entity, effect]).next();
        let (carriers, frame) = (pool.light_carriers(), pool.frame());

        for nth in 0..lights.list.len() {
            let light = lights.list[nth].entity;
            let carrier = lights.find_carrier(nth, carriers, &pool.step.moment());
            let Ok((mut point_light, mut visibility)) = point_lights.get_mut(light) else {
                continue;
            };
            let Some(index) = carrier.filter(|_| !is_prewarming) else {
                visibility.set_if_neq(Visibility::Hidden);
                continue;
            };
            visibility.set_if_neq(Visibility::Inherited);
            shine(&mut point_light, &settings, &modifiers, &pool, index);

            let at = frame.point(pool.step.drawn_position(&carriers.drawn_columns(), index));
            placer.place(light, |own, parent| {
                own.translation =
                    parent.map_or(at, |it| it.affine().inverse().transform_point3(at));
            });
            if layers.get(light).ok() != own_layers {
                commands.entity(light).try_insert(own_layers.cloned().unwrap_or_default());
            }
        }
    }
}

/// Sets a light's colour, intensity and range from the particle that carries it.
fn shine(
    light: &mut PointLight,
    settings: &ParticleLights,
    modifiers: &EffectModifiers,
    pool: &PoolItem,
    index: usize,
) {
    let columns = pool.light_carriers().drawn_columns();
    let life = life_at(&pool.step.moment(), &columns, index).unwrap_or(0.0);
    let tint = if pool.is_tinted() { modifiers.tint } else { Color::WHITE };
    let factors = [Color::from(columns.shaded_color_of(index)), settings.color, tint];
    let color = pool.color_over_life().sample(life).to_vec4()
        * factors.into_iter().map(|color| color.to_linear().to_vec4()).product::<Vec4>();
    let flicker = settings.flicker_at(pool.step.drawn_time(), columns.key[index]);
    light.color = LinearRgba::from_vec3(color.xyz()).into();
    // Light falls with the square of distance, so a scaled effect lights its surroundings alike.
    light.intensity = settings.intensity * color.w * flicker * modifiers.scale.powi(2);
    light.range = settings.range * modifiers.scale;
    light.shadow_maps_enabled = settings.shadows;
}
