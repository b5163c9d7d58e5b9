//! Data that outlasts a step: noise, vector fields, a picture's cells and a mesh's triangles.

use std::hash::BuildHasher;

use bevy::{
    platform::{collections::HashMap, hash::FixedHasher},
    prelude::*,
};
use motes_core::{
    Picture,
    step::{Pattern, Source},
};
use wgpu::{
    Buffer, BufferUsages, Device,
    util::{BufferInitDescriptor, DeviceExt},
};

use crate::{layout::Span, memory::most_rows};

type Row = [u32; 4];

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Noise(Pattern),
    /// The address of a picture's pixels.
    Pixels(usize),
    /// A seat's serial number, and the revision of its shape.
    Shape(u64, u32),
    /// A hash of the rows, by which instances share them.
    Contents(u64),
}

/// Rows are only added. When too many may be stale, all are dropped, and the next step adds its own.
pub struct Tables {
    rows: Vec<Row>,
    known: HashMap<Key, Span>,
    /// They are kept, so that no other takes their address.
    pictures: Vec<Picture>,
    /// The weight at which to start again. `None` until the first step's are known.
    stale_at: Option<usize>,
    most: usize,
    buffer: Buffer,
    is_sent: bool,
}

fn upload(device: &Device, rows: &[Row]) -> Buffer {
    let contents = bytemuck::cast_slice(rows);
    device.create_buffer_init(&BufferInitDescriptor {
        label: Some("motes tables"),
        contents,
        usage: BufferUsages::STORAGE,
    })
}

impl Tables {
    pub fn new(device: &Device) -> Self {
        let rows = vec![Row::default()];
        let (buffer, most) = (upload(device, &rows), most_rows(device) as usize);
        Self {
            rows,
            known: default(),
            pictures: default(),
            stale_at: None,
            most,
            buffer,
            is_sent: true,
        }
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    fn weight(&self) -> usize {
        self.rows.len() + 64 * self.known.len()
    }

    pub fn begin_step(&mut self, device: &Device) {
        if self.stale_at.is_some_and(|weight| self.weight() > weight) {
            *self = Self::new(device);
        }
    }

    pub fn send(&mut self, device: &Device) {
        self.stale_at = self.stale_at.or(Some(2 * self.weight() + (1 << 18)));
        if !std::mem::replace(&mut self.is_sent, true) {
            self.buffer = upload(device, &self.rows);
        }
    }

    fn find(&mut self, key: Key, rows: impl FnOnce(&mut Self) -> Vec<Row>) -> Span {
        if let Some(&span) = self.known.get(&key) {
            return span;
        }
        let mut rows = rows(self);
        if self.rows.len() + rows.len() > self.most {
            error_once!(
                "this device cannot hold the pictures and meshes of its GPU effects; some are left out"
            );
            rows.clear();
        }
        let span =
            *self.known.entry(Key::Contents(FixedHasher.hash_one(&rows))).or_insert_with(|| {
                self.is_sent = false;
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

    /// Four pixels to a row.
    pub fn pixels(&mut self, picture: &Picture) -> u32 {
        let span = self.find(Key::Pixels(picture.rgba().as_ptr().addr()), |tables| {
            tables.pictures.push(picture.clone());
            bytemuck::pod_collect_to_vec(picture.rgba())
        });
        span.start
    }

    /// A row for each cell, or three for each triangle. `serial` is that of the source's seat.
    pub fn shape(&mut self, serial: u64, source: &Source) -> Span {
        self.find(Key::Shape(serial, source.shape_revision()), |_| {
            let cells = source.cells().iter().map(|cell| {
                [
                    cell.center.x.to_bits(),
                    cell.center.y.to_bits(),
                    u32::from_le_bytes(cell.color.0),
                    0,
                ]
            });
            let corners = source.triangles().flat_map(|(corners, area)| {
                corners.map(|corner| corner.extend(area).to_array().map(f32::to_bits))
            });
            cells.chain(corners).collect()
        })
    }
}
