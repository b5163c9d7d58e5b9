//! Formulas, statements, and the attributes that an emitter declares.

use bevy_egui::egui::{self, Ui};
use motes_core::{
    formula::Formula,
    script::NAMES,
    vary::{CustomAttribute, CustomAttributes},
};

use super::{
    controls::{named, text_box, text_line},
    editor::{Editor, Field},
    varying::Kind,
};
use crate::parts::unique_name;

impl Editor<'_> {
    /// A box for a formula, which grows with it. Its tooltip has the names that it can use.
    pub(super) fn formula_box(
        &self,
        ui: &mut Ui,
        name: &str,
        formula: &mut Formula,
        is_multiline: bool,
    ) {
        let width = ui.available_width() - 30.0;
        let shown = ui.scope(|ui| {
            text_box(ui, name, formula.text(), |typed| {
                let kind = if is_multiline {
                    egui::TextEdit::multiline(typed).desired_rows(1)
                } else {
                    egui::TextEdit::singleline(typed)
                };
                kind.font(egui::TextStyle::Monospace).desired_width(width)
            })
        });
        shown.response.on_hover_ui(|ui| {
            let parameters = self.document.current.effect().parameters.iter().map(|it| &*it.name);
            ui.label(parameters.chain(NAMES.iter().map(|it| it.0)).collect::<Vec<_>>().join(", "));
        });
        if let Some(typed) = shown.inner {
            *formula = typed.as_str().into();
        }
    }

    pub(super) fn statements(&mut self, ui: &mut Ui, field: &Field, formula: &mut Formula) {
        let id = ui.id().with("open");
        let mut is_open = !formula.is_empty() || ui.data(|data| data.get_temp(id)).unwrap_or(false);
        self.row(ui, field, formula, |_, ui, _| {
            is_open = is_open || named(ui.button("Write"), &field.path).clicked();
        });
        ui.data_mut(|data| data.insert_temp(id, is_open && formula.is_empty()));
        if is_open {
            let mut new = formula.clone();
            ui.indent("text", |ui| self.formula_box(ui, &field.path.to_string(), &mut new, true));
            if new != *formula {
                self.set(field, &mut new);
            }
        }
    }

    pub(super) fn attributes(&mut self, ui: &mut Ui, field: &Field, all: &mut CustomAttributes) {
        let mut new = all.clone();
        self.row(ui, field, all, |_, ui, all| {
            if named(ui.button("Add"), format_args!("add to {}", field.path)).clicked() {
                let taken: Vec<String> = all.0.iter().map(|it| it.name.clone()).collect();
                new.0.push(CustomAttribute {
                    name: unique_name("value", &taken),
                    initial: 1.0.into(),
                });
            }
        });
        let mut index = 0;
        new.0.retain_mut(|attribute| {
            let name = format!("{}[{index}]", field.path);
            index += 1;
            let show = |ui: &mut Ui| {
                let top = ui.horizontal(|ui| {
                    let typed = text_line(
                        ui,
                        &format!("{name}.name"),
                        &attribute.name,
                        ui.available_width() - 44.0,
                    );
                    attribute.name = typed.unwrap_or_else(|| attribute.name.clone());
                    !named(ui.button("🗑"), format_args!("remove {name}")).clicked()
                });
                self.varying(ui, field, (&name, "at birth"), &mut attribute.initial, Kind::Number);
                top.inner
            };
            ui.indent(index, show).inner
        });
        if new != *all {
            self.set(field, &mut new);
        }
    }
}
