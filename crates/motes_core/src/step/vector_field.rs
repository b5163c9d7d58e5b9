//! Samples a vector field's texture.

use bevy_math::{Affine3A, IVec3, Vec3};

use super::force::Acceleration;
use crate::{Pose, effect::force::VectorField, simd::*};

/// A vector field, placed in the world.
pub struct Volume<'a> {
    /// Its settings.
    pub field: &'a VectorField,
    /// How many there are along each axis.
    pub cells: IVec3,
    /// From the world to cells, whose centres are at whole numbers.
    pub to_cells: Affine3A,
    /// From a texel's offset from 128 to an acceleration in the world.
    pub to_world: bevy_math::Mat3A,
}

impl<'a> Volume<'a> {
    /// `None` while it has no picture.
    pub(super) fn new(field: &'a VectorField, pose: &Pose) -> Option<Self> {
        let (width, height) = field.picture.size();
        let cells = [width / field.columns, height / field.rows, field.columns * field.rows];
        let cells = IVec3::from(cells.map(|count| count as i32));
        let count = cells.as_vec3();
        let to_cells = Affine3A::from_translation(count / 2.0 - 0.5)
            * Affine3A::from_scale(count / field.size)
            * Affine3A::from_translation(-field.center)
            * pose.to_local();
        let to_world = bevy_math::Mat3A::from_quat(pose.rotation) * (field.strength / 127.0);
        (cells.min_element() > 0).then_some(Self { field, cells, to_cells, to_world })
    }

    fn texel(&self, cell: IVec3) -> Vec3 {
        let IVec3 { x, y, z } = match self.field.tiling {
            true => cell.rem_euclid(self.cells),
            false => cell.clamp(IVec3::ZERO, self.cells - 1),
        };
        let columns = self.field.columns as i32;
        let (left, top) = (z % columns * self.cells.x, z / columns * self.cells.y);
        let pixel = (top + self.cells.y - 1 - y) * columns * self.cells.x + left + x;
        let rgb = &self.field.picture.rgba()[pixel as usize * 4..][..3];
        Vec3::new(rgb[0].into(), rgb[1].into(), rgb[2].into()) - 128.0
    }

    fn interpolate(&self, at: Vec3) -> Vec3 {
        let within = at.cmpge(Vec3::splat(-0.5)) & at.cmple(self.cells.as_vec3() - 0.5);
        if !(within.all() || self.field.tiling && at.abs().cmplt(Vec3::splat(1e9)).all()) {
            return Vec3::ZERO;
        }
        let (low, t) = (at.floor().as_ivec3(), at - at.floor());
        let mix = |a: Vec3, b: Vec3, t: f32| a + (b - a) * t;
        let corner = |x, y, z| self.texel(low + IVec3::new(x, y, z));
        let edge = |y, z| mix(corner(0, y, z), corner(1, y, z), t.x);
        let face = |z| mix(edge(0, z), edge(1, z), t.y);
        mix(face(0), face(1), t.z)
    }
}

impl Acceleration for Volume<'_> {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Vec3s<S> {
        let mut at = position.transformed(&self.to_cells);
        for lane in 0..width(simd) {
            let sample = self.interpolate(Vec3::new(at.x[lane], at.y[lane], at.z[lane]));
            (at.x[lane], at.y[lane], at.z[lane]) = sample.into();
        }
        at.mapped(&self.to_world)
    }
}
