//! The large curve editor: tangents, presets, labelled axes, and the band between two curves.

use bevy_egui::egui::{self, Align2, FontId, Sense, Ui, vec2};
use motes_core::{
    effect::OverLife,
    format::{FieldPath, Quantity},
    vary::{Curve, Ease, Key, Over, Varying},
};

use super::{
    controls::named,
    editor::Editor,
    graph::{Graph, HINT, Plane, rounded},
};
use crate::draft::Edit;

const HEIGHT: f32 = 210.0;
/// The length of a tangent's handle, in points.
const ARM: f32 = 40.0;

/// Each key's place, its share of the curve's peak, and its slope if it has one.
const PRESETS: [(&str, &[(f32, f32, Option<f32>)]); 7] = [
    ("Level", &[(0.0, 1.0, None), (1.0, 1.0, None)]),
    ("Fall", &[(0.0, 1.0, None), (1.0, 0.0, None)]),
    ("Rise", &[(0.0, 0.0, None), (1.0, 1.0, None)]),
    ("Swell", &[(0.0, 0.0, Some(3.0)), (1.0, 1.0, Some(0.0))]),
    ("Fade", &[(0.0, 1.0, Some(0.0)), (1.0, 0.0, Some(-3.0))]),
    ("Bell", &[(0.0, 0.0, Some(0.0)), (0.5, 1.0, Some(0.0)), (1.0, 0.0, Some(0.0))]),
    ("Pop", &[(0.0, 0.0, Some(15.0)), (0.15, 1.0, Some(0.0)), (1.0, 0.0, Some(-1.0))]),
];

