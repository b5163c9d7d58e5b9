//! An effect's named sliders.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use motes_core::{
    effect::{Parameter, ParameterKind},
    format::{FieldPath, Quantity, Setting, Step},
};
use motes_ecs::EffectParameters;

use crate::{
    draft::{Draft, Edit},
    instances,
    parts::unique_name,
    widgets::{self, Digits, Editor, Slider, heading, named},
};

fn list() -> FieldPath {
    [Step::Field("parameters")].into()
}

/// Shows a slider for each parameter. With `declarations`, their names, ranges and tooltips can
/// be edited too.
pub(super) fn show(ui: &mut Ui, editor: &mut Editor, world: &mut World, declarations: bool) {
    let document = editor.document;
    let Some(draft) = document.current.draft() else { return };
    let all = &draft.effect().parameters;
    let roots = instances::effect_roots(document.subject, world);
    if all.iter().next().is_none() && !declarations {
        return;
    }
    ui.label(heading(ui, "Parameters"));
    for (index, parameter) in all.iter().enumerate() {
        let path = list().join(Step::Index(index)).join(Step::Field("value"));
        let texts = [&*parameter.name, &*parameter.help];
        ui.push_id(index, |ui| match parameter.kind {
            ParameterKind::Vector(mut vector) => editor.labelled(ui, path, texts, &mut vector),
            ParameterKind::Color(mut color) => editor.labelled(ui, path, texts, &mut color),
            _ => _ = ui.horizontal(|ui| slider(ui, editor, draft, index, parameter, &roots, world)),
        });
    }
    if declarations {
        ui.collapsing("Edit parameters", |ui| declare(ui, editor, draft));
    }
    ui.separator();
}

/// A parameter's slider. It changes the file's value, unless the game has set the instance's own.
fn slider(
    ui: &mut Ui,
    editor: &mut Editor,
    draft: &Draft,
    index: usize,
    parameter: &Parameter,
    roots: &[Entity],
    world: &mut World,
) {
    let Parameter { name, value, range, help, .. } = parameter;
    let own = roots.first().and_then(|&root| world.get::<EffectParameters>(root)?.get(name));
    let label = widgets::label(ui, editor.column, egui::RichText::new(name).strong());
    if !help.is_empty() {
        label.on_hover_text(help);
    }
    let mut quantity = Quantity::NUMBER;
    (quantity.min, quantity.max) = (range.0.min(range.1), range.1.max(range.0));
    let slider = Slider {
        value: own.unwrap_or(*value),
        digits: Digits::Any,
        range: range.0..=range.1,
        quantity,
    };
    let (_, new) = slider.show(ui, name, ui.available_width() - 22.0);

    let mut change_instances = |change: &dyn Fn(&mut EffectParameters)| {
        for &root in roots {
            if let Some(mut parameters) = world.get_mut::<EffectParameters>(root) {
                change(&mut parameters);
            }
        }
    };
    if own.is_some() {
        let reset =
            named(ui.add(egui::Button::new("⟲").frame(false)), format_args!("reset {name}"));
        let help = "The game has set this, so the slider changes only the instance. Click to go back to the file's value.";
        if reset.on_hover_text(help).clicked() {
            change_instances(&|all| all.reset(name));
        }
        if let Some(new) = new {
            change_instances(&|all| all.set(name, new));
        }
    } else if let Some(new) = new {
        let field = |name| list().join(Step::Index(index)).join(Step::Field(name));
        // A range that the file leaves out is derived from the value, and would grow during a
        // drag. So it is written out first.
        if !draft.says(&field("range")) {
            editor.edits.push(Edit::Set(field("range"), format!("{range:?}")));
        }
        editor.edits.push(Edit::Set(field("value"), new.to_string()));
    }
}

/// The widgets that add, rename and remove parameters, and edit their ranges and tooltips.
fn declare(ui: &mut Ui, editor: &mut Editor, draft: &Draft) {
    let mut all = draft.effect().parameters.clone();
    let names: Vec<String> = all.iter().map(|it| it.name.clone()).collect();
    for (index, parameter) in all.list_mut().iter_mut().enumerate() {
        let path = list().join(Step::Index(index));
        ui.push_id(index, |ui| {
            ui.horizontal(|ui| {
                let name = widgets::text_line(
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
                editor.fields(ui, &path, Quantity::NUMBER, parameter, &|name| name != "value")
            });
        });
    }
    ui.horizontal(|ui| {
        let kinds =
            [("parameter", "1, range: (0, 2)"), ("colour", "\"#ffffff\""), ("vector", "(0, 0, 0)")];
        for (kind, value) in kinds {
            if ui.button(format!("Add {kind}")).clicked() {
                let entry = format!("{:?}: (value: {value})", unique_name(kind, &names));
                editor.edits.push(Edit::Insert(list(), names.len(), entry));
            }
        }
    });
    ui.weak("Right-click any number to make it follow one.");
}
