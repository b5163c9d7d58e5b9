//! A headless app on a manual clock, and ways to measure what it simulates.

use std::{
    fmt::Debug,
    io::{self, Write},
    panic,
    sync::{Mutex, Once},
    thread::sleep,
    time::{Duration, Instant},
};

use bevy::{
    ecs::{
        entity::EntityHashMap,
        schedule::{ScheduleLabel, SingleThreadedExecutor},
    },
    log::tracing_subscriber,
    prelude::*,
    render::{ExtractSchedule, RenderApp},
};
use bevy_motes::{
    BackendStatus, EffectError, EffectParts, Space, prelude::*, read_particles, scenes::Scene,
};

use crate::offscreen::{self, advance};

/// Makes two tests of each function that takes a back end.
macro_rules! on_both_back_ends {
    ($($name:ident),+ $(,)?) => {
        mod on_cpu {
            $(#[test] fn $name() { super::$name(bevy_motes::Backend::Cpu) })+
        }
        mod on_gpu {
            $(#[test] fn $name() { super::$name(bevy_motes::Backend::Gpu) })+
        }
    };
}
pub(crate) use on_both_back_ends;

pub const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/motes/data");

#[derive(Deref, DerefMut)]
pub struct Sim {
    #[deref]
    pub app: App,
    fps: f64,
    frames: u64,
    /// If it puts every effect on the GPU: copies of their pools.
    from_gpu: Option<EntityHashMap<Particles>>,
}

impl Sim {
    /// Under `MinimalPlugins`, at 60 frames a second.
    pub fn new() -> Self {
        Self::at(60.0)
    }

    pub fn at(fps: f64) -> Self {
        let mut app = App::new();
        app.add_plugins(MinimalPlugins);
        Self::of(app, fps)
    }

    /// Adds the plugin to an app, and runs Bevy's first frame, which takes no time.
    pub fn of(mut app: App, fps: f64) -> Self {
        capture_log();
        app.add_plugins(MotesPlugin::default());
        app.finish();
        app.cleanup();
        // Unoptimised, handing a renderer's systems to threads costs more than running them.
        // Pipelined rendering has taken its app away by now, and so keeps a game's threads.
        if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
            run_on_one_thread(renderer.world_mut());
            run_on_one_thread(app.world_mut());
        }
        advance(&mut app, Duration::ZERO);
        Self { app, fps, frames: 0, from_gpu: None }
    }

    /// With every effect on one back end. It is used in the same way on either.
    pub fn on(backend: Backend, fps: f64) -> Self {
        if backend == Backend::Cpu {
            return Self::at(fps);
        }
        let mut app = App::new();
        app.add_plugins(offscreen::plugins().disable::<bevy::log::LogPlugin>());
        Self::of(app, fps).using(backend)
    }

    pub fn using(mut self, backend: Backend) -> Self {
        self.add_observer(move |added: On<Add, Playback>, mut commands: Commands| {
            commands.entity(added.entity).try_insert_if_new(backend);
        });
        Self { from_gpu: (backend == Backend::Gpu).then(default), ..self }
    }

    /// Runs frames that take no time, until every effect has started.
    pub fn start(&mut self) {
        let (players, began) = (self.all::<Playback>(), Instant::now());
        while !players.iter().all(|&player| self.get::<Playback>(player).has_started()) {
            assert!(began.elapsed().as_secs() < 300, "an effect never started");
            advance(&mut self.app, Duration::ZERO);
            sleep(Duration::from_millis(2));
        }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn add(&mut self, effect: EffectAsset) -> Handle<EffectAsset> {
        self.world_mut().resource_mut::<Assets<EffectAsset>>().add(effect)
    }

    /// Plays an effect of one emitter with these fields.
    pub fn play(&mut self, fields: &str) -> Entity {
        self.play_file(&one_emitter(fields))
    }

    pub fn play_file(&mut self, text: &str) -> Entity {
        let handle = self.add(read(text).unwrap_or_else(|error| panic!("{error}")));
        self.spawn(ParticleEffect(handle))
    }

    pub fn play_scene(&mut self, name: &str, parameters: &[(&str, f32)]) -> Entity {
        let handle = self.add(Scene::named(name).unwrap().load().unwrap());
        let set = |all: EffectParameters, &(name, value)| all.with(name, value);
        self.spawn((ParticleEffect(handle), parameters.iter().fold(default(), set)))
    }

    pub fn frame(&mut self) {
        let end = |frame: u64| (frame as f64 * 1e9 / self.fps).ceil() as u64;
        let delta = Duration::from_nanos(end(self.frames + 1) - end(self.frames));
        self.frames += 1;
        self.advance(delta);
    }

    /// Runs a frame of any length.
    pub fn advance(&mut self, delta: Duration) {
        if self.from_gpu.is_none() {
            return advance(&mut self.app, delta);
        }
        self.start();
        advance(&mut self.app, delta);
        for player in self.all::<BackendStatus>() {
            assert_eq!(self.get::<BackendStatus>(player).fallback(), None);
        }
        let pools = self.all::<Particles>().into_iter();
        let copy = |pool| (pool, read_particles(self.world_mut(), pool).unwrap());
        self.from_gpu = Some(pools.map(copy).collect());
    }

    pub fn run(&mut self, seconds: f64) {
        self.watch(seconds, |_| {});
    }

    /// Runs, and calls `each` after every frame.
    pub fn watch(&mut self, seconds: f64, mut each: impl FnMut(&mut Self)) {
        for _ in 0..(seconds * self.fps).round() as u32 {
            self.frame();
            each(self);
        }
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn edit<C>(&mut self, entity: Entity) -> Mut<'_, C>
    where
        C: Component<Mutability = bevy::ecs::component::Mutable>,
    {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.world().get_entity(entity).is_ok()
    }

    pub fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, With<C>>().iter(self.world()).collect()
    }

    /// An effect's first part with a pool, or the entity itself if it has one.
    pub fn emitter(&self, entity: Entity) -> Entity {
        let parts =
            self.world().get::<EffectParts>(entity).into_iter().flat_map(|parts| parts.iter());
        parts.chain([entity]).find(|&part| self.world().get::<Particles>(part).is_some()).unwrap()
    }

    pub fn part(&self, effect: Entity, name: &str) -> Entity {
        let mut parts = self.get::<EffectParts>(effect).iter();
        parts.find(|&part| self.get::<Name>(part).as_str() == name).unwrap()
    }

    pub fn pool(&self, entity: Entity) -> &Particles {
        let emitter = self.emitter(entity);
        self.from_gpu.as_ref().map_or_else(|| self.get(emitter), |copies| &copies[&emitter])
    }

    fn frame_of(&self, entity: Entity) -> Transform {
        let step: &PoolStep = self.get(self.emitter(entity));
        if step.space() == Space::Local { step.emitter_transform() } else { default() }
    }

    /// In the world.
    pub fn positions(&self, entity: Entity) -> Vec<Vec3> {
        let (pool, frame) = (self.pool(entity), self.frame_of(entity));
        (0..pool.len()).map(|index| frame * pool.columns().position_of(index)).collect()
    }

    /// In the world.
    pub fn velocities(&self, entity: Entity) -> Vec<Vec3> {
        let (pool, frame) = (self.pool(entity), self.frame_of(entity).compute_affine());
        (0..pool.len()).map(|i| frame.transform_vector3(pool.columns().velocity_of(i))).collect()
    }
}

pub fn run_on_one_thread(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
        // This is the executor's setting, and Bevy applies the commands of extraction later.
        schedule.set_apply_final_deferred(schedule.label() != ExtractSchedule.intern());
    }
}

pub fn one_emitter(fields: &str) -> String {
    format!("(version: 1, emitters: [({fields})])")
}

pub fn read(text: impl AsRef<[u8]>) -> Result<EffectAsset, EffectError> {
    EffectAsset::from_bytes("test.effect.ron", text.as_ref(), |path| {
        Scene::file(path).map(Vec::from)
    })
}

/// The mean and the standard deviation.
pub fn spread(values: impl IntoIterator<Item = f32>) -> (f32, f32) {
    let values: Vec<f64> = values.into_iter().map(f64::from).collect();
    assert!(!values.is_empty());
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance =
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64;
    (mean as f32, variance.sqrt() as f32)
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    spread(values).0
}

#[track_caller]
pub fn near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn near3(actual: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(actual.distance(expected) <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn within<T: PartialOrd + Debug>(actual: T, range: std::ops::RangeInclusive<T>) {
    assert!(range.contains(&actual), "{actual:?} is not in {range:?}");
}

/// Every test's warnings and errors. Each test looks for a name of its own.
static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = String::from_utf8_lossy(bytes).into_owned();
        eprint!("{line}");
        LOG.lock().unwrap().push(line);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn capture_log() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        show_every_panic();
        let subscriber = tracing_subscriber::fmt().with_max_level(bevy::log::Level::WARN);
        subscriber.with_ansi(false).with_writer(|| LogWriter).init();
    });
}

/// All tests share Bevy's threads, whose output is captured for the test that started them. The
/// message of a system's panic would be thrown away when that test passes.
fn show_every_panic() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        _ = writeln!(io::stderr(), "{info}");
        usual(info);
    }));
}

pub fn logged(word: &str) -> Vec<String> {
    LOG.lock().unwrap().iter().filter(|line| line.contains(word)).cloned().collect()
}

/// The same, once there is a line. Bevy reports a failed load to the app before its thread logs why.
pub fn logged_by_a_loader(word: &str) -> Vec<String> {
    let began = Instant::now();
    while logged(word).is_empty() && began.elapsed().as_secs() < 60 {
        sleep(Duration::from_millis(5));
    }
    logged(word)
}
