//! Small pictures of the user's effects. Another `motes` draws them, so the window never waits, and they are kept for next time.

use std::{
    collections::HashMap,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread::{self, JoinHandle},
    time::SystemTime,
};

use bevy::prelude::*;
use bevy_egui::egui::{self, ColorImage, TextureHandle};

use crate::source::short_name;

/// In points. Each is drawn at twice this.
pub const SIZE: egui::Vec2 = egui::vec2(64.0, 36.0);

#[derive(Resource, Default)]
pub struct Thumbnails {
    /// By an effect's file: when that was written, and its picture if it could be drawn.
    known: HashMap<PathBuf, (SystemTime, Option<TextureHandle>)>,
    drawing: Option<JoinHandle<(PathBuf, SystemTime, Option<ColorImage>)>>,
}

impl Thumbnails {
    /// Starts to draw it, if it is missing or stale and no other is being drawn.
    pub fn of(&mut self, file: &Path, context: &egui::Context) -> Option<egui::TextureId> {
        if let Some(Ok((file, written, image))) =
            self.drawing.take_if(|it| it.is_finished()).map(JoinHandle::join)
        {
            self.known.insert(
                file,
                (written, image.map(|it| context.load_texture("thumbnail", it, default()))),
            );
        }
        let (written, known) =
            (file.metadata().and_then(|it| it.modified()).ok()?, self.known.get(file));
        if self.drawing.is_none() && known.is_none_or(|it| it.0 != written) {
            let file = file.to_owned();
            self.drawing = Some(thread::spawn(move || (file.clone(), written, draw(&file))));
        }
        Some(known?.1.as_ref()?.id())
    }
}

fn draw(file: &Path) -> Option<ColorImage> {
    let hash = |value: &dyn Fn(&mut DefaultHasher)| {
        let mut hasher = DefaultHasher::new();
        value(&mut hasher);
        format!("{:016x}", hasher.finish())
    };
    // Each file has a folder, which keeps only the picture of its latest text.
    let (text, folder) = (
        fs::read(file).ok()?,
        dirs::cache_dir()?.join("motes/thumbnails").join(hash(&|it| file.hash(it))),
    );
    let version = folder.join(hash(&|it| text.hash(it)));
    let picture = version.join(short_name(file) + ".png");
    if !picture.is_file() {
        _ = fs::remove_dir_all(&folder);
        let mut command = Command::new(std::env::current_exe().ok()?);
        command
            .arg("gallery")
            .arg(file)
            .arg("--out")
            .arg(&version)
            .args(["--size", &format!("{}x{}", 2.0 * SIZE.x, 2.0 * SIZE.y)]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().ok()?;
    }
    let image = image::open(picture).ok()?.into_rgb8();
    Some(ColorImage::from_rgb([image.width() as usize, image.height() as usize], &image))
}
