//! Every variant of every choice that the simulation reads, on both back ends.
//!
//! The cases come from the declarations, so a new variant is tried with no change here. It must run
//! alike on the CPU and the GPU. It must also differ from the other options of its choice, and from
//! the effect without it, so that a variant which both back ends ignore fails too. If its default
//! does nothing, give it a sample in `stages.rs`.

use bevy::prelude::*;
use bevy_motes::{BackendStatus, Effect, EffectParts, ShapeMesh, prelude::*, read_particles};
use motes_core::format::{Form, Setting, Step};

use super::{
    compare::{Match, compare, compare_active},
    declared::{self, Pick, Variant},
    stages::{self, ALIKE, CPU_ONLY, NEED_A_MODEL, REFUSED, SKIPPED},
};
use crate::{drawing::Studio, harness::read};

/// The options of one choice, on one stage.
struct Group {
    /// Which option of another choice they are tried with, if any, for messages.
    context: String,
    text: String,
    rule: Match,
    variants: Vec<Variant>,
}

/// A group's effects, while they play.
struct Playing {
    /// The stage without the force, collider or other list item that holds the choice.
    plain: Option<Entity>,
    cases: Vec<Case>,
}

struct Case {
    name: String,
    cpu: Entity,
    gpu: Entity,
}

fn is_listed(table: &[&str], name: &str) -> bool {
    table.iter().any(|end| name.ends_with(end))
}

fn groups(all: &[Variant]) -> Vec<Group> {
    let options = |choice: &str| -> Vec<Variant> {
        all.iter().filter(|variant| variant.pick.choice == choice).cloned().collect()
    };
    let mut groups = Vec::new();
    for first in all.iter().filter(|variant| variant.pick.index == 0) {
        let stage = stages::stage(&first.outermost().choice);
        let mut add = |context, text| {
            let variants = options(&first.pick.choice);
            groups.push(Group { context, text, rule: stage.rule, variants });
        };
        let Some(across) = stage.across else {
            add(String::new(), stage.text.clone());
            continue;
        };
        assert!(!options(across).is_empty(), "there is no choice `{across}`");
        for Variant { pick, .. } in options(across) {
            let spelt = stages::spell(&pick.name(), pick.option);
            add(format!(" with {}", pick.name()), stage.text.replace('@', &spelt));
        }
    }
    groups
}

/// The stage with a variant in it.
fn build(stage: &str, variant: &Variant) -> Result<EffectAsset, String> {
    let outermost = variant.outermost();
    let text = stage
        .replace('$', &stages::spell(&outermost.name(), outermost.option))
        .replace('%', &(outermost.index + 1).to_string());
    let mut effect = read(text).map_err(|error| error.to_string())?.effect().clone();
    for pick in variant.holders.iter().chain([&variant.pick]) {
        pick.apply(&mut effect)?;
    }
    EffectAsset::new(effect).map_err(|error| error.to_string())
}

/// The effect without the innermost list item that holds a choice. `None` if that is the emitter.
fn without(pick: &Pick, mut effect: Effect) -> Option<EffectAsset> {
    let steps = pick.path.steps();
    let list = &steps[..steps.iter().rposition(|step| *step == Step::Index(0))?];
    if list == [Step::Field("emitters")] {
        return None;
    }
    (&mut effect as &mut dyn Setting).at(list, |list, _| {
        if let Form::List(list) = list.form() {
            list.take_out(0);
        }
    });
    Some(EffectAsset::new(effect).unwrap())
}

struct Trial {
    studio: Studio,
    /// What `Model("")` emits from.
    mesh: Handle<Mesh>,
    failures: Vec<String>,
}

impl Trial {
    fn play(&mut self, effect: &Handle<EffectAsset>, backend: Backend) -> Entity {
        let (playback, mesh) = (Playback::default().with_seed(7), ShapeMesh(self.mesh.clone()));
        self.studio.spawn((ParticleEffect(effect.clone()), backend, playback, mesh))
    }

