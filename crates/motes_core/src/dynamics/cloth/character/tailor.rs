//! Makes a garment of a character's mesh.

use bevy_color::Color;
use bevy_math::{Vec3, Vec3A};

use super::{
    capsule::TaperedCapsule, coarsen, drape::sum_normals, garment::Garment, pieces::Piece,
};
use crate::{
    collision::Triangles,
    dynamics::cloth::topology::geometry::Geometry,
    effect::{CharacterMesh, ClothShape, MeshData, Pin, Selection},
    skinning::{RiggedMesh, RiggedVertex},
};

/// `Top` pins this fraction of a piece's height.
const TOP_BAND: f32 = 0.1;
/// A painted vertex with less red than this is pinned.
const PINNED_RED: f32 = 0.02;
/// A piece with less than this fraction of the largest one's area, such as a button, rides on the others.
const LEAST_PIECE: f32 = 0.03;

/// What a garment is made from.
#[derive(Debug, Clone, Copy)]
pub struct Pattern<'a> {
    /// The mesh to simulate, in the rest pose, with +y up.
    pub mesh: &'a RiggedMesh,
    /// The cloth's shape.
    pub settings: &'a CharacterMesh,
    /// The cloth's pins.
    pub pins: &'a [Pin],
    /// The body in that pose, which tells the cloth's back from its front.
    pub body: &'a [TaperedCapsule],
    /// Its true surface, which the back stops are measured from.
    pub skin: &'a RiggedMesh,
}

/// Why a mesh cannot be cloth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum Unfit {
    #[error("it has no triangle with an area")]
    NoFaces,
    #[error("it is a closed solid, and not a sheet; name a sheet as its `proxy`")]
    Solid,
    #[error("`pins[{0}]` selects none of its vertices")]
    EmptyPin(usize),
    #[error("it is `painted`, but none of its vertex colours is without red, so nothing holds it")]
    NotPainted,
    #[error("it lies level, so it has no `Top` to hang from; give it `pins`")]
    Level,
    #[error("all of it is pinned")]
    AllPinned,
}

/// A mesh with one vertex at each place.
struct Sheet {
    vertices: Vec<RiggedVertex>,
    positions: Vec<Vec3>,
    is_pinned: Vec<bool>,
    pieces: Vec<Piece>,
}

impl Sheet {
    /// Welds some faces. The geometry has the same vertices, in the same order.
    fn weld(vertices: &[RiggedVertex], is_pinned: &[bool], faces: &[[u32; 3]]) -> (Self, Geometry) {
        let positions = vertices.iter().map(|it| it.position).collect();
        let geometry = Geometry::mesh(
            &MeshData { positions, indices: faces.concat(), ..MeshData::default() }.into(),
        );
        let count = geometry.rest_positions.len();
        let slot_of = |vertex: u32| geometry.vertices[vertex as usize].map_or(0, |it| it.slot);
        let mut sheet = Self {
            vertices: vec![RiggedVertex::default(); count],
            positions: geometry.rest_positions.clone(),
            is_pinned: vec![false; count],
            pieces: Piece::all(
                &geometry.faces.iter().map(|face| face.map(slot_of)).collect::<Vec<_>>(),
            ),
        };
        for (index, slot) in geometry
            .vertices
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, it.as_ref()?.slot)))
        {
            sheet.vertices[slot as usize] = vertices[index];
            sheet.is_pinned[slot as usize] |= is_pinned[index];
        }
        (sheet, geometry)
    }

    fn faces(&self) -> Vec<[u32; 3]> {
        self.pieces.iter().flat_map(|piece| &piece.faces).copied().collect()
    }

    fn pin_tops(&mut self) -> Result<(), Unfit> {
        for piece in &self.pieces {
            let heights = piece.corners().map(|corner| self.positions[corner].y);
            let (low, high) =
                (heights.clone().fold(f32::MAX, f32::min), heights.fold(f32::MIN, f32::max));
            if high - low < 0.01 * piece.area(&self.positions).sqrt() {
                return Err(Unfit::Level);
            }
            for corner in piece.corners() {
                self.is_pinned[corner] |=
                    self.positions[corner].y >= high - TOP_BAND * (high - low);
            }
        }
        Ok(())
    }

    /// Its faces, with as few corners as the settings ask for. Pins and borders keep their places.
    fn coarse_faces(&self, most: usize) -> Vec<[u32; 3]> {
        let faces = self.faces();
        if self.positions.len() <= most {
            return faces;
        }
        let mut is_border = vec![false; self.positions.len()];
        self.pieces
            .iter()
            .flat_map(|piece| &piece.border)
            .for_each(|&corner| is_border[corner as usize] = true);
        let mut order = faces.concat();
        order.sort_by_key(|&corner| {
            (!self.is_pinned[corner as usize], !is_border[corner as usize], corner)
        });
        order.dedup();
        let area = self.pieces.iter().map(|piece| piece.area(&self.positions)).sum();
        let chosen = coarsen::cluster(&self.positions, &order, area, most);
        faces.iter().map(|face| face.map(|corner| chosen[corner as usize])).collect()
    }

    /// Leaves out the pieces that nothing holds.
    fn held(mut self) -> (Self, Geometry) {
        self.pieces.retain(|piece| piece.corners().any(|corner| self.is_pinned[corner]));
        Self::weld(&self.vertices, &self.is_pinned, &self.faces())
    }

    /// Winds each piece so that its front is away from the body.
    fn face_outward(&mut self, body: &[TaperedCapsule]) {
        let middle = self.positions.iter().sum::<Vec3>() / self.positions.len() as f32;
        let outward = |point: Vec3| {
            let each =
                body.iter().map(|capsule| capsule.query(Vec3A::ZERO, 0.0).distance(point.into()));
            each.min_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(point - middle, |(_, normal)| normal.into())
        };
        for piece in &mut self.pieces {
            if piece
                .facets(&self.positions)
                .map(|(center, normal)| outward(center).dot(normal))
                .sum::<f32>()
                < 0.0
            {
                piece.faces.iter_mut().for_each(|face| face.swap(1, 2));
            }
        }
    }
}

