//! Parameters of an effect that is built in code, and writing such an effect to text.

use bevy::prelude::*;
use bevy_motes::{
    Effect, EffectEmitter, EffectError, MeshData, Parameter, Picture, Problem, Shape, Wgsl,
    prelude::*, scenes::Scene,
};

use crate::harness::*;

fn jet() -> Effect {
    let emitter = Emitter {
        speed: (1.0..2.0).into(),
        lifetime: 9.0.into(),
        size: 1e-7.into(),
        color: Color::srgb_u8(255, 128, 0).into(),
        color_over_life: OverLife::linear(Color::WHITE, Color::linear_rgba(2.0, 0.1, 0.0, 0.0)),
        forces: vec![force::Drag::default().into()],
        ..default()
    };
    let mut effect = Effect { emitters: vec![EffectEmitter { emitter, ..default() }], ..default() };
    effect.parameters.add(Parameter::new("flow", 20.0)).unwrap();
    effect.parameters.add(Parameter { range: (0.5, 1.5), ..Parameter::new("one", 1.0) }).unwrap();
    effect.bind("flow", |effect| &mut effect.emitters[0].emitter.rate).unwrap();
    effect.bind("flow", |effect| &mut effect.emitters[0].emitter.capacity).unwrap();
    effect.bind_path("one", "emitters[0].forces[0].rate").unwrap();
    effect.bind_path("one", "emitters[0].speed.min").unwrap();
    effect
}

#[test]
fn a_number_that_is_bound_in_code_follows_its_parameter() {
    let mut sim = Sim::new();
    let handle = sim.add(EffectAsset::new(jet()).unwrap());
    let usual = sim.spawn(ParticleEffect(handle.clone()));
    let more = sim.spawn((ParticleEffect(handle), EffectParameters::default().with("flow", 200.0)));
    sim.run(0.5);
    assert_eq!([usual, more].map(|effect| sim.pool(effect).len()), [10, 100]);
}

#[test]
fn it_is_written_as_a_person_would_and_reads_back_equal() {
    let text = jet().to_text().unwrap();
    let expected = r##"(
    version: 1,
    parameters: {"flow": (value: 20), "one": (value: 1, range: (0.5, 1.5))},
    emitters: [
        (
            rate: "flow",
            capacity: "flow",
            lifetime: 9,
            speed: ("one", 2),
            size: 1e-7,
            color: "#ff8000",
            color_over_life: [(0, "white"), (1, "color(srgb-linear 2 0.1 0 / 0)")],
            forces: [Drag(rate: "one")],
        ),
    ],
)
"##;
    assert_eq!(text, expected);
    assert_eq!(read(text).unwrap().effect(), EffectAsset::new(jet()).unwrap().effect());
}

#[test]
fn every_scene_keeps_its_parameters_through_code_and_through_text() {
    for scene in Scene::all() {
        let original = scene.load().unwrap();
        let from_code = EffectAsset::new(original.effect().clone()).unwrap();
        let from_text = read(original.effect().to_text().unwrap()).unwrap();
        for parameter in original.effect().parameters.iter() {
            let name = parameter.name.clone() + parameter.components()[0];
            let values = EffectParameters::default().with(&name, parameter.range.1);
            let expected = original.with_parameters(&values).unwrap();
            assert!(from_code.with_parameters(&values).unwrap() == expected, "{}", scene.name());
            assert!(from_text.with_parameters(&values).unwrap() == expected, "{}", scene.name());
        }
    }
}

#[test]
fn a_number_that_is_given_another_value_no_longer_follows() {
    let mut effect = jet();
    effect.emitters[0].emitter.rate = 3.0;
    effect.emitters[0].emitter.forces.clear();
    let asset = EffectAsset::new(effect).unwrap();
    let set = asset.with_parameters(&EffectParameters::default().with("flow", 7.0)).unwrap();
    assert_eq!((set.emitters[0].emitter.rate, set.emitters[0].emitter.capacity), (3.0, 7));
    assert_eq!(set.parameters.followed_by("emitters[0].capacity"), Some("flow"));
    assert_eq!(set.parameters.followed_by("emitters[0].rate"), None);
}

#[test]
fn each_mistake_is_named_and_changes_nothing() {
    type Attempt = fn(&mut Effect) -> Result<(), EffectError>;
    let cases: [(Attempt, &str); 7] = [
        (
            |it| it.bind("flwo", |it| &mut it.emission),
            "emission: unknown parameter `flwo`; did you mean `flow`?",
        ),
        (|it| it.bind("flow", |it| &mut it.version), "version: expected a number that can follow"),
        (
            |it| it.bind_path("flow", "emitters[0].rtae"),
            "emitters[0]: unknown field `rtae`; did you mean `rate`?",
        ),
        (
            |it| it.bind_path("flow", "emitters[1].rate"),
            "emitters: expected an index below 1, found 1",
        ),
        (|it| it.bind_path("flow", "emitters[0].forces"), "emitters[0].forces: expected a number"),
        (|it| it.bind_path("flow", "emitters[0].looping"), "expected a number"),
        (|it| it.parameters.add(Parameter::new("flow", 1.0)), "`flow` appears twice"),
    ];
    for (attempt, expected) in cases {
        let mut effect = jet();
        let message = attempt(&mut effect).unwrap_err().to_string();
        assert!(message.contains(expected) && effect == jet(), "{message}");
    }

    let mut effect = jet();
    effect.parameters.add(Parameter { range: (-1.0, 1.0), ..Parameter::new("n", 0.0) }).unwrap();
    effect.bind("n", |effect| &mut effect.emitters[0].emitter.delay).unwrap();
    let error = EffectAsset::new(effect).unwrap_err();
    assert!(error.to_string().ends_with("found -1, which parameter `n` reaches"), "{error}");
}

#[test]
fn what_a_file_cannot_hold_is_refused_and_not_left_out() {
    let with = |sprite: Billboard| {
        let mut effect = jet();
        effect.emitters[0].look = sprite.into();
        effect.to_text()
    };
    let picture = Picture::from_rgba(1, 1, vec![0; 4]).unwrap();
    let shader = Wgsl::new("fn shade(sprite: Sprite) -> vec4f { return sprite.color; }").unwrap();
    let textured = |picture| Billboard { shape: SpriteShape::Texture(picture), ..default() };
    assert_eq!(with(textured(picture.clone())).unwrap_err().field(), "emitters[0].look.shape");
    assert!(with(textured(picture.named("a.png"))).unwrap().contains(r#"shape: "a.png""#));
    let error = with(Billboard { shader, ..default() }).unwrap_err();
    assert_eq!(error.field(), "emitters[0].look.shader");

    let positions = (0..5000).map(|nth| vec3(nth as f32, (nth % 2) as f32, 0.0)).collect();
    let mut effect = jet();
    effect.emitters[0].emitter.shape =
        Shape::Mesh(MeshData { positions, indices: vec![0, 1, 2], ..default() }.into());
    assert!(matches!(effect.to_text().unwrap_err().problem(), Problem::Expected { .. }));
}
