//! Builds what an effect's `preview` describes: its camera, light and props.

use std::f32::consts::{PI, TAU};

use bevy::{
    camera::{CompositingSpace, Exposure, Hdr, RenderTarget, ScalingMode, ShadowLodOrigin},
    core_pipeline::{prepass::DepthPrepass, tonemapping::Tonemapping},
    light::CascadeShadowConfigBuilder,
    post_process::bloom::Bloom,
    prelude::*,
};
use bevy_motes::{
    EffectInstance, Inspector, Look, Playback, Preview,
    preview::{Flat, Orbit, Prop, Viewpoint},
};

use crate::{
    camera::SceneCamera,
    lines,
    model::{ModelPlugin, Modelling},
    props,
    scenery::{Builder, Scenery},
};

/// Stages the one effect in the world, for a camera that draws to the given target.
pub struct StagePlugin(pub RenderTarget);

impl Plugin for StagePlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Stage { target: self.0.clone(), built: None, turned: 0.0, time: 0.0 })
            .add_plugins(ModelPlugin)
            .configure_sets(Update, Modelling.in_set(Staging))
            .init_resource::<Handling>()
            .init_resource::<lines::Lines>()
            .add_systems(Startup, |mut gizmos: ResMut<GizmoConfigStore>| {
                gizmos.config_mut::<DefaultGizmoConfigGroup>().0.line.width = 1.5;
            })
            .add_systems(
                Update,
                (
                    build,
                    aim,
                    provide_depth,
                    props::draw,
                    props::show_colliders,
                    props::show_models,
                    lines::show,
                )
                    .chain()
                    .in_set(Staging),
            );
    }
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub struct Staging;

#[derive(Resource)]
struct Stage {
    target: RenderTarget,
    /// What the scenery was built from.
    built: Option<Preview>,
    /// Degrees that the camera has circled, by the effect's time `time`.
    turned: f32,
    time: f64,
}

/// How far the user has moved the camera from where the preview puts it.
#[derive(Resource, Default)]
pub struct Handling {
    /// Degrees of yaw and pitch.
    pub orbit: Vec2,
    pub pan: Vec3,
    /// Doublings of the distance.
    pub zoom: f32,
}

/// The part of a preview that needs entities. The rest is read afresh each frame.
fn fixtures(preview: &Preview) -> Preview {
    let mut fixtures = preview.clone();
    fixtures.props.retain(|prop| matches!(prop, Prop::Floor(_) | Prop::Body(_) | Prop::Piece(_)));
    if let Viewpoint::Orbit(orbit) = &mut fixtures.camera {
        *orbit = Orbit { distance: orbit.distance, ..default() };
    }
    fixtures
}

fn build(
    instance: Single<&EffectInstance, Changed<EffectInstance>>,
    scenery: Query<Entity, With<Scenery>>,
    mut stage: ResMut<Stage>,
    mut builder: Builder,
) {
    let Some(preview) = instance.effect().map(|effect| fixtures(&effect.preview)) else { return };
    if stage.built.as_ref() == Some(&preview) {
        return;
    }
    let commands = &mut builder.commands;
    scenery.iter().for_each(|entity| commands.entity(entity).despawn());

    let settings = Camera { clear_color: preview.background.into(), ..default() };
    let mut camera =
        commands.spawn((Scenery, SceneCamera, settings, stage.target.clone(), Tonemapping::None));
    if preview.bloom > 0.0 {
        camera.insert((
            Hdr,
            Tonemapping::TonyMcMapface,
            Bloom { intensity: preview.bloom, ..Bloom::NATURAL },
        ));
    }
    let Viewpoint::Orbit(orbit) = &preview.camera else {
        // Sprites smooth their own edges, and small ones are much cheaper without multisampling.
        camera.insert((Camera2d, Msaa::Off));
        if preview.bloom == 0.0 {
            camera.insert(CompositingSpace::Srgb);
            // Without HDR, Bevy views that target in a second format, which WebGL2 cannot.
            camera.insert_if(Hdr, || cfg!(target_family = "wasm"));
        }
        stage.built = Some(preview);
        return;
    };

    // The light that brings a white surface to white, at the default exposure.
    let white = 1.0 / Exposure::default().exposure();
    camera.insert((
        Camera3d::default(),
        ShadowLodOrigin,
        AmbientLight { brightness: white * preview.ambient, ..default() },
    ));
    let has_sky = preview.horizon.alpha() > 0.0;
    if preview.haze.is_finite() {
        camera.insert(DistanceFog {
            color: if has_sky { preview.horizon } else { preview.background },
            falloff: FogFalloff::from_visibility_squared(preview.haze),
            ..default()
        });
    }
    commands.spawn((
        Scenery,
        DirectionalLight {
            color: preview.sun.color,
            illuminance: PI * white * preview.sun.strength,
            shadow_maps_enabled: preview.sun.shadows,
            shadow_depth_bias: orbit.distance / 1000.0,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            minimum_distance: orbit.distance / 100.0,
            first_cascade_far_bound: orbit.distance * 1.4,
            maximum_distance: orbit.distance * 4.0,
            ..default()
        }
        .build(),
        Transform::IDENTITY.looking_to(preview.sun.direction, Vec3::Y),
    ));
    if has_sky {
        builder.add_sky(&preview, 200.0 * orbit.distance);
    }
    preview.props.iter().for_each(|prop| builder.add_prop(prop));
    stage.built = Some(preview);
}

