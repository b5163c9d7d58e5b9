//! The graph of a curve or a gradient, with keys that are dragged.

use bevy::prelude::{Color, ColorToPacked, Srgba};
use bevy_egui::egui::{self, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use motes_core::vary::Key;

use super::{color::swatch, controls::named};

pub(super) const HINT: &str =
    "Drag a key. Double-click to add one, and right-click one to remove it.";

/// What differs between a curve and a gradient.
pub(super) trait Plotted: Copy {
    const HEIGHT: f32;

    /// A value for a new key, where the graph has this one and the pointer is so high.
    fn for_new_key(self, height: f32) -> Self;

    /// How high its key stands. `None` if keys move only sideways.
    fn height(self) -> Option<f32>;

    /// Paints the graph in `area`. `sample` takes a fraction of the way across, and `y_of` a height.
    fn paint(sample: &dyn Fn(f32) -> Self, ui: &Ui, y_of: &dyn Fn(f32) -> f32, area: Rect);

    /// The colour of a key's handle.
    fn fill(self, ui: &Ui) -> egui::Color32;
}

impl Plotted for f32 {
    const HEIGHT: f32 = 62.0;

    fn for_new_key(self, height: f32) -> Self {
        height
    }

    fn height(self) -> Option<f32> {
        Some(self)
    }

    fn paint(sample: &dyn Fn(f32) -> Self, ui: &Ui, y_of: &dyn Fn(f32) -> f32, area: Rect) {
        for level in [0.0, 1.0] {
            ui.painter().hline(
                area.x_range(),
                y_of(level),
                ui.visuals().widgets.noninteractive.bg_stroke,
            );
        }
        let across = (0..=200).map(|nth| nth as f32 / 200.0);
        let line =
            across.map(|at| pos2(egui::lerp(area.x_range(), at), y_of(sample(at)))).collect();
        ui.painter().line(line, Stroke::new(1.5, ui.visuals().hyperlink_color));
    }

    fn fill(self, ui: &Ui) -> egui::Color32 {
        ui.visuals().hyperlink_color
    }
}

impl Plotted for Color {
    const HEIGHT: f32 = 34.0;

    fn for_new_key(self, _: f32) -> Self {
        let color = Srgba::from(self);
        let is_bright = color.red.max(color.green).max(color.blue) > 1.001;
        if is_bright { color } else { Srgba::from_u8_array(color.to_u8_array()) }.into()
    }

    fn height(self) -> Option<f32> {
        None
    }

    fn paint(sample: &dyn Fn(f32) -> Self, ui: &Ui, _: &dyn Fn(f32) -> f32, area: Rect) {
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
                mesh.colored_vertex(pos2(egui::lerp(area.x_range(), at), y), swatch(sample(at)));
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
}

impl<T> KeyEdit<T> {
    /// `raise` gives a value a new height.
    pub fn apply(self, keys: &mut Vec<Key<T>>, raise: impl FnOnce(&mut T, Option<f32>)) {
        match self {
            Self::Remove(index) if keys.len() > 1 => _ = keys.remove(index),
            Self::Remove(_) => {}
            Self::Insert(index, at, value) => keys.insert(index, (at, value).into()),
            Self::Move(index, at, height) => {
                keys[index].at = at;
                raise(&mut keys[index].value, height);
            }
        }
    }
}

/// What the user has done to the key with an index.
pub(super) enum KeyEdit<T> {
    /// It is now at this place, and at this height if it has one.
    Move(usize, f32, Option<f32>),
    Remove(usize),
    Insert(usize, f32, T),
}

pub(super) struct Graph<'a, T> {
    pub name: &'a str,
    pub keys: &'a [(f32, T)],
    pub sample: &'a dyn Fn(f32) -> T,
    /// Whether it stands along a fraction, and has no negative values.
    pub is_over_life: bool,
    pub height: f32,
    /// The keys of another curve, which its axes must also hold.
    pub others: &'a [(f32, T)],
}

/// Where a graph was drawn.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub area: Rect,
    /// The ends of its two axes.
    pub axes: [[f32; 2]; 2],
}

