//! Numbers: sliders, vectors, random values, and the parameters that they follow.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Ui};
use motes_core::{
    effect::{MotesLayers, ParameterKind, Value},
    format::{Quantity, Setting, Step},
};

use super::{
    controls::named,
    editor::{Editor, Field},
    slider::{Digits, MAX_BOX_WIDTH, Slider},
};
use crate::{draft::Edit, parts::unique_name};

impl Editor<'_> {
    /// The ends of a slider, scaled to the size of the world's unit.
    pub(super) fn range(&self, quantity: Quantity) -> RangeInclusive<f32> {
        let scale = match quantity.unit {
            "1/u" => 1.0 / self.scale,
            unit if unit.starts_with('u') => self.scale,
            _ => 1.0,
        };
        (quantity.usual.0 * scale).max(quantity.min)..=(quantity.usual.1 * scale).min(quantity.max)
    }

    /// One number, or the parameter that it follows.
    pub(super) fn number(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        value: f32,
        digits: Digits,
        width: f32,
    ) {
        let (name, range) = (field.path.to_string(), self.range(field.quantity));
        let size = [width, ui.spacing().interact_size.y];
        let mut new = None;
        if self.driver(&field.path).is_some() {
            let text =
                self.followed(&field.path).map_or("varies".into(), |name| format!("🔗 {name}"));
            let text = egui::RichText::new(text).color(ui.visuals().hyperlink_color);
            let chip = named(ui.add_sized(size, egui::Button::new(text).truncate()), name);
            egui::Popup::menu(&chip).show(|ui| self.number_menu(ui, field, value));
        } else if let Some(word) = field.quantity.endless.filter(|_| value.is_infinite()) {
            let button = named(ui.add_sized(size, egui::Button::new(word)), name);
            if button.on_hover_text("Click to give it a limit").clicked() {
                new = Some(*range.end());
            }
        } else {
            let endless = field.quantity.endless.filter(|_| width > MAX_BOX_WIDTH);
            let width = width - endless.map_or(0.0, |_| 18.0);
            let slider = Slider { value, digits, range, quantity: field.quantity };
            let (response, given) = slider.show(ui, &name, width);
            new = given;
            response.context_menu(|ui| self.number_menu(ui, field, value));
            if let Some(word) = endless {
                let button = ui.add(egui::Button::new("∞").frame(false)).on_hover_text(word);
                if named(button, format_args!("{name} endless")).clicked() {
                    new = Some(f32::INFINITY);
                }
            }
        }
        if let Some(mut new) = new {
            self.set(field, &mut new);
        }
    }

    /// The menu that makes a number vary or follow a parameter, or stop doing so.
    fn number_menu(&mut self, ui: &mut Ui, field: &Field, mut value: f32) {
        self.vary_menu(ui, field, &mut value);
        let Some(draft) = self.document.current.draft() else { return };
        ui.separator();
        let all = &draft.effect().parameters;
        let names: Vec<String> = all.iter().map(|it| it.name.clone()).collect();
        let follow = |name: &str| Edit::Set(field.path.clone(), format!("{name:?}"));
        for name in all.iter().filter(|it| it.kind == ParameterKind::Number).map(|it| &it.name) {
            if ui.button(format!("Follow \"{name}\"")).clicked() {
                self.edits.push(follow(name));
            }
        }
        if ui.button("Make it a parameter").clicked() {
            // The parameter is named after the nearest field that is more than a component.
            let own = field.path.steps().iter().rev().find_map(|step| match step {
                Step::Field(name)
                    if !["x", "y", "z", "min", "max", "mean", "sd", "value"].contains(name) =>
                {
                    Some(*name)
                }
                _ => None,
            });
            let name = unique_name(own.unwrap_or("parameter"), &names);
            let low = (2.0 * value).min(0.0);
            let high = if value == 0.0 { 1.0 } else { (2.0 * value).max(0.0) };
            let [low, high] =
                [low, high].map(|end| end.clamp(field.quantity.min, field.quantity.max));
            let entry = format!("{name:?}: (value: {value}, range: ({low}, {high}))");
            self.edits.extend([
                Edit::Insert([Step::Field("parameters")].into(), names.len(), entry),
                follow(&name),
            ]);
        }
    }

    pub(super) fn real(&mut self, ui: &mut Ui, field: &Field, value: &mut f32) {
        self.row(ui, field, value, |editor, ui, value| {
            editor.number(ui, field, *value, Digits::Any, ui.available_width())
        });
    }

    pub(super) fn whole(&mut self, ui: &mut Ui, field: &Field, value: &mut u32) {
        self.row(ui, field, value, |editor, ui, value| {
            editor.number(ui, field, *value as f32, Digits::Whole, ui.available_width());
        });
    }

    pub(super) fn switch(&mut self, ui: &mut Ui, field: &Field, value: &mut bool) {
        self.row(ui, field, value, |editor, ui, value| {
            if named(ui.checkbox(value, ""), &field.path).changed() {
                editor.set(field, value);
            }
        });
    }

    pub(super) fn vector<V: Setting>(&mut self, ui: &mut Ui, field: &Field, vector: &mut V) {
        self.row(ui, field, vector, |editor, ui, vector| editor.side_by_side(ui, field, vector));
    }

    /// A box for each of a setting's numbers.
    fn side_by_side(&mut self, ui: &mut Ui, field: &Field, setting: &mut dyn Setting) {
        let mut numbers = Vec::new();
        setting.visit(&mut |step, own, part| {
            if let Some(number) = part.as_mut::<f32>() {
                numbers.push((step, own, *number));
            }
        });
        let gap = ui.spacing().item_spacing.x;
        let width = ((ui.available_width() + gap) / numbers.len() as f32 - gap).min(MAX_BOX_WIDTH);
        for (step, own, value) in numbers {
            let quantity = Quantity { endless: None, ..own.unwrap_or(field.quantity) };
            self.number(ui, &Field { quantity, ..field.part(step, "") }, value, Digits::Any, width);
        }
    }

    pub(super) fn value(&mut self, ui: &mut Ui, field: &Field, value: &mut Value) {
        self.row(ui, field, value, |editor, ui, value| {
            let (sign, middle, spread) = match *value {
                Value::Uniform { min, max } => ("↔", min.midpoint(max), (max - min) / 2.0),
                Value::Normal { mean, sd } => ("±", mean, sd),
                Value::Constant(own) if own.is_finite() => ("=", own, own.abs() / 4.0),
                _ => ("=", 1.0, 0.25),
            };
            let round = |number: f32| format!("{number:.3e}").parse().unwrap_or(number);
            let menu = ui.menu_button(egui::RichText::new(sign).monospace(), |ui| {
                for (name, mut new) in [
                    ("The same for all", Value::Constant(round(middle))),
                    (
                        "Anywhere in a range",
                        (round(middle - spread)..round(middle + spread)).into(),
                    ),
                    (
                        "Mean and standard deviation",
                        Value::Normal { mean: round(middle), sd: round(spread) },
                    ),
                ] {
                    let chosen = std::mem::discriminant(value) == std::mem::discriminant(&new);
                    if ui.selectable_label(chosen, name).clicked() && !chosen {
                        editor.set(field, &mut new);
                    }
                }
                editor.vary_menu(ui, field, &mut Value::Constant(round(middle)));
            });
            named(menu.response, format_args!("{} spread", field.path))
                .on_hover_text("How it varies from particle to particle");
            match *value {
                Value::Constant(own) => {
                    editor.number(ui, field, own, Digits::Any, ui.available_width())
                }
                _ => editor.side_by_side(ui, field, value),
            }
        });
    }

    pub(super) fn layers(&mut self, ui: &mut Ui, field: &Field, layers: &mut MotesLayers) {
        self.row(ui, field, layers, |editor, ui, layers| {
            let is_on = |layer: u32| layers.intersects(MotesLayers::layer(layer));
            let grid = |ui: &mut Ui| {
                for layer in 0..u32::BITS {
                    if ui.selectable_label(is_on(layer), layer.to_string()).clicked() {
                        let kept = (0..u32::BITS).filter(|&other| is_on(other) != (other == layer));
                        editor.set(field, &mut kept.fold(MotesLayers::NONE, MotesLayers::with));
                    }
                    if layer % 8 == 7 {
                        ui.end_row();
                    }
                }
            };
            let menu = egui::ComboBox::from_id_salt("layers")
                .selected_text(layers.spell().unwrap_or_default());
            let menu =
                menu.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).truncate();
            let shown = menu
                .width(ui.available_width())
                .show_ui(ui, |ui| egui::Grid::new("all").min_col_width(22.0).show(ui, grid));
            named(shown.response, &field.path);
        });
    }
}
