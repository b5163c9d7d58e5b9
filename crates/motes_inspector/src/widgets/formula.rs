//! Formulas, statements, and the attributes that an emitter declares.

use bevy_egui::egui::{self, Ui};
use motes_core::{
    formula::Formula,
    script::NAMES,
    vary::{CustomAttribute, CustomAttributes},
};

use super::{
    controls::{heading, named, text_box, text_line},
    editor::{Editor, Field},
    varying::Kind,
};
use crate::parts::unique_name;

impl Editor<'_> {
    /// A box for a formula, which grows with it and marks its mistake, and a menu of the names that it can use.
    pub(super) fn formula_box(
        &self,
        ui: &mut Ui,
        name: &str,
        formula: &mut Formula,
        is_multiline: bool,
    ) {
        let place = self.document.error.as_ref().and_then(|error| formula.locate(error));
        let lines_before = |line: usize| {
            formula
                .text()
                .split('\n')
                .take(line - 1)
                .map(|it| it.chars().count() + 1)
                .sum::<usize>()
        };
        let mistake = place.map(|(line, column)| lines_before(line) + column - 1);
        ui.horizontal_top(|ui| {
            let width = ui.available_width() - 34.0;
            let typed = text_box(ui, name, formula.text(), mistake, |typed| {
                let kind = if is_multiline {
                    egui::TextEdit::multiline(typed).desired_rows(1)
                } else {
                    egui::TextEdit::singleline(typed)
                };
                kind.font(egui::TextStyle::Monospace).desired_width(width)
            });
            let menu = ui.menu_button("ƒ", |ui| self.name_menu(ui));
            named(menu.response, format_args!("names for {name}"))
                .on_hover_text("The names that it can use");
            let picked = menu.inner.flatten().map(|word| {
                let text = formula.text().trim_end();
                let ends_in_a_value = text.ends_with(|it: char| it.is_alphanumeric() || it == ')');
                format!("{text}{}{word}", if ends_in_a_value { " * " } else { " " })
            });
            if let Some(new) = typed.or(picked) {
                *formula = new.trim_start().into();
            }
        });
    }

    fn name_menu(&self, ui: &mut Ui) -> Option<String> {
        let effect = self.document.current.effect();
        let attributes = effect
            .emitters
            .iter()
            .flat_map(|part| &part.emitter.attributes.0)
            .map(|it| it.name.clone());
        let groups: [(&str, Vec<String>); 3] = [
            (
                "Parameters and attributes",
                effect.parameters.iter().map(|it| it.name.clone()).chain(attributes).collect(),
            ),
            ("The particle and the clock", NAMES.iter().map(|it| it.0.into()).collect()),
            ("Functions", Formula::functions().map(|it| format!("{it}(")).collect()),
        ];
        let mut picked = None;
        ui.set_width(330.0);
        for (title, names) in groups.into_iter().filter(|it| !it.1.is_empty()) {
            ui.label(heading(ui, title));
            ui.horizontal_wrapped(|ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for name in names {
                    if ui.button(name.trim_end_matches('(')).clicked() {
                        picked = Some(name);
                    }
                }
            });
        }
        picked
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
