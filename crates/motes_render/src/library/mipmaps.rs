//! Shrinks pictures in linear light, and keeps the frames of a flipbook apart.

use std::sync::LazyLock;

use bevy::prelude::*;
use image::{Rgba, RgbaImage};

/// How a picture's pixels are to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Sheet {
    /// The columns and rows of its frames.
    pub grid: UVec2,
    pub content: Content,
}

/// What a picture's channels hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    Color,
    /// Colours that are already multiplied by alpha, and so give light where that is 0.
    Premultiplied,
    /// Numbers, which are not in sRGB.
    Data,
}

impl Sheet {
    /// A picture with one frame.
    pub const fn whole(content: Content) -> Self {
        Self { grid: UVec2::ONE, content }
    }
}

/// The linear light of each sRGB byte.
static DECODE: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Srgba::gamma_function(byte as f32 / 255.0)));

/// The two tables for what is not in sRGB.
static DECODE_DATA: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| byte as f32 / 255.0));
static ENCODE_DATA: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=STEPS).map(|step| (step as f32 * 255.0 / STEPS as f32).round() as u8).collect()
});

/// The sRGB byte of each of so many even steps of light. The darkest byte is five steps wide.
const STEPS: usize = 16_384;
static ENCODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let encoded = |step| Srgba::gamma_function_inverse(step as f32 / STEPS as f32);
    (0..=STEPS).map(|step| (encoded(step) * 255.0).round() as u8).collect()
});

impl Sheet {
    /// A smaller picture, each of whose texels is the mean of the area that it covers in its own
    /// frame. Straight colours are weighted by alpha, so that what is clear does not stain an edge.
    pub fn shrink(self, picture: &RgbaImage, size: UVec2) -> RgbaImage {
        let (decode, encode) = if self.content == Content::Data {
            (&*DECODE_DATA, &*ENCODE_DATA)
        } else {
            (&*DECODE, &*ENCODE)
        };
        let (pixels, width) = (picture.as_chunks::<4>().0, picture.width() as usize);
        let columns = box_filter(picture.width(), size.x, self.grid.x);
        let rows = box_filter(picture.height(), size.y, self.grid.y);
        let mut smaller = RgbaImage::from_fn(size.x, size.y, |x, y| {
            let (mut sum, mut alpha) = (Vec4::ZERO, 0.0);
            for &(row, height) in &rows[y as usize] {
                for &(column, length) in &columns[x as usize] {
                    let [r, g, b, a] = pixels[row * width + column];
                    let area = height * length;
                    let opacity =
                        if self.content == Content::Color { f32::from(a) + 1e-3 } else { 1.0 };
                    let light =
                        vec4(decode[r as usize], decode[g as usize], decode[b as usize], 1.0);
                    sum += light * (area * opacity);
                    alpha += area * f32::from(a);
                }
            }
            let steps = sum * (STEPS as f32 / sum.w) + 0.5;
            let byte = |step: f32| encode[(step as usize).min(STEPS)];
            Rgba([byte(steps.x), byte(steps.y), byte(steps.z), (alpha + 0.5) as u8])
        });
        if self.content == Content::Color {
            self.dilate(&mut smaller);
        }
        smaller
    }

    /// Gives each clear texel the colour of its most opaque neighbour in the same frame. The GPU's
    /// filter does not weight by alpha, and would otherwise draw a dark fringe.
    fn dilate(self, picture: &mut RgbaImage) {
        let (width, height) = picture.dimensions();
        let around = |len: u32, frames: u32| -> Vec<_> {
            let frame = |texel| frame_of(texel, len, frames);
            let or_own = |other, own| if frame(other) == frame(own) { other } else { own } as usize;
            let range =
                |at: u32| or_own(at.saturating_sub(1), at)..or_own((at + 1).min(len - 1), at) + 1;
            (0..len).map(range).collect()
        };
        let (columns, rows) = (around(width, self.grid.x), around(height, self.grid.y));
        let (pixels, width) = (picture.as_chunks_mut::<4>().0, width as usize);
        for (y, rows) in rows.iter().enumerate() {
            for (x, columns) in columns.iter().enumerate() {
                let mut best = pixels[y * width + x];
                if best[3] > 0 {
                    continue;
                }
                for row in rows.clone() {
                    for &other in &pixels[row * width..][columns.clone()] {
                        if other[3] > best[3] {
                            best = other;
                        }
                    }
                }
                pixels[y * width + x] = [best[0], best[1], best[2], 0];
            }
        }
    }

    /// The last level at which a frame can be sampled alone, of mipmaps that [`Self::shrink`] made.
    /// A frame must be a whole number of texels there, or have two to filter between.
    pub fn last_level(self, image: &Image) -> u32 {
        let is_clean = |len: u32, frames: u32| len.is_multiple_of(frames) || len >= 2 * frames;
        last_level_where(image, |level| {
            let size = (image.size() >> level).max(UVec2::ONE);
            is_clean(size.x, self.grid.x) && is_clean(size.y, self.grid.y)
        })
    }

    /// Likewise of mipmaps that were made with no regard for frames, which must halve evenly.
    pub fn last_aligned_level(self, image: &Image) -> u32 {
        last_level_where(image, |level| {
            let is_clean =
                |len: u32, frames: u32| frames == 1 || len.is_multiple_of(frames << level);
            is_clean(image.width(), self.grid.x) && is_clean(image.height(), self.grid.y)
        })
    }
}

fn last_level_where(image: &Image, is_clean: impl Fn(u32) -> bool) -> u32 {
    let levels = 1..image.texture_descriptor.mip_level_count;
    levels.take_while(|&level| is_clean(level)).last().unwrap_or(0)
}

/// The frame that holds the middle of a texel, along an axis of `len` texels.
fn frame_of(texel: u32, len: u32, frames: u32) -> u64 {
    (2 * u64::from(texel) + 1) * u64::from(frames) / (2 * u64::from(len))
}

/// Along one axis, for each of `to` texels: those of `from` texels that it covers, and their weights.
fn box_filter(from: u32, to: u32, frames: u32) -> Vec<Vec<(usize, f32)>> {
    let scale = f64::from(from) / f64::from(to);
    let taps_of = |texel: u32| {
        let (start, end) = (f64::from(texel) * scale, f64::from(texel + 1) * scale);
        let covered = start as u32..(end.ceil() as u32).min(from);
        let is_own = |&old: &u32| frame_of(old, from, frames) == frame_of(texel, to, frames);
        // A frame that is thinner than a texel may have none.
        let has_own = covered.clone().any(|old| is_own(&old));
        let covered = covered.filter(move |old| !has_own || is_own(old));
        let overlap =
            |old: u32| (end.min(f64::from(old + 1)) - start.max(f64::from(old))).max(1e-9);
        let total: f64 = covered.clone().map(overlap).sum();
        covered.map(|old| (old as usize, (overlap(old) / total) as f32)).collect()
    };
    (0..to).map(taps_of).collect()
}
