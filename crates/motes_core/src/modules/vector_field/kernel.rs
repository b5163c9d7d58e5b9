//! An acceleration that is interpolated from a 3D texture.

use bevy_math::{Affine3A, IVec3, Vec3};

use super::settings::VectorField;
use crate::{
    modules::{
        arguments::Number,
        kernel::{ForceContext, ForceKernel, Table},
        lanes::ParticleLanes,
    },
    simd::*,
};

crate::records! {
    struct VectorFieldParams {
        /// From the world to cells, whose centres are at whole numbers.
        to_cells: Affine3A,
        /// From a texel's offset from 128 to a vector in the world.
        to_world: Affine3A,
        strength: Number,
        /// How many there are along each axis.
        cells: Vec3,
        columns: u32,
        tiling: bool,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = VectorField;
    type Params = VectorFieldParams;

    fn table(field: &VectorField) -> Option<Table<'_>> {
        Some(Table::Pixels(&field.picture))
    }

    fn resolve(field: &VectorField, context: &ForceContext) -> Option<VectorFieldParams> {
        let (width, height) = field.picture.size();
        let cells = [width / field.columns, height / field.rows, field.columns * field.rows];
        let cells = Vec3::from(cells.map(|count| count as f32));
        if cells.min_element() == 0.0 {
            return None;
        }
        let to_cells = Affine3A::from_translation(cells / 2.0 - 0.5)
            * Affine3A::from_scale(cells / field.size)
            * Affine3A::from_translation(-field.center)
            * context.pose.to_local();
        let to_world = context.pose.axes();
        let strength = context.number("strength", field.strength).times(1.0 / 127.0);
        let VectorField { columns, tiling, .. } = *field;
        Some(VectorFieldParams { to_cells, to_world, strength, cells, columns, tiling })
    }

    #[inline(always)]
    fn update<S: Simd>(
        field: &VectorField,
        params: &VectorFieldParams,
        particles: &mut ParticleLanes<S>,
    ) {
        let mut at = particles.position().transformed(&params.to_cells);
        for lane in 0..width(particles.simd()) {
            let point = Vec3::new(at.x[lane], at.y[lane], at.z[lane]);
            (at.x[lane], at.y[lane], at.z[lane]) = interpolate(field, params.cells, point).into();
        }
        particles
            .accelerate(at.mapped(&params.to_world.matrix3) * particles.number(params.strength));
    }
}

fn interpolate(field: &VectorField, cells: Vec3, at: Vec3) -> Vec3 {
    let within = at.cmpge(Vec3::splat(-0.5)) & at.cmple(cells - 0.5);
    if !(within.all() || field.tiling && at.abs().cmplt(Vec3::splat(1e9)).all()) {
        return Vec3::ZERO;
    }
    let (cells, low, t) = (cells.as_ivec3(), at.floor().as_ivec3(), at - at.floor());
    let mix = |a: Vec3, b: Vec3, t: f32| a + (b - a) * t;
    let corner = |x, y, z| texel(field, cells, low + IVec3::new(x, y, z));
    let edge = |y, z| mix(corner(0, y, z), corner(1, y, z), t.x);
    let face = |z| mix(edge(0, z), edge(1, z), t.y);
    mix(face(0), face(1), t.z)
}

fn texel(field: &VectorField, cells: IVec3, cell: IVec3) -> Vec3 {
    let IVec3 { x, y, z } =
        if field.tiling { cell.rem_euclid(cells) } else { cell.clamp(IVec3::ZERO, cells - 1) };
    let columns = field.columns as i32;
    let (left, top) = (z % columns * cells.x, z / columns * cells.y);
    let pixel = (top + cells.y - 1 - y) * columns * cells.x + left + x;
    let rgb = &field.picture.rgba()[pixel as usize * 4..][..3];
    Vec3::new(rgb[0].into(), rgb[1].into(), rgb[2].into()) - 128.0
}
