//! What a picture, a mesh or a list of points is turned into, for births to be drawn from.

use std::sync::Arc;

use bevy_math::Vec3;

use super::{
    cells::{self, Cell},
    skin::{PosedSurface, SkinnedSurface},
    surface::Surface,
};
use crate::{
    effect::Shape,
    particles::Rgba8,
    random::{Channel, Rng},
};

/// What is worked out once from a picture or a mesh, and shared by an effect's instances.
#[derive(Debug, Default)]
pub struct ShapeTables {
    cells: Vec<Cell>,
    pub(super) surface: Surface,
    points: Vec<Vec3>,
    /// A character's surface.
    pub skin: Option<PosedSurface>,
}

impl ShapeTables {
    /// `None` for a shape that needs none.
    pub(crate) fn of(shape: &Shape) -> Option<Self> {
        match shape {
            Shape::Mesh(mesh) => Some(Self { surface: Surface::of(mesh), ..Self::default() }),
            Shape::Picture(shape) => Some(Self { cells: cells::cut(shape), ..Self::default() }),
            Shape::Points(points) => Some(Self { points: points.clone(), ..Self::default() }),
            _ => None,
        }
    }

    /// The cells of the picture.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The points of a list.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// The tables of a character's surface, which has no pose yet.
    pub(crate) fn of_skin(surface: Arc<SkinnedSurface>) -> Self {
        Self {
            skin: Some(PosedSurface { surface, joints: Vec::new(), weights: Vec::new() }),
            ..Self::default()
        }
    }

    /// The colour that a birth takes from its cell or its surface.
    pub(crate) fn color(&self, rng: Rng, key: u32) -> Option<Rgba8> {
        match &self.skin {
            Some(skin) => Some(skin.surface.color(|draw| rng.unit(Channel::Shape, draw))),
            None => self.cell(key).map(|cell| cell.color),
        }
    }

    /// The cell of the birth with this key. Births take the cells in turn.
    pub(crate) fn cell(&self, key: u32) -> Option<&Cell> {
        Some(&self.cells[key.checked_rem(self.cells.len() as u32)? as usize])
    }

    /// The mesh's triangles, each with the part of the area that is in it and all before it.
    pub fn triangles(&self) -> impl Iterator<Item = ([Vec3; 3], f32)> {
        self.surface.triangles()
    }
}
