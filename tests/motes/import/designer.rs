//! Particle Designer's files.

use std::io::Write;

use base64::Engine;
use bevy_motes::{Blend, SpriteShape};

use super::*;

const BASE: &str = "maxParticles=2000 particleLifespan=2 startParticleSize=10 finishParticleSize=10 blendFuncSource=770 blendFuncDestination=771";

fn pairs(settings: &str) -> impl Iterator<Item = (&str, &str)> {
    BASE.split(' ').chain(settings.split_whitespace()).map(|it| it.split_once('=').unwrap())
}

/// Its texture is a gzipped TIFF of 4 by 8.
fn plist(settings: &str) -> Imported {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), default());
    packer.write_all(&picture(4, 8, image::ImageFormat::Tiff)).unwrap();
    let data = base64::prelude::BASE64_STANDARD.encode(packer.finish().unwrap());
    let entries: String = pairs(settings)
        .map(|(key, value)| format!("<key>{key}</key><real>{value}</real>"))
        .collect();
    let text = format!(
        r#"<?xml version="1.0"?><plist version="1.0"><dict>{entries}<key>textureImageData</key><string>{data}</string></dict></plist>>"#
    );
    Folder::new().import("it.plist", text)
}

fn pex(settings: &str, tags: &str) -> Imported {
    let folder = Folder::new();
    folder.put("tall.png", picture(4, 8, image::ImageFormat::Png));
    let entries: String =
        pairs(settings).map(|(key, value)| format!(r#"<{key} value="{value}"/>"#)).collect();
    folder.import("it.pex", format!(r#"<particleEmitterConfig><texture name="tall.png"/>{entries}{tags}</particleEmitterConfig>"#)).whole()
}

#[test]
fn gravity_mode_has_y_up_in_cocos_and_down_in_starling() {
    let settings = "speed=100 angle=30 maxRadius=77";
    let flight = vec3(100.0 * 30f32.to_radians().cos(), 50.0 - 10.0, 0.0);
    near3(plist(&format!("{settings} gravityy=-20")).whole().positions_at(1.0)[0], flight, 0.05);
    near3(
        pex(settings, r#"<gravity x="0" y="-20"/>"#).positions_at(1.0)[0],
        flight * vec3(1.0, -1.0, 1.0),
        0.05,
    );
    // At the source there is no outward direction, so in cocos2d too the first step has no such force.
    near(
        plist("speed=100 radialAcceleration=40").positions_at(1.0)[0].x,
        100.0 + 20.0 * (59.0f32 / 60.0).powi(2),
        0.05,
    );
    near(
        plist("speed=100 tangentialAcceleration=10").positions_at(1.0)[0].y,
        5.0 * (59.0f32 / 60.0).powi(2),
        0.01,
    );

    let (sim, effect) = plist("speed=100 speedVariance=-30 angle=90 angleVariance=20").after(1.9);
    near(spread(sim.velocities(effect).iter().map(|it| it.length())).1, 30.0 / 3f32.sqrt(), 0.7);
    near(
        spread(sim.velocities(effect).iter().map(|it| it.xy().to_angle().to_degrees())).1,
        20.0 / 3f32.sqrt(),
        0.5,
    );
}

#[test]
fn radius_mode_starts_opposite_its_angle() {
    let settings = "emitterType=1 speed=999 angle=20 rotatePerSecond=70 maxRadius=100 minRadius=20";
    near3(plist(settings).whole().positions_at(1.0)[0], [0.0, -60.0, 0.0], 0.05);
    near3(pex(settings, "").positions_at(1.0)[0], [0.0, 60.0, 0.0], 0.05);
}

#[test]
fn the_rate_fills_the_pool_in_one_life() {
    within(plist("").positions_at(1.0).len(), 999..=1001);
    assert_eq!(plist("duration=0.5").positions_at(1.0).len(), 500);
    assert_eq!(
        plist("particleLifespan=0 particleLifespanVariance=1").positions_at(0.05).len(),
        2000
    );
    // Lives are even from -2 to 6. Of those born in the first second, the share 5.5 / 8 are still alive.
    within(plist("particleLifespanVariance=4").positions_at(1.0).len(), 665..=710);
}

#[test]
fn start_and_end_are_drawn_separately_and_joined_by_a_line() {
    let settings = "particleLifespan=1 duration=0.02 maxParticles=100000 startParticleSizeVariance=6 finishParticleSize=30 finishParticleSizeVariance=6 \
        startColorRed=1 startColorVarianceRed=0.4 finishColorRed=0.2 rotationStart=10 rotationEnd=50";
    let looks = plist(settings).whole().looks_at(31.0 / 60.0);
    let (size, deviation) = spread(looks.iter().map(|it| it.0));
    near(size, 20.0, 0.35);
    near(deviation, 6.0 / 6f32.sqrt(), 0.15);
    // The half that is over 1 is clamped first.
    near(mean(looks.iter().map(|it| it.1.red)), (0.9 + 0.2) / 2.0, 0.015);
    near(looks[1000].2, -30.0, 0.5);
    assert_eq!(plist("finishParticleSize=-1").looks_at(1.0)[0].0, 10.0);
}

#[test]
fn textures_blends_and_unknown_keys() {
    let cocos = plist("blendFuncDestination=1 glitter=2");
    let SpriteShape::Texture(picture) = &cocos.sprite().shape else { panic!() };
    assert_eq!(
        (picture.size(), &picture.rgba()[4..8], cocos.sprite().aspect, cocos.sprite().blend),
        ((4, 8), &[1, 0, 7, 255][..], 2.0, Blend::Add)
    );
    assert!(matches!(&cocos.reports[0].dropped[..], [only] if only.starts_with("glitter")));
    let starling = pex(
        "blendFuncSource=1 blendFuncDestination=1",
        r#"<startColor red="1" green="0" blue="0" alpha="0.2"/>"#,
    );
    assert_eq!((starling.looks_at(0.1)[0].0, starling.looks_at(0.1)[0].1.alpha), (20.0, 1.0));
    for (name, text) in [
        ("a.plist", "<plist><dict><key>frames</key><dict/></dict></plist>"),
        ("a.plist", "<plist><dict><key>"),
        ("a.pex", "\u{1}"),
    ] {
        assert!(Folder::new().try_import(name, text, None).is_err());
    }
}
