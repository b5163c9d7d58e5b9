//! Keeps the errors that the back end recovers from away from the app's `RenderErrorHandler`.
//!
//! `PipelineCache` catches errors in WGSL, but not those of a driver's or a browser's own compiler.
//! They reach that handler, whose default is to quit.

use bevy::{
    prelude::*,
    render::error_handler::{ErrorType, RenderError, RenderErrorHandler, RenderErrorPolicy},
};

use crate::{
    buffers::factory::BufferFactory,
    device::{await_device, fall_back},
    kernels::LABEL,
};

/// The frames for which a browser may go on reporting the uses of a buffer that it had no memory for.
const FRAMES_OF_FALLOUT: u32 = 8;

type Handler = fn(&RenderError, &mut World, &mut World) -> RenderErrorPolicy;

/// The handlers that the app has set, with the latest last.
#[derive(Resource, Default)]
pub struct AppErrorHandlers {
    handlers: Vec<Handler>,
    /// The address at which the wrapper was installed.
    wrapper: Option<Handler>,
    /// For so many frames, validation errors are taken to follow from running out of memory.
    fallout_frames: u32,
}

impl AppErrorHandlers {
    pub fn expect_fallout(&mut self) {
        self.fallout_frames = FRAMES_OF_FALLOUT;
    }
}

/// Puts the wrapper in front of the app's handler. It runs in every frame once an effect has asked for
/// the GPU, since the app may set another at any time.
pub fn wrap_handler(mut handler: ResMut<RenderErrorHandler>, mut app: ResMut<AppErrorHandlers>) {
    app.fallout_frames = app.fallout_frames.saturating_sub(1);
    let current: Handler = handler.0;
    if app.wrapper.is_none_or(|wrapper| !std::ptr::fn_addr_eq(wrapper, current)) {
        app.handlers.retain(|&earlier| !std::ptr::fn_addr_eq(earlier, current));
        app.handlers.push(current);
        handler.0 = *app.wrapper.insert(handle_error);
    }
}

fn handle_error(error: &RenderError, main: &mut World, render: &mut World) -> RenderErrorPolicy {
    if error.description.contains(LABEL) {
        fall_back(main, &error.description);
        return RenderErrorPolicy::Ignore;
    }
    let mut app = main.resource_mut::<AppErrorHandlers>();
    let is_out_of_memory = app.fallout_frames > 0
        || render.get_resource::<BufferFactory>().is_some_and(BufferFactory::has_failed);
    if cfg!(target_family = "wasm") && is_out_of_memory && error.ty == ErrorType::Validation {
        return RenderErrorPolicy::Ignore;
    }

    // The app's handler may pass the error to the one that it replaced, which was this. So it is off
    // the list while it runs, and the error goes on to the one before.
    let Some(handler) = app.handlers.pop() else {
        return RenderErrorHandler::default().0(error, main, render);
    };
    let policy = handler(error, main, render);
    main.resource_mut::<AppErrorHandlers>().handlers.push(handler);
    if matches!(policy, RenderErrorPolicy::Recover(_)) {
        await_device(main);
    }
    policy
}
