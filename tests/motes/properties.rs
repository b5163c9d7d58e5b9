//! What holds for any valid effect. They are made at random, from a fixed seed, out of the fields'
//! own declarations: a new field is tried with no change here. `PROPTEST_CASES` tries more.

use bevy::prelude::*;
use bevy_motes::{ClothShape, Effect, prelude::*};
use motes_core::{
    format::{self, FieldPath, Form, Quantity, Setting, Step},
    random::mix,
};
use motes_inspector::{Draft, Edit};
use proptest::{
    collection::vec,
    prelude::{Strategy, any},
    test_runner::{Config, RngSeed, TestRunner},
};

use crate::{edits, harness::*};

const START: &str = r#"(
    emitters: [(name: "a", rate: 200, bursts: [9], speed: 1, forces: [Gravity]), (parent: OnDeath("a"), bursts: [2], capacity: 99)],
    cloths: [(shape: Grid(columns: 4, rows: 4), pins: [Top])],
    structures: [(particles: [(name: "a"), (name: "b", at: (x: 1))], springs: [[("a", "b")]])],
    colliders: [(position: (y: -1))],
    force_fields: [()],
)"#;

pub fn for_all<S: Strategy>(cases: u32, inputs: S, test: impl Fn(S::Value)) {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..default() };
    let result = TestRunner::new(config).run(&inputs, |input| {
        test(input);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

/// An effect that shrinks by losing changes. Its `Debug` is its file.
#[derive(Clone)]
pub struct Random(pub Effect);

impl std::fmt::Debug for Random {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&format::write(&mut self.0.clone(), Quantity::NUMBER))
    }
}

pub fn effects() -> impl Strategy<Value = Random> {
    vec(any::<u32>(), 0..120).prop_map(|changes| {
        let mut effect = read(START).unwrap().effect().clone();
        for choice in changes {
            let (mut changed, mut paths) = (effect.clone(), Vec::new());
            list_paths(&mut changed, FieldPath::default(), &mut paths);
            let path = &paths[mix(choice) as usize % paths.len()];
            (&mut changed as &mut dyn Setting)
                .at(path.steps(), |part, quantity| change(part, quantity, choice));
            keep_small(&mut changed);
            effect = EffectAsset::new(changed).map_or(effect, |valid| valid.effect().clone());
        }
        Random(effect)
    })
}

fn list_paths(setting: &mut dyn Setting, path: FieldPath, all: &mut Vec<FieldPath>) {
    setting.parts(&mut |step, _, part| {
        if ![Step::Field("preview"), Step::Field("parameters")].contains(&step) {
            list_paths(part, path.join(step), all);
        }
    });
    // A list or a choice opens up more fields, so it is picked more often.
    let weight = if matches!(setting.form(), Form::List(_) | Form::Choice(_)) { 3 } else { 1 };
    all.extend(std::iter::repeat_n(path, weight));
}

/// Half of the numbers are usual ones, and the rest are the ends of what is allowed.
fn change(part: &mut dyn Setting, quantity: Quantity, choice: u32) {
    let unit = |salt: u32| mix(choice ^ salt) as f32 / u32::MAX as f32;
    let Quantity { min, max, usual, .. } = quantity;
    let ends = [min, max, 0.0, 1e-30, f32::INFINITY];
    let number = |salt: u32| {
        let end = ends.get((unit(salt) * 10.0) as usize);
        end.copied().unwrap_or(usual.0.lerp(usual.1, unit(salt + 1)))
    };
    if let Some(value) = part.as_mut::<bevy_motes::Value>() {
        *value = match choice % 3 {
            0 => number(1).into(),
            1 => (number(1)..number(3)).into(),
            _ => bevy_motes::Value::Normal { mean: number(1), sd: number(3) },
        };
    } else if let Some(switch) = part.as_mut::<bool>() {
        *switch = !*switch;
    } else if let Some(text) = part.as_mut::<String>() {
        *text = ["a", "=1,\"é\"\n\\", "// ✨ /*", "'\u{a0}\t"][choice as usize % 4].into();
    } else if let Some(color) = part.as_mut::<Color>() {
        *color = Color::srgba(unit(1), unit(2), unit(3), unit(4));
    }
    let is_value = part.as_mut::<bevy_motes::Value>().is_some();
    match part.form() {
        Form::Choice(options) => options.choose(choice as usize % options.options().len()),
        Form::List(list) => list.add(),
        Form::Leaf if !is_value => part.set_number(number(1)),
        _ => {}
    }
}

