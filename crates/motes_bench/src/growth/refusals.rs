//! The jobs that are past a limit.

use bevy::prelude::*;
use bevy_motes::{Burst, Storage, prelude::*};

use super::{
    cost::{Cost, FRAME, read, server},
    offscreen::advance,
};

pub struct Refusal {
    pub name: &'static str,
    pub measure: fn() -> Cost,
}

pub const REFUSALS: [Refusal; 5] = [
    Refusal { name: "refuse-particles", measure: particles },
    Refusal { name: "refuse-entities", measure: entities },
    Refusal { name: "refuse-cloths", measure: cloths },
    Refusal { name: "refuse-prewarm", measure: prewarm },
    Refusal { name: "refuse-code", measure: made_in_code },
];

const FLOOD: &str = "(rate: 1e9, lifetime: Forever, capacity: 16000000),";

fn refused(text: &str, cause: &str) -> Cost {
    Cost::of(|| {
        let error = read(text).expect_err("it is past a limit").to_string();
        assert!(error.contains(cause), "{error}");
    })
}

fn particles() -> Cost {
    refused(&format!("(emitters: [{}])", FLOOD.repeat(4000)), "at most 32 million")
}

fn entities() -> Cost {
    let text = "(emitters: [(bursts: [(count: 1000000, times: 16, every: 0.001)], lifetime: 0.001,
        capacity: 16000000, storage: Entities)])";
    refused(text, "at most 2 million")
}

fn cloths() -> Cost {
    let cloths = "(shape: Grid(columns: 1024, rows: 1024)),".repeat(4000);
    refused(&format!("(cloths: [{cloths}])"), "at most 2 million")
}

fn prewarm() -> Cost {
    refused(&format!("(prewarm: 60, emitters: [{FLOOD}])"), "prewarm")
}

/// The same entities, from an `Emitter`.
fn made_in_code() -> Cost {
    let mut app = server();
    let emitter = Emitter {
        bursts: vec![Burst { count: 1_000_000, times: 16, every: 0.001, ..default() }],
        lifetime: 0.001.into(),
        capacity: 16_000_000,
        storage: Storage::Entities,
        ..default()
    };
    Cost::of(|| {
        let emitter = app.world_mut().spawn(emitter).id();
        (0..2).for_each(|_| advance(&mut app, FRAME));
        assert_eq!(app.world().get::<Particles>(emitter).map(|pool| pool.tally().born), Some(0));
    })
}
