//! Pictures, checked pixel by pixel. They need a graphics adapter, and never skip.

mod cameras;
mod cloth;
mod lifecycle;
mod looks;
mod materials;
mod meshes;
mod mirrors;
mod order;
mod ribbons;
mod shaders;
mod sheets;
mod sprites;
mod state;
mod textures;
mod trails;
mod unseen;
mod variants;
mod varying;
mod views;
mod workshop;

use std::time::Duration;

use bevy::{
    camera::{RenderTarget, ScalingMode},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    log::LogPlugin,
    prelude::*,
    render::{
        RenderPlugin,
        settings::{WgpuLimits, WgpuSettings, WgpuSettingsPriority},
    },
};
use bevy_motes::{BackendStatus, DrawStats, prelude::*};
use image::RgbImage;

use self::workshop::*;
use crate::{harness::*, offscreen};

/// Pictures are this many pixels square, and the orthographic views show 10 units: 10 pixels each.
const SIDE: u32 = 100;

/// One standing particle.
pub const ONE: &str = "keep_alive: 1, lifetime: Forever";

#[derive(Deref, DerefMut)]
pub struct Studio(Sim);

#[derive(Clone)]
pub struct View {
    pub camera: Entity,
    target: RenderTarget,
}

impl Studio {
    pub fn new() -> Self {
        Self::with(offscreen::plugins())
    }

    pub fn on(backend: Backend) -> Self {
        Self(Self::new().0.using(backend))
    }

    pub fn with(plugins: bevy::app::PluginGroupBuilder) -> Self {
        Self(Sim::of(Self::bare(plugins), 60.0))
    }

    pub fn limited(settings: WgpuSettings) -> Self {
        let render_creation = settings.into();
        let render =
            RenderPlugin { render_creation, synchronous_pipeline_compilation: true, ..default() };
        Self::with(offscreen::plugins().set(render))
    }

    pub fn webgl2() -> Self {
        let limits = WgpuLimits::downlevel_webgl2_defaults();
        Self::limited(WgpuSettings { priority: WgpuSettingsPriority::WebGL2, limits, ..default() })
    }

    fn bare(plugins: bevy::app::PluginGroupBuilder) -> App {
        capture_log();
        let mut app = App::new();
        app.add_plugins(plugins.disable::<LogPlugin>()).insert_resource(ClearColor(Color::BLACK));
        app
    }

    pub fn view_of_size(&mut self, size: UVec2, camera: impl Bundle) -> View {
        let target = offscreen::target(self.world_mut(), size);
        let plain = (target.clone(), Msaa::Off, Tonemapping::None, DebandDither::Disabled);
        View { camera: self.world_mut().spawn(plain).insert(camera).id(), target }
    }

    pub fn view(&mut self, camera: impl Bundle) -> View {
        self.view_of_size(UVec2::splat(SIDE), camera)
    }

    pub fn view_2d(&mut self) -> View {
        self.view((Camera2d, ten_units(OrthographicProjection::default_2d())))
    }

    /// Orthographic, from +z.
    pub fn view_3d(&mut self) -> View {
        let lens = ten_units(OrthographicProjection::default_3d());
        self.view((Camera3d::default(), lens, Transform::from_xyz(0.0, 0.0, 20.0)))
    }

    pub fn change(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    /// Plays an effect of one emitter on a back end of its own.
    fn play_using(&mut self, backend: Backend, fields: &str) -> Entity {
        let effect = self.play(fields);
        self.change(effect, backend);
        effect
    }

    /// Runs until every effect has started and been drawn, and takes a picture.
    pub fn shoot(&mut self, view: &View) -> Shot {
        for _ in 0..200 {
            self.frame();
            if self
                .all::<Playback>()
                .iter()
                .all(|&player| self.get::<Playback>(player).has_started())
            {
                break;
            }
        }
        self.run(0.05);
        self.snap(view)
    }

    /// Pauses an effect at a time, so that pictures show exactly that moment.
    fn hold_at(&mut self, effect: Entity, seconds: f64) {
        self.edit::<Playback>(effect).pause();
        self.edit::<Playback>(effect).seek(seconds);
        for _ in 0..200 {
            self.frame();
            if self.get::<Playback>(effect).has_started() {
                break;
            }
        }
    }

    /// A wall across the view, at z = 0.
    fn black_wall(&mut self) {
        let material = StandardMaterial { unlit: true, ..Color::BLACK.into() };
        let material = MeshMaterial3d(self.world_mut().add_asset::<StandardMaterial>(material));
        let mesh = Mesh3d(self.world_mut().add_asset(Rectangle::from_length(20.0)));
        self.spawn((mesh, material));
    }

    /// Takes a picture of this moment.
    pub fn snap(&mut self, view: &View) -> Shot {
        offscreen::advance(&mut self.app, Duration::ZERO);
        let image = offscreen::capture(&mut self.app, &view.target, Duration::ZERO);
        assert!(self.should_exit().is_none(), "the renderer asked the app to quit");
        assert_eq!(logged("pipeline_cache"), [""; 0], "a shader did not compile");
        Shot(image.unwrap())
    }

    pub fn stats(&mut self) -> DrawStats {
        self.run(0.05);
        *self.world().resource()
    }

    pub fn clear(&mut self) {
        for effect in self.all::<Playback>() {
            self.world_mut().despawn(effect);
        }
    }
}

fn ten_units(lens: OrthographicProjection) -> Projection {
    OrthographicProjection {
        scaling_mode: ScalingMode::Fixed { width: 10.0, height: 10.0 },
        ..lens
    }
    .into()
}

#[derive(PartialEq)]
pub struct Shot(pub RgbImage);

impl Shot {
    /// The pixel at a point of an orthographic view.
    pub fn at(&self, x: f32, y: f32) -> [u8; 3] {
        self.0.get_pixel((50.0 + 10.0 * x) as u32, (50.0 - 10.0 * y) as u32).0
    }

    /// The area that is not black, in square units.
    pub fn lit_area(&self) -> f32 {
        self.0.pixels().filter(|pixel| pixel.0.iter().any(|&channel| channel > 0)).count() as f32
            / 100.0
    }

    /// How many pixels differ from another picture's by more than `tolerance` in some channel.
    pub fn differences(&self, other: &Self, tolerance: u8) -> usize {
        let pixels = self.0.pixels().zip(other.0.pixels());
        pixels.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > tolerance)).count()
    }

    /// The linear light of the red channel, summed, in square units.
    pub fn red_area(&self) -> f32 {
        self.0.pixels().map(|pixel| Srgba::gamma_function(f32::from(pixel[0]) / 255.0)).sum::<f32>()
            / 100.0
    }
}

/// The byte that shows an amount of linear light.
fn encoded(light: f32) -> u8 {
    (Srgba::gamma_function_inverse(light) * 255.0).round() as u8
}

#[track_caller]
fn shows(actual: [u8; 3], light: [f32; 3]) {
    let expected = light.map(encoded);
    assert!((0..3).all(|i| actual[i].abs_diff(expected[i]) <= 2), "{actual:?} is not {expected:?}");
}

pub fn is_red([r, g, b]: [u8; 3]) -> bool {
    r > 100 && g < r / 2 && b < r / 2
}
