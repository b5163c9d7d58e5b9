//! `motes fit`.

use std::{path::Path, time::Duration};

use bevy::prelude::*;
use bevy_motes::{
    BodyCollider, Effect, EffectCloth, FittedBody,
    prelude::*,
    preview::{Orbit, PreviewModel, Viewpoint},
};

use super::{
    headless,
    output::{create_file, print},
};
use crate::{
    error::{Error, Result},
    model,
    offscreen::advance,
    source::EffectPath,
};

pub fn run(file: &Path, mesh: &str, out: &Path) -> Result {
    if out.symlink_metadata().is_ok() {
        return Err(Error::Exists(out.to_owned()));
    }
    let folder = out.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let folder = folder.canonicalize().map_err(Error::write(out))?;
    let (root, full) =
        (EffectPath::root_of(&folder), file.canonicalize().map_err(Error::read(file))?);
    let written = full
        .strip_prefix(root)
        .map_err(|_| Error::OutsideAssets(file.to_owned(), root.to_owned()))?;
    let written = written.to_string_lossy().replace('\\', "/");

    let mut app = App::new();
    headless::add_loaders(&mut app, root, default());
    app.add_plugins(MotesPlugin::default()).finish();
    app.cleanup();
    let (name, mut cloth) = (Name::new(mesh.to_owned()), Cloth::of_mesh(mesh));
    let scene = model::scene_of(&written, app.world().resource());
    let character = app.world_mut().spawn((name, scene, cloth.clone())).id();
    while app.world().get::<Playback>(character).is_none_or(|it| !it.has_started()) {
        advance(&mut app, Duration::ZERO);
    }
    let fitted = app.world().get::<FittedBody>(character).ok_or(Error::NoCloth)?;
    let reach = fitted.iter().map(|it| it.from_radius.max(it.to_radius)).fold(0.0, f32::max);
    // Three figures are enough, and are easier to edit.
    let unit = 10f32.powi(2 - reach.max(1e-6).log10().floor() as i32);
    let short = |number: f32| (number * unit).round() / unit + 0.0;
    let shortened = |it: &BodyCollider| BodyCollider {
        from: it.from.map(short),
        to: it.to.map(short),
        from_radius: short(it.from_radius),
        to_radius: short(it.to_radius),
        ..it.clone()
    };
    cloth.skin.body = fitted.iter().map(shortened).collect();
    let count = cloth.skin.body.len();

    let columns = app.world().get::<Particles>(character).ok_or(Error::NoCloth)?.columns();
    let top = columns.position[1].iter().copied().fold(1e-3, f32::max);
    let mut effect = Effect { cloths: vec![EffectCloth { cloth, ..default() }], ..default() };
    effect.preview.camera = Viewpoint::Orbit(Orbit {
        distance: short(4.0 * top),
        target: Vec3::Y * short(0.8 * top),
        yaw: 150.0,
        ..default()
    });
    effect.preview.model = PreviewModel {
        path: if folder == root { written } else { format!("/{written}") },
        ..default()
    };
    create_file(out, effect.to_text()?.as_bytes())?;
    print(format_args!(
        "Wrote {}, with {count} capsules. Spawn it as a child of the character.",
        out.display()
    ))
}
