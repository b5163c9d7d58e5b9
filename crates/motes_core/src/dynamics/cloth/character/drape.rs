//! Lays the mesh that is drawn over a garment's particles.

use bevy_math::{Affine3A, Mat3A, Vec3, Vec3A};
use parry3d::{query::PointQueryWithLocation, shape::TriMesh};

use super::garment::Garment;

/// A vertex of the mesh that is drawn.
#[derive(Debug, Clone, Copy, Default)]
#[allow(missing_docs, reason = "they are a mesh's usual attributes")]
pub struct DrapedVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
}

/// A point of one of the garment's faces.
#[derive(Debug, Clone, Copy)]
struct Spot {
    corners: [u32; 3],
    weights: [f32; 3],
}

impl Spot {
    /// A frame there, whose z is the smooth normal, and whose x is along the face's first side.
    #[inline]
    fn frame(&self, positions: &[Vec3A], normals: &[Vec3A]) -> Affine3A {
        let ([a, b, c], [u, v, w]) = (self.corners.map(|it| it as usize), self.weights);
        let z = (normals[a] * u + normals[b] * v + normals[c] * w).normalize_or(Vec3A::Z);
        let x = (positions[b] - positions[a]).reject_from_normalized(z).normalize_or(Vec3A::X);
        let translation = positions[a] * u + positions[b] * v + positions[c] * w;
        Affine3A { matrix3: Mat3A::from_cols(x, z.cross(x), z), translation }
    }
}

/// Each vertex of a mesh, in the frame of the nearest point of a garment. So a thick hem or a seam keeps its shape.
#[derive(Debug)]
pub struct Drape(Vec<(Spot, DrapedVertex)>);

/// Gives each particle the mean normal of its faces.
pub(super) fn sum_normals(faces: &[[u32; 3]], positions: &[Vec3A], normals: &mut Vec<Vec3A>) {
    normals.clear();
    normals.resize(positions.len(), Vec3A::ZERO);
    for face in faces {
        let [a, b, c] = face.map(|corner| positions[corner as usize]);
        for &corner in face {
            normals[corner as usize] += (b - a).cross(c - a);
        }
    }
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
}

impl DrapedVertex {
    /// Its directions keep their lengths only under a map with no scale.
    #[inline]
    pub fn transformed(self, map: &Affine3A) -> Self {
        Self {
            position: map.transform_point3(self.position),
            normal: map.transform_vector3(self.normal),
            tangent: map.transform_vector3(self.tangent),
        }
    }
}

impl Drape {
    /// Binds vertices that are in the garment's rest pose. A chain, which has no faces, takes none.
    pub fn new(garment: &Garment, vertices: impl Iterator<Item = DrapedVertex>) -> Self {
        let topology = &garment.topology;
        let Ok(surface) = TriMesh::new(topology.rest_positions.clone(), topology.faces.clone())
        else {
            return Self(Vec::new());
        };
        let rest: Vec<Vec3A> = topology.rest_positions.iter().map(|&it| it.into()).collect();
        let bind = |vertex: DrapedVertex| {
            let (_, (face, location)) =
                surface.project_local_point_and_get_location(vertex.position, false);
            let weights = location.barycentric_coordinates().unwrap_or([1.0 / 3.0; 3]);
            let spot = Spot { corners: topology.faces[face as usize], weights };
            (spot, vertex.transformed(&spot.frame(&rest, &garment.normals).inverse()))
        };
        Self(vertices.map(bind).collect())
    }

    /// The vertices, where the particles are at `positions`. Those have the scale and the handedness of the rest pose.
    /// `normals` is working memory.
    pub fn lay<'a>(
        &'a self,
        garment: &Garment,
        positions: &'a [Vec3A],
        normals: &'a mut Vec<Vec3A>,
    ) -> impl Iterator<Item = DrapedVertex> + use<'a> {
        sum_normals(&garment.topology.faces, positions, normals);
        let normals = &*normals;
        self.0.iter().map(move |(spot, vertex)| vertex.transformed(&spot.frame(positions, normals)))
    }
}