/// Soft sprites, refraction and some shaders read the depth of the scene.
fn provide_depth(
    instance: Single<&EffectInstance>,
    camera: Single<Entity, (With<SceneCamera>, With<Camera3d>, Without<DepthPrepass>)>,
    mut commands: Commands,
) {
    let reads_depth = |look: &Look| {
        let (soft, shading, shader) = match look {
            Look::Billboard(it) => (it.soft, &it.shading, &it.shader),
            Look::Ribbon(it) => (it.soft, &it.shading, &it.shader),
            Look::Solid(it) => (it.soft, &it.shading, &it.shader),
            _ => return false,
        };
        soft > 0.0
            || shading.refraction > 0.0
            || shader.source().is_some_and(|it| it.contains("scene_depth"))
    };
    let wanted =
        instance.effect().is_some_and(|it| it.emitters.iter().any(|part| reads_depth(&part.look)));
    // WebGL2 cannot read it, and Bevy panics there on a prepass with multisampling.
    if wanted && !cfg!(target_family = "wasm") {
        commands.entity(*camera).try_insert(DepthPrepass);
    }
}

fn aim(
    effect: Single<(&EffectInstance, &Playback)>,
    camera: Single<(&mut Transform, &mut Projection), With<SceneCamera>>,
    (mut stage, handling): (ResMut<Stage>, Res<Handling>),
    inspector: Option<Res<Inspector>>,
) {
    let ((instance, playback), (mut transform, mut projection)) = (*effect, camera.into_inner());
    let zoom = handling.zoom.exp2();
    let time = playback.time();
    // Handles must not drift from under the pointer.
    if inspector.is_some_and(|it| it.has_selected_part()) {
        stage.time = time;
    } else if time < stage.time {
        (stage.turned, stage.time) = (0.0, 0.0);
    }
    let elapsed = (time - std::mem::replace(&mut stage.time, time)) as f32;

    match instance.effect().map(|effect| &effect.preview.camera) {
        Some(Viewpoint::Orbit(orbit)) => {
            stage.turned = (stage.turned + orbit.turn * elapsed) % 360.0;
            let yaw = orbit.yaw + stage.turned + handling.orbit.x;
            let pitch = (orbit.pitch + handling.orbit.y).clamp(-89.0, 89.0);
            let turn = Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), -pitch.to_radians(), 0.0);
            let bob = orbit.bob * (TAU * (time / f64::from(orbit.bob_period)).fract() as f32).sin();
            let target = orbit.target + handling.pan;
            let eye = target + (turn * Vec3::Z * orbit.distance + Vec3::Y * bob) * zoom;
            *transform = Transform::from_translation(eye).looking_at(target, Vec3::Y);
            if let Projection::Perspective(lens) = &mut *projection {
                let distance = orbit.distance * zoom;
                (lens.fov, lens.near, lens.far) =
                    (orbit.fov.to_radians(), distance / 100.0, distance * 1e3);
                lens.near_clip_plane.w = -lens.near;
            }
        }
        Some(Viewpoint::Flat(Flat { size, center })) => {
            transform.translation = center.extend(0.0) + handling.pan.with_z(0.0);
            if let Projection::Orthographic(lens) = &mut *projection {
                lens.scaling_mode = ScalingMode::AutoMin { min_width: size.x, min_height: size.y };
                lens.scale = zoom;
            }
        }
        _ => {}
    }
}
