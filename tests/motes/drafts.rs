//! Editing the text of an effect file.

use bevy_motes::{Effect, scenes::Scene};
use motes_core::{
    Draft, Edit,
    setting::{self, FieldPath, Form, Quantity, Setting, Step},
};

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
        let edited = draft(text).edited(&edit).unwrap();
        assert_eq!(String::from_utf8_lossy(edited.bytes()), text.replace(old, new), "{edit:?}");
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

/// Each edit that the inspector could make at or within a setting.
fn edits(setting: &mut dyn Setting, quantity: Quantity, at: &FieldPath, all: &mut Vec<Edit>) {
    let copy: &mut dyn Setting = &mut *setting.boxed();
    let mut set = |new: &mut dyn Setting| {
        all.push(Edit::Set(at.clone(), setting::write(new, quantity)));
    };
    if let Some(number) = copy.as_mut::<f32>() {
        *number = if number.is_finite() { *number + 0.25 } else { 3.0 };
        set(number);
    } else if let Some(switch) = copy.as_mut::<bool>() {
        set(&mut !*switch);
    }
    match setting.form() {
        Form::Choice(choice) => (0..choice.options().len()).for_each(|index| {
            if let Form::Choice(choice) = copy.form() {
                choice.choose(index);
            }
            set(copy);
        }),
        Form::List(list) if list.count() > 1 => all.extend([
            Edit::Repeat(at.clone(), list.count() - 1),
            Edit::Remove(at.clone(), 0),
            Edit::Remove(at.clone(), list.count() - 1),
            Edit::MoveDown(at.clone(), 0),
        ]),
        _ => {}
    }
    setting.parts(&mut |step, own, part| {
        let is_late = matches!(step, Step::Index(index) if index > 2);
        if step != Step::Field("parameters") && !is_late {
            edits(part, own.unwrap_or(quantity), &at.join(step), all);
        }
    });
}

#[test]
fn every_edit_to_every_scene_reads_back_as_that_change_alone() {
    let mut count = 0;
    for scene in Scene::all() {
        let (original, mut all) = (draft(scene.text()), Vec::new());
        edits(&mut original.effect().clone(), Quantity::NUMBER, &FieldPath::default(), &mut all);
        for edit in &all {
            let mut expected: Effect = original.effect().clone();
            edit.apply_to(&mut expected).unwrap_or_else(|why| panic!("{edit:?}: {why}"));
            let edited = original.edited(edit).unwrap_or_else(|why| panic!("{edit:?}: {why}"));
            assert!(*edited.effect() == expected, "{}: {edit:?}", scene.name());
            if matches!(edit, Edit::Set(_, text) if text.parse::<f32>().is_ok()) {
                assert_eq!(comments(&edited), comments(&original), "{edit:?}");
            }
        }
        count += all.len();
    }
    assert!(count > 1000);
}

#[test]
fn every_scene_survives_being_written_afresh() {
    for scene in Scene::all() {
        let original = draft(scene.text());
        let written = Draft::of("test", original.effect()).unwrap();
        assert!(written.effect() == original.effect(), "{}", scene.name());
    }
}