fn red_of(vertex: &RiggedVertex) -> f32 {
    Color::from(vertex.color).to_linear().red
}

impl Pattern<'_> {
    /// How much of the cloth's length a vertex may go, if that has been painted.
    fn paint_at(&self, vertex: &RiggedVertex) -> Option<f32> {
        self.settings
            .dabbed(vertex.position)
            .or_else(|| self.settings.painted.then(|| red_of(vertex)))
    }

    /// Which vertices its paint and its pins hold, but for `Top`.
    fn pinned_vertices(&self) -> Result<Vec<bool>, Unfit> {
        let vertices = &self.mesh.vertices;
        let mut is_pinned: Vec<_> =
            vertices.iter().map(|it| self.paint_at(it).is_some_and(|it| it < PINNED_RED)).collect();
        let positions: Vec<_> = vertices.iter().map(|it| it.position).collect();
        let shape = ClothShape::Mesh(
            MeshData {
                colors: vertices.iter().map(|it| it.color.into()).collect(),
                ..MeshData::default()
            }
            .into(),
        );
        for (index, pin) in self.pins.iter().enumerate().filter(|(_, pin)| pin.on != Selection::Top)
        {
            let mut selected = pin.on.select(&shape, &positions);
            selected.retain(|&vertex| vertex < vertices.len());
            if selected.is_empty() {
                return Err(Unfit::EmptyPin(index));
            }
            selected.into_iter().for_each(|vertex| is_pinned[vertex] = true);
        }
        Ok(is_pinned)
    }

    /// Welds the mesh, finds its pins, and makes it coarser if it must be.
    pub fn tailor(&self) -> Result<Garment, Unfit> {
        let (mut sheet, _) =
            Sheet::weld(&self.mesh.vertices, &self.pinned_vertices()?, &self.mesh.faces);
        let largest = sheet
            .pieces
            .iter()
            .map(|it| it.area(&sheet.positions))
            .reduce(f32::max)
            .ok_or(Unfit::NoFaces)?;
        sheet.pieces.retain(|piece| {
            piece.area(&sheet.positions) >= LEAST_PIECE * largest
                && !piece.is_solid(&sheet.positions)
        });
        if sheet.pieces.is_empty() {
            return Err(Unfit::Solid);
        }
        if self.pins.iter().any(|pin| pin.on == Selection::Top)
            || (self.pins.is_empty() && !self.settings.painted)
        {
            sheet.pin_tops()?;
        }
        let faces = sheet.coarse_faces(self.settings.particles as usize);
        let (mut sheet, mut geometry) =
            Sheet::weld(&sheet.vertices, &sheet.is_pinned, &faces).0.held();
        let pinned: Vec<u32> =
            (0..).zip(&sheet.is_pinned).filter_map(|(slot, is)| is.then_some(slot)).collect();
        if pinned.is_empty() {
            return Err(if self.settings.painted { Unfit::NotPainted } else { Unfit::EmptyPin(0) });
        } else if pinned.len() == sheet.positions.len() {
            return Err(Unfit::AllPinned);
        }

        sheet.face_outward(self.body);
        geometry.faces = sheet.faces();
        geometry.vertices = geometry.vertices.into_iter().flatten().map(Some).collect();
        geometry.vertices.sort_by_key(|vertex| vertex.map(|it| it.slot));
        geometry.vertices.dedup_by_key(|vertex| vertex.map(|it| it.slot));
        let mut garment = Garment::new(
            geometry,
            sheet.vertices.iter().map(|it| it.influences).collect(),
            &pinned,
        );
        let rest: Vec<_> = sheet.positions.iter().map(|&it| it.into()).collect();
        sum_normals(&garment.topology.faces, &rest, &mut garment.normals);
        for ((freedom, vertex), &is_pinned) in
            garment.freedom.iter_mut().zip(&sheet.vertices).zip(&sheet.is_pinned)
        {
            if let Some(share) = self.paint_at(vertex).filter(|_| !is_pinned) {
                *freedom = share * garment.length;
            }
        }
        let corners =
            |face: &[u32; 3]| face.map(|index| self.skin.vertices[index as usize].position);
        garment.measure_gaps(&Triangles::new(self.skin.faces.iter().map(corners)));
        Ok(garment)
    }
}
