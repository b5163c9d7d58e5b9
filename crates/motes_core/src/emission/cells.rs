//! Cuts a picture into the cells that emit.

use bevy_math::Vec2;

use crate::{effect::shape::Cells, particles::Rgba8};

/// The most pixels read across one cell. More would not change its mean, only the time to load.
const MAX_SAMPLES: u32 = 16;

/// A part of a picture that emits.
#[derive(Debug, Clone, Copy)]
pub struct Cell {
    /// In the emitter's frame.
    pub center: Vec2,
    /// The mean of its pixels.
    pub color: Rgba8,
}

/// The cells that are not transparent, in rows from the top, each with its mean colour.
pub(super) fn cut(shape: &Cells) -> Vec<Cell> {
    let (width, height) = shape.picture.size();
    if width == 0 {
        return Vec::new();
    }
    let pixels = Vec2::new(width as f32, height as f32);
    let extent = pixels * (shape.fit / pixels).min_element();
    let count = (extent / shape.cell).round().max(Vec2::ONE);
    let pixels_in_cell = pixels / count;

    // The pixels under one cell, along one axis.
    let span = |index: u32, size: f32, limit: u32| {
        let first = ((index as f32 * size) as u32).min(limit - 1);
        let end = (((index + 1) as f32 * size) as u32).clamp(first + 1, limit);
        (first..end).step_by((end - first).div_ceil(MAX_SAMPLES) as usize)
    };
    let mean = |column: u32, row: u32| {
        let (mut weighted, mut alpha, mut samples) = ([0u32; 3], 0, 0);
        for y in span(row, pixels_in_cell.y, height) {
            for x in span(column, pixels_in_cell.x, width) {
                let pixel = &shape.picture.rgba()[(y * width + x) as usize * 4..][..4];
                for (sum, &channel) in weighted.iter_mut().zip(pixel) {
                    *sum += u32::from(channel) * u32::from(pixel[3]);
                }
                alpha += u32::from(pixel[3]);
                samples += 1;
            }
        }
        (alpha >= samples).then(|| {
            let [r, g, b] = weighted.map(|sum| ((sum + alpha / 2) / alpha) as u8);
            Rgba8([r, g, b, (alpha / samples) as u8])
        })
    };

    let grid = (0..count.y as u32).flat_map(|row| (0..count.x as u32).map(move |x| (x, row)));
    grid.filter_map(|(column, row)| {
        let from_center = Vec2::new(column as f32, row as f32) + 0.5 - count / 2.0;
        let center = from_center * Vec2::new(shape.cell, -shape.cell);
        Some(Cell { center, color: mean(column, row)? })
    })
    .collect()
}
