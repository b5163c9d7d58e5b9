//! A widget for every setting, chosen by its type. A widget changes nothing by being shown: it reports
//! an [`Edit`] when the user acts on it.

mod color;
mod compound;
mod curve;
mod number;
mod row;
mod sections;
mod text;

use bevy::prelude::{Color, Vec2, Vec3};
use bevy_egui::egui::Ui;
use motes_core::{
    Edit, Picture, Wgsl,
    effect::{MotesLayers, OverLife, Value},
    setting::{self, FieldPath, Form, Quantity, Setting, Step},
};
pub(crate) use number::{Digits, slider};
pub(crate) use row::{label, named};
pub(crate) use sections::show_part;
pub(crate) use text::line;

use crate::document::Document;

/// What the widgets of one document share, in one frame.
pub(crate) struct Editor<'a> {
    pub document: &'a Document,
    pub edits: Vec<Edit>,
    /// About how many world units make a metre, which sets the ends of sliders.
    pub scale: f32,
    /// The x at which each row's controls start.
    pub column: f32,
    error_shown: bool,
}

/// A setting's place, and what its row says about it.
pub(crate) struct Field {
    pub path: FieldPath,
    pub label: String,
    pub help: String,
    pub quantity: Quantity,
    pub role: Role,
}

/// What the button at the end of a row does.
pub(crate) enum Role {
    /// Resets a named field to this default.
    Named(Box<dyn Setting>),
    /// Moves, copies or removes an item of a list that has so many.
    Item(usize),
    Fixed,
}

impl Field {
    /// A part that has no row of its own, or no button.
    fn part(&self, step: Step, label: &str) -> Self {
        let (path, help) = (self.path.join(step), self.help.clone());
        Self { path, label: label.to_owned(), help, quantity: self.quantity, role: Role::Fixed }
    }
}

impl<'a> Editor<'a> {
    pub fn new(document: &'a Document, scale: f32, column: f32) -> Self {
        Self { document, edits: Vec::new(), scale, column, error_shown: false }
    }

    /// Reports that a setting now has this value.
    fn set(&mut self, field: &Field, setting: &mut dyn Setting) {
        self.edits.push(Edit::Set(field.path.clone(), setting::write(setting, field.quantity)));
    }

    /// Shows a setting, and below it the error that is about it.
    pub fn show(&mut self, ui: &mut Ui, field: &Field, setting: &mut dyn Setting) {
        ui.push_id(field.path.steps().last(), |ui| self.dispatch(ui, field, setting));
        self.explain(ui, &field.path);
    }

    fn dispatch(&mut self, ui: &mut Ui, field: &Field, setting: &mut dyn Setting) {
        macro_rules! by_type {
            ($($type:ty => $widget:ident,)+) => {
                $(if let Some(value) = setting.as_mut::<$type>() {
                    return self.$widget(ui, field, value);
                })+
            };
        }
        by_type! {
            f32 => real,
            u32 => whole,
            bool => switch,
            Vec2 => vector,
            Vec3 => vector,
            (f32, f32) => vector,
            Value => value,
            String => text,
            Color => color,
            OverLife<f32> => curve,
            OverLife<Color> => gradient,
            Picture => picture,
            Wgsl => shader,
            MotesLayers => layers,
        }
        match setting.form() {
            Form::Choice(_) => self.choice(ui, field, setting),
            Form::List(_) => self.list(ui, field, setting),
            Form::Group | Form::Tuple | Form::Wrapper(_) => self.group(ui, field, setting),
            Form::Leaf => _ = ui.label(format!("no widget for {}", field.path)),
        }
    }

    /// Shows the error, if it is at or within `path` and has not been shown nearer its cause.
    fn explain(&mut self, ui: &mut Ui, path: &FieldPath) {
        let error =
            self.document.error.as_ref().filter(|it| it.path().steps().starts_with(path.steps()));
        if let Some(error) = error.filter(|_| !self.error_shown) {
            ui.colored_label(ui.visuals().error_fg_color, error.problem().to_string());
            self.error_shown = true;
        }
    }
}