fn keep_small(effect: &mut Effect) {
    effect.prewarm = effect.prewarm.min(0.1);
    for part in &mut effect.emitters {
        part.emitter.capacity = part.emitter.capacity.min(200);
    }
    for part in &mut effect.cloths {
        match &mut part.cloth.shape {
            ClothShape::Grid(grid) => {
                (grid.columns, grid.rows) = (grid.columns.min(9), grid.rows.min(9))
            }
            ClothShape::Line(rope) => rope.count = rope.count.min(30),
            _ => {}
        }
    }
}

#[test]
fn any_effect_survives_a_write_and_a_read() {
    for_all(60, effects(), |Random(effect)| {
        let read = Draft::of("test", &effect).unwrap().effect().clone();
        assert!(read == effect);
        assert!(*crate::harness::read(effect.to_text().unwrap()).unwrap().effect() == effect);
    });
}

fn all_finite(sim: &mut Sim) {
    for entity in sim.all::<Particles>() {
        let columns = sim.pool(entity).columns();
        let rest = [columns.age, columns.size, columns.rotation, columns.spin];
        let mut all = columns.position.into_iter().chain(columns.velocity).chain(rest).flatten();
        assert!(all.all(|number| number.is_finite()), "{:?}", sim.get::<Name>(entity));
    }
}

#[test]
fn any_effect_runs_and_stays_finite() {
    for_all(150, effects(), |Random(effect)| {
        let mut sim = Sim::at(10.0);
        let handle = sim.add(EffectAsset::new(effect).unwrap());
        sim.spawn(ParticleEffect(handle));
        sim.watch(1.5, all_finite);
    });
}

#[test]
fn any_effect_runs_and_stays_finite_on_the_gpu() {
    let sim = std::cell::RefCell::new(Sim::on(Backend::Gpu, 10.0));
    for_all(30, effects(), |Random(mut effect)| {
        (effect.cloths, effect.structures) = default();
        effect.colliders.retain(|part| !matches!(part.collider.shape, ColliderShape::Mesh(_)));
        effect.emitters.iter_mut().for_each(|part| part.emitter.storage = default());
        let sim = &mut *sim.borrow_mut();
        sim.all::<Playback>().into_iter().for_each(|old| _ = sim.world_mut().despawn(old));
        let handle = sim.add(EffectAsset::new(effect).unwrap());
        sim.spawn(ParticleEffect(handle));
        sim.watch(0.5, all_finite);
    });
}

#[test]
fn any_edit_keeps_the_rest_of_the_text() {
    for_all(100, (effects(), any::<u32>(), vec(any::<u32>(), 1..6)), |(effect, style, choices)| {
        let mut draft =
            Draft::read("test", retyped(&format!("{effect:?}"), style).as_bytes()).unwrap();
        for choice in choices {
            let all = edits::possible(draft.effect());
            let edit = &all[choice as usize % all.len()];
            let edited = edits::check(&draft, edit);
            let [before, after] =
                [&draft, &edited].map(|it| String::from_utf8_lossy(it.bytes()).into_owned());
            assert!(after.starts_with("// top") && after.ends_with("// end"));
            if let Edit::Set(path, new) = edit
                && new.parse::<f32>().is_ok()
                && draft.says(path)
            {
                let start = before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
                let end = before
                    .bytes()
                    .rev()
                    .zip(after.bytes().rev())
                    .take_while(|(a, b)| a == b)
                    .count();
                assert!(start + end + new.len() >= after.len(), "{edit:?} gave {after}");
            }
            draft = edited;
        }
    });
}

/// The same file, with comments, odd spaces and other line ends.
fn retyped(text: &str, style: u32) -> String {
    let ending =
        |nth: u32| ["\n", " // a, note)\n", "\n\n", " /* [ */\n\t"][mix(style ^ nth) as usize % 4];
    let lines: String =
        (0..).zip(text.lines()).flat_map(|(nth, line)| [line, ending(nth)]).collect();
    format!("// top\n{lines}// end")
        .replace('\n', if style.is_multiple_of(2) { "\n" } else { "\r\n" })
}
