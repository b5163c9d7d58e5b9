//! The panels, and where they go.

mod actions;
mod backend;
mod dialogs;
mod parameters;
mod plots;
mod toolbar;
mod transport;
mod tree;

use bevy::{prelude::*, window::PrimaryWindow};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, PrimaryEguiContext,
    egui::{self, RichText, Ui},
};
pub(crate) use dialogs::Dialog;
use motes_core::effect::preview::Viewpoint;

use crate::{
    Inspector, InspectorLayout,
    document::Document,
    gizmos,
    widgets::{self, Editor},
};

/// In egui's points.
const WIDTH: f32 = 372.0;
const BAR_HEIGHT: f32 = 150.0;
const MARGIN: f32 = 8.0;

/// Draws the whole inspector as one column, in a panel of your own. Set
/// [`InspectorLayout::Embedded`], and call this from an exclusive system in `EguiPrimaryContextPass`.
pub fn inspector_ui(ui: &mut Ui, world: &mut World) {
    world.try_resource_scope(|world, mut inspector: Mut<Inspector>| {
        let area = ui.scope(|ui| column(ui, &mut inspector, world, Extras::Within)).response.rect;
        finish(ui.ctx(), &mut inspector, world, &[area.intersect(ui.clip_rect())]);
    });
}

pub(crate) fn show(world: &mut World) {
    let mut contexts = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    let Ok(context) = contexts.single_mut(world).map(|mut context| context.get_mut().clone())
    else {
        return;
    };
    world.resource_scope(|world, inspector: Mut<Inspector>| {
        let inspector = inspector.into_inner();
        inspector.claim.scene = None;
        let areas = match inspector.layout {
            InspectorLayout::Embedded if inspector.claim.age == 0 => return,
            InspectorLayout::Floating if inspector.open => floating(&context, inspector, world),
            InspectorLayout::Docked { left } if inspector.open => {
                docked(&context, left, inspector, world)
            }
            _ => Vec::new(),
        };
        // An app that embeds the panels may draw them later in this pass.
        if inspector.layout != InspectorLayout::Embedded || inspector.claim.age > 1 {
            finish(&context, inspector, world, &areas);
        }
    });
}

/// bevy_egui gives its context to the first camera only, so a game that replaces that one loses it.
pub(crate) fn keep_context(
    contexts: Query<(), With<PrimaryEguiContext>>,
    cameras: Query<(Entity, Ref<Camera>, &bevy::camera::RenderTarget)>,
    (settings, windows): (Option<Res<EguiGlobalSettings>>, Query<(), With<PrimaryWindow>>),
    mut commands: Commands,
) {
    let wanted = settings.is_some_and(|it| it.auto_create_primary_context) && !windows.is_empty();
    let on_screen = cameras.iter().filter(|(_, camera, target)| {
        camera.is_active
            && !camera.is_added()
            && matches!(target, bevy::camera::RenderTarget::Window(_))
    });
    if let Some((camera, ..)) =
        on_screen.max_by_key(|it| it.1.order).filter(|_| wanted && contexts.is_empty())
    {
        commands.entity(camera).try_insert(PrimaryEguiContext);
    }
}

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
    let shown = window.show(context, |ui| column(ui, inspector, world, Extras::Within));
    shown.map(|it| it.response.rect.expand(4.0)).into_iter().collect()
}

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
    inspector.claim.scene = Some(logical(context, scene));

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
    pane("motes side", side, &mut |ui| column(ui, inspector, world, Extras::Elsewhere));
    pane("motes bar", bar, &mut |ui| {
        dress(ui);
        transport::show(ui, inspector, world);
        plots::show(ui, inspector, world, ui.available_height() - 22.0);
    });
    vec![side, bar]
}

/// Where the transport and the plots are.
#[derive(PartialEq)]
enum Extras {
    Within,
    Elsewhere,
}

