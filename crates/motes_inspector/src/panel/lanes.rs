//! A bar for each emitter, whose delay, duration and bursts can be dragged.

use bevy_egui::egui::{self, Rangef, Rect, Sense, Ui, pos2, vec2};
use motes_core::{
    effect::{Effect, Emitter},
    format::{FieldPath, Step},
};

use crate::{
    draft::Edit,
    parts::{PartId, PartKind},
    state::Inspector,
    widgets::named,
};

const ROW: f32 = 14.0;
/// The most repeats of a loop or a burst that are drawn.
const MAX_REPEATS: u32 = 60;

/// How seconds lie along the screen.
#[derive(Clone, Copy)]
pub(super) struct Ruler {
    pub across: Rangef,
    pub span: f32,
    pub now: f32,
}

/// A round number of seconds in which all of an effect can be seen to happen, up to 10.
pub(super) fn span_of(effect: &Effect) -> f32 {
    let end = |it: &Emitter| {
        it.delay
            + emitting(it).min(2.0 * it.lifetime.most()).max(last_burst(it))
            + it.lifetime.most()
    };
    let longest =
        effect.emitters.iter().map(|part| end(&part.emitter)).reduce(f32::max).unwrap_or(10.0);
    [1.0, 2.0, 3.0, 5.0].into_iter().find(|&it| it >= longest).unwrap_or(10.0)
}

/// The seconds for which it emits steadily, or that its loop lasts.
fn emitting(emitter: &Emitter) -> f32 {
    let is_steady = emitter.rate + emitter.per_distance > 0.0
        || emitter.keep_alive.count > 0
        || emitter.drivers.get("rate").is_some();
    if is_steady || emitter.duration.is_finite() { emitter.duration } else { 0.0 }
}

fn last_burst(emitter: &Emitter) -> f32 {
    emitter
        .bursts
        .iter()
        .map(|it| it.time + it.every * it.times.saturating_sub(1) as f32)
        .fold(0.0, f32::max)
}

pub(super) fn show(ui: &mut Ui, ruler: Ruler, inspector: &mut Inspector) {
    let mut selected = inspector.part;
    let Some(document) = inspector.current() else { return };
    let (effect, mut edits) = (document.current.effect(), Vec::new());
    let (names, varying) = (PartKind::Emitter.names(effect), document.current.drivers());
    ui.spacing_mut().item_spacing.y = 0.0;
    let scroll = egui::ScrollArea::vertical()
        .id_salt("lanes")
        .max_height(ui.available_height().min(8.0 * ROW))
        .min_scrolled_height(ROW);
    scroll.auto_shrink([false, true]).show_rows(ui, ROW, names.len(), |ui, rows| {
        for index in rows {
            let (part, (_, area)) = (
                PartId { kind: PartKind::Emitter, index },
                ui.allocate_space(vec2(ui.available_width(), ROW)),
            );
            let is_plain = |path: &FieldPath| varying.iter().all(|(own, _)| own != path);
            let mut lane = Lane {
                ui,
                area,
                ruler,
                part,
                name: &names[index],
                is_plain: &is_plain,
                edits: &mut edits,
                is_touched: false,
            };
            lane.show(&effect.emitters[index].emitter, selected == Some(part));
            if lane.is_touched {
                selected = Some(part);
            }
        }
    });
    if !edits.is_empty() {
        document.edit_during_drag(&edits);
    }
    inspector.part = selected;
}

struct Lane<'a> {
    ui: &'a Ui,
    area: Rect,
    ruler: Ruler,
    part: PartId,
    name: &'a str,
    is_plain: &'a dyn Fn(&FieldPath) -> bool,
    edits: &'a mut Vec<Edit>,
    is_touched: bool,
}

