//! The inspector's panels, driven by egui_kittest.

mod editing;
mod finding;
mod handles;
mod opening;
mod playing;
mod recovery;
mod saving;
mod shaping;
mod windows;

use std::{fs, path::PathBuf, thread::sleep, time::Duration};

use bevy::{camera::RenderTargetInfo, input::InputPlugin, prelude::*};
use bevy_egui::egui::{self, Key, Modifiers};
use bevy_motes::{Effect, EffectInstance, Inspector, InspectorLayout, inspector_ui, prelude::*};
use egui_kittest::{Harness, kittest::Queryable};
use tempfile::TempDir;

use crate::harness::*;

const FILE: &str = "// Sparks.\r\n(\r\n    parameters: { \"power\": (value: 2, range: (0, 10)) },\r\n    \
    emitters: [(\r\n        name: \"jet\",\r\n        rate:   50, // a second\r\n        speed: \"power\",\r\n    \
    )],\r\n)";

/// A game with one effect, an asset folder, and the inspector in a column 400 points wide.
struct Desk {
    ui: Harness<'static, Sim>,
    folder: TempDir,
    /// Where the inspector keeps its recovery copies.
    store: TempDir,
    effect: Entity,
}

impl Desk {
    fn with(spawn: impl FnOnce(&mut Sim, PathBuf) -> Entity) -> Self {
        Self::within(TempDir::new().unwrap(), TempDir::new().unwrap(), spawn)
    }

    fn within(
        folder: TempDir,
        store: TempDir,
        spawn: impl FnOnce(&mut Sim, PathBuf) -> Entity,
    ) -> Self {
        let assets = AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..default() };
        let mut app = App::new();
        let windows = WindowPlugin { primary_window: None, ..default() };
        app.add_plugins((MinimalPlugins, assets, TransformPlugin, InputPlugin, windows))
            .add_plugins(DefaultPickingPlugins)
            .add_plugins(MotesInspectorPlugin {
                layout: InspectorLayout::Embedded,
                recovery_folder: Some(store.path().into()),
                importer: Some(motes_import::for_inspector),
            });
        let mut sim = Sim::of(app, 60.0);
        let effect = spawn(&mut sim, folder.path().join("a.effect.ron"));
        let draw = |ui: &mut egui::Ui, sim: &mut Sim| {
            ui.set_max_width(400.0);
            inspector_ui(ui, sim.world_mut());
        };
        let builder = Harness::builder().with_size([1200.0, 2400.0]).with_step_dt(1.0 / 60.0);
        let mut desk = Self { ui: builder.build_ui_state(draw, sim), folder, store, effect };
        desk.settle();
        desk
    }

    /// The effect is a file in the asset folder.
    fn with_file(text: &str) -> Self {
        let mut desk = Self::loading(text);
        desk.until(|desk| desk.ui.state().get::<Playback>(desk.effect).has_started());
        desk
    }

    fn loading(text: &str) -> Self {
        Self::with(|sim, path| {
            fs::write(path, text).unwrap();
            let handle = sim.world().load_asset("a.effect.ron");
            sim.spawn(ParticleEffect(handle))
        })
    }

    /// The effect has text and no file, as a built-in scene has.
    fn with_text(text: &str) -> Self {
        Self::with(|sim, _| sim.play_file(text))
    }

    fn sim(&mut self) -> &mut Sim {
        self.ui.state_mut()
    }

    fn settle(&mut self) {
        for _ in 0..4 {
            self.ui.step();
            self.sim().frame();
        }
    }

    /// The deadline only ends a test that has failed.
    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..3000 {
            self.settle();
            if is_done(self) {
                return self.settle();
            }
            sleep(Duration::from_millis(10));
        }
        panic!("it never happened");
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("a.effect.ron")
    }

    fn on_disk(&self) -> String {
        fs::read_to_string(self.path()).unwrap()
    }

    fn playing(&self) -> &Effect {
        self.ui.state().get::<EffectInstance>(self.effect).effect().unwrap()
    }

    fn emitter(&self) -> &Emitter {
        self.ui.state().get(self.ui.state().emitter(self.effect))
    }

    fn is_unsaved(&self) -> bool {
        let sim = self.ui.state();
        sim.world().resource::<Inspector>().is_unsaved(&sim.get::<ParticleEffect>(self.effect).0)
    }

    fn shows(&self, words: &str) -> bool {
        self.ui.query_all_by_label_contains(words).next().is_some()
    }

    /// A row's name may say the same, and comes first.
    #[track_caller]
    fn widget<'a>(&'a self, label: &'a str) -> egui_kittest::Node<'a> {
        self.ui.get_all_by_label(label).last().unwrap()
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.widget(label).click();
        self.settle();
    }

    #[track_caller]
    fn right_click(&mut self, label: &str) {
        self.widget(label).click_secondary();
        self.settle();
    }

    fn click_at(&mut self, pos: egui::Pos2) {
        self.ui.hover_at(pos);
        self.ui.drag_at(pos);
        let (button, modifiers) = (egui::PointerButton::Primary, Modifiers::NONE);
        self.ui.event(egui::Event::PointerButton { pos, button, pressed: false, modifiers });
        self.settle();
    }

    /// Adds a camera that looks along -Z, and sees a place where [`on_screen`] says.
    fn with_camera(mut self) -> Self {
        let mut camera = Camera::default();
        camera.computed.clip_from_view = Mat4::orthographic_rh(-4.0, 2.0, -6.0, 6.0, 100.0, 0.0);
        camera.computed.target_info =
            Some(RenderTargetInfo { physical_size: uvec2(1200, 2400), scale_factor: 1.0 });
        self.sim().spawn((camera, Transform::from_xyz(0.0, 0.0, 20.0)));
        self
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.ui.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Replaces what a box holds.
    #[track_caller]
    fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        self.press(Modifiers::COMMAND, Key::A);
        self.ui.event(egui::Event::Text(text.into()));
        self.settle();
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Drags from the middle of a widget, in several frames.
    #[track_caller]
    fn drag(&mut self, label: &str, by: [f32; 2]) {
        self.drag_from(self.ui.get_by_label(label).rect().center(), by);
    }

    fn drag_from(&mut self, from: egui::Pos2, by: [f32; 2]) {
        self.ui.hover_at(from);
        self.ui.drag_at(from);
        for part in [0.0, 0.25, 0.5, 1.0] {
            self.ui.hover_at(from + egui::Vec2::from(by) * part);
            self.settle();
        }
        self.ui.drop_at(from + by.into());
        self.settle();
    }

    fn drop_file(&mut self, path_buf: PathBuf) {
        let drop = FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf };
        self.sim().world_mut().write_message(drop);
        self.settle();
    }
}

/// There are 200 points to a unit.
fn on_screen(place: Vec3) -> egui::Pos2 {
    egui::pos2(800.0 + 200.0 * place.x, 1200.0 - 200.0 * place.y)
}

/// A desk with one unsaved edit.
fn edited() -> Desk {
    let mut desk = Desk::with_file(FILE);
    desk.click("select jet");
    desk.enter("emitters[0].rate", "75");
    desk
}
