//! The side panel: playback, sliders and the scene list.

use std::mem::discriminant;

use bevy::{
    camera::{CameraOutputMode, Viewport, visibility::RenderLayers},
    prelude::*,
    render::render_resource::BlendState,
};
use bevy_egui::{
    EguiContexts, PrimaryEguiContext,
    egui::{self, Color32, RichText, Ui},
};
use bevy_motes::{
    ClothLook, DrawStats, Effect, EffectInstance, Picture, PlayState, Shape, prelude::*,
    scenes::Scene,
};

use super::library::Library;
use crate::stage::{Handling, SceneCamera};

/// In logical pixels.
const WIDTH: f32 = 300.0;
const ACCENT: Color32 = Color32::from_rgb(255, 176, 84);

/// Where the panel leaves the pointer to the scene.
#[derive(Resource, Default)]
pub struct Layout {
    /// In logical pixels.
    pub scene: Rect,
    /// Whether egui has the pointer even there, as in a drag or over a menu.
    pub pointer_taken: bool,
}

/// The panel has a camera of its own, since the scene's is replaced with the scene.
pub fn spawn_camera(mut commands: Commands) {
    let output_mode = CameraOutputMode::Write {
        blend_state: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        clear_color: ClearColorConfig::Default,
    };
    let camera = Camera { order: 1, output_mode, clear_color: Color::NONE.into(), ..default() };
    commands.spawn((PrimaryEguiContext, Camera2d, camera, Msaa::Off, RenderLayers::none()));
}

pub fn fit_scene(window: Single<&Window>, mut camera: Single<&mut Camera, With<SceneCamera>>) {
    let size = window.physical_size().max(UVec2::ONE);
    let left = ((WIDTH * window.scale_factor()) as u32).min(size.x - 1);
    let corner = UVec2::new(left, 0);
    camera.viewport =
        Some(Viewport { physical_position: corner, physical_size: size - corner, ..default() });
}

pub fn show(
    mut contexts: EguiContexts,
    mut effect: Single<(&EffectInstance, &mut EffectParameters, &mut Playback)>,
    mut sprites: Query<(&Emitter, &mut Billboard)>,
    (pools, stats): (Query<&Particles>, Res<DrawStats>),
    (mut library, mut layout): (ResMut<Library>, ResMut<Layout>),
    (mut handling, mut commands): (ResMut<Handling>, Commands),
    cloths: Query<(NameOrEntity, Has<Billboard>, Has<SpringLook>, Has<ClothSurface>), With<Cloth>>,
) {
    let Ok(context) = contexts.ctx_mut() else { return };
    let (instance, parameters, playback) = &mut *effect;
    let whole = context.viewport_rect();
    let builder = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(whole);
    let mut root = Ui::new(context.clone(), "root".into(), builder);
    dress(root.style_mut());

    let frame = egui::Frame::new().fill(Color32::from_rgb(24, 25, 31)).inner_margin(14);
    egui::Panel::left("panel").resizable(false).exact_size(WIDTH).frame(frame).show(
        &mut root,
        |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                ui.label(
                    RichText::new(library.sources[library.chosen].name()).size(20.0).color(ACCENT),
                );
                if let Some(error) = &library.error {
                    ui.label(RichText::new(error).color(Color32::from_rgb(255, 120, 110)));
                }
                if let Some(effect) = instance.effect() {
                    ui.label(&effect.description);
                    transport(ui, playback, &mut handling);
                    let live: usize = pools.iter().map(Particles::len).sum();
                    ui.weak(format!(
                        "{live} live  ·  draw calls: {}  ·  {:.1} s",
                        stats.draw_calls,
                        playback.time()
                    ));
                    sliders(ui, effect, parameters);
                }
                for (_, mut sprite) in
                    sprites.iter_mut().filter(|(own, _)| matches!(own.shape, Shape::Picture(_)))
                {
                    brushes(ui, &mut sprite);
                }
                for (cloth, dots, springs, surface) in &cloths {
                    let part =
                        instance.effect().into_iter().flat_map(|effect| &effect.cloths).find(
                            |part| {
                                cloth.name.is_some_and(|name| name.as_str() == part.placement.name)
                            },
                        );
                    if let Some(part) = part {
                        cloth_looks(
                            ui,
                            [dots, springs, surface],
                            &part.look,
                            commands.entity(cloth.entity),
                        );
                    }
                }
                scene_list(ui, &mut library);
            });
        },
    );

    layout.scene = Rect::new(WIDTH, 0.0, whole.width().max(WIDTH), whole.height());
    layout.pointer_taken = context.egui_is_using_pointer() || context.any_popup_open();
}

