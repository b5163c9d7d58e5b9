//! Names and paths.

use bevy_egui::egui::{self, Ui};
use motes_core::{
    format::TEXTURE_EXTENSIONS,
    format::{Setting, Step},
    picture::Picture,
    shader::Wgsl,
};

use super::{
    controls::{named, text_line},
    editor::{Editor, Field},
    pickers::{self, SceneNames},
};
use crate::{draft::Edit, parts::PartKind};

impl Editor<'_> {
    pub(super) fn text(&mut self, ui: &mut Ui, field: &Field, text: &mut String) {
        use Step::{Field as Named, Index};
        let (document, SceneNames { bones, meshes }) =
            (self.document, std::mem::take(&mut self.scene));
        let effect = document.current.effect();
        let suggest: Option<&dyn Fn() -> Vec<String>> = match field.path.steps() {
            [.., Named("emitter")] => Some(&|| PartKind::Emitter.names(effect)),
            [.., Named("follow" | "target" | "stretch_to")] => Some(&|| {
                [PartKind::ALL.map(|kind| kind.names(effect)).concat(), bones.clone()].concat()
            }),
            [.., Named("bone" | "root")] => Some(&|| bones.clone()),
            [.., Named("mesh" | "proxy")] | [.., Named("meshes"), Index(_)] => {
                Some(&|| meshes.clone())
            }
            [.., Named("model"), Named("path")] => Some(&|| pickers::models(document, false)),
            [.., Named("clip")] => Some(&|| pickers::clips(document)),
            [_, Named("pointer"), ..] => {
                Some(&|| effect.parameters.iter().map(|it| it.name.clone()).collect())
            }
            _ => None,
        };
        let shown = text.clone();
        self.text_box(ui, field, text, &shown, suggest);
        self.scene = SceneNames { bones, meshes };
    }

    pub(super) fn model(&mut self, ui: &mut Ui, field: &Field, path: &mut String) {
        let (document, shown) = (self.document, path.clone());
        self.text_box(ui, field, path, &shown, Some(&|| pickers::models(document, true)));
    }

    pub(super) fn picture(&mut self, ui: &mut Ui, field: &Field, picture: &mut Picture) {
        let unnamed = if picture.rgba().is_empty() { "" } else { "(from code)" };
        let (document, shown) = (self.document, picture.path().unwrap_or(unnamed).to_owned());
        self.text_box(
            ui,
            field,
            picture,
            &shown,
            Some(&|| {
                document
                    .available_files(&[&["png", "jpg", "jpeg"], &TEXTURE_EXTENSIONS[..]].concat())
            }),
        );
    }

    pub(super) fn shader(&mut self, ui: &mut Ui, field: &Field, shader: &mut Wgsl) {
        let unnamed = if shader.source().is_none() { "" } else { "(from code)" };
        let (document, shown) = (self.document, shader.path().unwrap_or(unnamed).to_owned());
        self.text_box(ui, field, shader, &shown, Some(&|| document.available_files(&["wgsl"])));
    }

    /// A row with a text box, and a menu of values if there is a function to `suggest` them.
    fn text_box<S: Setting>(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        setting: &mut S,
        shown: &str,
        suggest: Option<&dyn Fn() -> Vec<String>>,
    ) {
        self.row(ui, field, setting, |editor, ui, _| {
            let width = ui.available_width() - suggest.map_or(0.0, |_| 26.0);
            let mut new = text_line(ui, &field.path.to_string(), shown, width);
            if let Some(suggest) = suggest {
                // A search of the disk is made once for each opening of the menu.
                let id = ui.id().with("offered");
                let known = ui.data_mut(|data| data.remove_temp::<Vec<String>>(id));
                let menu = ui.menu_button("⏷", |ui| {
                    let choices = known.unwrap_or_else(suggest);
                    egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                        for choice in &choices {
                            if ui.button(choice).clicked() {
                                new = Some(choice.clone());
                            }
                        }
                    });
                    if choices.is_empty() {
                        ui.weak("There are none to choose from.");
                    }
                    ui.data_mut(|data| data.insert_temp(id, choices));
                });
                named(menu.response, format_args!("choose {}", field.path));
            }
            editor.edits.extend(new.map(|new| Edit::Set(field.path.clone(), format!("{new:?}"))));
        });
    }
}
