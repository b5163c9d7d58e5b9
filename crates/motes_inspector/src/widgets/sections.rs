//! The settings of a part or of a whole effect, under headings.

use bevy_egui::egui::{self, Ui};
use motes_core::{
    effect::Force,
    format::{self, FieldPath, Form, Quantity, Setting, Step, reference::prose},
};

use super::{
    controls::{heading, named},
    editor::Editor,
    fields::Listed,
};
use crate::{
    draft::Edit,
    parts::{PartId, PartKind},
};

/// A heading, and the fields below it.
type Section = (&'static str, &'static [&'static str]);

const PLACE: Section = ("Place", &["position", "tilt", "motion", "follow", "stretch_to", "layers"]);
const MOTION: Section = ("Motion and layers", &["motion", "follow", "stretch_to", "layers"]);

const EMITTER: &[Section] = &[
    (
        "Emission",
        &[
            "parent",
            "rate",
            "per_distance",
            "bursts",
            "keep_alive",
            "delay",
            "duration",
            "looping",
            "loop_gap",
        ],
    ),
    (
        "Birth",
        &[
            "position",
            "tilt",
            "shape",
            "spacing",
            "direction",
            "spread",
            "lifetime",
            "speed",
            "velocity",
            "inherit_velocity",
        ],
    ),
    ("Turning", &["rotation", "spin", "orientation", "angular_velocity"]),
    (
        "Size and colour",
        &[
            "size",
            "size_over_life",
            "scale",
            "growth",
            "min_size",
            "color",
            "color_over_life",
            "hue",
            "tinted",
        ],
    ),
    ("Look", &["look", "lights"]),
    ("Movement", &["space", "max_speed", "forces", "collision", "mass", "kill"]),
    ("Formulas", &["attributes", "on_birth", "on_step", "on_hit"]),
    MOTION,
    ("Cost", &["capacity", "priority", "thinning", "storage"]),
];

/// The fields that mean nothing for an entity that code has spawned.
const FILE_ONLY: &[&str] =
    &["name", "motion", "follow", "stretch_to", "parent", "reach", "preview_color"];
/// The fields that have a panel of their own, or that nobody sets.
const ELSEWHERE: &[&str] = &["version", "parameters"];

fn sections_of(part: Option<PartId>) -> (FieldPath, &'static [Section]) {
    match part {
        Some(part) if part.kind == PartKind::Emitter => (part.path(), EMITTER),
        Some(part) => (part.path(), &[PLACE]),
        None => (FieldPath::default(), &[]),
    }
}

/// The fields of a part, or of the effect, that belong in this panel.
fn survey(
    ui: &Ui,
    editor: &mut Editor,
    part: Option<PartId>,
    group: &mut dyn Setting,
) -> Vec<Listed> {
    let hidden = if editor.document.subject.entity().is_some() { FILE_ONLY } else { ELSEWHERE };
    let is_list = |name: &str| {
        part.is_none() && PartKind::ALL.iter().any(|kind| kind.list().to_string() == name)
    };
    let mut listed = editor.survey(ui, &sections_of(part).0, group);
    listed.retain(|it| !hidden.contains(&it.name) && !is_list(it.name));
    listed
}

/// The row that stays above the settings: a search box, a switch for those that are not set, and a menu of them.
pub(crate) fn find_bar(ui: &mut Ui, editor: &mut Editor, part: Option<PartId>) {
    ui.horizontal(|ui| {
        let search =
            egui::TextEdit::singleline(&mut editor.form.search).hint_text("Search the settings");
        named(ui.add(search.desired_width(ui.available_width() - 156.0)), "search");
        if named(
            ui.add_enabled(editor.form.is_searching(), egui::Button::new("×")),
            "clear the search",
        )
        .clicked()
        {
            editor.form.search.clear();
        }
        let all = named(ui.toggle_value(&mut editor.form.shows_all, "All"), "show all settings");
        all.on_hover_text("Also show the settings that have their defaults");
        ui.menu_button("Add setting", |ui| {
            editor.with_setting(&sections_of(part).0, |editor, group, _| {
                add_menu(ui, editor, part, group)
            })
        });
    });
}

fn add_menu(ui: &mut Ui, editor: &mut Editor, part: Option<PartId>, group: &mut dyn Setting) {
    let ((path, sections), listed) = (sections_of(part), survey(ui, editor, part, group));
    let hidden = |wanted: &dyn Fn(&str) -> bool| {
        listed.iter().filter(|it| !it.has_row && wanted(it.name)).collect::<Vec<_>>()
    };
    let mut groups = vec![("", hidden(&|name| !sections.iter().any(|it| it.1.contains(&name))))];
    groups.extend(
        sections.iter().map(|&(title, names)| (title, hidden(&|name| names.contains(&name)))),
    );
    groups.retain(|it| !it.1.is_empty());
    let forces = group
        .at(&[Step::Field("forces")], |list, _| list.as_mut::<Vec<Force>>().map(|it| it.len()))
        .flatten();
    ui.horizontal_top(|ui| {
        for column in groups.chunks(3) {
            ui.vertical(|ui| {
                for (title, fields) in column {
                    ui.label(heading(ui, title));
                    editor.offer(ui, &path, fields);
                }
            });
        }
        let look = [Step::Field("look"), Step::Held];
        group.at(&look, |look_group, _| {
            look_menu(ui, editor, &path.join(look[0]).join(look[1]), look_group)
        });
        if let Some(count) = forces {
            ui.vertical(|ui| force_menu(ui, editor, path.join(Step::Field("forces")), count));
        }
    });
}

fn look_menu(ui: &mut Ui, editor: &mut Editor, path: &FieldPath, look: &mut dyn Setting) {
    let listed = editor.survey(ui, path, look);
    let hidden: Vec<_> = listed.iter().filter(|it| !it.has_row).collect();
    if !hidden.is_empty() {
        ui.vertical(|ui| {
            ui.label(heading(ui, "Of its look"));
            editor.offer(ui, path, &hidden);
        });
    }
}

fn force_menu(ui: &mut Ui, editor: &mut Editor, list: FieldPath, count: usize) {
    ui.label(heading(ui, "Forces"));
    let force: &mut dyn Setting = &mut Force::default();
    let options = if let Form::Choice(choice) = force.form() { choice.options() } else { &[] };
    for (index, (name, help)) in options.iter().enumerate() {
        if ui.button(*name).on_hover_text(prose(help)).clicked()
            && let Form::Choice(choice) = force.form()
        {
            choice.choose(index);
            editor.edits.push(Edit::Insert(
                list.clone(),
                count,
                format::write(force, Quantity::NUMBER),
            ));
            editor.form.ask_for(list.join(Step::Index(count)));
        }
    }
}

/// Shows a part's settings, or the effect's own if there is no part. The fields that no heading lists come first.
pub(crate) fn show_part(ui: &mut Ui, editor: &mut Editor, part: Option<PartId>) {
    let (path, sections) = sections_of(part);
    editor.with_setting(&path, |editor, group, _| {
        let mut rows = survey(ui, editor, part, group);
        rows.retain(|it| it.has_row);
        if rows.is_empty() {
            ui.weak("No setting has such a name.");
        }
        let mut show = |ui: &mut Ui, wanted: &dyn Fn(&str) -> bool| {
            editor.fields(ui, &path, Quantity::NUMBER, group, &|name| {
                wanted(name) && rows.iter().any(|it| it.name == name)
            });
        };
        show(ui, &|name| name == "name");
        show(ui, &|name| {
            name != "name" && !sections.iter().any(|(_, names)| names.contains(&name))
        });
        for (title, names) in
            sections.iter().filter(|(_, names)| rows.iter().any(|it| names.contains(&it.name)))
        {
            ui.push_id(title, |ui| {
                ui.label(heading(ui, title));
                show(ui, &|name| names.contains(&name));
            });
        }
    });
}
