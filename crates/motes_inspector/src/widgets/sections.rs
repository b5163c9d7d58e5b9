//! The settings of a part or of a whole effect, under headings.

use bevy_egui::egui::{self, Ui};
use motes_core::format::{FieldPath, Quantity, Setting};

use super::{controls::heading, editor::Editor};
use crate::parts::{PartId, PartKind};

/// A heading, and the fields below it.
type Section = (&'static str, &'static [&'static str]);

const PLACE: Section = ("Place", &["position", "tilt", "motion", "follow", "stretch_to", "layers"]);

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
    PLACE,
    ("Cost", &["capacity", "priority", "thinning", "storage"]),
];

/// The fields that mean nothing for an entity that code has spawned.
const FILE_ONLY: &[&str] =
    &["name", "motion", "follow", "stretch_to", "parent", "reach", "preview_color"];
/// The fields that have a panel of their own, or that nobody sets.
const ELSEWHERE: &[&str] = &["version", "parameters"];

/// Shows a part's settings, or the effect's own if there is no part. The fields that no heading
/// lists come first.
pub(crate) fn show_part(ui: &mut Ui, editor: &mut Editor, part: Option<PartId>) {
    let (path, sections) = match part {
        Some(part) if part.kind == PartKind::Emitter => (part.path(), EMITTER),
        Some(part) => (part.path(), &[PLACE][..]),
        None => (FieldPath::default(), &[][..]),
    };
    let hidden = if editor.document.subject.entity().is_some() { FILE_ONLY } else { ELSEWHERE };
    let is_list = |name: &str| {
        part.is_none() && PartKind::ALL.iter().any(|kind| kind.list().to_string() == name)
    };
    let effect: &mut dyn Setting = &mut editor.document.current.effect().clone();
    effect.at(path.steps(), |group, _| {
        let mut show = |ui: &mut Ui, wanted: &dyn Fn(&str) -> bool| {
            editor.fields(ui, &path, Quantity::NUMBER, group, &|name| {
                wanted(name) && !hidden.contains(&name)
            });
        };
        show(ui, &|name| name == "name");
        show(ui, &|name| {
            name != "name"
                && !is_list(name)
                && !sections.iter().any(|(_, names)| names.contains(&name))
        });
        for (title, names) in sections {
            let header = egui::CollapsingHeader::new(heading(ui, title)).default_open(true);
            header.show_unindented(ui, |ui| show(ui, &|name| names.contains(&name)));
        }
    });
}
