//! Arranges the panels, and records which input they capture.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, PrimaryEguiContext,
    egui::{self, Ui},
};
use motes_core::effect::preview::Viewpoint;

use super::{actions, cost, dialogs, lanes, parameters, plots, toolbar, tools, transport, tree};
use crate::{
    document::Document,
    gizmos::{self, Pointer},
    instances,
    state::{Inspector, InspectorLayout},
    widgets::{self, Editor, SceneNames, heading},
};

// These sizes are in egui's points.
const WIDTH: f32 = 372.0;
const BAR_HEIGHT: f32 = 150.0;
const MARGIN: f32 = 8.0;

/// Draws the whole inspector as one column, in a panel of your own. Set
/// [`InspectorLayout::Embedded`], and call this from an exclusive system in `EguiPrimaryContextPass`.
pub fn inspector_ui(ui: &mut Ui, world: &mut World) {
    world.try_resource_scope(|world, mut inspector: Mut<Inspector>| {
        let area = ui
            .scope(|ui| column(ui, &mut inspector, world, TransportPlace::InColumn))
            .response
            .rect;
        finish_pass(ui.ctx(), &mut inspector, world, &[area.intersect(ui.clip_rect())]);
    });
}

/// The system that draws the panels, unless the app embeds them.
pub(crate) fn show(world: &mut World) {
    let mut contexts = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    let Ok(context) = contexts.single_mut(world).map(|mut context| context.get_mut().clone())
    else {
        return;
    };
    world.resource_scope(|world, inspector: Mut<Inspector>| {
        let inspector = inspector.into_inner();
        inspector.capture.scene = None;
        let areas = match inspector.layout {
            InspectorLayout::Embedded if inspector.capture.frames_since_drawn == 0 => return,
            InspectorLayout::Floating if inspector.open => floating(&context, inspector, world),
            InspectorLayout::Docked { left } if inspector.open => {
                docked(&context, left, inspector, world)
            }
            _ => Vec::new(),
        };
        // An app that embeds the panels may draw them later in this pass.
        if inspector.layout != InspectorLayout::Embedded || inspector.capture.frames_since_drawn > 1
        {
            finish_pass(&context, inspector, world, &areas);
        }
    });
}

/// Draws the panels in a window, and returns the area that it covers.
fn floating(
    context: &egui::Context,
    inspector: &mut Inspector,
    world: &mut World,
) -> Vec<egui::Rect> {
    let screen = context.content_rect();
    let window = egui::Window::new("Motes")
        .default_pos(screen.right_top() + egui::vec2(-WIDTH - 3.0 * MARGIN, MARGIN))
        .default_size([WIDTH, screen.height() - 70.0])
        .min_width(320.0);
    let shown = window.show(context, |ui| column(ui, inspector, world, TransportPlace::InColumn));
    shown.map(|it| it.response.rect.expand(4.0)).into_iter().collect()
}

