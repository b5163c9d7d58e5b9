//! One budget holds for the particles of both back ends.

use bevy_motes::MotesSettings;

use super::*;

const BUDGET: usize = 1000;

fn play(studio: &mut Studio, backend: Backend, fields: &str) -> Entity {
    studio.play_on(backend, &one_emitter(&format!("{fields}, look: Hidden")))
}

/// The live particles of each emitter, as they are now.
fn counts(studio: &mut Studio, effect: Entity) -> Vec<usize> {
    studio.read(effect).iter().map(Particles::len).collect()
}

fn total(studio: &mut Studio) -> usize {
    studio.all::<ParticleEffect>().into_iter().flat_map(|effect| counts(studio, effect)).sum()
}

/// Runs frames of several steps, whose births are granted on counts that are some steps old.
#[track_caller]
fn run_within_budget(studio: &mut Studio, frames: u32) {
    studio.start();
    for _ in 0..frames {
        studio.advance(std::time::Duration::from_secs_f64(3.0 / 60.0));
        within(total(studio), 0..=BUDGET);
    }
}

fn equals_share_it_and_higher_priorities_take_it(studio: &mut Studio) {
    let weather = [Backend::Cpu, Backend::Gpu, Backend::Cpu, Backend::Gpu]
        .map(|backend| play(studio, backend, "rate: 2000, lifetime: (0.5, 1), priority: Low"));
    run_within_budget(studio, 40);
    within(total(studio), 850..=BUDGET);
    for effect in weather {
        within(studio.read_one(effect).len(), 100..=400);
        assert!(studio.pool(effect).tally().dropped > 0);
    }

    let blast = play(studio, Backend::Gpu, "bursts: [700], lifetime: 9");
    run_within_budget(studio, 2);
    assert_eq!(counts(studio, blast), [700]);
    let flash = play(studio, Backend::Cpu, "bursts: [600], lifetime: 9, priority: High");
    run_within_budget(studio, 2);
    assert_eq!(counts(studio, flash), [600]);
    // The oldest have given way.
    assert!(studio.read_one(blast).columns().key.iter().copied().eq(300..700));

    let vital = play(studio, Backend::Gpu, "bursts: [2000], lifetime: 9, priority: High");
    run_within_budget(studio, 2);
    assert_eq!((counts(studio, vital), total(studio)), (vec![400], BUDGET));
    assert_eq!(studio.pool(vital).tally().dropped, 1600);
}

fn it_caps_the_births_that_the_gpu_times(studio: &mut Studio) {
    let crowd = play(studio, Backend::Gpu, "keep_alive: 5000, lifetime: 0.2");
    run_within_budget(studio, 8);
    assert_eq!(counts(studio, crowd), [BUDGET]);

    studio.clear();
    let rockets = r#"(emitters: [(name: "p", bursts: [20], lifetime: 0.1, look: Hidden),
        (parent: OnDeath("p"), bursts: [100], lifetime: 9, look: Hidden)])"#;
    let rockets = studio.play_on(Backend::Gpu, rockets);
    run_within_budget(studio, 6);
    let sparks = studio.read(rockets).remove(1);
    within(sparks.len(), BUDGET - 20..=BUDGET);
    assert_eq!(sparks.tally().born + sparks.tally().dropped, 2000);
}

fn an_evicted_particle_sets_nothing_off(studio: &mut Studio) {
    let rockets = r#"(emitters: [(name: "p", bursts: [500], lifetime: 9, priority: Low, look: Hidden),
        (parent: OnDeath("p"), bursts: [1], lifetime: 9, priority: High, look: Hidden)])"#;
    let rockets = studio.play_on(Backend::Gpu, rockets);
    run_within_budget(studio, 2);
    play(studio, Backend::Cpu, "bursts: [700], lifetime: 9");
    run_within_budget(studio, 3);
    assert_eq!(counts(studio, rockets), [300, 0]);
}

#[test]
fn the_budget_counts_and_caps_both_back_ends() {
    let mut studio = Studio::new();
    studio.world_mut().resource_mut::<MotesSettings>().budget = BUDGET;
    for case in [
        equals_share_it_and_higher_priorities_take_it,
        it_caps_the_births_that_the_gpu_times,
        an_evicted_particle_sets_nothing_off,
    ] {
        studio.clear();
        case(&mut studio);
    }
}
