//! Curves and gradients, with keys that are dragged.

use bevy::prelude::{Color, ColorToPacked, Srgba};
use bevy_egui::egui::{self, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use motes_core::{
    effect::OverLife,
    format::{self, Quantity, Setting, Step},
};

use super::{
    color::swatch,
    controls::named,
    editor::{Editor, Field},
};
use crate::draft::Edit;

const HINT: &str = "Drag a key. Double-click to add one, and right-click one to remove it.";

/// What differs between a curve and a gradient.
trait Graph: Setting + Copy + Default + PartialEq {
    const HEIGHT: f32;

    /// A value for a new key at this point of the graph.
    fn new_at(keys: &OverLife<Self>, at: f32, height: f32) -> Self;

    /// How high its key stands. `None` if keys move only sideways.
    fn height(self) -> Option<f32>;

    /// Paints the graph in `area`. `place` gives the point for a fraction of life and a height.
    fn paint(keys: &OverLife<Self>, ui: &Ui, place: &dyn Fn(f32, f32) -> Pos2, area: Rect);

    /// The colour of a key's handle.
    fn fill(self, ui: &Ui) -> egui::Color32;

    /// Shows the row that edits a key's value.
    fn show_row(&mut self, editor: &mut Editor, ui: &mut Ui, field: &Field);
}

impl Graph for f32 {
    const HEIGHT: f32 = 62.0;

    fn new_at(_: &OverLife<Self>, _: f32, height: f32) -> Self {
        height
    }

    fn height(self) -> Option<f32> {
        Some(self)
    }

    fn paint(keys: &OverLife<Self>, ui: &Ui, place: &dyn Fn(f32, f32) -> Pos2, area: Rect) {
        ui.painter().hline(
            area.x_range(),
            place(0.0, 1.0).y,
            ui.visuals().widgets.noninteractive.bg_stroke,
        );
        let ends = [0.0, 1.0].map(|at| (at, keys.sample(at)));
        let points = [ends[0]].into_iter().chain(keys.0.iter().copied()).chain([ends[1]]);
        let line = points.map(|(at, value)| place(at, value)).collect();
        ui.painter().line(line, Stroke::new(1.5, ui.visuals().hyperlink_color));
    }

    fn fill(self, ui: &Ui) -> egui::Color32 {
        ui.visuals().hyperlink_color
    }

    fn show_row(&mut self, editor: &mut Editor, ui: &mut Ui, field: &Field) {
        editor.real(ui, field, self);
    }
}

impl Graph for Color {
    const HEIGHT: f32 = 34.0;

    fn new_at(keys: &OverLife<Self>, at: f32, _: f32) -> Self {
        let color = Srgba::from(keys.sample(at));
        let is_bright = color.red.max(color.green).max(color.blue) > 1.001;
        if is_bright { color } else { Srgba::from_u8_array(color.to_u8_array()) }.into()
    }

    fn height(self) -> Option<f32> {
        None
    }

    fn paint(keys: &OverLife<Self>, ui: &Ui, _: &dyn Fn(f32, f32) -> Pos2, area: Rect) {
        let mut mesh = egui::Mesh::default();
        // A checkerboard behind the gradient shows its alpha.
        for (column, row) in
            (0..(area.width() / 6.0) as u32).flat_map(|x| (0..3).map(move |y| (x, y)))
        {
            let square = Rect::from_min_size(
                area.min + vec2(column as f32, row as f32) * 6.0,
                vec2(6.0, 6.0),
            );
            mesh.add_colored_rect(
                square,
                egui::Color32::from_gray(if (column + row) % 2 == 0 { 30 } else { 58 }),
            );
        }
        for nth in 0..=96 {
            let (at, first) = (nth as f32 / 96.0, mesh.vertices.len() as u32);
            for y in [area.top(), area.top() + 18.0] {
                mesh.colored_vertex(
                    pos2(egui::lerp(area.x_range(), at), y),
                    swatch(keys.sample(at).into()),
                );
            }
            if nth > 0 {
                mesh.indices.extend([first - 2, first - 1, first, first - 1, first, first + 1]);
            }
        }
        ui.painter().add(Shape::mesh(mesh));
    }

    fn fill(self, _: &Ui) -> egui::Color32 {
        swatch(bevy::color::Alpha::with_alpha(&self, 1.0))
    }

    fn show_row(&mut self, editor: &mut Editor, ui: &mut Ui, field: &Field) {
        editor.color(ui, field, self);
    }
}

fn hundredths(number: f32) -> f32 {
    (number * 100.0).round() / 100.0
}

impl Editor<'_> {
    pub(super) fn curve(&mut self, ui: &mut Ui, field: &Field, keys: &mut OverLife<f32>) {
        self.keyed(ui, field, keys, [1.0, 0.0]);
    }

    pub(super) fn gradient(&mut self, ui: &mut Ui, field: &Field, keys: &mut OverLife<Color>) {
        self.keyed(ui, field, keys, [Color::WHITE, Color::srgba(1.0, 1.0, 1.0, 0.0)]);
    }

    /// Shows the row, the graph and the chosen key. `start` holds the values of the first two keys.
    fn keyed<T: Graph>(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        keys: &mut OverLife<T>,
        start: [T; 2],
    ) {
        self.row(ui, field, keys, |editor, ui, keys| {
            if !keys.0.is_empty() {
                ui.weak(format!("{} keys", keys.0.len())).on_hover_text(HINT);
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
            self.graph(ui, field, keys, &mut chosen);
            let index = chosen.min(keys.0.len() - 1);
            let key = field.part(Step::Index(index), "");
            let (mut at, mut value) = keys.0[index];
            let at_field = Field {
                quantity: Quantity::FRACTION,
                help: "Where the chosen key is, from 0 to 1.".to_owned(),
                ..key.part(Step::Field("at"), "key at")
            };
            self.with_error(ui, &at_field, |editor, ui| editor.real(ui, &at_field, &mut at));
            let value_field = key.part(Step::Field("value"), "key value");
            self.with_error(ui, &value_field, |editor, ui| {
                value.show_row(editor, ui, &value_field)
            });
        });
        ui.data_mut(|data| data.insert_temp(id, chosen));
    }

    fn graph<T: Graph>(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        keys: &OverLife<T>,
        chosen: &mut usize,
    ) {
        let (outer, background) =
            ui.allocate_exact_size(vec2(ui.available_width() - 22.0, T::HEIGHT), Sense::CLICK);
        let background = named(background, &field.path).on_hover_text(HINT);
        let area = outer.shrink2(vec2(6.0, 5.0));

        // The scale holds still during a drag, or the key would run away from the pointer.
        let peak = keys.0.iter().filter_map(|key| key.1.height()).fold(1.0, f32::max);
        let held = ui
            .data(|data| data.get_temp(background.id))
            .filter(|_| ui.input(|it| it.pointer.any_down()));
        let top: f32 = held.unwrap_or(1.25 * peak);
        ui.data_mut(|data| data.insert_temp(background.id, top));
        let place = |at: f32, height: f32| {
            area.lerp_inside([at.clamp(0.0, 1.0), 1.0 - (height / top).clamp(0.0, 1.0)])
        };
        let from_screen = |point: Pos2| {
            let across = (point.x - area.left()) / area.width();
            (
                hundredths(across.clamp(0.0, 1.0)),
                hundredths(((area.bottom() - point.y) / area.height() * top).max(0.0)),
            )
        };
        ui.painter().rect_filled(outer, 3.0, ui.visuals().extreme_bg_color);
        T::paint(keys, ui, &place, area);

        for (index, &(at, value)) in keys.0.iter().enumerate() {
            let center = place(at, value.height().unwrap_or(0.0));
            let key = field.path.join(Step::Index(index));
            let handle = ui.interact(
                Rect::from_center_size(center, vec2(14.0, 14.0)),
                background.id.with(index),
                Sense::CLICK | Sense::DRAG,
            );
            let handle = named(handle, &key);
            if handle.is_pointer_button_down_on() {
                *chosen = index;
            }
            let outline = if index == *chosen {
                ui.visuals().strong_text_color()
            } else {
                ui.visuals().weak_text_color()
            };
            ui.painter().circle(
                center,
                if handle.hovered() { 5.5 } else { 4.5 },
                value.fill(ui),
                Stroke::new(1.5, outline),
            );

            if handle.secondary_clicked() {
                self.edits.push(Edit::Remove(field.path.clone(), index));
            } else if let Some((to, height)) =
                handle.interact_pointer_pos().filter(|_| handle.dragged()).map(from_screen)
            {
                // A key stays between its neighbours.
                let neighbour = |index: Option<usize>| Some(keys.0.get(index?)?.0);
                let to = to
                    .max(neighbour(index.checked_sub(1)).unwrap_or(0.0))
                    .min(neighbour(Some(index + 1)).unwrap_or(1.0));
                for (name, old, new) in [("at", Some(at), to), ("value", value.height(), height)] {
                    if old.is_some_and(|old| old != new) {
                        self.edits.push(Edit::Set(key.join(Step::Field(name)), new.to_string()));
                    }
                }
            }
        }

        if let Some((at, height)) = background
            .interact_pointer_pos()
            .filter(|_| background.double_clicked())
            .map(from_screen)
        {
            *chosen = keys.0.partition_point(|key| key.0 <= at);
            let value = format::write(&mut T::new_at(keys, at, height), field.quantity);
            self.edits.push(Edit::Insert(field.path.clone(), *chosen, format!("({at}, {value})")));
        }
    }
}
