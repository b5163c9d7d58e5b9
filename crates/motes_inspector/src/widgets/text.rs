//! Names and paths.

use bevy_egui::egui::{self, Ui};
use motes_core::{
    Edit, Picture, Wgsl,
    setting::{Setting, Step},
};

use super::{Editor, Field, named};
use crate::parts::Kind;

/// A box of text. It returns what was typed when the user leaves it, so half a name is never applied.
pub(crate) fn line(ui: &mut Ui, name: &str, text: &str, width: f32) -> Option<String> {
    let id = ui.id().with(name);
    let mut typed =
        ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| text.to_owned());
    let response = ui
        .add(egui::TextEdit::singleline(&mut typed).id(id.with("box")).desired_width(width - 8.0));
    let response = named(response, name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    let cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (response.lost_focus() && !cancelled && typed != text).then_some(typed)
}

impl Editor<'_> {
    pub(super) fn text(&mut self, ui: &mut Ui, field: &Field, text: &mut String) {
        let effect = self.document.current.effect();
        let names = match field.path.steps() {
            [.., Step::Field("emitter")] => Kind::Emitter.names(effect),
            [.., Step::Field("follow")] => Kind::ALL.map(|kind| kind.names(effect)).concat(),
            [_, Step::Field("pointer"), ..] => {
                effect.parameters.iter().map(|it| it.name.clone()).collect()
            }
            _ => Vec::new(),
        };
        let (shown, offer) = (text.clone(), || names.clone());
        self.text_box(ui, (field, text), &shown, (!names.is_empty()).then_some(&offer));
    }

    pub(super) fn picture(&mut self, ui: &mut Ui, field: &Field, picture: &mut Picture) {
        let unnamed = if picture.rgba().is_empty() { "" } else { "(from code)" };
        let (document, shown) = (self.document, picture.path().unwrap_or(unnamed).to_owned());
        self.text_box(
            ui,
            (field, picture),
            &shown,
            Some(&|| document.choices(&["png", "jpg", "jpeg"])),
        );
    }

    pub(super) fn shader(&mut self, ui: &mut Ui, field: &Field, shader: &mut Wgsl) {
        let unnamed = if shader.source().is_none() { "" } else { "(from code)" };
        let (document, shown) = (self.document, shader.path().unwrap_or(unnamed).to_owned());
        self.text_box(ui, (field, shader), &shown, Some(&|| document.choices(&["wgsl"])));
    }

    /// A box of text, with a menu of what it could say.
    fn text_box<S: Setting>(
        &mut self,
        ui: &mut Ui,
        (field, setting): (&Field, &mut S),
        shown: &str,
        offer: Option<&dyn Fn() -> Vec<String>>,
    ) {
        self.row(ui, field, setting, |editor, ui, _| {
            let width = ui.available_width() - offer.map_or(0.0, |_| 26.0);
            let mut new = line(ui, &field.path.to_string(), shown, width);
            if let Some(offer) = offer {
                // A search of the disk is made once for each opening of the menu.
                let id = ui.id().with("offered");
                let known = ui.data_mut(|data| data.remove_temp::<Vec<String>>(id));
                let menu = ui.menu_button("⏷", |ui| {
                    let choices = known.unwrap_or_else(offer);
                    egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                        for choice in &choices {
                            ui.button(choice).clicked().then(|| new = Some(choice.clone()));
                        }
                    });
                    if choices.is_empty() {
                        ui.weak("The asset folder has none. Drop one on the window.");
                    }
                    ui.data_mut(|data| data.insert_temp(id, choices));
                });
                named(menu.response, format_args!("choose {}", field.path));
            }
            editor.edits.extend(new.map(|new| Edit::Set(field.path.clone(), format!("{new:?}"))));
        });
    }
}