fn dress(style: &mut egui::Style) {
    style.visuals = egui::Visuals::dark();
    style.visuals.override_text_color = Some(Color32::from_gray(214));
    style.visuals.selection.bg_fill = Color32::from_rgb(140, 88, 32);
    style.visuals.slider_trailing_fill = true;
    style.spacing.item_spacing = egui::vec2(6.0, 6.0);
    style.spacing.slider_width = 120.0;
}

fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.separator();
    ui.label(RichText::new(title).size(11.0).color(Color32::from_gray(140)));
}

fn transport(ui: &mut Ui, playback: &mut Mut<Playback>, handling: &mut Handling) {
    ui.horizontal(|ui| {
        if playback.state() == PlayState::Playing {
            ui.button("Pause").clicked().then(|| playback.pause());
        } else {
            ui.button("Play").clicked().then(|| playback.play());
        }
        ui.button("Stop").on_hover_text("End emission").clicked().then(|| playback.stop());
        ui.button("Restart").clicked().then(|| playback.restart());
        let help = "Drag to orbit, drag with the right button to pan, and scroll to zoom";
        ui.button("Reset view").on_hover_text(help).clicked().then(|| *handling = default());
    });
    ui.add(egui::Slider::new(&mut playback.speed, 0.0..=4.0).text("playback speed"));
}

/// A slider writes only when it is moved, so a value beyond its range stays as it is.
fn sliders(ui: &mut Ui, effect: &Effect, parameters: &mut Mut<EffectParameters>) {
    if effect.parameters.iter().next().is_none() {
        return;
    }
    section(ui, "PARAMETERS");
    for parameter in effect.parameters.iter() {
        let mut value = parameter.value;
        let slider = egui::Slider::new(&mut value, parameter.range.0..=parameter.range.1);
        let mut response =
            ui.add(slider.clamping(egui::SliderClamping::Edits).text(&parameter.name));
        if !parameter.help.is_empty() {
            response = response.on_hover_text(&parameter.help);
        }
        if response.changed() {
            parameters.set(&parameter.name, value);
        }
    }
    let moved = parameters.iter().next().is_some();
    let help = "A slider that has been moved overrides the file until it is reset";
    if ui.add_enabled(moved, egui::Button::new("Reset sliders")).on_hover_text(help).clicked() {
        **parameters = default();
    }
}

/// Switches what an emitter paints its picture with.
fn brushes(ui: &mut Ui, sprite: &mut Mut<Billboard>) {
    fn puff() -> SpriteShape {
        let picture =
            Scene::file("pictures/puff.png").ok().and_then(|bytes| Picture::decode(bytes).ok());
        picture.map_or(SpriteShape::Glow, SpriteShape::Texture)
    }
    let shape = &sprite.shape;
    let choices: [(&str, bool, fn() -> SpriteShape); 4] = [
        ("Squares", matches!(shape, SpriteShape::Square), || SpriteShape::Square),
        ("Discs", matches!(shape, SpriteShape::Disc(_)), || SpriteShape::Disc(default())),
        ("Triangles", matches!(shape, SpriteShape::Triangle), || SpriteShape::Triangle),
        ("Texture", matches!(shape, SpriteShape::Texture(_)), puff),
    ];
    section(ui, "BRUSH");
    ui.horizontal(|ui| {
        for (name, chosen, make) in choices {
            if ui.selectable_label(chosen, name).clicked() {
                sprite.shape = make();
            }
        }
    });
    ui.weak("Drop a PNG or JPEG on the window to paint it.");
}

/// Switches how a cloth is drawn. The look that its file gives keeps the file's settings.
fn cloth_looks(ui: &mut Ui, shown: [bool; 3], own: &ClothLook, mut cloth: EntityCommands) {
    let dots = Billboard { shape: SpriteShape::Disc(default()), ..default() };
    let looks = [
        ("Dots", ClothLook::Dots(dots)),
        ("Springs", ClothLook::Springs(default())),
        ("Surface", ClothLook::Surface(default())),
    ];
    section(ui, "CLOTH");
    ui.horizontal(|ui| {
        for ((name, look), shown) in looks.into_iter().zip(shown) {
            if ui.selectable_label(shown, name).clicked() && !shown {
                cloth.try_remove::<(Billboard, SpringLook, ClothSurface)>();
                match if discriminant(own) == discriminant(&look) { own.clone() } else { look } {
                    ClothLook::Dots(dots) => cloth.try_insert(dots),
                    ClothLook::Springs(lines) => cloth.try_insert(lines),
                    ClothLook::Surface(surface) => cloth.try_insert(surface),
                    _ => &mut cloth,
                };
            }
        }
    });
}

fn scene_list(ui: &mut Ui, library: &mut Library) {
    section(ui, "SCENES");
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
        for (index, source) in library.sources.iter().enumerate() {
            ui.selectable_value(&mut library.chosen, index, source.name());
        }
    });
}
