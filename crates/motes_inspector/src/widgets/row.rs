//! A setting's row: its name, its controls, and a button to reset or rearrange it.

use bevy_egui::egui::{self, Align, Layout, RichText, Ui, vec2};
use motes_core::format::{self, FieldPath, Quantity, Setting, Step};

use super::{
    controls::{ROW_HEIGHT, label, named},
    editor::{Editor, Field, Role},
};
use crate::draft::Edit;

impl Editor<'_> {
    /// Draws a setting's row around its `controls`, and returns whether its name was clicked.
    pub(super) fn row<S: Setting + ?Sized>(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        setting: &mut S,
        controls: impl FnOnce(&mut Self, &mut Ui, &mut S),
    ) -> bool {
        let is_default = match &field.role {
            Role::Named(default) => setting.same(&**default) && !self.follows_within(&field.path),
            _ => false,
        };
        let row = |ui: &mut Ui| {
            let color = if is_default {
                ui.visuals().weak_text_color()
            } else {
                ui.visuals().strong_text_color()
            };
            let name = label(ui, self.column, RichText::new(&field.label).color(color))
                .on_hover_ui(|ui| {
                    ui.label(&field.help);
                    if setting.driven().is_some() {
                        ui.weak("Right-click to make it vary, or to copy it.");
                    }
                    if field.quantity.max < 1e9
                        || field.quantity.min > -1e9
                        || !field.quantity.unit.is_empty()
                    {
                        ui.weak(field.quantity.to_string());
                    }
                });
            name.context_menu(|ui| {
                self.clipboard_menu(ui, field, &mut *setting.boxed());
                if setting.driven().is_some() {
                    self.vary_menu(ui, field, &mut *setting.boxed());
                }
            });
            let size = vec2(
                (ui.available_width() - ROW_HEIGHT - ui.spacing().item_spacing.x).max(40.0),
                ROW_HEIGHT,
            );
            ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_size(size);
                controls(self, ui, setting);
            });
            ui.spacing_mut().button_padding = vec2(2.0, 0.0);
            match &field.role {
                Role::Named(default) if !is_default => self.reset_button(ui, field, &**default),
                Role::Item(count) => self.item_menu(ui, &field.path, *count),
                _ => {}
            }
            name.clicked()
        };
        ui.horizontal(row).inner
    }

    pub(super) fn follows_within(&self, path: &FieldPath) -> bool {
        self.drivers.iter().any(|(own, _)| own.steps().starts_with(path.steps()))
    }

    fn clipboard_menu(&mut self, ui: &mut Ui, field: &Field, setting: &mut dyn Setting) {
        if ui.button("Copy value").clicked() {
            let text = self.text_of(&field.path, setting, field.quantity);
            ui.ctx().copy_text(text.clone());
            self.form.copied = Some(text);
        }
        if ui.add_enabled(self.form.copied.is_some(), egui::Button::new("Paste value")).clicked() {
            self.edits
                .extend(self.form.copied.clone().map(|text| Edit::Set(field.path.clone(), text)));
        }
    }

    fn reset_button(&mut self, ui: &mut Ui, field: &Field, default: &dyn Setting) {
        let text = |quantity: Quantity| format::write(&mut *default.boxed(), quantity);
        let button = ui.add(egui::Button::new("⟲").frame(false));
        let button = named(button, format_args!("reset {}", field.path));
        let button = button.on_hover_ui(|ui| {
            ui.label(format!("Reset to {}", text(field.quantity)));
        });
        if button.clicked() {
            self.edits.push(Edit::Reset(field.path.clone(), text(field.quantity)));
        }
    }

    fn item_menu(&mut self, ui: &mut Ui, path: &FieldPath, count: usize) {
        let (Some(list), Some(&Step::Index(index))) = (path.parent(), path.steps().last()) else {
            return;
        };
        let menu = ui.menu_button("…", |ui| {
            let above = index.checked_sub(1).map(|above| Edit::MoveDown(list.clone(), above));
            for (name, edit) in [
                ("Move up", above),
                ("Move down", (index + 1 < count).then(|| Edit::MoveDown(list.clone(), index))),
                ("Duplicate", Some(Edit::Repeat(list.clone(), index))),
                ("Remove", Some(Edit::Remove(list.clone(), index))),
            ] {
                if ui.add_enabled(edit.is_some(), egui::Button::new(name)).clicked() {
                    self.edits.extend(edit);
                }
            }
        });
        named(menu.response, format_args!("arrange {path}"));
    }

    /// A row that opens, to show `body` below it.
    pub(super) fn folding<S: Setting + ?Sized>(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        setting: &mut S,
        starts_open: bool,
        controls: impl FnOnce(&mut Self, &mut Ui, &mut S, &mut bool),
        body: impl FnOnce(&mut Self, &mut Ui, &mut S),
    ) {
        let id = ui.id().with("open");
        let mut open = ui.data_mut(|data| *data.get_temp_mut_or(id, starts_open));
        let clicked = self.row(ui, field, setting, |editor, ui, setting| {
            let arrow = ui.add(egui::Button::new(if open { "⏷" } else { "⏵" }).frame(false));
            open ^= named(arrow, format_args!("fold {}", field.path)).clicked();
            controls(editor, ui, setting, &mut open);
        });
        open ^= clicked;
        ui.data_mut(|data| data.insert_temp(id, open));
        if open
            || (self.form.is_searching() && !self.is_in_match)
            || ui.memory(|memory| memory.everything_is_visible())
        {
            ui.indent(id, |ui| body(self, ui, setting));
        }
    }
}
