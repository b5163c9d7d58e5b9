//! What each emitter of the selected effect costs.

use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, Ui};
use motes_core::{
    effect::{Backend, Billboard, Emitter, Space},
    particles::Particles,
};
use motes_ecs::{BackendStatus, PoolStep, PoseHistory, Progress};

use crate::{
    instances,
    parts::{PartId, PartKind},
    state::Inspector,
};

/// Of a pool with more particles than this, an even sample is measured.
const SAMPLE: usize = 500;

pub(super) fn show(ui: &mut Ui, inspector: &mut Inspector, world: &mut World) {
    let Some(document) = inspector.current() else { return };
    let (roots, camera) =
        (instances::effect_roots(document.subject, world), instances::first_camera(world));
    let status = roots.first().and_then(|&root| world.get::<BackendStatus>(root));
    let is_on_gpu = status.is_some_and(|it| it.running() == Backend::Gpu);
    egui::ScrollArea::vertical().id_salt("cost").max_height(ui.available_height().min(130.0)).min_scrolled_height(20.0).auto_shrink([false, true]).show(ui, |ui| {
        let small = |ui: &mut Ui, text: String| ui.label(RichText::new(text).size(11.0));
        egui::Grid::new("costs").min_row_height(12.0).min_col_width(64.0).spacing([12.0, 0.0]).show(ui, |ui| {
            for (title, help) in [
                ("emitter", "All instances are summed"),
                ("live", "Particles"),
                ("CPU time", "In one step. It leaves out drawing, and the solver of `mutual` particles"),
                ("overdraw", "How many times its particles' squares cover the view"),
            ] {
                ui.label(RichText::new(title).size(11.0).weak()).on_hover_text(help);
            }
            ui.end_row();
            for (index, name) in PartKind::Emitter.names(document.current.effect()).into_iter().enumerate().take(64) {
                let part = PartId { kind: PartKind::Emitter, index };
                let pools = || roots.iter().filter_map(|&root| world.get_entity(instances::part_entity(root, part, world)?).ok());
                let seconds: f32 = pools().filter_map(|it| it.get::<Progress>()).map(Progress::seconds).sum();
                let covered: f32 = pools().filter_map(|it| overdraw(it, camera.as_ref()?)).sum();
                small(ui, name);
                small(ui, pools().filter_map(|it| it.get()).map(Particles::live).sum::<usize>().to_string());
                small(ui, format!("{:.3} ms", 1e3 * seconds + 0.0));
                small(ui, format!("{}{:.2}×", if is_on_gpu { "about " } else { "" }, covered + 0.0));
                ui.end_row();
            }
        });
        if status.is_some_and(|it| it.wanted() == Backend::Cpu) {
            ui.label(RichText::new("It runs on the CPU, since its back end is Cpu.").size(11.0).weak());
        }
    });
}

/// The GPU's particles are taken to be all at their emitter, at even ages.
fn overdraw(entity: EntityRef, (camera, eye): &(Camera, GlobalTransform)) -> Option<f32> {
    let (pool, step, emitter) =
        (entity.get::<Particles>()?, entity.get::<PoolStep>()?, entity.get::<Emitter>()?);
    let is_drawn = entity.contains::<Billboard>()
        || entity.contains::<motes_core::effect::Solid>()
        || entity.contains::<motes_core::effect::Ribbon>();
    let (view, width) = (
        camera.logical_viewport_rect().filter(|_| is_drawn)?,
        entity.get::<Billboard>().map_or(1.0, |it| it.aspect),
    );
    let share = |center: Vec3, size: f32, life: f32| {
        let [at, above] = [center, center + eye.up() * size * emitter.size_over_life.sample(life)]
            .map(|it| camera.world_to_viewport(eye, it).ok());
        let square = at
            .zip(above)
            .map(|(at, above)| Rect::from_center_size(at, vec2(width, 1.0) * at.distance(above)));
        square.map_or(0.0, |it| it.intersect(view).size().element_product())
            / view.size().element_product()
    };
    let (columns, frame) = (
        pool.columns(),
        if step.space() == Space::Local { step.emitter_transform() } else { default() },
    );
    let shares: Vec<f32> = if pool.is_empty() {
        let origin = entity.get::<PoseHistory>()?.now.point(Vec3::ZERO);
        (0..8u8).map(|nth| share(origin, emitter.size.most(), f32::from(nth) / 7.0)).collect()
    } else {
        let own = |index| {
            share(
                frame * columns.position_of(index),
                columns.size[index] * frame.scale.y,
                columns.age[index] / columns.lifetime[index],
            )
        };
        (0..pool.len()).step_by(pool.len() / SAMPLE + 1).map(own).collect()
    };
    Some(shares.iter().sum::<f32>() / shares.len() as f32 * pool.live() as f32)
}
