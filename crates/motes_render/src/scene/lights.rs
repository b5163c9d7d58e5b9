//! Lights that follow particles.

use bevy::{camera::visibility::RenderLayers, prelude::*};
use motes_core::{Particles, effect::ParticleLights, setting};
use motes_ecs::{
    EffectModifiers, EffectPart, EmitterState, LastError, PoolStep,
    track::{Placer, Track},
};

/// An emitter's lights, which are its children.
#[derive(Component, Default)]
pub(crate) struct Lamps {
    /// The last valid settings.
    settings: Option<ParticleLights>,
    /// Each light, with the key of the particle that carries it.
    list: Vec<(Entity, Option<u32>)>,
    error: LastError,
}

/// Gives each emitter as many lights as it can use. Those it has no use for at the moment stay.
pub(crate) fn supply(
    mut emitters: Query<(NameOrEntity, Option<Ref<ParticleLights>>, &mut Lamps, &Particles)>,
    alive: Query<(), With<PointLight>>,
    mut commands: Commands,
) {
    for (name, settings, mut lamps, pool) in &mut emitters {
        match settings {
            Some(settings) if settings.is_changed() => {
                let result = setting::validate(&mut { *settings });
                let result = result.map(|()| lamps.settings = Some(*settings));
                lamps.error.report(result.err(), format_args!("lights of {name}"));
            }
            None => lamps.settings = None,
            _ => {}
        }
        let most = lamps.settings.map_or(0, |settings| settings.count as usize);
        lamps.list.retain(|&(light, _)| alive.contains(light));
        while lamps.list.len() > most {
            lamps
                .list
                .pop()
                .into_iter()
                .for_each(|(light, _)| commands.entity(light).try_despawn());
        }
        while lamps.list.len() < most.min(pool.live()) {
            let light = commands.spawn((PointLight::default(), ChildOf(name.entity)));
            lamps.list.push((light.id(), None));
        }
    }
}

pub(crate) fn carry(
    mut emitters: Query<(
        Entity,
        &mut Lamps,
        (&Particles, &PoolStep, &EmitterState, &Track),
        Option<&EffectPart>,
    )>,
    mut lights: Query<(&mut PointLight, &mut Visibility)>,
    (modifiers, layers): (Query<&EffectModifiers>, Query<&RenderLayers>),
    (mut placer, mut commands): (Placer, Commands),
) {
    for (entity, mut lamps, (pool, step, state, track), part) in &mut emitters {
        let Some(settings) = lamps.settings else { continue };
        let pool = state.remote.as_ref().map_or(pool, |remote| &remote.lamps);
        let player = EffectPart::player(part, entity);
        let modifiers = EffectModifiers::valid(modifiers.get(player).ok());
        let tint = if state.settings().tinted { modifiers.tint } else { Color::WHITE };
        let (columns, frame) = (pool.columns(), track.drawn_frame(step.space()));
        let on_layers = layers.iter_many([entity, player]).next();

        for nth in 0..lamps.list.len() {
            let (light, key) = lamps.list[nth];
            let is_free =
                |&index: &usize| lamps.list.iter().all(|it| it.1 != Some(columns.key[index]));
            let index = key.and_then(|key| pool.index_of(key));
            let index = index.or_else(|| (0..pool.len()).rev().find(is_free));
            lamps.list[nth].1 = index.map(|index| columns.key[index]);

            let Ok((mut lamp, mut visibility)) = lights.get_mut(light) else { continue };
            visibility.set_if_neq(if index.is_some() {
                Visibility::Inherited
            } else {
                Visibility::Hidden
            });
            let Some(index) = index else { continue };
            let life = (columns.age[index] - step.rewind()) / columns.lifetime[index].max(1e-9);
            let factors =
                [Color::from(columns.color_of(index)), settings.color, tint].map(LinearRgba::from);
            let color = state.settings().color_over_life.sample(life).to_vec4()
                * factors.map(LinearRgba::to_vec4).into_iter().product::<Vec4>();
            let flicker = settings.flicker_at(step.drawn_time(), columns.key[index]);
            *lamp = PointLight {
                color: LinearRgba::from_vec3(color.xyz()).into(),
                intensity: settings.intensity * color.w * flicker * modifiers.scale.powi(2),
                range: settings.range * modifiers.scale,
                shadow_maps_enabled: settings.shadows,
                ..*lamp
            };
            let at = frame.point(step.drawn_position(&columns, index));
            placer.place(light, |own, parent| {
                own.translation =
                    parent.map_or(at, |it| it.affine().inverse().transform_point3(at));
            });
            if layers.get(light).ok() != on_layers {
                commands.entity(light).try_insert(on_layers.cloned().unwrap_or_default());
            }
        }
    }
}
