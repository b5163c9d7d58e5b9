//! The state that the widgets share, and the description of one setting's row.

use bevy_egui::egui::Ui;
use motes_core::{
    format::{self, FieldPath, Quantity, Setting, Step},
    vary::Varying,
};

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
    pub fn new(document: &'a Document, scale: f32, column: f32) -> Self {
        Self {
            document,
            edits: Vec::new(),
            scale,
            column,
            drivers: document.current.drivers(),
            error_shown: false,
        }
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
        ui.push_id(field.path.steps().last(), |ui| widget(self, ui));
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