/// It is one curve, or two that each particle is between, or else none.
pub(super) fn curves_of(varying: &mut Varying) -> Vec<&mut Curve> {
    match varying {
        Varying::Curve(curve) => vec![curve],
        Varying::Between(both) => match &mut **both {
            [Varying::Curve(first), Varying::Curve(second)] => vec![first, second],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// The curve that is being edited, and its key.
#[derive(Clone, Copy, Default)]
struct Chosen {
    curve: usize,
    key: usize,
}

impl Editor<'_> {
    pub(super) fn enlarge_button(&mut self, ui: &mut Ui, path: &FieldPath) {
        if named(ui.button("Edit large"), format_args!("enlarge {path}")).clicked() {
            self.form.curve = Some(path.clone());
        }
    }

    /// Returns the area that it covers, if it is open.
    pub fn curve_window(&mut self, context: &egui::Context) -> Option<egui::Rect> {
        let path = self.form.curve.take()?;
        let (plain, quantity) = self.with_setting(&path, |_, setting, quantity| {
            (setting.as_mut::<OverLife<f32>>().cloned(), quantity)
        })?;
        let old = self
            .driver(&path)
            .cloned()
            .or_else(|| Some(Curve::new(plain.clone().filter(|it| !it.0.is_empty())?.0).into()))?;
        let (mut new, mut is_open) = (old.clone(), true);
        curves_of(&mut new).first()?;
        let whole = path.to_string();
        let title = whole.split_once('.').map_or(&*whole, |(_, within)| within);
        let window = egui::Window::new(title.replace('_', " "))
            .id("motes curve".into())
            .open(&mut is_open)
            .collapsible(false);
        let place = egui::pos2((context.content_rect().right() - 1272.0).max(0.0), 200.0);
        let shown = window
            .resizable([true, false])
            .default_width(440.0)
            .default_pos(place)
            .show(context, |ui| contents(ui, &mut new, quantity, plain.is_some()))?;
        if new != old {
            // Straight lines over life are written as the plain list that they are.
            let lines = match &new {
                Varying::Curve(it)
                    if plain.is_some()
                        && **it == Curve::new(it.keys.iter().map(|key| (key.at, key.value))) =>
                {
                    Some(&it.keys)
                }
                _ => None,
            };
            let list = lines.map(|keys| {
                keys.iter()
                    .map(|key| format!("({}, {})", key.at, key.value))
                    .collect::<Vec<_>>()
                    .join(", ")
            });
            self.edits.push(Edit::Set(
                path.clone(),
                list.map_or_else(|| new.to_string(), |it| format!("[{it}]")),
            ));
        }
        self.form.curve = is_open.then_some(path);
        Some(shown.response.rect.expand(4.0))
    }
}

fn contents(ui: &mut Ui, varying: &mut Varying, quantity: Quantity, is_over_life: bool) {
    let id = ui.id().with("chosen");
    let mut chosen: Chosen = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    band_switch(ui, varying, &mut chosen);
    let mut curves = curves_of(varying);
    chosen.curve = chosen.curve.min(curves.len() - 1);
    let curve = curves.remove(chosen.curve);
    let other = curves.pop().map(|it| &*it);
    ui.horizontal(|ui| presets(ui, curve));

    let points =
        |curve: &Curve| curve.keys.iter().map(|key| (key.at, key.value)).collect::<Vec<_>>();
    let (keys, others, shown) =
        (points(curve), other.map(points).unwrap_or_default(), curve.clone());
    let graph = Graph {
        name: "large curve",
        keys: &keys,
        sample: &|at| shown.sample(at),
        is_over_life,
        height: HEIGHT,
        others: &others,
    };
    ui.horizontal(|ui| {
        ui.add_space(34.0);
        let (edit, plane) = graph.show(ui, &mut chosen.key);
        axes(ui, plane, &shown.over, if is_over_life { "×" } else { quantity.unit });
        if let Some(other) = other {
            band(ui, plane, [&shown, other]);
        }
        if let Some(edit) = edit {
            edit.apply(&mut curve.keys, |value, height| *value = height.unwrap_or(*value));
        }
        chosen.key = chosen.key.min(curve.keys.len() - 1);
        let sides = [chosen.key > 0, chosen.key + 1 < curve.keys.len()];
        tangents(ui, plane, &mut curve.keys[chosen.key], sides);
    });
    ui.add_space(16.0);
    ui.horizontal(|ui| key_row(ui, &mut curve.keys[chosen.key]));
    ui.weak(format!("{HINT} Hold Alt to turn one side of a tangent."));
    ui.data_mut(|data| data.insert_temp(id, chosen));
}

fn band_switch(ui: &mut Ui, varying: &mut Varying, chosen: &mut Chosen) {
    ui.horizontal(|ui| {
        let mut has_two = matches!(varying, Varying::Between(_));
        if ui
            .checkbox(&mut has_two, "Between two curves")
            .on_hover_text("Each particle follows a curve of its own, within the band")
            .changed()
        {
            let own = curves_of(varying)
                .into_iter()
                .nth(chosen.curve)
                .cloned()
                .unwrap_or_else(|| Curve::new([(0.0, 1.0)]));
            let halved = |key: &Key<f32>| Key {
                value: key.value / 2.0,
                ease: scaled(key.ease, 0.5),
                ..*key
            };
            let lower = Curve { keys: own.keys.iter().map(halved).collect(), ..own.clone() };
            (*varying, chosen.curve) =
                (if has_two { Varying::between(lower, own) } else { own.into() }, 0);
        }
        for (nth, name) in
            ["First curve", "Second curve"].into_iter().enumerate().filter(|_| has_two)
        {
            ui.selectable_value(&mut chosen.curve, nth, name);
        }
    });
}

fn scaled(ease: Ease, factor: f32) -> Ease {
    if let Ease::Tangents(arriving, leaving) = ease {
        Ease::Tangents(arriving * factor, leaving * factor)
    } else {
        ease
    }
}

/// A preset keeps the curve's peak and its span.
fn presets(ui: &mut Ui, curve: &mut Curve) {
    let peak = Some(curve.keys.iter().map(|key| key.value.abs()).fold(0.0, f32::max))
        .filter(|&it| it > 0.0)
        .unwrap_or(1.0);
    let span = curve.keys.last().map_or(1.0, |key| key.at.max(1.0));
    for (name, keys) in PRESETS {
        if ui.button(name).clicked() {
            let key = |&(at, share, slope): &(f32, f32, Option<f32>)| Key {
                at: at * span,
                value: share * peak,
                ease: slope
                    .map_or_else(Ease::default, |it| scaled(Ease::Tangents(it, it), peak / span)),
            };
            curve.keys = keys.iter().map(key).collect();
        }
    }
}

fn key_row(ui: &mut Ui, key: &mut Key<f32>) {
    ui.label(format!("Key at {}", key.at));
    named(
        ui.add(egui::DragValue::new(&mut key.value).speed(0.01).update_while_editing(false)),
        "large curve value",
    );
    let smooth =
        if let Ease::Tangents(..) = key.ease { key.ease } else { Ease::Tangents(0.0, 0.0) };
    for (name, ease) in [("Straight", Ease::default()), ("Tangents", smooth), ("Step", Ease::Step)]
    {
        ui.selectable_value(&mut key.ease, ease, name);
    }
}

/// Round numbers between two ends.
fn ticks([low, high]: [f32; 2]) -> impl Iterator<Item = f32> {
    let power = 10f32.powi(((high - low) / 4.0).log10().floor() as i32);
    let step = [5.0, 2.5, 2.0]
        .into_iter()
        .map(|it| it * power)
        .find(|it| 4.0 * it <= high - low)
        .unwrap_or(power);
    ((low / step).ceil() as i32..=(high / step + 1e-3).floor() as i32)
        .take(20)
        .map(move |nth| rounded(nth as f32 * step, [0.0, step]))
}

fn axes(ui: &Ui, plane: Plane, over: &Over, unit: &str) {
    let (painter, area, font) = (ui.painter(), plane.area, FontId::proportional(10.5));
    let (color, line) =
        (ui.visuals().weak_text_color(), (1.0, egui::Color32::from_white_alpha(10)));
    for at in ticks(plane.axes[0]) {
        let x = plane.to_screen(at, 0.0).x;
        painter.vline(x, area.y_range(), line);
        painter.text(
            egui::pos2(x, area.bottom() + 7.0),
            Align2::CENTER_TOP,
            at,
            font.clone(),
            color,
        );
    }
    for height in ticks(plane.axes[1]) {
        let y = plane.to_screen(0.0, height).y;
        painter.hline(area.x_range(), y, line);
        painter.text(
            egui::pos2(area.left() - 10.0, y),
            Align2::RIGHT_CENTER,
            height,
            font.clone(),
            color,
        );
    }
    let along = match over {
        Over::Age => "age, s",
        Over::Speed => "speed, u/s",
        Over::Time => "time, s",
        Over::Formula(formula) => formula.text(),
        Over::Usual if unit != "×" => "life, or time in s",
        _ => "life",
    };
    painter.text(
        area.right_bottom() - vec2(8.0, 2.0),
        Align2::RIGHT_BOTTOM,
        along,
        font.clone(),
        color,
    );
    painter.text(area.left_top() + vec2(4.0, 2.0), Align2::LEFT_TOP, unit, font, color);
}

fn band(ui: &Ui, plane: Plane, curves: [&Curve; 2]) {
    let (mut mesh, mut edge, color) =
        (egui::Mesh::default(), Vec::new(), ui.visuals().hyperlink_color);
    for nth in 0..=120 {
        let at = egui::lerp(plane.axes[0][0]..=plane.axes[0][1], nth as f32 / 120.0);
        let ends = curves.map(|curve| plane.area.clamp(plane.to_screen(at, curve.sample(at))));
        ends.into_iter().for_each(|end| mesh.colored_vertex(end, color.gamma_multiply(0.16)));
        mesh.indices
            .extend([0, 1, 2, 1, 2, 3].into_iter().filter(|_| nth > 0).map(|it| 2 * nth + it - 2));
        edge.push(ends[1]);
    }
    ui.painter().add(mesh);
    ui.painter().line(edge, (1.0, color.gamma_multiply(0.5)));
}

/// `sides` says whether the curve goes on before the key, and after it.
fn tangents(ui: &Ui, plane: Plane, key: &mut Key<f32>, sides: [bool; 2]) {
    let Ease::Tangents(arriving, leaving) = key.ease else { return };
    let (center, unit) =
        (plane.to_screen(key.at, key.value), plane.to_screen(1.0, 1.0) - plane.to_screen(0.0, 0.0));
    let both = [("tangent in", -1.0, arriving), ("tangent out", 1.0, leaving)];
    for ((name, side, slope), _) in both.into_iter().zip(sides).filter(|it| it.1) {
        let end = center + (vec2(1.0, slope) * unit).normalized() * side * ARM;
        let handle = named(
            ui.interact(
                egui::Rect::from_center_size(end, vec2(12.0, 12.0)),
                ui.id().with(name),
                Sense::DRAG,
            ),
            name,
        );
        ui.painter().line_segment([center, end], (1.0, ui.visuals().weak_text_color()));
        ui.painter().circle_filled(
            end,
            if handle.hovered() { 4.5 } else { 3.0 },
            ui.visuals().strong_text_color(),
        );
        if let Some(arm) = handle
            .interact_pointer_pos()
            .filter(|_| handle.dragged())
            .map(|at| (at - center) * side)
        {
            let new = rounded((arm.y / unit.y) / (arm.x.max(1.0) / unit.x), plane.axes[1]);
            let turns_both = !ui.input(|it| it.modifiers.alt);
            key.ease = Ease::Tangents(
                if turns_both || side < 0.0 { new } else { arriving },
                if turns_both || side > 0.0 { new } else { leaving },
            );
        }
    }
}
