//! Saves the scene, as the window shows it, to a PNG or a GIF.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::PathBuf,
    sync::mpsc::{self, Receiver, Sender},
    thread::{self, JoinHandle},
    time::Duration,
};

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
    time::TimeUpdateStrategy,
};
use bevy_egui::egui::Ui;
use bevy_motes::{GizmoMode, Inspector};
use image::RgbImage;

use crate::{
    camera::SceneCamera,
    error::{Error, Result},
    picture_file::{self, Gif},
};

const GIF_FPS: u32 = 25;
/// A recording ends by itself after so many frames.
const MAX_FRAMES: u32 = 20 * GIF_FPS;
/// Drawing waits for the encoder once it is so many frames ahead, which bounds the memory.
const BACKLOG: usize = 8;

#[derive(Resource, Default)]
pub struct Capture {
    wanted: Option<(Format, String)>,
    recording: Option<Recording>,
    writer: Option<JoinHandle<Result<PathBuf>>>,
    outcome: Option<Result<PathBuf>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Gif,
}

struct Recording {
    /// Each frame is a promise of its pixels, so that they stay in order.
    frames: mpsc::SyncSender<Receiver<RgbImage>>,
    area: URect,
    taken: u32,
    length: u32,
    /// What to show again afterwards.
    gizmos: GizmoMode,
}

impl Capture {
    pub fn buttons(&mut self, ui: &mut Ui, name: &str) {
        if let Some(recording) = self.recording.as_mut().filter(|it| it.length > 1) {
            let seconds = recording.taken as f32 / GIF_FPS as f32;
            if ui.button(format!("⏹ Stop at {seconds:.1} s")).clicked() {
                recording.length = recording.taken;
            }
            return;
        }
        ui.add_enabled_ui(self.writer.is_none(), |ui| {
            for (format, face, help) in [
                (Format::Png, "📷 PNG", "Save a picture of the scene in the current folder"),
                (Format::Gif, "⏺ GIF", "Record the scene until you stop it, for at most 20 s"),
            ] {
                if ui.button(face).on_hover_text(help).clicked() {
                    self.wanted = Some((format, name.to_owned()));
                }
            }
        });
    }

    pub fn report(&self, ui: &mut Ui) {
        match &self.outcome {
            Some(Ok(path)) => _ = ui.weak(format!("Wrote {}", path.display())),
            Some(Err(why)) => _ = ui.colored_label(ui.visuals().error_fg_color, why.to_string()),
            None => {}
        }
    }
}

/// While it records, each frame advances time by one frame of the GIF, however long it takes.
pub fn record(
    mut capture: ResMut<Capture>,
    camera: Single<&Camera, With<SceneCamera>>,
    (mut inspector, mut clock): (ResMut<Inspector>, ResMut<TimeUpdateStrategy>),
    mut commands: Commands,
) {
    let Capture { wanted, recording, writer, outcome } = &mut *capture;
    if let Some(((format, name), area)) = wanted.take().zip(camera.physical_viewport_rect()) {
        let (frames, promises) = mpsc::sync_channel(BACKLOG);
        *writer = Some(thread::spawn(move || write(format, &name, promises)));
        let length = if format == Format::Gif { MAX_FRAMES } else { 1 };
        let gizmos = std::mem::replace(&mut inspector.gizmos, GizmoMode::Off);
        *recording = Some(Recording { frames, area, taken: 0, length, gizmos });
    }
    if let Some(done) = recording.take_if(|it| it.taken >= it.length) {
        (inspector.gizmos, *clock) = (done.gizmos, TimeUpdateStrategy::Automatic);
    }
    if let Some(Recording { frames, area, taken, length, .. }) = recording {
        let (pixels, promise) = mpsc::channel();
        commands.spawn(Screenshot::primary_window()).observe(cut_out(*area, pixels));
        *taken = if frames.send(promise).is_ok() { *taken + 1 } else { *length };
        *clock = TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / GIF_FPS);
    }
    if let Some(writer) = writer.take_if(|writer| writer.is_finished()) {
        *outcome = writer.join().ok();
    }
}

fn cut_out(area: URect, pixels: Sender<RgbImage>) -> impl Fn(On<ScreenshotCaptured>) {
    move |captured| {
        if let Ok(whole) = captured.image.clone().try_into_dynamic() {
            let part = whole.crop_imm(area.min.x, area.min.y, area.width(), area.height());
            _ = pixels.send(part.into_rgb8());
        }
    }
}

fn write(format: Format, name: &str, promises: Receiver<Receiver<RgbImage>>) -> Result<PathBuf> {
    let ending = if format == Format::Gif { "gif" } else { "png" };
    let mut paths = (1..).map(|nth| PathBuf::from(format!("{name}-{nth}.{ending}")));
    let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    // A window that is hidden draws nothing, and must not hold the next frames up.
    let arrived = |promise: Receiver<RgbImage>| promise.recv_timeout(Duration::from_secs(30)).ok();
    let mut frames = promises.into_iter().map_while(arrived);
    let first = frames.next().ok_or(Error::Renderer)?;
    let mut out = BufWriter::new(File::create_new(&path).map_err(Error::write(&path))?);
    match format {
        Format::Png => picture_file::png(&mut out, &first),
        Format::Gif => Gif::new(&mut out).and_then(|mut gif| {
            [first].into_iter().chain(frames).try_for_each(|frame| gif.add(frame, 100 / GIF_FPS))
        }),
    }
    .and_then(|()| out.flush())
    .map_err(Error::write(&path))?;
    Ok(path)
}
