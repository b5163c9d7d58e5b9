//! What the pointer does in the view.

use bevy_egui::egui::{self, Ui};
use motes_core::effect::ClothShape;

use crate::{
    parts::PartKind,
    state::{GizmoMode, Inspector, Stroke, Tool},
    widgets::named,
};

/// They are for a selected part's handles.
pub(super) fn are_wanted(inspector: &Inspector) -> bool {
    inspector.part.is_some() && inspector.gizmos != GizmoMode::Off
}

pub(super) fn show(ui: &mut Ui, inspector: &mut Inspector) {
    let cloth = inspector.part.filter(|part| part.kind == PartKind::Cloth);
    let shape = cloth
        .zip(inspector.current())
        .and_then(|(part, it)| it.current.effect().cloths.get(part.index))
        .map(|it| &it.cloth.shape);
    let (is_worn, can_paint) = (
        matches!(shape, Some(ClothShape::Character(_))),
        shape.is_some_and(|it| !matches!(it, ClothShape::Bones(_))),
    );
    let tools = &mut inspector.tools;
    if tools.tool == Tool::Paint && !can_paint {
        tools.tool = Tool::Move;
    }
    ui.selectable_value(&mut tools.tool, Tool::Move, "Move").on_hover_text("W");
    ui.selectable_value(&mut tools.tool, Tool::Turn, "Turn").on_hover_text("E");
    if can_paint {
        ui.selectable_value(&mut tools.tool, Tool::Paint, "Paint");
    }
    ui.separator();
    if tools.tool != Tool::Paint {
        ui.checkbox(&mut tools.snaps, "Snap")
            .on_hover_text("To round lengths, and to 15°. Ctrl does the opposite");
        return;
    }
    for stroke in [Stroke::Pin, Stroke::Limit, Stroke::Erase]
        .into_iter()
        .filter(|&it| is_worn || it != Stroke::Limit)
    {
        ui.selectable_value(&mut tools.stroke, stroke, format!("{stroke:?}"));
    }
    named(
        ui.add(egui::DragValue::new(&mut tools.brush_radius).range(4.0..=200.0).prefix("brush ")),
        "brush size",
    );
    if tools.stroke == Stroke::Limit && is_worn {
        let distance = egui::DragValue::new(&mut tools.distance)
            .range(0.0..=1.0)
            .speed(0.005)
            .max_decimals(2)
            .prefix("distance ");
        named(ui.add(distance), "brush distance")
            .on_hover_text("How far the cloth may go there, as a fraction of its length");
    }
}
