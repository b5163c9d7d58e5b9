//! The fields of a group: which have rows, and a menu of the rest.

use bevy_egui::egui::{self, Ui};
use motes_core::format::{FieldPath, Form, Help, Quantity, Setting, Step, reference::prose};

use super::{
    controls::named,
    editor::{Editor, Field, Role},
};
use crate::draft::Edit;

/// One of a group's fields.
pub(super) struct Listed {
    pub name: &'static str,
    help: Help,
    pub has_row: bool,
}

impl Editor<'_> {
    /// The name and the help of each of a group's fields, and whether it has a row.
    pub(super) fn survey(
        &mut self,
        ui: &Ui,
        path: &FieldPath,
        group: &mut dyn Setting,
    ) -> Vec<Listed> {
        let (copy, defaults, mut all) = (group.fresh(), group.defaults(), Vec::new());
        let (is_named, is_searching) =
            (matches!(group.form(), Form::Group), self.form.is_searching() && !self.is_in_match);
        let shows_all =
            self.form.shows_all || !is_named || ui.memory(|memory| memory.everything_is_visible());
        group.parts(&mut |step, _, part| {
            let (Step::Field(name), nth, path) = (step, all.len(), path.join(step)) else { return };
            let is_set =
                defaults.get(nth).is_some_and(|it| !part.same(&**it)) || self.follows_within(&path);
            if is_set {
                self.form.kept.insert(path.clone());
            }
            let has_row = if is_searching {
                self.form.matches(name) || self.form.finds_within(part)
            } else {
                shows_all
                    || super::form::Form::is_usual(name, nth, defaults.len())
                    || self.form.kept.contains(&path)
            };
            all.push(Listed { name, help: copy.help(name).unwrap_or_default(), has_row });
        });
        all
    }

    /// Shows a group's fields, and then a menu of those that have no row.
    pub(super) fn group_fields(&mut self, ui: &mut Ui, field: &Field, group: &mut dyn Setting) {
        if let Form::Wrapper(inner) = group.form() {
            return self.group_fields(ui, field, inner);
        }
        let listed = self.survey(ui, &field.path, group);
        self.fields(ui, &field.path, field.quantity, group, &|name| {
            listed.iter().any(|it| it.name == name && it.has_row)
        });
        let hidden: Vec<_> = listed.iter().filter(|it| !it.has_row).collect();
        if !hidden.is_empty() && (!self.form.is_searching() || self.is_in_match) {
            let text = egui::RichText::new(format!("+ {} more", hidden.len())).size(10.5).weak();
            let button = named(
                ui.add(egui::Button::new(text).small().frame(false)),
                format_args!("more of {}", field.path),
            );
            egui::Popup::menu(&button).show(|ui| self.offer(ui, &field.path, &hidden));
        }
    }

    /// A button for each field, which gives it a row. A long list has several columns.
    pub(super) fn offer(&mut self, ui: &mut Ui, group: &FieldPath, fields: &[&Listed]) {
        ui.horizontal_top(|ui| {
            for column in fields.chunks(14) {
                ui.vertical(|ui| {
                    for field in column {
                        if ui
                            .button(field.name.replace('_', " "))
                            .on_hover_text(prose(field.help))
                            .clicked()
                        {
                            self.add_setting(group.join(Step::Field(field.name)));
                        }
                    }
                });
            }
        });
    }

    /// What would otherwise be an empty row starts with something to see.
    fn add_setting(&mut self, path: FieldPath) {
        let start = match path.steps().last() {
            Some(Step::Field("bursts")) => Some("[(count: 30)]"),
            Some(Step::Field("size_over_life" | "width_along")) => Some("[(0, 1), (1, 0)]"),
            Some(Step::Field("color_over_life" | "color_along")) => {
                Some(r##"[(0, "#ffffff"), (1, "#ffffff00")]"##)
            }
            _ => None,
        };
        self.edits.extend(start.map(|text| Edit::Set(path.clone(), text.into())));
        self.form.ask_for(path);
    }

    /// Shows those of a group's fields that are `wanted`.
    pub fn fields(
        &mut self,
        ui: &mut Ui,
        path: &FieldPath,
        quantity: Quantity,
        group: &mut dyn Setting,
        wanted: &dyn Fn(&str) -> bool,
    ) {
        let is_named = matches!(group.form(), Form::Group);
        // The group is borrowed while it is visited, so the help texts come from a copy.
        let copy = group.fresh();
        let mut defaults = group.defaults().into_iter();
        group.parts(&mut |step, own, part| {
            let role = defaults.next().filter(|_| is_named).map_or(Role::Fixed, Role::Named);
            if let Step::Field(name) = step
                && wanted(name)
            {
                let label = name.replace('_', " ");
                let help = prose(copy.help(name).unwrap_or_default());
                let (quantity, was_in_match) = (own.unwrap_or(quantity), self.is_in_match);
                self.is_in_match |= self.form.is_searching() && self.form.matches(name);
                self.show(ui, &Field { path: path.join(step), label, help, quantity, role }, part);
                self.is_in_match = was_in_match;
            }
        });
    }
}