impl Plane {
    pub fn to_screen(self, at: f32, height: f32) -> Pos2 {
        let [[left, right], [bottom, top]] = self.axes;
        pos2(
            egui::remap(at, left..=right, self.area.x_range()),
            egui::remap(height, bottom..=top, self.area.bottom()..=self.area.top()),
        )
    }
}

/// Rounds to a hundredth of a range, or finer.
pub(super) fn rounded(number: f32, [low, high]: [f32; 2]) -> f32 {
    let steps = 10f32.powi(2 - (high - low).log10().floor() as i32);
    (number * steps).round() / steps
}

impl<T: Plotted> Graph<'_, T> {
    /// The ends of its two axes.
    fn axes(&self) -> [[f32; 2]; 2] {
        let ends = |[low, high]: [f32; 2], number: f32| [low.min(number), high.max(number)];
        let across = self.keys.iter().chain(self.others).map(|key| key.0).fold([0.0, 1.0], ends);
        let up = self
            .keys
            .iter()
            .chain(self.others)
            .filter_map(|key| key.1.height())
            .fold([0.0, 1.0], ends);
        [if self.is_over_life { [0.0, 1.0] } else { across }, up.map(|end| 1.25 * end)]
    }

    pub fn show(&self, ui: &mut Ui, chosen: &mut usize) -> (Option<KeyEdit<T>>, Plane) {
        let (outer, background) =
            ui.allocate_exact_size(vec2(ui.available_width() - 22.0, self.height), Sense::CLICK);
        let background = named(background, self.name).on_hover_text(HINT);
        let area = outer.shrink2(vec2(6.0, 5.0));

        // The axes hold still during a drag, or the key would run away from the pointer.
        let held = ui
            .data(|data| data.get_temp(background.id))
            .filter(|_| ui.input(|it| it.pointer.any_down()));
        let axes @ [across @ [left, right], up @ [bottom, top]] =
            held.unwrap_or_else(|| self.axes());
        ui.data_mut(|data| data.insert_temp(background.id, axes));
        let y_of =
            |height: f32| egui::remap_clamp(height, bottom..=top, area.bottom()..=area.top());
        let from_screen = |point: Pos2| {
            let at = egui::remap_clamp(point.x, area.x_range(), left..=right);
            let height = egui::remap(point.y, area.bottom()..=area.top(), bottom..=top);
            (
                rounded(at, across),
                rounded(if self.is_over_life { height.max(0.0) } else { height }, up),
            )
        };
        ui.painter().rect_filled(outer, 3.0, ui.visuals().extreme_bg_color);
        T::paint(&|t| (self.sample)(egui::lerp(left..=right, t)), ui, &y_of, area);

        let mut edit = None;
        for (index, &(at, value)) in self.keys.iter().enumerate() {
            let center = pos2(
                egui::remap_clamp(at, left..=right, area.x_range()),
                y_of(value.height().unwrap_or(0.0)),
            );
            let square = Rect::from_center_size(center, vec2(14.0, 14.0));
            let handle = ui.interact(square, background.id.with(index), Sense::CLICK | Sense::DRAG);
            let handle = named(handle, format_args!("{}[{index}]", self.name));
            if handle.is_pointer_button_down_on() || handle.clicked() {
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
                edit = Some(KeyEdit::Remove(index));
            } else if let Some((to, height)) =
                handle.interact_pointer_pos().filter(|_| handle.dragged()).map(from_screen)
            {
                // A key stays between its neighbours.
                let neighbour = |index: Option<usize>| Some(self.keys.get(index?)?.0);
                let to = to
                    .max(neighbour(index.checked_sub(1)).unwrap_or(left))
                    .min(neighbour(Some(index + 1)).unwrap_or(right));
                edit = Some(KeyEdit::Move(index, to, value.height().map(|_| height)));
            }
        }
        if let Some((at, height)) = background
            .interact_pointer_pos()
            .filter(|_| background.double_clicked())
            .map(from_screen)
        {
            *chosen = self.keys.partition_point(|key| key.0 <= at);
            edit = Some(KeyEdit::Insert(*chosen, at, (self.sample)(at).for_new_key(height)));
        }
        (edit, Plane { area, axes })
    }
}
