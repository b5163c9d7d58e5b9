//! What a file says of a vector field.

use bevy_math::{UVec3, Vec3};

use crate::{
    format::{PictureError, Problem, Quantity},
    picture::Picture,
};

settings! {
    /// An acceleration that is read from a 3D texture, which fills a box.
    pub struct VectorField {
        /// The texture's slices, from -z to +z, in rows from the picture's top left. In a slice, +x
        /// is right and +y is up. Red, green and blue are x, y and z: 1 is -1, 128 is 0 and 255 is 1.
        picture: Picture = Picture::default(),
        /// Slices across the picture.
        columns: u32 = 1 => Quantity::COUNT.within(1.0, 1024.0).usually(1.0, 64.0),
        /// Slices down the picture.
        rows: u32 = 1 => Quantity::COUNT.within(1.0, 1024.0).usually(1.0, 64.0),
        /// The acceleration for a vector of length 1.
        strength: f32 = 10.0 => Quantity::ACCELERATION,
        /// The box's full width, height and depth.
        size: Vec3 = Vec3::ONE => Quantity::SPACING,
        /// The box's centre.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// Whether it repeats for ever. If not, there is no force outside the box.
        tiling: bool = false,
    }

    fn check(&self) {
        self.picture.check_readable()?;
        let (width, height) = self.picture.size();
        if width % self.columns == 0 && height % self.rows == 0 {
            return Ok(());
        }
        Err(Problem::expected(
            format!("a picture that cuts into {} columns and {} rows", self.columns, self.rows),
            format!("one of {width}×{height} pixels"),
        ))
    }
}

impl VectorField {
    /// A field with so many cells along each axis, and the acceleration that `at` gives for each.
    /// They are kept in steps of 1/127 of the greatest, which becomes `strength`.
    pub fn from_fn(cells: UVec3, at: impl FnMut(UVec3) -> Vec3) -> Result<Self, PictureError> {
        let height = cells.y.saturating_mul(cells.z);
        Picture::check_size(cells.x, height)?;
        let rows = (0..cells.z).flat_map(|z| (0..cells.y).rev().map(move |y| (y, z)));
        let all = rows.flat_map(|(y, z)| (0..cells.x).map(move |x| UVec3::new(x, y, z)));
        let vectors: Vec<Vec3> =
            all.map(at).map(|v| if v.is_finite() { v } else { Vec3::ZERO }).collect();
        let strength = vectors.iter().map(|v| v.abs().max_element()).fold(1e-20, f32::max);
        let bytes = |v: &Vec3| (v / strength * 127.0 + 128.0).round().extend(255.0).to_array();
        let rgba = vectors.iter().flat_map(bytes).map(|channel| channel as u8).collect();
        let picture = Picture::from_rgba(cells.x, height, rgba)?;
        Ok(Self { picture, rows: cells.z, strength, ..Self::default() })
    }
}
