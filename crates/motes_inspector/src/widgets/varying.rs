//! Settings that vary: ranges, curves, gradients and formulas, which can hold each other.

use bevy::prelude::{Color, ColorToComponents};
use bevy_egui::egui::{self, Ui};
use motes_core::{
    effect::OverLife,
    format::{Driven, Quantity, Setting},
    vary::{ColorMix, Curve, Ease, Gradient, Key, Over, Varying},
};

use super::{
    color::color_controls,
    controls::{label, named},
    curve_window::curves_of,
    editor::{Editor, Field},
    graph::{Graph, Plotted},
    slider::{Digits, Slider},
};
use crate::draft::Edit;

/// What something that varies gives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    Color,
}

/// One of each way to vary, by its name, which starts from a plain value.
fn forms(plain: &Varying, kind: Kind) -> Vec<(&'static str, Varying)> {
    let number = if let Varying::Number(number) = *plain { number } else { 1.0 };
    let formula = match plain {
        Varying::Formula(_) => plain.clone(),
        _ => format!("{number} * 1").as_str().into(),
    };
    match kind {
        Kind::Number => vec![
            ("Number", number.into()),
            ("Range", Varying::between(number.min(0.5 * number), number.max(0.5 * number))),
            ("Normal", Varying::Normal(Box::new([number.into(), (0.25 * number.abs()).into()]))),
            ("Curve", Curve::new([(0.0, number), (1.0, number)]).into()),
            ("Formula", formula),
        ],
        Kind::Color => {
            let fade =
                || Gradient::new([(0.0, Color::WHITE), (1.0, Color::srgba(1.0, 1.0, 1.0, 0.0))]);
            vec![
                ("Range", Varying::between(fade(), fade())),
                ("Gradient", fade().into()),
                ("Formula", formula),
            ]
        }
    }
}

/// A menu of named values. It shows `other` for one that is none of them.
fn choose<T: PartialEq>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    options: Vec<(&str, T)>,
    other: &str,
) {
    let shown =
        options.iter().find(|(_, option)| option == value).map_or(other, |it| it.0).to_owned();
    let menu =
        egui::ComboBox::from_id_salt(name).selected_text(shown).height(400.0).show_ui(ui, |ui| {
            for (text, option) in options {
                ui.selectable_value(value, option, text);
            }
        });
    named(menu.response, name);
}

