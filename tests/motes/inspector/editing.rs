//! Widgets, the tree, and the history.

use std::collections::HashSet;

use bevy_motes::{EffectParts, Value};
use egui_kittest::kittest::NodeT;
use motes_core::format::{self, FieldPath, Form, Quantity, Setting, Step};

use super::*;

/// Gives each list one item and each choice its option of this number, or else its last. A choice
/// within a choice counts more slowly, so that every pair comes up.
fn fill(setting: &mut dyn Setting, mut turn: usize) {
    match setting.form() {
        Form::List(list) if list.count() == 0 => list.add(),
        Form::List(list) => (1..list.count()).for_each(|_| list.take_out(1)),
        Form::Choice(choice) => {
            let count = choice.options().len();
            choice.choose(turn % count);
            turn /= count;
        }
        _ => {}
    }
    setting.parts(&mut |_, _, part| fill(part, turn));
}

fn leaves(setting: &mut dyn Setting, at: FieldPath, all: &mut Vec<String>) {
    let is_whole = setting.as_mut::<MotesLayers>().is_some() || setting.as_mut::<Color>().is_some();
    if is_whole || matches!(setting.form(), Form::Leaf | Form::Choice(_)) {
        all.push(at.to_string());
    }
    if !is_whole {
        setting.parts(&mut |step, _, part| leaves(part, at.join(step), all));
    }
}

#[test]
fn every_field_of_the_format_has_a_widget() {
    let mut desk = Desk::with_text("(emitters: [(name: \"start\")])");
    desk.ui.ctx.memory_mut(|memory| memory.set_everything_is_visible(true));
    let mut seen = HashSet::new();
    for turn in 0..120 {
        let mut effect = Effect::default();
        fill(&mut effect, turn);
        effect.parameters = default();
        let mut wanted = Vec::new();
        leaves(&mut effect, FieldPath::default(), &mut wanted);
        let is_seen = |seen: &HashSet<String>, path: &String| {
            seen.contains(path) || seen.contains(&format!("add to {path}"))
        };
        wanted.retain(|path| path != "version" && !is_seen(&seen, path));
        if wanted.is_empty() {
            continue;
        }

        // The inspector takes a file whose values are not valid, so that they can be put right.
        if turn == 0 {
            desk.click("Save as");
            desk.enter("file name", "a");
        }
        effect.description = turn.to_string();
        fs::write(desk.path(), format::write(&mut effect, Quantity::NUMBER)).unwrap();
        desk.click("select a");
        desk.until(|desk| desk.widget("description").value() == Some(turn.to_string()));
        for part in
            ["a", "emitter0", "cloth0", "structure0", "collider0", "force_field0", "anchor0"]
        {
            let list = part.replace('0', "s[0]");
            if part != "a" && !wanted.iter().any(|path| path.starts_with(&list)) {
                continue;
            }
            desk.ui.get_by_label(&format!("select {part}")).click_accesskit();
            desk.ui.run_steps(2);
            assert!(!desk.shows("no widget for"));
            let labels = desk.ui.query_all_by(|_| true);
            seen.extend(labels.filter_map(|node| node.accesskit_node().label()));
        }
        wanted.retain(|path| !is_seen(&seen, path));
        assert_eq!(wanted, [""; 0]);
    }
    let step = [Step::Field("emitters"), Step::Index(0), Step::Field("rate")];
    assert!(seen.contains(&FieldPath::from(step).to_string()));
}

#[test]
fn looking_changes_nothing() {
    let mut desk = Desk::with_file(&FILE.replace("50", "50000"));
    let mut events = desk.sim().world().resource::<Messages<_>>().get_cursor_current();
    desk.click("select jet");
    desk.ui.get_by_label("emitters[0].rate slider").hover();
    for _ in 0..30 {
        desk.ui.step();
        desk.sim().frame();
        let all = desk.sim().world().resource::<Messages<AssetEvent<EffectAsset>>>();
        assert!(!events.read(all).any(|event| matches!(event, AssetEvent::Modified { .. })));
    }
    assert_eq!(desk.emitter().rate, 50_000.0);
    assert!(!desk.is_unsaved());
}

