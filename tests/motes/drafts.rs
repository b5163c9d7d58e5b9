//! Editing the text of an effect file.

use bevy_motes::scenes::Scene;
use motes_core::format::{FieldPath, Step};
use motes_inspector::{Draft, Edit};

use crate::edits;

fn draft(text: &str) -> Draft {
    Draft::read("test", text.as_bytes()).unwrap()
}

fn path(dotted: &'static str) -> FieldPath {
    let step = |word: &'static str| match word {
        "*" => Step::Held,
        _ => word.parse().map_or(Step::Field(word), Step::Index),
    };
    dotted.split('.').fold(FieldPath::default(), |path, word| path.join(step(word)))
}

fn comments(draft: &Draft) -> Vec<String> {
    let text = String::from_utf8_lossy(draft.bytes());
    text.lines().filter_map(|line| Some(line.split_once("//")?.1.to_owned())).collect()
}

#[test]
fn an_edit_changes_only_its_own_text() {
    let text = "// top\r\n(emitters: [(\r\n\trate:  5e0 , // fast\r\n\tforces: [Drag(0.5), Gravity],\r\n)])";
    let forces = || path("emitters.0.forces");
    for (edit, old, new) in [
        (Edit::Set(path("emitters.0.rate"), "7".into()), "5e0", "7"),
        (Edit::Set(path("emitters.0.delay"), "2".into()), "fast", "fast\r\n\tdelay: 2,"),
        (Edit::Set(path("emitters.0.forces.0.*.rate"), "3".into()), "0.5", "3"),
        (Edit::Reset(forces(), "[]".into()), "\tforces: [Drag(0.5), Gravity],\r\n", ""),
        (Edit::Remove(forces(), 1), ", Gravity", ""),
        (Edit::Repeat(forces(), 1), "Gravity", "Gravity, Gravity"),
        (Edit::MoveDown(forces(), 0), "Drag(0.5), Gravity", "Gravity, Drag(0.5)"),
    ] {
        for line_end in ["\r\n", "\n", "\r"] {
            let edited = draft(&text.replace("\r\n", line_end)).edited(&edit).unwrap();
            let expected = text.replace(old, new).replace("\r\n", line_end);
            assert_eq!(String::from_utf8_lossy(edited.bytes()), expected, "{edit:?}");
        }
    }
}

#[test]
fn an_item_on_its_own_lines_moves_with_its_comments() {
    let drag = "    // Air.\n    Drag(0.5), // thick\n";
    let before = format!("(emitters: [(forces: [\n{drag}    Gravity // last\n])])");
    let after = format!("(emitters: [(forces: [\n    Gravity, // last\n{drag}])])");
    let edit = Edit::MoveDown(path("emitters.0.forces"), 0);
    for line_end in ["\r\n", "\n", "\r"] {
        let edited = draft(&before.replace('\n', line_end)).edited(&edit).unwrap();
        assert_eq!(String::from_utf8_lossy(edited.bytes()), after.replace('\n', line_end));
    }
}

#[test]
fn an_edit_keeps_the_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let file = |rate: u32| encode(&format!("\u{feff}/* é✨ */ (emitters: [(rate: {rate})])"));
        let edit = Edit::Set(path("emitters.0.rate"), "120".into());
        assert_eq!(
            Draft::read("test", &file(5)).unwrap().edited(&edit).unwrap().bytes(),
            file(120)
        );
    }
}

#[test]
fn every_edit_to_every_scene_reads_back_as_that_change_alone() {
    let mut count = 0;
    for scene in Scene::all() {
        let original = draft(scene.text());
        let all = edits::possible(original.effect());
        for edit in &all {
            let edited = edits::check(&original, edit);
            if matches!(edit, Edit::Set(_, text) if text.parse::<f32>().is_ok()) {
                assert_eq!(comments(&edited), comments(&original), "{edit:?}");
            }
        }
        count += all.len();
    }
    assert!(count > 1000);
}

#[test]
fn every_edit_works_on_names_of_types_and_on_some_and_none() {
    let original = draft(
        r#"Effect(emitters: [
            Emitter(rate: Some(5), bursts: [Burst(4), Some(Burst(time: 1)), Burst()], size: [1, 2],
                position: Vec3(1, 2, 3), collision: None, keep_alive: None, color: "orange",
                shape: Some(Box(Cuboid(size: Some((1, 2, 3))))), forces: Some([Some(Drag(Some(1))), Gravity])),
            Some(Emitter(kill: None)),
        ])"#,
    );
    let mut all = edits::possible(original.effect());
    all.push(Edit::Insert(path("emitters.1.kill"), 0, "Below(1)".into()));
    all.push(Edit::Reset(path("emitters.0.rate"), "0".into()));
    for edit in &all {
        edits::check(&original, edit);
    }
}

#[test]
fn every_scene_survives_being_written_afresh() {
    for scene in Scene::all() {
        let original = draft(scene.text());
        let written = Draft::of("test", original.effect()).unwrap();
        assert!(written.effect() == original.effect(), "{}", scene.name());
    }
}

#[test]
fn what_the_fuzzer_found_is_refused_or_takes_every_edit() {
    for entry in std::fs::read_dir(format!("{}/found", crate::harness::DATA)).unwrap() {
        let bytes = std::fs::read(entry.unwrap().path()).unwrap();
        match Draft::read("test", &bytes) {
            Ok(draft) => {
                for edit in edits::possible(draft.effect()) {
                    edits::check(&draft, &edit);
                }
            }
            Err(error) => assert!(error.position().is_some(), "{error}"),
        }
    }
}
