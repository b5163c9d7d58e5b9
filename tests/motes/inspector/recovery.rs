//! Unsaved edits outlast a quit and a crash.

use bevy::window::{PrimaryWindow, WindowCloseRequested};
use bevy_motes::Look;

use super::*;

impl Desk {
    /// Ends the game with no notice, as a crash does, and starts it again.
    fn restarted(self, spawn: impl FnOnce(&mut Sim, PathBuf) -> Entity) -> Self {
        let Self { ui, folder, store, .. } = self;
        drop(ui);
        Self::within(folder, store, spawn)
    }

    fn reopened(self) -> Self {
        let mut desk = self.restarted(play_file);
        desk.until(|desk| desk.ui.state().get::<Playback>(desk.effect).has_started());
        desk
    }

    fn copies(&self) -> usize {
        fs::read_dir(&self.store).unwrap().count()
    }
}

fn play_file(sim: &mut Sim, _: PathBuf) -> Entity {
    let handle = sim.world().load_asset("a.effect.ron");
    sim.spawn(ParticleEffect(handle))
}

#[test]
fn edits_are_offered_at_each_start_until_they_are_saved() {
    let mut desk = edited();
    desk.sim().world_mut().write_message(AppExit::Success);
    desk.sim().frame();

    let mut desk = desk.reopened();
    assert!(desk.shows("Restore the edits to a?") && !desk.shows("has changed since"));
    desk.click("Ask next time");
    assert_eq!(desk.emitter().rate, 50.0);

    for _ in 0..2 {
        desk = desk.reopened();
        desk.click("Restore");
        assert_eq!((desk.emitter().rate, desk.is_unsaved()), (75.0, true));
        assert_eq!((desk.on_disk(), desk.copies()), (FILE.into(), 1));
    }
    desk.click("Save");
    assert_eq!((desk.on_disk(), desk.copies()), (FILE.replace("50", "75"), 0));
    assert!(!desk.reopened().shows("Restore"));
}

#[test]
fn edits_that_are_given_up_are_not_offered() {
    let mut desk = edited();
    assert_eq!(desk.copies(), 1);
    desk.click("Revert");
    assert_eq!(desk.copies(), 0);

    let mut desk = edited();
    let window = desk.sim().spawn((Window::default(), PrimaryWindow));
    desk.sim().world_mut().write_message(WindowCloseRequested { window });
    desk.settle();
    desk.click("Discard edits");
    assert_eq!(desk.copies(), 0);

    let mut desk = edited().reopened();
    desk.click("Delete them");
    assert_eq!((desk.emitter().rate, desk.copies()), (50.0, 0));
}

#[test]
fn the_edits_of_a_program_that_still_runs_are_not_offered() {
    let Desk { ui: _running, folder, store, .. } = edited();
    assert!(!Desk::within(folder, store, play_file).shows("Restore"));
}

#[test]
fn a_dropped_picture_comes_back_with_the_edits() {
    let (mut desk, elsewhere) = (Desk::with_file(FILE), TempDir::new().unwrap());
    image::RgbaImage::new(3, 2).save(elsewhere.path().join("dot.png")).unwrap();
    desk.drop_file(elsewhere.path().join("dot.png"));
    drop(elsewhere);

    let mut desk = desk.reopened();
    desk.click("Restore");
    let Look::Billboard(sprite) = &desk.playing().emitters[0].look else { panic!() };
    assert!(matches!(&sprite.shape, SpriteShape::Texture(picture) if picture.size() == (3, 2)));
    desk.click("Save");
    assert!(desk.folder.path().join("pictures/dot.png").is_file());
}

#[test]
fn edits_to_a_built_in_scene_come_back_to_it() {
    let mut desk = Desk::with_text(FILE);
    desk.enter("power", "7");
    let mut desk = desk.restarted(|sim, _| sim.play_file(FILE));
    desk.click("Restore");
    assert_eq!(desk.emitter().speed, 7.0.into());
}

#[test]
fn edits_to_an_entity_or_to_a_file_that_is_gone_come_back_as_an_effect_to_save() {
    let mut from_code = Desk::with(|sim, _| sim.spawn((Name::new("a"), Emitter::default())));
    from_code.enter("emitters[0].rate", "75");
    let deleted = edited();
    fs::remove_file(deleted.path()).unwrap();

    for desk in [from_code, deleted] {
        let mut desk = desk.restarted(|sim, _| sim.spawn(()));
        for button in ["Restore", "Save", "Save file"] {
            desk.click(button);
        }
        assert_eq!(read(desk.on_disk()).unwrap().effect().emitters[0].emitter.rate, 75.0);
    }
}
