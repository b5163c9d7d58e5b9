//! Chooses the widget for a setting, and draws those that hold others: groups, choices and lists.

use bevy::prelude::{Color, Vec2, Vec3};
use bevy_egui::egui::{self, Ui};
use motes_core::{
    effect::{MotesLayers, OverLife, Value},
    format::{self, Driven, FieldPath, Form, Quantity, Setting, Step, reference::prose},
    formula::Formula,
    picture::Picture,
    shader::Wgsl,
    vary::CustomAttributes,
};

use super::{
    controls::named,
    editor::{Editor, Field, Role},
};
use crate::draft::Edit;

/// The most items of a list that are shown at a time.
const PAGE: usize = 50;

impl Editor<'_> {
    /// Shows a setting of any type.
    pub(super) fn show(&mut self, ui: &mut Ui, field: &Field, setting: &mut dyn Setting) {
        self.with_error(ui, field, |editor, ui| {
            let is_number = matches!(setting.driven(), Some(Driven::Number | Driven::Value));
            if editor.driver(&field.path).is_some()
                && !(is_number && editor.followed(&field.path).is_some())
            {
                return editor.driven(ui, field, setting);
            }
            editor.dispatch(ui, field, setting);
            // These have their numbers side by side, with no room to edit one that varies.
            if is_number || setting.as_mut::<Vec2>().is_some() || setting.as_mut::<Vec3>().is_some()
            {
                editor.driven_parts(ui, field, setting);
            }
        });
    }

    /// Shows a setting under a name of its own.
    pub fn labelled(
        &mut self,
        ui: &mut Ui,
        path: FieldPath,
        [label, help]: [&str; 2],
        setting: &mut dyn Setting,
    ) {
        let quantity =
            if setting.as_mut::<Color>().is_some() { Quantity::LIGHT } else { Quantity::NUMBER };
        self.show(
            ui,
            &Field { path, label: label.into(), help: help.into(), quantity, role: Role::Fixed },
            setting,
        );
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
            Formula => statements,
            CustomAttributes => attributes,
        }
        match setting.form() {
            Form::Choice(_) => self.choice(ui, field, setting),
            Form::List(_) => self.list(ui, field, setting),
            Form::Group | Form::Tuple | Form::Wrapper(_) => self.group(ui, field, setting),
            Form::Leaf => {
                ui.label(format!("no widget for {}", field.path));
            }
        }
    }

    fn group(&mut self, ui: &mut Ui, field: &Field, group: &mut dyn Setting) {
        let is_big = matches!(group.form(), Form::Wrapper(_));
        let starts_open = match &field.role {
            Role::Named(default) => !group.same(&**default) || self.form.kept.contains(&field.path),
            Role::Item(count) => *count <= 3,
            Role::Fixed => true,
        };
        self.folding(
            ui,
            field,
            group,
            starts_open && !is_big,
            |_, ui, group, open| {
                if !*open && !is_big {
                    summary(ui, &format::write(group, field.quantity));
                }
            },
            |editor, ui, group| editor.group_fields(ui, field, group),
        );
    }

    fn choice(&mut self, ui: &mut Ui, field: &Field, setting: &mut dyn Setting) {
        let mut picked = None;
        self.row(ui, field, setting, |_, ui, setting| {
            let Form::Choice(choice) = setting.form() else { return };
            let (options, chosen) = (choice.options(), choice.chosen().0);
            let menu = egui::ComboBox::from_id_salt("choice").selected_text(chosen).height(400.0);
            let shown = menu.width(ui.available_width()).show_ui(ui, |ui| {
                for (index, (name, help)) in options.iter().enumerate() {
                    let option =
                        ui.selectable_label(*name == chosen, *name).on_hover_text(prose(help));
                    if option.clicked() && *name != chosen {
                        picked = Some(index);
                    }
                }
            });
            named(shown.response, &field.path);
        });
        let Form::Choice(choice) = setting.form() else { return };
        if let Some(index) = picked {
            let old = choice.chosen().1.map(|held| held.boxed());
            choice.choose(index);
            let kept = choice.chosen().1.zip(old).map(|(new, mut old)| {
                self.shared_fields(&field.path.join(Step::Held), &mut *old, new)
            });
            self.set(field, setting);
            return self.edits.extend(kept.into_iter().flatten());
        }

        let options = choice.options();
        let (chosen, Some(held)) = choice.chosen() else { return };
        let help = options.iter().find(|(name, _)| *name == chosen).map(|(_, help)| prose(help));
        let inner = Field { help: help.unwrap_or_default(), ..field.part(Step::Held, "") };
        ui.indent("held", |ui| match held.form() {
            Form::Group => {
                self.group_fields(ui, &inner, held);
                self.show_error(ui, &inner.path);
            }
            _ if chosen == "Model" => self.with_error(ui, &inner, |editor, ui| {
                if let Some(path) = held.as_mut() {
                    editor.model(ui, &inner, path);
                }
            }),
            _ => self.show(ui, &inner, held),
        });
    }

    /// The edits that carry over what is set in one option's group, where another's has a field of the same name and type.
    fn shared_fields(
        &self,
        held: &FieldPath,
        old: &mut dyn Setting,
        new: &mut dyn Setting,
    ) -> Vec<Edit> {
        let (mut edits, mut defaults) = (Vec::new(), old.defaults().into_iter());
        if !matches!((old.form(), new.form()), (Form::Group, Form::Group)) {
            return edits;
        }
        old.visit(&mut |step, quantity, own| {
            let path = held.join(step);
            let is_set = defaults.next().is_some_and(|default| !own.same(&*default))
                || self.follows_within(&path);
            let fits = |other: &mut dyn Setting, quantity| {
                other.assign(own);
                other.same(own) && other.check(quantity).is_ok()
            };
            if is_set && new.at(&[step], fits) == Some(true) {
                edits.push(Edit::Set(
                    path.clone(),
                    self.text_of(&path, own, quantity.unwrap_or(Quantity::NUMBER)),
                ));
            }
        });
        edits
    }

    fn list(&mut self, ui: &mut Ui, field: &Field, list: &mut dyn Setting) {
        let count = if let Form::List(list) = list.form() { list.count() } else { 0 };
        self.folding(
            ui,
            field,
            list,
            count <= 8,
            |editor, ui, list, open| {
                *open |= editor.add_button(ui, field, list, count);
                ui.weak(if count == 1 { "1 item".to_owned() } else { format!("{count} items") });
            },
            |editor, ui, list| editor.items(ui, field, list, count),
        );
    }

    fn items(&mut self, ui: &mut Ui, field: &Field, list: &mut dyn Setting, count: usize) {
        let id = ui.id().with("page");
        let mut first =
            ui.data(|data| data.get_temp(id)).unwrap_or(0).min(count.saturating_sub(PAGE));
        if count > PAGE {
            ui.add(egui::Slider::new(&mut first, 0..=count - PAGE).text("first shown"));
            ui.data_mut(|data| data.insert_temp(id, first));
        }
        list.visit(&mut |step, _, item| {
            if let Step::Index(index) = step
                && (first..first + PAGE).contains(&index)
            {
                self.show(
                    ui,
                    &Field { role: Role::Item(count), ..field.part(step, &index.to_string()) },
                    item,
                );
            }
        });
    }

    /// The button that adds a default item, or a menu of the options if the items are choices.
    /// Returns whether an item was added.
    fn add_button(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        list: &mut dyn Setting,
        count: usize,
    ) -> bool {
        let mut sample = list.fresh();
        if let Form::List(sample) = sample.form() {
            sample.add();
        }
        let before = self.edits.len();
        sample.visit(&mut |_, _, item| {
            let options =
                if let Form::Choice(choice) = item.form() { choice.options() } else { &[] };
            let mut add = |option: Option<usize>| {
                if let (Form::Choice(choice), Some(index)) = (item.form(), option) {
                    choice.choose(index);
                }
                self.edits.push(Edit::Insert(
                    field.path.clone(),
                    count,
                    format::write(item, field.quantity),
                ));
            };
            let button = match options {
                [] => ui.button("Add"),
                _ => {
                    let offer = |ui: &mut Ui| {
                        for (index, (name, help)) in options.iter().enumerate() {
                            if ui.button(*name).on_hover_text(prose(help)).clicked() {
                                add(Some(index));
                            }
                        }
                    };
                    ui.menu_button("Add", offer).response
                }
            };
            if named(button, format_args!("add to {}", field.path)).clicked() && options.is_empty()
            {
                add(None);
            }
        });
        self.edits.len() > before
    }
}

/// The start of a folded group's text, on one line.
fn summary(ui: &mut Ui, text: &str) {
    let text: Vec<&str> = text.trim_start_matches('(').split_whitespace().take(20).collect();
    let text = text.join(" ");
    let text = egui::RichText::new(text.strip_suffix(')').unwrap_or(&text)).weak();
    ui.add(egui::Label::new(text).truncate().selectable(false));
}
