//! Triangle meshes, for cloth and colliders.

use std::sync::Arc;

use bevy_color::Color;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize, std_traits::ReflectDefault};

use crate::format::{
    EffectError, Form, Node, Problem, Quantity, Reader, Setting, reference::Manual,
};

settings! {
    /// The vertices and triangles of a mesh.
    pub struct MeshData {
        /// The position of each vertex.
        positions: Vec<Vec3> = Vec::new() => Quantity::POSITION,
        /// Three vertex numbers, from 0, for each triangle. Seen from its front they run
        /// anticlockwise.
        indices: Vec<u32> = Vec::new(),
        /// The texture coordinates of each vertex, or none.
        uvs: Vec<Vec2> = Vec::new(),
        /// The colour of each vertex, or none. Pins can choose vertices by it.
        colors: Vec<Color> = Vec::new(),
    }
}

/// A mesh whose clones share their data. `MeshData` converts into one, and `ShapeMesh` fills one
/// from a Bevy `Mesh`.
#[derive(Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(opaque, Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TriangleMesh(Arc<MeshData>);

impl From<MeshData> for TriangleMesh {
    fn from(data: MeshData) -> Self {
        Self(Arc::new(data))
    }
}

impl TriangleMesh {
    const MAX_TRIANGLES: usize = 4_000_000;

    /// A square of side 1 that faces +z.
    pub(crate) fn square() -> Self {
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        let positions = corners.map(|(x, y)| Vec3::new(x, y, 0.0)).into();
        MeshData { positions, indices: vec![0, 1, 2, 0, 2, 3], ..MeshData::default() }.into()
    }

    /// The vertices and triangles.
    pub fn data(&self) -> &MeshData {
        &self.0
    }

    /// The corners of each of its [`faces`](Self::faces).
    pub(crate) fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.faces().map(|face| face.map(|index| self.0.positions[index as usize]))
    }

    /// The triangles that have an area. The mesh must be valid.
    pub(crate) fn faces(&self) -> impl Iterator<Item = [u32; 3]> {
        self.0.indices.as_chunks::<3>().0.iter().copied().filter(|face| {
            let [a, b, c] = face.map(|index| self.0.positions[index as usize]);
            let longest = (b - a).length_squared().max((c - a).length_squared());
            (b - a).cross(c - a).length() > 1e-5 * longest
        })
    }
}

/// Its parts are not visited: a mesh from code is far longer than any list in a file.
impl Setting for TriangleMesh {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        *self = Self::default();
        Arc::make_mut(&mut self.0).read(node, reader)
    }

    fn check(&self, _: Quantity) -> Result<(), Problem> {
        let MeshData { positions, indices, uvs, colors } = &*self.0;
        let count = positions.len();
        positions.iter().flat_map(Vec3::to_array).try_for_each(|x| Quantity::POSITION.check(x))?;
        if indices.len() % 3 != 0 || indices.len() > 3 * Self::MAX_TRIANGLES {
            let found = format!("{} indices", indices.len());
            return Err(Problem::expected(
                "three indices for each of at most 4 million triangles",
                found,
            ));
        }
        if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            return Err(Problem::expected(format!("indices below the {count} positions"), index));
        }
        if let Some(len) =
            [uvs.len(), colors.len()].into_iter().find(|&len| len != 0 && len != count)
        {
            return Err(Problem::expected(
                format!("uvs and colors for all {count} positions or none"),
                len,
            ));
        }
        match self.faces().next() {
            Some(_) => Ok(()),
            None => {
                Err(Problem::expected("a mesh with a usable triangle", "none that has an area"))
            }
        }
    }

    fn form(&mut self) -> Form<'_> {
        Form::Wrapper(Arc::<MeshData>::make_mut(&mut self.0))
    }

    fn describe(manual: &mut Manual) -> String {
        MeshData::describe(manual)
    }
}
