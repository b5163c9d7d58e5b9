//! Each row's two sides.

use bevy_motes::{Backend, MotesPlugin, WhenUnseen};
use clap::ValueEnum;

use crate::{
    app::Reach,
    balls::{Pile, Sleeping},
    characters,
    cloth::{Form, Sheet},
    debris,
    drape::Drape,
    drawn,
    fountain::{Fountains, Kind},
    frame::Scope,
    game::{self, Load},
    level, limit,
    measure::Side,
    options::Options,
    upkeep,
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Row {
    /// 1,000,000 live particles, against bevy_enoki
    Fountain,
    /// The same, against bevy_firework
    FountainFirework,
    /// The same, against one pass over seven columns
    FountainLimit,
    /// The same, extracted and packed, against bevy_enoki
    FountainUpload,
    /// 300 campfires, against the fountain
    Campfires,
    /// 1,000,000 particles that live 0.25 s, against the fountain
    Sparks,
    /// 1,000 emitters of 120, against bevy_enoki
    Emitters,
    /// 1,000 additive emitters of 100, drawn, against one of 100,000
    EmittersFrame,
    /// 10,000 textured, tumbling meshes, drawn, against the same as Bevy entities
    Debris,
    /// The fountain with curl noise and a floor, against the plain one
    Turbulence,
    /// The fountain with a vortex written as a formula, against the built-in `Vortex`
    Formula,
    /// 100,000 particle entities, against bevy_firework's particles
    Entities,
    /// A 100×100 cloth, against rapier3d
    Cloth,
    /// The same, given as a shuffled mesh
    ClothMesh,
    /// The same with shear and bending, over a sphere, against Jolt
    ClothJolt,
    /// That cloth at rest and asleep, against the same awake
    ClothAsleep,
    /// 100 animated, skinned capes of 500 vertices, against Jolt
    Characters,
    /// 100,000 particles that bounce on 50,000 triangles, against a parry3d shape cast for each
    Level,
    /// A resting pile of 10,000 balls, against rapier3d
    Balls,
    /// The same, with sleeping on for both sides
    BallsSleeping,
    /// The same, asleep, against the same awake
    BallsAsleep,
    /// The same, stirred by a paddle, against rapier3d
    BallsStirred,
    /// The same, against Box3D
    BallsBox3d,
    /// One fountain of 100,000 on the GPU, drawn, against bevy_hanabi
    GpuFrame,
    /// Its simulation alone
    GpuStep,
    /// 1,000 fountains of 100 on the GPU, drawn, against bevy_hanabi
    GpuEmitters,
    /// Their simulation alone
    GpuEmittersStep,
    /// 300 campfires with `wind` set on each in every frame, against the same left alone
    CampfiresParameter,
    /// 300 campfires under a budget that is never reached, against the same with none
    CampfiresBudget,
    /// 300 campfires beside a game's system for other pools, against the same with none
    CampfiresSystem,
    /// 1,000 campfires that pause behind the camera, against the same playing on
    CampfiresUnseen,
    /// The fountain with 200 colliders 500 units away, against the same with none
    FountainColliders,
    /// The flag with `wind` set in every frame, against the same left alone
    FlagParameter,
    /// 100 effects spawned and despawned every frame, beside steady work that shows the noise
    Churn,
    /// A whole frame of an app with no effects, against one without the plugin
    Idle,
}

impl Row {
    pub fn name(self) -> String {
        self.to_possible_value().map_or(String::new(), |value| value.get_name().into())
    }

    /// How many frames of each side are timed.
    pub fn frames(self) -> usize {
        match self {
            Self::Churn | Self::FlagParameter => 1000,
            Self::Idle => 6000,
            Self::FountainFirework
            | Self::EmittersFrame
            | Self::Debris
            | Self::ClothJolt
            | Self::GpuFrame
            | Self::GpuEmitters
            | Self::GpuEmittersStep => 100,
            _ => 300,
        }
    }

    fn fountains(self, options: &Options) -> Fountains {
        let one = |live| Fountains { count: 1, live: options.scaled(live) };
        let many = |live| Fountains { count: options.scaled(1000), live };
        match self {
            Self::Emitters => many(120),
            Self::EmittersFrame | Self::GpuEmitters | Self::GpuEmittersStep => many(100),
            Self::Entities | Self::GpuFrame | Self::GpuStep => one(100_000),
            _ => one(1_000_000),
        }
    }

    fn scope(self) -> Scope {
        match self {
            Self::GpuStep | Self::GpuEmittersStep => Scope::Simulation,
            _ => Scope::Frame,
        }
    }

    pub fn ours(self, options: &Options) -> Box<dyn Side> {
        let (fountains, plugin) = (self.fountains(options), options.plugin());
        let drawn =
            |backend| drawn::motes(options.plugin(), fountains, backend, self.name(), self.scope());
        match self {
            Self::Fountain | Self::FountainFirework | Self::FountainLimit | Self::Emitters => {
                fountains.motes(plugin, Kind::Plain, Reach::Update)
            }
            Self::FountainUpload => fountains.motes(plugin, Kind::Plain, Reach::Extraction),
            Self::Turbulence => fountains.motes(plugin, Kind::Turbulent, Reach::Update),
            Self::Formula => fountains.motes(plugin, Kind::Formula, Reach::Update),
            Self::Entities => fountains.motes(plugin, Kind::Entities, Reach::Update),
            Self::EmittersFrame => drawn(Backend::Cpu),
            Self::Debris => debris::motes(plugin, options.scaled(10_000)),
            Self::Cloth => Sheet::new(options, Form::Grid).motes(plugin),
            Self::ClothMesh => Sheet::new(options, Form::Mesh).motes(plugin),
            Self::Characters => characters::motes(plugin, options.scaled(100)),
            Self::Level => level::motes(plugin, options.scaled(100_000)),
            Self::Campfires => campfires(options, Load::Nothing),
            Self::Sparks => fountains.motes(plugin, Kind::Sparks, Reach::Update),
            Self::ClothJolt => Drape::new(options).motes(plugin),
            Self::ClothAsleep => Drape::new(options).motes_at_rest(plugin),
            Self::Balls => Pile::resting(options).motes(awake(plugin)),
            Self::BallsSleeping | Self::BallsAsleep => Pile::resting(options).motes(plugin),
            Self::BallsStirred | Self::BallsBox3d => Pile::stirred(options).motes(plugin),
            Self::CampfiresUnseen => game::unseen(plugin, options.scaled(1000), WhenUnseen::Pause),
            Self::GpuFrame | Self::GpuStep | Self::GpuEmitters | Self::GpuEmittersStep => {
                drawn(Backend::Gpu)
            }
            Self::CampfiresParameter => campfires(options, Load::Parameter),
            Self::CampfiresBudget => campfires(options, Load::Budget),
            Self::CampfiresSystem => campfires(options, Load::System),
            Self::FountainColliders => game::fountain_in_a_level(plugin, fountains, 200),
            Self::FlagParameter => flags(options, Load::Parameter),
            Self::Churn => upkeep::churn(plugin, options.scaled(100)),
            Self::Idle => upkeep::idle(Some(plugin)),
        }
    }

    pub fn theirs(self, options: &Options) -> Box<dyn Side> {
        let (fountains, plugin) = (self.fountains(options), options.plugin());
        match self {
            Self::Fountain | Self::Emitters => fountains.enoki(Reach::Update),
            Self::FountainUpload => fountains.enoki(Reach::Extraction),
            Self::FountainFirework | Self::Entities => fountains.firework(),
            Self::FountainLimit | Self::Churn => limit::columns(fountains.live),
            Self::Turbulence | Self::Campfires | Self::Sparks => {
                fountains.motes(plugin, Kind::Plain, Reach::Update)
            }
            Self::Formula => fountains.motes(plugin, Kind::Vortex, Reach::Update),
            Self::EmittersFrame => drawn::motes_as_one(plugin, fountains, self.name() + "-one"),
            Self::Debris => debris::entities(options.scaled(10_000)),
            Self::Cloth => Sheet::new(options, Form::Grid).rapier(),
            Self::ClothMesh => Sheet::new(options, Form::Mesh).rapier(),
            Self::Characters => characters::jolt(options.scaled(100)),
            Self::Level => level::parry(options.scaled(100_000)),
            Self::ClothJolt => Drape::new(options).jolt(),
            Self::ClothAsleep => Drape::new(options).motes_at_rest(awake(plugin)),
            Self::Balls => Pile::resting(options).rapier(Sleeping::Off),
            Self::BallsSleeping => Pile::resting(options).rapier(Sleeping::On),
            Self::BallsAsleep => Pile::resting(options).motes(awake(plugin)),
            Self::BallsStirred => Pile::stirred(options).rapier(Sleeping::Off),
            Self::BallsBox3d => Pile::stirred(options).box3d(),
            Self::CampfiresUnseen => game::unseen(plugin, options.scaled(1000), WhenUnseen::Play),
            Self::GpuFrame | Self::GpuStep | Self::GpuEmitters | Self::GpuEmittersStep => {
                drawn::hanabi(fountains, self.name(), self.scope())
            }
            Self::CampfiresParameter | Self::CampfiresBudget | Self::CampfiresSystem => {
                campfires(options, Load::Nothing)
            }
            Self::FountainColliders => game::fountain_in_a_level(plugin, fountains, 0),
            Self::FlagParameter => flags(options, Load::Nothing),
            Self::Idle => upkeep::idle(None),
        }
    }
}

fn awake(mut plugin: MotesPlugin) -> MotesPlugin {
    plugin.settings.sleeping = false;
    plugin
}

fn campfires(options: &Options, load: Load) -> Box<dyn Side> {
    game::scenes(options.plugin(), "campfire", options.scaled(300), load)
}

fn flags(options: &Options, load: Load) -> Box<dyn Side> {
    game::scenes(options.plugin(), "flag", options.scaled(1), load)
}