#[test]
fn one_drag_is_one_step_of_the_history() {
    let mut desk = Desk::with_file(FILE);
    desk.drag("power slider", [400.0, 0.0]);
    assert_eq!(desk.emitter().speed, Value::Constant(10.0));
    desk.drag("power slider", [-400.0, 0.0]);
    desk.ui.get_by_label("Undo").hover();
    for (key, speed) in [(Key::Z, 10.0), (Key::Z, 2.0), (Key::Y, 10.0), (Key::Y, 0.0)] {
        desk.press(Modifiers::COMMAND, key);
        assert_eq!(desk.emitter().speed, Value::Constant(speed));
        assert_eq!(desk.is_unsaved(), speed != 2.0);
    }
}

#[test]
fn an_invalid_value_is_explained_and_the_last_good_one_plays() {
    let mut desk = Desk::with_file(FILE);
    desk.click("select jet");
    desk.enter("emitters[0].rate", "-3");
    assert!(desk.shows("a.effect.ron:6:17: emitters[0].rate"));
    let beside = desk.ui.get_all_by_label_contains("found -3").next().unwrap().rect();
    within(beside.top() - desk.ui.get_by_label("emitters[0].rate").rect().bottom(), 0.0..=10.0);
    assert_eq!(desk.emitter().rate, 50.0);
    desk.click("Save");
    assert_eq!(desk.on_disk(), FILE);

    desk.click("reset emitters[0].rate");
    assert_eq!(desk.emitter().rate, 0.0);
    assert!(!desk.shows("found -3"));
}

#[test]
fn parts_are_added_copied_moved_and_removed() {
    let mut desk = Desk::with_file(FILE);
    let names = |desk: &Desk| -> Vec<String> {
        desk.playing().emitters.iter().map(|part| part.placement.name.clone()).collect()
    };
    desk.click("select jet");
    desk.click("Duplicate");
    desk.click("Move up");
    assert_eq!(names(&desk), ["jet2", "jet"]);
    desk.click("Remove");
    assert_eq!(names(&desk), ["jet"]);
    for kind in ["emitter", "cloth", "structure", "collider", "force field"] {
        desk.click("Add part");
        desk.click(&format!("Add {kind}"));
    }
    let effect = desk.effect;
    assert_eq!(desk.sim().get::<EffectParts>(effect).iter().count(), 6);
    desk.click("Save");
    assert!(read(desk.on_disk()).unwrap().effect() == desk.playing());
}

#[test]
fn keys_are_dragged_and_colours_go_above_white() {
    let mut desk = Desk::with_text(&one_emitter(
        r##"size_over_life: [(0, 1), (0.5, 1), (1, 0)], color_over_life: [(0, "#f00"), (1, "#00f")]"##,
    ));
    desk.click("select emitter0");
    let graph = desk.ui.get_by_label("emitters[0].size_over_life").rect().width() - 12.0;
    desk.drag("emitters[0].size_over_life[1]", [graph / 4.0, 200.0]);
    assert_eq!(desk.emitter().size_over_life.0, [(0.0, 1.0), (0.75, 0.0), (1.0, 0.0)]);

    desk.enter("emitters[0].color_over_life[0].value intensity", "8");
    near(desk.emitter().color_over_life.0[0].1.to_linear().red, 8.0, 0.02);
}

#[test]
fn renaming_an_emitter_keeps_its_children() {
    let mut desk = Desk::with_text(
        r#"(emitters: [(name: "a", rate: 5), (parent: OnDeath("a"), bursts: [1])])"#,
    );
    desk.click("select a");
    desk.enter("emitters[0].name", "rocket");
    assert_eq!(desk.playing().emitters[1].parent.inheritance().unwrap().emitter, "rocket");
}

#[test]
fn an_emitter_from_code_is_edited_and_saved_as_a_file() {
    let mut desk = Desk::with(|sim, _| {
        sim.spawn((Name::new("torch"), Emitter { rate: 9.0, ..default() }, Billboard::default()))
    });
    desk.enter("emitters[0].rate", "70");
    assert_eq!(desk.emitter().rate, 70.0);
    desk.click("Save");
    desk.click("Save file");
    let saved = read(fs::read(desk.folder.path().join("torch.effect.ron")).unwrap()).unwrap();
    assert_eq!(saved.effect().emitters[0].emitter, *desk.emitter());

    let torch = desk.effect;
    desk.sim().world_mut().despawn(torch);
    desk.settle();
}
