//! Plain curves and gradients over life.

use bevy::prelude::Color;
use bevy_egui::egui::Ui;
use motes_core::{
    effect::OverLife,
    format::{self, Quantity, Setting, Step},
};

use super::{
    controls::named,
    editor::{Editor, Field},
    graph::{Graph, HINT, KeyEdit, Plotted},
};
use crate::draft::Edit;

impl Editor<'_> {
    pub(super) fn curve(&mut self, ui: &mut Ui, field: &Field, keys: &mut OverLife<f32>) {
        self.keyed(ui, field, keys, [1.0, 0.0], |keys, at| keys.sample(at));
    }

    pub(super) fn gradient(&mut self, ui: &mut Ui, field: &Field, keys: &mut OverLife<Color>) {
        let start = [Color::WHITE, Color::srgba(1.0, 1.0, 1.0, 0.0)];
        self.keyed(ui, field, keys, start, |keys, at| keys.sample(at).into());
    }

    /// Shows the row, the graph and the chosen key. `start` holds the values of the first two keys.
    fn keyed<T: Plotted + Setting + Default + PartialEq>(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        keys: &mut OverLife<T>,
        start: [T; 2],
        sample: fn(&OverLife<T>, f32) -> T,
    ) {
        self.row(ui, field, keys, |editor, ui, keys| {
            if !keys.0.is_empty() {
                ui.weak(format!("{} keys", keys.0.len())).on_hover_text(HINT);
                if keys.0[0].1.height().is_some() {
                    editor.enlarge_button(ui, &field.path);
                }
            } else if named(ui.button("Add keys"), format_args!("add to {}", field.path)).clicked()
            {
                editor.set(field, &mut OverLife::linear(start[0], start[1]));
            }
        });
        if keys.0.is_empty() {
            return;
        }
        let id = ui.id().with("chosen");
        let mut chosen = ui.data(|data| data.get_temp(id)).unwrap_or(0);
        ui.indent("keys", |ui| {
            let name = field.path.to_string();
            let graph = Graph {
                name: &name,
                keys: &keys.0,
                sample: &|at| sample(keys, at),
                is_over_life: true,
                height: T::HEIGHT,
                others: &[],
            };
            if let (Some(edit), _) = graph.show(ui, &mut chosen) {
                self.edit_key(field, &keys.0, edit);
            }
            let index = chosen.min(keys.0.len() - 1);
            let key = field.part(Step::Index(index), "");
            let (mut at, mut value) = keys.0[index];
            let at_field = Field {
                quantity: Quantity::FRACTION,
                help: "Where the chosen key is, from 0 to 1.".to_owned(),
                ..key.part(Step::Field("at"), "key at")
            };
            self.show(ui, &at_field, &mut at);
            self.show(ui, &key.part(Step::Field("value"), "key value"), &mut value);
        });
        ui.data_mut(|data| data.insert_temp(id, chosen));
    }

    fn edit_key<T: Plotted + Setting>(
        &mut self,
        field: &Field,
        keys: &[(f32, T)],
        edit: KeyEdit<T>,
    ) {
        let list = field.path.clone();
        match edit {
            KeyEdit::Remove(index) => self.edits.push(Edit::Remove(list, index)),
            KeyEdit::Insert(index, at, mut value) => {
                let value = format::write(&mut value, field.quantity);
                self.edits.push(Edit::Insert(list, index, format!("({at}, {value})")));
            }
            KeyEdit::Move(index, to, height) => {
                let (at, value) = keys[index];
                for (name, old, new) in
                    [("at", Some(at), Some(to)), ("value", value.height(), height)]
                {
                    if let Some(new) = new.filter(|_| new != old) {
                        self.edits.push(Edit::Set(
                            list.join(Step::Index(index)).join(Step::Field(name)),
                            new.to_string(),
                        ));
                    }
                }
            }
        }
    }
}
