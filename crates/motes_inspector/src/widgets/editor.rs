//! The state that the widgets share, and the description of one setting's row.

use bevy_egui::egui::{self, Ui};
use motes_core::{
    format::{self, FieldPath, Quantity, Setting, Step},
    vary::Varying,
};

use super::{form::Form, pickers::SceneNames};
use crate::{document::Document, draft::Edit};

/// What the widgets of one document share, in one frame.
pub(crate) struct Editor<'a> {
    pub document: &'a Document,
    pub edits: Vec<Edit>,
    /// About how many world units make a metre, which sets the ends of sliders.
    pub scale: f32,
    /// The x at which each row's controls start.
    pub column: f32,
    /// Each of the document's settings that varies.
    pub(super) drivers: Vec<(FieldPath, Varying)>,
    pub form: &'a mut Form,
    /// What the pickers offer.
    pub scene: SceneNames,
    /// Whether a search has found the field that holds those now being shown.
    pub(super) is_in_match: bool,
    error_shown: bool,
}

/// A setting's place, and what its row says about it.
pub(super) struct Field {
    pub path: FieldPath,
    pub label: String,
    pub help: String,
    pub quantity: Quantity,
    pub role: Role,
}

/// What the button at the end of a row does.
pub(super) enum Role {
    /// Resets a named field to this default.
    Named(Box<dyn Setting>),
    /// Moves, copies or removes an item of a list that has this many items.
    Item(usize),
    /// The row has no button.
    Fixed,
}

impl Field {
    /// The field for one of its parts, which has no button.
    pub(super) fn part(&self, step: Step, label: &str) -> Self {
        let (path, help) = (self.path.join(step), self.help.clone());
        Self { path, label: label.to_owned(), help, quantity: self.quantity, role: Role::Fixed }
    }
}

impl<'a> Editor<'a> {
    pub fn new(document: &'a Document, form: &'a mut Form, scale: f32, column: f32) -> Self {
        Self {
            document,
            edits: Vec::new(),
            scale,
            column,
            drivers: document.current.drivers(),
            form,
            scene: SceneNames::default(),
            is_in_match: false,
            error_shown: false,
        }
    }

    /// Gives a widget the setting at a path.
    pub(super) fn with_setting<R>(
        &mut self,
        path: &FieldPath,
        action: impl FnOnce(&mut Self, &mut dyn Setting, Quantity) -> R,
    ) -> Option<R> {
        let current = &self.document.current;
        let kept = self.form.copy.take().filter(|(version, _)| version.is(current));
        let (version, mut effect) =
            kept.unwrap_or_else(|| (current.clone(), current.effect().clone()));
        let result = (&mut effect as &mut dyn Setting)
            .at(path.steps(), |setting, quantity| action(self, setting, quantity));
        self.form.copy = self.edits.is_empty().then_some((version, effect));
        result
    }

    /// A setting's text, as the file has it if it can be had from there.
    pub(super) fn text_of(
        &self,
        path: &FieldPath,
        setting: &mut dyn Setting,
        quantity: Quantity,
    ) -> String {
        let written = self.document.current.draft().and_then(|draft| draft.text_of(path));
        written
            .or_else(|| self.driver(path).map(Varying::to_string))
            .unwrap_or_else(|| format::write(setting, quantity))
    }

    /// How the setting at a path varies, if it does.
    pub(super) fn driver(&self, path: &FieldPath) -> Option<&Varying> {
        self.drivers.iter().find(|(own, _)| own == path).map(|(_, varying)| varying)
    }

    /// The name of the parameter that it is, if it is no more than that.
    pub(super) fn followed(&self, path: &FieldPath) -> Option<&'a str> {
        let Varying::Formula(formula) = self.driver(path)? else { return None };
        self.document.current.effect().parameters.get(formula.text()).map(|it| &*it.name)
    }

    /// Reports that a setting now has this value.
    pub(super) fn set(&mut self, field: &Field, setting: &mut dyn Setting) {
        self.edits.push(Edit::Set(field.path.clone(), format::write(setting, field.quantity)));
    }

    /// Draws a setting's widget under an id of its own, and below it any error about the setting.
    pub(super) fn with_error(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        widget: impl FnOnce(&mut Self, &mut Ui),
    ) {
        let is_asked_for = self.form.asked_for.take_if(|it| *it == field.path).is_some();
        let row = ui.push_id(field.path.steps().last(), |ui| {
            // A row that is out of sight only keeps its room, unless it may have the focus or the pointer.
            let (id, top) = (ui.id().with("height"), ui.cursor().min);
            let (height, is_busy): (Option<f32>, _) = (
                ui.data(|data| data.get_temp(id)),
                ui.memory(|it| it.everything_is_visible() || it.focused().is_some()),
            );
            let room = height.map(|height| {
                egui::Rect::from_min_size(top, egui::vec2(ui.available_width(), height))
            });
            match room.filter(|&room| {
                !is_busy && self.form.asked_for.is_none() && !ui.is_rect_visible(room)
            }) {
                Some(room) => _ = ui.allocate_space(room.size()),
                None => {
                    widget(self, ui);
                    let height = ui.min_rect().height();
                    ui.data_mut(|data| data.insert_temp(id, height));
                }
            }
        });
        if is_asked_for {
            row.response.scroll_to_me(None);
        }
        self.show_error(ui, &field.path);
    }

    /// Shows the error, if it is at or within `path` and has not been shown nearer its cause.
    pub(super) fn show_error(&mut self, ui: &mut Ui, path: &FieldPath) {
        let error =
            self.document.error.as_ref().filter(|it| it.path().steps().starts_with(path.steps()));
        if let Some(error) = error.filter(|_| !self.error_shown) {
            ui.colored_label(ui.visuals().error_fg_color, error.problem().to_string());
            self.error_shown = true;
        }
    }
}