/// Draws the panels along the right and the bottom, and returns the areas that they cover.
fn docked(
    context: &egui::Context,
    left: f32,
    inspector: &mut Inspector,
    world: &mut World,
) -> Vec<egui::Rect> {
    let mut free = context.content_rect();
    free.min.x = (left / context.zoom_factor()).min(free.max.x);
    let (free, side) = free.split_left_right_at_x((free.right() - WIDTH).max(free.left()));
    let (scene, bar) = free.split_top_bottom_at_y((free.bottom() - BAR_HEIGHT).max(free.top()));
    inspector.capture.scene = Some(to_logical_pixels(context, scene));

    let pane = |name: &str, area: egui::Rect, contents: &mut dyn FnMut(&mut Ui)| {
        let layer = egui::Area::new(egui::Id::new(name))
            .fixed_pos(area.min)
            .constrain(false)
            .fade_in(false);
        layer.show(context, |ui| {
            ui.set_clip_rect(area);
            ui.painter().rect_filled(area, 0.0, ui.visuals().panel_fill);
            contents(&mut ui.new_child(egui::UiBuilder::new().max_rect(area.shrink(MARGIN))));
            ui.expand_to_include_rect(area);
        });
    };
    pane("motes side", side, &mut |ui| column(ui, inspector, world, TransportPlace::InBottomBar));
    pane("motes bar", bar, &mut |ui| {
        apply_style(ui);
        let mut page: Page = ui.data(|data| data.get_temp(ui.id())).unwrap_or_default();
        let ruler = transport::show(ui, inspector, world, |ui| {
            for own in [Page::Timeline, Page::Cost, Page::Plots] {
                ui.selectable_value(&mut page, own, format!("{own:?}"));
            }
            ui.separator();
        });
        ui.data_mut(|data| data.insert_temp(ui.id(), page));
        match page {
            Page::Timeline => lanes::show(ui, ruler, inspector),
            Page::Cost => cost::show(ui, inspector, world),
            Page::Plots => plots::show(ui, inspector, world, ui.available_height() - 22.0),
        }
    });
    let palette = tools::are_wanted(inspector).then(|| {
        let layer = egui::Area::new("motes tools".into())
            .fixed_pos(scene.min + egui::Vec2::splat(MARGIN))
            .fade_in(false);
        let frame = egui::Frame::new()
            .fill(context.global_style().visuals.panel_fill)
            .inner_margin(4)
            .corner_radius(4);
        layer
            .show(context, |ui| frame.show(ui, |ui| ui.horizontal(|ui| tools::show(ui, inspector))))
            .response
            .rect
    });
    [side, bar].into_iter().chain(palette).collect()
}

/// What the bottom bar shows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Timeline,
    Cost,
    Plots,
}

/// Where the playback controls and the plots go.
#[derive(PartialEq)]
enum TransportPlace {
    InColumn,
    InBottomBar,
}

fn apply_style(ui: &mut Ui) {
    let style = ui.style_mut();
    style.spacing.item_spacing = egui::vec2(4.0, 3.0);
    style.spacing.indent = 10.0;
    style.visuals.slider_trailing_fill = true;
    style.visuals.weak_text_alpha = 0.9;
    style.interaction.selectable_labels = false;
}

/// Draws the toolbar, the tree and the selected settings, and applies the edits made in them.
fn column(ui: &mut Ui, inspector: &mut Inspector, world: &mut World, place: TransportPlace) {
    apply_style(ui);
    actions::finish_typing(ui.ctx(), inspector);
    tree::fix_selection(inspector, world);
    inspector.open_selected(world);
    toolbar::show(ui, inspector, world);
    if place == TransportPlace::InColumn {
        let ruler = transport::show(ui, inspector, world, |_| {});
        ui.add_enabled_ui(tools::are_wanted(inspector), |ui| {
            ui.horizontal_wrapped(|ui| tools::show(ui, inspector))
        });
        egui::CollapsingHeader::new(heading(ui, "Timeline"))
            .show_unindented(ui, |ui| lanes::show(ui, ruler, inspector));
        ui.collapsing(heading(ui, "Cost per frame"), |ui| {
            cost::show(ui, inspector, world);
            plots::show(ui, inspector, world, 80.0);
        });
    }
    ui.separator();
    tree::show(ui, inspector, world);
    ui.separator();

    let area = ui.available_rect_before_wrap();
    settings(ui, inspector, world);
    toolbar::show_problems(ui, area, inspector, world);
}

