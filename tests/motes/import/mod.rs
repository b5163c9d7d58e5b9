//! Other tools' effects, each law against its closed form.

mod designer;
mod enoki;
mod godot_files;
mod godot_looks;
mod godot_motion;

use std::{fs, path::PathBuf};

use bevy::prelude::*;
use bevy_motes::{Billboard, Effect, Look, prelude::*};
use motes_import::{ImportError, ImportedEffect, Report};
use tempfile::TempDir;

use crate::harness::*;

/// A project with its files in `game`, which are imported to `out`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.put("project.godot", "");
        folder
    }

    fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join("game").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    fn out(&self) -> PathBuf {
        self.0.path().join("out")
    }

    fn try_import(
        &self,
        name: &str,
        contents: impl AsRef<[u8]>,
        node: Option<&str>,
    ) -> Result<Vec<ImportedEffect>, ImportError> {
        motes_import::import(&self.put(name, contents), &self.out(), node)
    }

    #[track_caller]
    fn import(&self, name: &str, contents: impl AsRef<[u8]>) -> Imported {
        let [written] = &self.try_import(name, contents, None).unwrap()[..] else {
            panic!("not one effect")
        };
        let text = fs::read_to_string(&written.file).unwrap();
        let asset = EffectAsset::from_bytes("it.effect.ron", text.as_bytes(), |path| {
            fs::read(self.out().join(path))
        })
        .unwrap();
        assert_eq!(
            asset.warnings().iter().map(ToString::to_string).collect::<Vec<_>>(),
            [""; 0],
            "{text}"
        );
        Imported { asset, text, reports: written.emitters.clone() }
    }
}

struct Imported {
    asset: EffectAsset,
    text: String,
    reports: Vec<Report>,
}

impl Imported {
    fn effect(&self) -> &Effect {
        self.asset.effect()
    }

    #[track_caller]
    fn whole(self) -> Self {
        assert!(self.reports.iter().all(|it| it.dropped.is_empty()), "{}", self.text);
        self
    }

    fn sprite(&self) -> &Billboard {
        let Look::Billboard(sprite) = &self.effect().emitters[0].look else {
            panic!("{}", self.text)
        };
        sprite
    }

    fn after(&self, seconds: f64) -> (Sim, Entity) {
        let mut sim = Sim::new();
        let handle = sim.add(self.asset.clone());
        let effect = sim.spawn(ParticleEffect(handle));
        sim.run(seconds);
        (sim, effect)
    }

    fn positions_at(&self, seconds: f64) -> Vec<Vec3> {
        let (sim, effect) = self.after(seconds);
        sim.positions(effect)
    }

    /// The size, the colour and the degrees with which each particle is drawn.
    fn looks_at(&self, seconds: f64) -> Vec<(f32, Srgba, f32)> {
        let (sim, effect) = self.after(seconds);
        let (columns, emitter) = (sim.pool(effect).columns(), &self.effect().emitters[0].emitter);
        let look = |index: usize| {
            let life = columns.age[index] / columns.lifetime[index];
            let light = Color::from(columns.color_of(index)).to_linear().to_vec4()
                * emitter.color_over_life.sample(life).to_vec4();
            (
                columns.size[index] * emitter.size_over_life.sample(life),
                LinearRgba::from_vec4(light).into(),
                columns.rotation.get(index).map_or(0.0, |it| it.to_degrees()),
            )
        };
        (0..columns.age.len()).map(look).collect()
    }
}

fn picture(width: u32, height: u32, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_fn(width, height, |x, y| image::Rgba([x as u8, y as u8, 7, 255]))
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

const HEADER: &str = "[gd_scene format=3]\n";

/// A scene of one burst. Each `;` in the settings ends a line.
fn burst(class: &str, resources: &str, node: &str, process: &str) -> String {
    let timing = "amount = 2000; lifetime = 4.0; one_shot = true; explosiveness = 1.0";
    let scene = if class.starts_with("CPU") {
        format!("{resources}; [node name=\"It\" type=\"{class}\"]; {timing}; {node}; {process}")
    } else {
        format!(
            "{resources}; [sub_resource type=\"ParticleProcessMaterial\" id=\"p\"]; {process}; [node name=\"It\" type=\"{class}\"]; {timing}; process_material = SubResource(\"p\"); {node}"
        )
    };
    format!("{HEADER}{}", scene.replace(';', "\n"))
}

#[track_caller]
fn godot(class: &str, resources: &str, node: &str, process: &str) -> Imported {
    Folder::new().import("it.tscn", burst(class, resources, node, process)).whole()
}