impl Lane<'_> {
    fn x(&self, seconds: f32) -> f32 {
        egui::remap_clamp(seconds, 0.0..=self.ruler.span, self.ruler.across)
    }

    fn stretch(&self, from: f32, to: f32, thickness: f32) -> Rect {
        Rect::from_x_y_ranges(
            self.x(from)..=self.x(to),
            Rangef::point(self.area.center().y).expand(thickness / 2.0),
        )
    }

    fn show(&mut self, emitter: &Emitter, is_selected: bool) {
        let (painter, visuals) = (self.ui.painter().clone(), self.ui.visuals().clone());
        let color = if is_selected { visuals.hyperlink_color } else { visuals.weak_text_color() };
        let title = self.area.with_max_x(self.ruler.across.min - 6.0);
        painter.with_clip_rect(title).text(
            title.left_center(),
            egui::Align2::LEFT_CENTER,
            self.name,
            egui::FontId::proportional(11.0),
            color,
        );
        self.is_touched =
            self.ui.interact(self.area, self.ui.id().with(self.part.index), Sense::CLICK).clicked();
        painter.rect_filled(
            self.stretch(0.0, self.ruler.span, ROW - 2.0),
            2.0,
            visuals.extreme_bg_color,
        );

        // The thin line goes on for as long as its particles live.
        let (start, length) = (emitter.delay, emitting(emitter));
        painter.rect_filled(
            self.stretch(
                start,
                start + length.max(last_burst(emitter)) + emitter.lifetime.most(),
                2.0,
            ),
            0.0,
            color.gamma_multiply(0.5),
        );
        let (loops, period) = (
            if emitter.looping && length.is_finite() { MAX_REPEATS } else { 1 },
            length.min(1e9) + emitter.loop_gap,
        );
        for nth in 0..loops {
            let from = start + nth as f32 * period;
            painter.rect_filled(
                self.stretch(from, from + length, ROW - 5.0),
                2.0,
                color.gamma_multiply(if nth == 0 { 0.6 } else { 0.2 }),
            );
        }

        let (path, whole) = (
            self.part.path(),
            self.stretch(
                start,
                start + length.max(last_burst(emitter)) + emitter.lifetime.most(),
                ROW,
            ),
        );
        self.handle(
            whole.expand2(vec2(4.0, 0.0)),
            "delay",
            path.join(Step::Field("delay")),
            start,
            0.0,
        );
        if length > 0.0 {
            let edge = Rect::from_center_size(
                pos2(self.x(start + length), self.area.center().y),
                vec2(8.0, ROW),
            );
            painter.rect_filled(edge.shrink2(vec2(2.5, 1.5)), 1.0, color);
            self.handle(
                edge,
                "duration",
                path.join(Step::Field("duration")),
                length.min(self.ruler.span - start),
                0.01,
            );
        }
        for (index, burst) in emitter.bursts.iter().enumerate() {
            let center = |nth: u32| {
                pos2(self.x(start + burst.time + nth as f32 * burst.every), self.area.center().y)
            };
            for nth in 0..burst.times.min(MAX_REPEATS) {
                let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)]
                    .map(|it| center(nth) + it * if nth == 0 { 5.5 } else { 3.0 });
                painter.add(egui::Shape::convex_polygon(
                    corners.into(),
                    color,
                    (1.0, visuals.extreme_bg_color),
                ));
            }
            let time =
                path.join(Step::Field("bursts")).join(Step::Index(index)).join(Step::Field("time"));
            self.handle(
                Rect::from_center_size(center(0), vec2(11.0, ROW)),
                &format!("burst {index}"),
                time,
                burst.time,
                0.0,
            );
        }
        if self.ruler.now <= self.ruler.span {
            painter.vline(
                self.x(self.ruler.now),
                self.area.y_range(),
                (1.0, visuals.strong_text_color()),
            );
        }
    }

    /// Seconds that go with the pointer, from what they were when the drag began.
    fn handle(&mut self, area: Rect, what: &str, path: FieldPath, seconds: f32, least: f32) {
        let response = self.ui.interact(
            area,
            self.ui.id().with((self.part.index, what)),
            Sense::CLICK | Sense::DRAG,
        );
        let response = named(response, format_args!("{what} of {}", self.name))
            .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
        self.is_touched |= response.is_pointer_button_down_on() || response.clicked();
        let first = self.ui.data_mut(|data| data.remove_temp(response.id)).unwrap_or(seconds);
        let Some(moved) =
            response.total_drag_delta().filter(|_| response.dragged() && (self.is_plain)(&path))
        else {
            response.on_hover_text(format!("{what}: {seconds} s"));
            return;
        };
        self.ui.data_mut(|data| data.insert_temp(response.id, first));
        let new = (((first + moved.x / self.ruler.across.span() * self.ruler.span) * 100.0)
            .round()
            / 100.0)
            .max(least);
        if new != seconds {
            self.edits.push(Edit::Set(path, new.to_string()));
        }
    }
}
