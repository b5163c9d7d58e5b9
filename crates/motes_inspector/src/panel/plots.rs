//! Plots of the particle count and the stage times of all effects, over the last frames.

use bevy::prelude::*;
use bevy_egui::egui::{Color32, RichText, Ui};
use egui_plot::{Line, Plot, PlotPoints};
use motes_render::DrawStats;

use crate::state::{FrameStats, Inspector, StatsHistory};

const STAGES: [(&str, Color32); 6] = [
    ("spawn", Color32::from_rgb(240, 190, 80)),
    ("force", Color32::from_rgb(240, 120, 90)),
    ("integrate", Color32::from_rgb(110, 180, 250)),
    ("collide", Color32::from_rgb(120, 210, 130)),
    ("age", Color32::from_rgb(200, 140, 240)),
    ("despawn", Color32::from_rgb(170, 175, 185)),
];

pub(super) fn show(ui: &mut Ui, inspector: &Inspector, world: &World, height: f32) {
    let history = &inspector.stats;
    let accent = ui.visuals().hyperlink_color;
    let FrameStats { live, dropped, stages } = history.latest();
    let draw_calls = world.get_resource::<DrawStats>().map_or(0, |stats| stats.draw_calls);
    let line = |name: &str, value: &dyn Fn(&FrameStats) -> f64| {
        let points = history
            .frames
            .iter()
            .rev()
            .zip(0..)
            .map(|(sample, ago)| [-f64::from(ago), value(sample)]);
        Line::new(name, points.collect::<PlotPoints>())
    };
    let counts = |ui: &mut Ui| {
        let text = format!("live {live}  ·  dropped {dropped}  ·  draw calls {draw_calls}");
        ui.horizontal(|ui| ui.label(RichText::new(text).size(11.0)));
        plot(
            ui,
            "live",
            height,
            vec![line("live", &|it| it.live as f64).color(accent).fill(0.0_f32)],
        );
    };
    let times = |ui: &mut Ui| {
        ui.horizontal(|ui| {
            ui.label(RichText::new(format!("{:.2} ms", stages.iter().sum::<f64>())).size(11.0));
            for ((name, color), time) in STAGES.into_iter().zip(stages) {
                ui.label(RichText::new(name).size(11.0).color(color))
                    .on_hover_text(format!("{time:.3} ms a frame"));
            }
        });
        let lines = STAGES
            .iter()
            .enumerate()
            .map(|(stage, &(name, color))| line(name, &|frame| frame.stages[stage]).color(color));
        plot(ui, "stages", height, lines.collect());
    };
    if ui.available_width() > 600.0 {
        ui.columns_const(|[left, right]| {
            counts(left);
            times(right);
        });
    } else {
        counts(ui);
        times(ui);
    }
}

fn plot(ui: &mut Ui, name: &str, height: f32, lines: Vec<Line>) {
    Plot::new(name)
        .height(height.max(20.0))
        .min_size([20.0, 20.0].into())
        .include_x(-(StatsHistory::LENGTH as f64))
        .include_y(0.0)
        .show_axes(false)
        .show_grid(false)
        .show_x(false)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show(ui, |plot| {
            for line in lines {
                plot.line(line);
            }
        });
}
