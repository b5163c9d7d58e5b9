//! Data that outlasts a step: noise, vector fields, a picture's cells and a mesh's triangles.

use std::hash::BuildHasher;

use bevy::{
    platform::{collections::HashMap, hash::FixedHasher},
    prelude::*,
};
use motes_core::{
    collision::TriangleRows, emission::SkinnedSurface, noise::Pattern, picture::Picture,
    program::RunningEmitter,
};

use super::sizes::Row;
use crate::layout::Span;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Noise(Pattern),
    /// The address of a picture's pixels.
    Pixels(usize),
    /// A pool's serial number, and the revision of its shape.
    Shape(u64, u32),
    /// The id of a collider's triangles.
    Triangles(u64),
    /// The id of a skinned surface.
    Skin(u64),
    /// A hash of the rows, by which instances share them.
    Contents(u64),
}

/// The CPU's copy of the `tables` buffer.
///
/// Rows are only ever added. Once the tables have grown so much that most rows may be unused, they
/// are emptied, and the next step adds back the ones that it needs.
pub struct Tables {
    rows: Vec<Row>,
    known: HashMap<Key, Span>,
    /// The pictures in `known` are kept alive, so that no other picture takes their address.
    pictures: Vec<Picture>,
    /// The weight at which to start again. It is `None` until the first step has added its rows.
    stale_at: Option<usize>,
    max_rows: usize,
    is_changed: bool,
}

impl Tables {
    pub fn new(max_rows: u32) -> Self {
        Self {
            // A binding may not be empty.
            rows: vec![Row::default()],
            known: default(),
            pictures: default(),
            stale_at: None,
            max_rows: max_rows as usize,
            is_changed: true,
        }
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.rows[..]) as u64
    }

    /// About how much memory the rows and their index take, in rows.
    fn weight(&self) -> usize {
        self.rows.len() + 64 * self.known.len()
    }

    pub fn begin_step(&mut self) {
        if self.stale_at.is_some_and(|weight| self.weight() > weight) {
            *self = Self::new(self.max_rows as u32);
        }
    }

    /// Returns all the rows, if the GPU's copy of them is out of date.
    pub fn end_step(&mut self) -> Option<Vec<Row>> {
        self.stale_at = self.stale_at.or(Some(2 * self.weight() + (1 << 18)));
        std::mem::take(&mut self.is_changed).then(|| self.rows.clone())
    }

    /// Looks some rows up by key, and adds them if they are new.
    fn find(&mut self, key: Key, rows: impl FnOnce(&mut Self) -> Vec<Row>) -> Span {
        if let Some(&span) = self.known.get(&key) {
            return span;
        }
        let mut rows = rows(self);
        if self.rows.len() + rows.len() > self.max_rows {
            error_once!(
                "this device cannot hold the pictures and meshes of its GPU effects; some are left out"
            );
            rows.clear();
        }
        let span =
            *self.known.entry(Key::Contents(FixedHasher.hash_one(&rows))).or_insert_with(|| {
                self.is_changed = true;
                self.rows.extend(&rows);
                Span { start: (self.rows.len() - rows.len()) as u32, count: rows.len() as u32 }
            });
        self.known.insert(key, span);
        span
    }

    pub fn noise(&mut self, pattern: Pattern) -> u32 {
        self.find(Key::Noise(pattern), |_| bytemuck::cast_slice(&pattern.table()[..]).to_vec())
            .start
    }

    pub fn triangles(&mut self, tree: &dyn TriangleRows) -> Span {
        self.find(Key::Triangles(tree.id()), |_| tree.rows())
    }

    pub fn skin(&mut self, surface: &SkinnedSurface) -> Span {
        self.find(Key::Skin(surface.id()), |_| surface.rows())
    }

    /// Four pixels to a row.
    pub fn pixels(&mut self, picture: &Picture) -> u32 {
        let span = self.find(Key::Pixels(picture.rgba().as_ptr().addr()), |tables| {
            tables.pictures.push(picture.clone());
            bytemuck::pod_collect_to_vec(picture.rgba())
        });
        span.start
    }

    /// A row for each cell or point, or three for each triangle. `serial` is that of the source's pool handle.
    pub fn shape(&mut self, serial: u64, emitter: &RunningEmitter) -> Span {
        self.find(Key::Shape(serial, emitter.shape_revision()), |_| {
            let Some(tables) = emitter.shape_tables() else { return Vec::new() };
            let cells = tables.cells().iter().map(|cell| {
                [
                    cell.center.x.to_bits(),
                    cell.center.y.to_bits(),
                    u32::from_le_bytes(cell.color.0),
                    0,
                ]
            });
            let corners = tables.triangles().flat_map(|(corners, area)| {
                corners.map(|corner| corner.extend(area).to_array().map(f32::to_bits))
            });
            let points =
                tables.points().iter().map(|point| point.extend(0.0).to_array().map(f32::to_bits));
            cells.chain(corners).chain(points).collect()
        })
    }
}