impl Editor<'_> {
    /// The menu that makes a setting vary, or a plain one again.
    pub(super) fn vary_menu(&mut self, ui: &mut Ui, field: &Field, setting: &mut dyn Setting) {
        if self.driver(&field.path).is_some() {
            let text =
                if setting.number().is_some() { "Use a number" } else { "Use a plain value" };
            if ui.button(text).clicked() {
                self.set(field, setting);
            }
        }
        for (name, varying) in starting_points(setting) {
            if ui.button(format!("Vary by a {}", name.to_lowercase())).clicked() {
                self.edits.push(Edit::Set(field.path.clone(), varying.to_string()));
            }
        }
    }

    /// The row of a setting that varies, and below it how.
    pub(super) fn driven(&mut self, ui: &mut Ui, field: &Field, setting: &mut dyn Setting) {
        self.row(ui, field, setting, |editor, ui, setting| {
            let menu = ui.menu_button("varies", |ui| editor.vary_menu(ui, field, setting));
            named(menu.response, format_args!("{} varies", field.path));
            if editor.driver(&field.path).is_some_and(|it| !curves_of(&mut it.clone()).is_empty()) {
                editor.enlarge_button(ui, &field.path);
            }
        });
        let is_color = matches!(setting.driven(), Some(Driven::Color | Driven::Gradient));
        self.edit_driver(ui, field, "", if is_color { Kind::Color } else { Kind::Number });
    }

    /// How each of a setting's own numbers varies, unless it only follows a parameter.
    pub(super) fn driven_parts(&mut self, ui: &mut Ui, field: &Field, setting: &mut dyn Setting) {
        if self.drivers.is_empty() {
            return;
        }
        setting.visit(&mut |step, _, _| {
            let part = field.part(step, "");
            if self.followed(&part.path).is_none() {
                let path = part.path.to_string();
                self.edit_driver(
                    ui,
                    &part,
                    path.rsplit('.').next().unwrap_or_default(),
                    Kind::Number,
                );
            }
        });
    }

    fn edit_driver(&mut self, ui: &mut Ui, field: &Field, text: &str, kind: Kind) {
        let Some(old) = self.driver(&field.path).cloned() else { return };
        let (mut new, name) = (old.clone(), field.path.to_string());
        ui.indent(&name, |ui| self.varying(ui, field, (&name, text), &mut new, kind));
        if new != old {
            self.edits.push(Edit::Set(field.path.clone(), new.to_string()));
        }
    }

    fn line(&self, ui: &mut Ui, text: &str, controls: impl FnOnce(&mut Ui)) {
        ui.horizontal(|ui| {
            label(ui, self.column, text);
            controls(ui);
        });
    }

    fn slider(&self, ui: &mut Ui, name: &str, value: &mut f32, quantity: Quantity) {
        let slider =
            Slider { value: *value, digits: Digits::Any, range: self.range(quantity), quantity };
        *value = slider.show(ui, name, ui.available_width() - 22.0).1.unwrap_or(*value);
    }

    /// Changes `varying` as the user asks. Its widgets' names start with `name`, and its row shows `text`.
    pub(super) fn varying(
        &self,
        ui: &mut Ui,
        field: &Field,
        (name, text): (&str, &str),
        varying: &mut Varying,
        kind: Kind,
    ) {
        self.line(ui, text, |ui| {
            let mut options = forms(varying, kind);
            let is_own = |option: &Varying| {
                std::mem::discriminant(option) == std::mem::discriminant(varying)
            };
            options.iter_mut().filter(|it| is_own(&it.1)).for_each(|it| it.1 = varying.clone());
            choose(ui, &format!("{name} form"), varying, options, "");
            if let Varying::Number(number) = varying {
                self.slider(ui, name, number, field.quantity);
            }
        });
        let ends =
            if matches!(varying, Varying::Normal(_)) { ["mean", "sd"] } else { ["min", "max"] };
        match varying {
            Varying::Formula(formula) => self.formula_box(ui, name, formula, false),
            Varying::Between(both) | Varying::Normal(both) => {
                for (end, text) in both.iter_mut().zip(ends) {
                    ui.indent(text, |ui| {
                        self.varying(ui, field, (&format!("{name}.{text}"), text), end, kind)
                    });
                }
            }
            Varying::Curve(curve) => {
                let shown = curve.clone();
                self.over(ui, name, &mut curve.over);
                self.keys(ui, name, &mut curve.keys, &|at| shown.sample(at), |ui, name, value| {
                    self.slider(ui, name, value, field.quantity)
                });
                let scale = Field {
                    quantity: Quantity::NUMBER,
                    ..field.part(motes_core::format::Step::Held, "")
                };
                ui.push_id("scale", |ui| {
                    self.varying(
                        ui,
                        &scale,
                        (&format!("{name}.scale"), "scale"),
                        &mut curve.scale,
                        Kind::Number,
                    )
                });
            }
            Varying::Gradient(gradient) => {
                let shown = gradient.clone();
                self.over(ui, name, &mut gradient.over);
                self.line(ui, "mix", |ui| {
                    choose(
                        ui,
                        &format!("{name}.mix"),
                        &mut gradient.mix,
                        ColorMix::NAMED.into(),
                        "",
                    )
                });
                self.keys(
                    ui,
                    name,
                    &mut gradient.keys,
                    &|at| shown.sample(at),
                    |ui, name, color| {
                        *color = color_controls(ui, name, *color, field.quantity).unwrap_or(*color);
                    },
                );
            }
            _ => {}
        }
    }

    fn over(&self, ui: &mut Ui, name: &str, over: &mut Over) {
        let formula =
            if let Over::Formula(_) = over { over.clone() } else { Over::Formula("life".into()) };
        let options =
            [("Usual", Over::Usual)].into_iter().chain(Over::NAMED).chain([("Formula", formula)]);
        self.line(ui, "over", |ui| {
            choose(ui, &format!("{name}.over"), over, options.collect(), "")
        });
        if let Over::Formula(formula) = over {
            self.formula_box(ui, &format!("{name}.over formula"), formula, false);
        }
    }

    /// The graph, and the rows of its chosen key.
    fn keys<T: Keyed>(
        &self,
        ui: &mut Ui,
        name: &str,
        keys: &mut Vec<Key<T>>,
        sample: &dyn Fn(f32) -> T,
        value: impl Fn(&mut Ui, &str, &mut T),
    ) {
        let id = ui.id().with("chosen");
        let mut chosen = ui.data(|data| data.get_temp(id)).unwrap_or(0);
        let points: Vec<_> = keys.iter().map(|key| (key.at, key.value)).collect();
        let graph = Graph {
            name,
            keys: &points,
            sample,
            is_over_life: false,
            height: T::HEIGHT,
            others: &[],
        };
        if let (Some(edit), _) = graph.show(ui, &mut chosen) {
            edit.apply(keys, T::raise_to);
        }
        ui.data_mut(|data| data.insert_temp(id, chosen));
        let last = keys.len().saturating_sub(1);
        let Some(key) = keys.get_mut(chosen.min(last)) else { return };
        let along = Quantity {
            usual: (0.0, points.last().map_or(1.0, |it| it.0.max(1.0))),
            ..Quantity::NUMBER
        };
        self.line(ui, "key at", |ui| {
            self.slider(ui, &format!("{name} key at"), &mut key.at, along)
        });
        self.line(ui, "key value", |ui| value(ui, &format!("{name} key value"), &mut key.value));
        let tangents =
            if let Ease::Tangents(..) = key.ease { key.ease } else { Ease::Tangents(0.0, 0.0) };
        let options = key
            .value
            .height()
            .map(|_| ("Tangents", tangents))
            .into_iter()
            .chain(Ease::named())
            .collect();
        let other = key.ease.to_string();
        self.line(ui, "easing", |ui| {
            choose(ui, &format!("{name} easing"), &mut key.ease, options, &other)
        });
        if let Ease::Tangents(arriving, leaving) = &mut key.ease {
            for (text, slope) in [("slope in", arriving), ("slope out", leaving)] {
                self.line(ui, text, |ui| {
                    self.slider(ui, &format!("{name} {text}"), slope, Quantity::NUMBER)
                });
            }
        }
    }
}