fn dress(ui: &mut Ui) {
    let style = ui.style_mut();
    style.spacing.item_spacing = egui::vec2(4.0, 3.0);
    style.spacing.indent = 10.0;
    style.visuals.slider_trailing_fill = true;
    style.visuals.weak_text_alpha = 0.9;
    style.interaction.selectable_labels = false;
}

pub(crate) fn heading(ui: &Ui, title: &str) -> RichText {
    RichText::new(title.to_uppercase()).size(10.5).color(ui.visuals().hyperlink_color)
}

fn column(ui: &mut Ui, inspector: &mut Inspector, world: &mut World, extras: Extras) {
    dress(ui);
    actions::finish_typing(ui.ctx(), inspector);
    tree::choose_first(inspector, world);
    inspector.open_selected(world);
    toolbar::show(ui, inspector, world);
    if extras == Extras::Within {
        transport::show(ui, inspector, world);
        ui.collapsing(heading(ui, "Cost per frame"), |ui| plots::show(ui, inspector, world, 80.0));
    }
    ui.separator();
    tree::show(ui, inspector, world);
    ui.separator();

    let part = inspector.part;
    let Some(document) = inspector.current() else { return };
    let (scale, column) = (scale_of(document, world), ui.cursor().left() + 108.0);
    let mut editor = Editor::new(document, scale, column);
    let scroll = egui::ScrollArea::vertical().id_salt(document.subject).auto_shrink(false);
    scroll.show(ui, |ui| {
        parameters::show(ui, &mut editor, world, part.is_none());
        ui.push_id(part.map(|it| (it.kind, it.index)), |ui| {
            if part.is_some() || editor.document.subject.entity().is_none() {
                widgets::show_part(ui, &mut editor, part);
            }
        });
    });
    let edits = editor.edits;
    document.edit(&edits, ui.input(|input| input.pointer.any_down()));
}

/// About how many world units make a metre: 1, 10 or 100.
fn scale_of(document: &Document, world: &mut World) -> f32 {
    let flat_world = world.query::<&Camera3d>().iter(world).next().is_none()
        && world.query::<&Camera2d>().iter(world).next().is_some();
    match &document.current.effect().preview.camera {
        Viewpoint::Orbit(orbit) if orbit.distance >= 200.0 => 100.0,
        Viewpoint::Orbit(orbit) if orbit.distance >= 40.0 => 10.0,
        Viewpoint::Orbit(_) if !flat_world => 1.0,
        _ => 100.0,
    }
}

fn logical(context: &egui::Context, area: egui::Rect) -> Rect {
    let area = area * context.zoom_factor();
    Rect::new(area.min.x, area.min.y, area.max.x, area.max.y)
}

/// What is done once in a pass, after the panels have been drawn in `areas`.
fn finish(
    context: &egui::Context,
    inspector: &mut Inspector,
    world: &mut World,
    areas: &[egui::Rect],
) {
    let (at, pressed, down) = context
        .input(|it| (it.pointer.latest_pos(), it.pointer.any_pressed(), it.pointer.any_down()));
    let hovered = at.is_some_and(|at| areas.iter().any(|area| area.contains(at)));
    let claim = &mut inspector.claim;
    if pressed {
        claim.engaged = hovered || claim.pointer;
    }
    let (in_menu, typing) =
        (claim.engaged && context.any_popup_open(), context.text_edit_focused());
    let in_dialog = inspector.dialog.is_some();
    claim.panels = areas.iter().map(|area| logical(context, *area)).collect();
    claim.pointer = in_dialog || in_menu || (claim.engaged && down);
    claim.keys = in_dialog || in_menu || (claim.engaged && typing);
    claim.age = 0;

    let is_docked = matches!(inspector.layout, InspectorLayout::Docked { .. });
    if !areas.is_empty() {
        gizmos::show(context, inspector, world, !hovered && !inspector.claim.pointer);
        if (hovered || is_docked) && !in_dialog {
            actions::shortcuts(context, inspector, world, typing);
        }
    }
    dialogs::show(context, inspector, world);
}