fn settings(ui: &mut Ui, inspector: &mut Inspector, world: &mut World) {
    let Inspector { documents, form, capture, selected, part, .. } = inspector;
    let (Some(document), part) =
        (documents.iter_mut().find(|it| Some(it.subject) == *selected), *part)
    else {
        return;
    };
    let scale = units_per_metre(document, world);
    form.turn_to(document.subject, part);
    let mut editor = Editor::new(document, form, scale, ui.cursor().left() + 108.0);
    // A picker reads its names when it opens, which takes some input.
    if ui.input(|input| input.pointer.any_released() || !input.keys_down.is_empty()) {
        editor.scene = instances::effect_roots(document.subject, world)
            .first()
            .map(|&root| SceneNames::around(root, world))
            .unwrap_or_default();
    }
    widgets::find_bar(ui, &mut editor, part);
    let scroll = egui::ScrollArea::vertical().id_salt(document.subject).auto_shrink(false);
    scroll.show(ui, |ui| {
        parameters::show(ui, &mut editor, world, part.is_none());
        ui.push_id(part.map(|it| (it.kind, it.index)), |ui| {
            if part.is_some() || editor.document.subject.entity().is_none() {
                widgets::show_part(ui, &mut editor, part);
            }
        });
        // The last rows can be scrolled clear of an error.
        ui.add_space(40.0);
    });
    capture.window = editor.curve_window(ui.ctx());
    let edits = editor.edits;
    if ui.input(|input| input.pointer.any_down()) {
        document.edit_during_drag(&edits);
    } else {
        document.edit(&edits);
    }
    if let Some(notice) = widgets::take_notice(ui) {
        document.notice = Some(notice);
    }
}

/// About how many world units make a metre: 1, 10 or 100.
fn units_per_metre(document: &Document, world: &mut World) -> f32 {
    let flat_world = world.query::<&Camera3d>().iter(world).next().is_none()
        && world.query::<&Camera2d>().iter(world).next().is_some();
    match &document.current.effect().preview.camera {
        Viewpoint::Orbit(orbit) if orbit.distance >= 200.0 => 100.0,
        Viewpoint::Orbit(orbit) if orbit.distance >= 40.0 => 10.0,
        Viewpoint::Orbit(_) if !flat_world => 1.0,
        _ => 100.0,
    }
}

fn to_logical_pixels(context: &egui::Context, area: egui::Rect) -> Rect {
    let area = area * context.zoom_factor();
    Rect::new(area.min.x, area.min.y, area.max.x, area.max.y)
}

/// Ends an egui pass in which the panels were drawn in `areas`. It records the input capture, draws
/// the gizmos and any dialog, and runs the shortcuts.
fn finish_pass(
    context: &egui::Context,
    inspector: &mut Inspector,
    world: &mut World,
    areas: &[egui::Rect],
) {
    let (at, pressed, down) = context
        .input(|it| (it.pointer.latest_pos(), it.pointer.any_pressed(), it.pointer.any_down()));
    let is_open = !areas.is_empty();
    let mut areas: Vec<_> = areas.iter().copied().chain(inspector.capture.window.take()).collect();
    let is_in =
        |areas: &[egui::Rect]| at.is_some_and(|at| areas.iter().any(|area| area.contains(at)));
    if is_open {
        let is_taken = is_in(&areas) || inspector.capture.has_pointer || context.any_popup_open();
        areas.extend(gizmos::show(
            context,
            inspector,
            world,
            if is_taken { Pointer::Taken } else { Pointer::OverScene },
        ));
    }
    let hovered = is_in(&areas);
    let capture = &mut inspector.capture;
    if pressed {
        capture.has_focus = hovered || capture.has_pointer;
    }
    let in_menu = capture.has_focus && context.any_popup_open();
    let typing = context.text_edit_focused();
    let in_dialog = inspector.dialog.is_some();
    capture.panels = areas.iter().map(|area| to_logical_pixels(context, *area)).collect();
    capture.has_pointer = in_dialog || in_menu || (capture.has_focus && down);
    capture.has_keys = in_dialog || in_menu || (capture.has_focus && typing);
    capture.frames_since_drawn = 0;

    let is_docked = matches!(inspector.layout, InspectorLayout::Docked { .. });
    if is_open && (hovered || is_docked) && !in_dialog {
        actions::shortcuts(context, inspector, world, typing);
    }
    dialogs::show(context, inspector, world);
}