/// The value of a key.
trait Keyed: Plotted {
    fn raise_to(&mut self, _height: Option<f32>) {}
}

impl Keyed for Color {}

impl Keyed for f32 {
    fn raise_to(&mut self, height: Option<f32>) {
        *self = height.unwrap_or(*self);
    }
}

/// The ways in which a plain setting can start to vary, each as near to it as can be.
fn starting_points(setting: &mut dyn Setting) -> Vec<(&'static str, Varying)> {
    if let Some(OverLife(keys)) = setting.as_mut::<OverLife<f32>>().filter(|it| !it.0.is_empty()) {
        return vec![
            ("Curve with easings", Curve::new(keys.iter().copied()).into()),
            ("Formula", "1 - life".into()),
        ];
    }
    if let Some(OverLife(keys)) = setting.as_mut::<OverLife<Color>>().filter(|it| !it.0.is_empty())
    {
        return vec![("Gradient with easings", Gradient::new(keys.iter().copied()).into())];
    }
    let mut numbers =
        setting.as_mut::<Color>().map_or(Vec::new(), |it| it.to_srgba().to_f32_array().into());
    setting.visit(&mut |_, _, part| numbers.push(part.number().unwrap_or(0.0)));
    let numbers: Vec<String> =
        numbers.iter().map(|it| format!("{}", (it * 1e3).round() / 1e3)).collect();
    let vector = || Varying::from(format!("vec{}({})", numbers.len(), numbers.join(", ")).as_str());
    match setting.driven() {
        Some(Driven::Vector(_)) => vec![("Formula", vector())],
        Some(Driven::Color) => forms(&vector(), Kind::Color),
        Some(Driven::Gradient) => forms(&"vec4(1, 1, 1, 1 - life)".into(), Kind::Color),
        driven => {
            let plain = setting.number().filter(|it| it.is_finite()).unwrap_or(1.0);
            let is_offered = |name: &str| {
                matches!(name, "Curve" | "Formula")
                    || (name == "Range" && driven == Some(Driven::Number))
            };
            forms(&plain.into(), Kind::Number).into_iter().filter(|it| is_offered(it.0)).collect()
        }
    }
}
