//! A particle's frame is (offset + speed × fraction of life) × frames. It stops at the last, unless it loops.

use bevy_motes::{Flipbook, FrameRate};

use super::{properties::Properties, source::Source};
use crate::amount::short;

/// How a material cuts its texture.
#[derive(Clone, Copy)]
pub(super) struct Sheet {
    pub columns: u32,
    pub rows: u32,
    loops: bool,
}

impl Sheet {
    pub const WHOLE: Self = Self { columns: 1, rows: 1, loops: false };

    pub fn of(material: &Properties) -> Self {
        let [columns, rows] = ["particles_anim_h_frames", "particles_anim_v_frames"]
            .map(|key| material.count(key, 1).clamp(1, 256));
        Self { columns, rows, loops: material.is_on("particles_anim_loop") }
    }
}

pub(super) fn convert(source: &Source, Sheet { columns, rows, loops }: Sheet) -> Flipbook {
    let (offset, speed, count) =
        (source.amount("anim_offset"), source.amount("anim_speed"), columns * rows);
    if count == 1 {
        return Flipbook::default();
    }
    let frame = |at: f32| ((at * count as f32) as u32).min(count - 1);
    let past = |at: f32| ((at * count as f32 - 1e-3).ceil() as u32).clamp(1, count);
    let some = |first: u32, end: u32| Flipbook {
        columns,
        rows,
        first,
        frames: if end == count { 0 } else { (end.max(first + 1)) - first },
        crossfade: false,
        ..Flipbook::default()
    };
    let (is_varied, end) = (offset.min != offset.max, offset.min + speed.mean());
    let mut is_exact = speed.constant().is_some_and(|it| it >= 0.0) && offset.curve.is_none();
    let flipbook = if speed.is_zero() {
        let frames = if is_varied {
            some(frame(offset.min), past(offset.max))
        } else {
            some(frame(offset.min), frame(offset.min) + 1)
        };
        Flipbook { play: FrameRate::PerSecond(0.0), random_start: is_varied, ..frames }
    } else if loops && (is_varied || end > 1.0) {
        is_exact &= offset.is_zero() || offset.max - offset.min >= 1.0;
        Flipbook {
            play: FrameRate::PerSecond(short(speed.mean().abs() * count as f32 / source.cycle)),
            random_start: is_varied,
            ..some(0, count)
        }
    } else {
        is_exact &= !is_varied && end <= 1.0;
        Flipbook { random_start: is_varied, ..some(frame(offset.min), past(end)) }
    };
    if !is_exact {
        source.reading.approximate(
            "anim_speed, anim_offset",
            "all particles play the same frames, at one speed",
        );
    }
    flipbook
}
