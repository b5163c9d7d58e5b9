//! An effect's named sliders.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use motes_core::{
    Draft, Edit,
    effect::Parameter,
    setting::{FieldPath, Quantity, Setting, Step},
};
use motes_ecs::EffectParameters;

use super::heading;
use crate::{
    parts::unused,
    session,
    widgets::{self, Digits, Editor, named},
};

fn list() -> FieldPath {
    [Step::Field("parameters")].into()
}

/// With `declarations`, their names, ranges and tooltips can be edited too.
pub(super) fn show(ui: &mut Ui, editor: &mut Editor, world: &mut World, declarations: bool) {
    let document = editor.document;
    let Some(draft) = document.current.draft() else { return };
    let (all, players) = (&draft.effect().parameters, session::players(document.subject, world));
    if all.iter().next().is_none() && !declarations {
        return;
    }
    ui.label(heading(ui, "Parameters"));
    for (index, parameter) in all.iter().enumerate() {
        ui.push_id(index, |ui| {
            ui.horizontal(|ui| slider(ui, editor, (draft, index, parameter), &players, world))
        });
    }
    if declarations {
        ui.collapsing("Edit parameters", |ui| declare(ui, editor, draft));
    }
    ui.separator();
}

/// It moves the file's value, unless the game has given the instance one of its own.
fn slider(
    ui: &mut Ui,
    editor: &mut Editor,
    (draft, index, parameter): (&Draft, usize, &Parameter),
    players: &[Entity],
    world: &mut World,
) {
    let Parameter { name, value, range, help, .. } = parameter;
    let own = players.first().and_then(|&player| world.get::<EffectParameters>(player)?.get(name));
    let label = widgets::label(ui, editor.column, egui::RichText::new(name).strong());
    if !help.is_empty() {
        label.on_hover_text(help);
    }
    let mut quantity = Quantity::NUMBER;
    (quantity.min, quantity.max) = (range.0.min(range.1), range.1.max(range.0));
    let (shown, width) = ((own.unwrap_or(*value), Digits::Any), ui.available_width() - 22.0);
    let (_, new) = widgets::slider(ui, name, shown, (range.0..=range.1, quantity), width);

    let mut change_instances = |change: &dyn Fn(&mut EffectParameters)| {
        players.iter().for_each(|&player| {
            _ = world.get_mut(player).map(|mut all: Mut<EffectParameters>| change(&mut all))
        });
    };
    if own.is_some() {
        let reset =
            named(ui.add(egui::Button::new("⟲").frame(false)), format_args!("reset {name}"));
        let help = "The game has set this, so the slider changes only the instance. Click to go back to the file's value.";
        reset.on_hover_text(help).clicked().then(|| change_instances(&|all| all.reset(name)));
        new.into_iter().for_each(|new| change_instances(&|all| all.set(name, new)));
    } else if let Some(new) = new {
        let field = |name| list().join(Step::Index(index)).join(Step::Field(name));
        // A range that is left out follows the value, and would run ahead of a drag.
        if !draft.says(&field("range")) {
            editor.edits.push(Edit::Set(field("range"), format!("{range:?}")));
        }
        editor.edits.push(Edit::Set(field("value"), new.to_string()));
    }
}

fn declare(ui: &mut Ui, editor: &mut Editor, draft: &Draft) {
    let mut all = draft.effect().parameters.clone();
    let names: Vec<String> = all.iter().map(|it| it.name.clone()).collect();
    for (index, parameter) in all.list_mut().iter_mut().enumerate() {
        let path = list().join(Step::Index(index));
        ui.push_id(index, |ui| {
            ui.horizontal(|ui| {
                let name = widgets::line(
                    ui,
                    &format!("{path}.name"),
                    &parameter.name,
                    ui.available_width() - 30.0,
                );
                editor.edits.extend(name.map(|name| Edit::RenameParameter(index, name)));
                let remove = ui.add_enabled(draft.followers(index) == 0, egui::Button::new("🗑"));
                let remove = named(remove, format_args!("remove {path}"));
                if remove.on_disabled_hover_text("Some numbers follow it").clicked() {
                    editor.edits.push(Edit::Remove(list(), index));
                }
            });
            let parameter: &mut dyn Setting = parameter;
            ui.indent("fields", |ui| {
                editor.fields(ui, (&path, Quantity::NUMBER), parameter, &|name| name != "value")
            });
        });
    }
    if ui.button("Add parameter").clicked() {
        let entry = format!("{:?}: (value: 1, range: (0, 2))", unused("parameter", &names));
        editor.edits.push(Edit::Insert(list(), names.len(), entry));
    }
    ui.weak("Right-click any number to make it follow one.");
}
