//! An app that renders to an image, one frame at a time, with no window.
//!
//! The picture tests and the benchmarks include this file, so it uses nothing else of the studio.

use std::{sync::mpsc, time::Duration};

use bevy::{
    app::{PluginGroupBuilder, TerminalCtrlCHandlerPlugin},
    camera::RenderTarget,
    prelude::*,
    render::{
        RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{PollType, TextureFormat},
        renderer::RenderDevice,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use image::RgbImage;

/// Bevy's plugins, set so that each frame is drawn whole before `update` returns.
pub fn plugins() -> PluginGroupBuilder {
    let window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    DefaultPlugins
        .set(window)
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>()
}

/// Adds an image for a camera to draw to.
pub fn target(world: &mut World, size: UVec2) -> RenderTarget {
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    world.resource_mut::<Assets<Image>>().add(image).into()
}

/// Runs a frame that takes `delta`, and waits for the GPU if there is one.
pub fn advance(app: &mut App, delta: Duration) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(delta));
    app.update();
    if let Some(device) = app.world().get_resource::<RenderDevice>() {
        // A lost device shows as a capture that never comes.
        _ = device.poll(PollType::wait_indefinitely());
    }
}

/// Runs a frame that takes `delta`, and returns what it drew. `None` if the renderer has stopped.
pub fn capture(app: &mut App, target: &RenderTarget, delta: Duration) -> Option<RgbImage> {
    let (sender, receiver) = mpsc::channel();
    let shot = Screenshot(target.clone());
    app.world_mut().spawn(shot).observe(move |captured: On<ScreenshotCaptured>| {
        _ = sender.send(captured.image.clone());
    });
    advance(app, delta);

    // The picture comes back some frames later. They take no time, and need draw nothing.
    let image = without_cameras(app, |app| {
        (0..2000).find_map(|_| {
            advance(app, Duration::ZERO);
            receiver.recv_timeout(Duration::from_micros(200)).ok()
        })
    });
    Some(image?.try_into_dynamic().ok()?.into_rgb8())
}

/// Runs `action` with the cameras switched off.
pub fn without_cameras<T>(app: &mut App, action: impl FnOnce(&mut App) -> T) -> T {
    switch_cameras(app, false);
    let result = action(app);
    switch_cameras(app, true);
    result
}

/// Switches every camera on or off.
pub fn switch_cameras(app: &mut App, on: bool) {
    let world = app.world_mut();
    world.query::<&mut Camera>().iter_mut(world).for_each(|mut camera| camera.is_active = on);
}
