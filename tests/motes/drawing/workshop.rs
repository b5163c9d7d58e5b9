//! A studio with an asset folder of its own, for effects that name files.

use std::fs;

use image::RgbaImage;
use tempfile::TempDir;

use super::*;

pub const RED: [f32; 3] = [1.0, 0.0, 0.0];
pub const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
pub const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
pub const WHITE: [f32; 3] = [1.0; 3];
pub const BLACK: [f32; 3] = [0.0; 3];

#[derive(Deref, DerefMut)]
pub struct Workshop {
    #[deref]
    studio: Studio,
    folder: TempDir,
    effects: u32,
    pub view: View,
}

impl Workshop {
    /// It starts with two pictures. `quarters.png` is red and green above blue and white, and `ramp.png`
    /// rises from 0 at its left edge to 1 at its right.
    pub fn on(backend: Backend) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
        let mut studio = Studio(Studio::with(offscreen::plugins().set(assets)).0.using(backend));
        let workshop = Self { view: studio.view_3d(), studio, folder, effects: 0 };
        workshop.paint("quarters.png", 64, quarters);
        workshop.paint("ramp.png", 256, |x, _| [x as u8, x as u8, x as u8, 255]);
        workshop
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), contents).unwrap();
    }

    pub fn paint(&self, name: &str, side: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) {
        let image = RgbaImage::from_fn(side, side, |x, y| pixel(x, y).into());
        image.save(self.folder.path().join(name)).unwrap();
    }

    /// Plays an effect of these emitters, in place of any other, and holds it at 1 s.
    pub fn stage(&mut self, emitters: &[&str]) -> Entity {
        self.clear();
        self.effects += 1;
        let name = format!("{}.effect.ron", self.effects);
        self.write(&name, format!("(emitters: [({})])", emitters.join("), (")));
        let handle = self.world().load_asset(name);
        let effect = self.spawn(ParticleEffect(handle));
        self.start();
        self.hold_at(effect, 1.0);
        effect
    }

    pub fn look(&mut self) -> Shot {
        self.studio.shoot(&self.view)
    }

    /// A picture of one particle of size 8, with more fields, half way through its life.
    pub fn draw(&mut self, fields: &str) -> Shot {
        self.stage(&[&format!("bursts: [1], lifetime: 2, size: 8, {fields}")]);
        self.look()
    }
}

pub fn quarters(x: u32, y: u32) -> [u8; 4] {
    let [r, g, b] = [RED, GREEN, BLUE, WHITE][(x / 32 + y / 32 * 2) as usize].map(encoded);
    [r, g, b, 255]
}

impl Shot {
    /// Checks the top left, top right, bottom left and bottom right.
    #[track_caller]
    pub fn has_quarters(&self, colors: [[f32; 3]; 4]) {
        let points = [[-2.0, 2.0], [2.0, 2.0], [-2.0, -2.0], [2.0, -2.0]];
        for ([x, y], color) in points.into_iter().zip(colors) {
            shows(self.at(x, y), color);
        }
    }

    /// The centres of the pixels that are not black.
    pub fn lit_points(&self) -> impl Iterator<Item = Vec2> {
        let lit = self.0.enumerate_pixels().filter(|(.., pixel)| pixel.0 != [0; 3]);
        lit.map(|(x, y, _)| vec2(x as f32 - 49.5, 49.5 - y as f32) / 10.0)
    }
}