    fn fail(&mut self, name: &str, group: &Group, why: impl std::fmt::Display) {
        self.failures.push(format!("{name}{}: {why}", group.context));
    }

    fn start(&mut self, group: &Group) -> Playing {
        let mut playing = Playing { plain: None, cases: Vec::new() };
        for variant in &group.variants {
            let name = variant.pick.name();
            match (build(&group.text, variant), is_listed(REFUSED, &name)) {
                (Err(_), true) => {}
                (Err(why), false) => self.fail(&name, group, why),
                (Ok(_), true) => self.fail(&name, group, "it is in `REFUSED`, but is valid"),
                (Ok(effect), false) => {
                    if playing.cases.is_empty()
                        && let Some(plain) = without(&variant.pick, effect.effect().clone())
                    {
                        let plain = self.studio.add(plain);
                        playing.plain = Some(self.play(&plain, Backend::Cpu));
                    }
                    let effect = self.studio.add(effect);
                    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|on| self.play(&effect, on));
                    playing.cases.push(Case { name, cpu, gpu });
                }
            }
        }
        playing
    }

    fn pools(&mut self, effect: Entity) -> Vec<Particles> {
        let parts: Vec<Entity> = self.studio.get::<EffectParts>(effect).iter().collect();
        let world = self.studio.world_mut();
        parts.into_iter().filter_map(|part| read_particles(world, part)).collect()
    }

    fn check(&mut self, group: &Group, playing: Playing) {
        let mut earlier = Vec::new();
        if let Some(plain) = playing.plain {
            earlier.push((String::from("the effect without it"), self.pools(plain)));
        }
        for Case { name, cpu, gpu } in playing.cases {
            let status = *self.studio.get::<BackendStatus>(gpu);
            let is_on_cpu = status.running() == Backend::Cpu;
            if is_on_cpu != is_listed(CPU_ONLY, &name) {
                self.fail(&name, group, format!("`CPU_ONLY` disagrees with {status:?}"));
            }
            if is_on_cpu {
                continue;
            }

            let (cpu, gpu) = (self.pools(cpu), self.pools(gpu));
            if let Err(why) = compare_active(&cpu, &gpu, group.rule) {
                self.fail(&name, group, format!("the CPU and the GPU differ: {why}"));
            }
            let same = earlier.iter().find(|(_, other)| compare(&cpu, other, group.rule).is_ok());
            match (same, is_listed(ALIKE, &name)) {
                (Some((other, _)), false) => self.fail(&name, group, format!("it acts as {other}")),
                (None, true) => self.fail(&name, group, "it is in `ALIKE`, but acts as no other"),
                _ => {}
            }
            earlier.push((name, cpu));
        }
    }
}

#[test]
fn every_variant_does_something_and_does_it_on_both_back_ends() {
    let mut all = declared::variants(SKIPPED);
    for listed in [CPU_ONLY, NEED_A_MODEL, REFUSED, ALIKE].concat() {
        let is_declared = all.iter().any(|variant| variant.pick.name().ends_with(listed));
        assert!(is_declared, "`{listed}` is not a variant");
    }

    all.retain(|variant| !is_listed(NEED_A_MODEL, &variant.pick.name()));

    let mut studio = Studio::new();
    let mesh = studio.world_mut().add_asset(Tetrahedron::default());
    let mut trial = Trial { studio, mesh, failures: Vec::new() };
    let groups = groups(&all);
    let playing: Vec<Playing> = groups.iter().map(|group| trial.start(group)).collect();
    let cases: usize = playing.iter().map(|playing| playing.cases.len()).sum();
    println!("{} variants in {cases} cases", all.len());
    trial.studio.start();
    trial.studio.run(2.0);
    for (group, playing) in groups.iter().zip(playing) {
        trial.check(group, playing);
    }
    assert!(trial.studio.should_exit().is_none(), "the renderer asked the app to quit");
    assert!(trial.failures.is_empty(), "{}", trial.failures.join("\n"));
}
