//! A scene's tree of nodes, with the scenes that it has copies of.

use std::{collections::HashMap, rc::Rc};

use bevy::math::{Affine3A, EulerRot, Mat3, Quat, Vec2, Vec3};

use super::{
    library::Library,
    parser::Document,
    value::{Object, Value},
};
use crate::{
    draft::Dimensions,
    error::{Cause, Result},
};

const MAX_NODES: usize = 100_000;
const MAX_DEPTH: u32 = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(usize);

pub(super) struct Node {
    pub name: String,
    pub parent: Option<NodeId>,
    /// Its class is empty if it is in a scene that could not be read, such as a glTF file.
    pub object: Rc<Object>,
    depth: u32,
}

/// Each node comes after its parent.
#[derive(Default)]
pub(super) struct Scene {
    nodes: Vec<Node>,
    children: HashMap<(NodeId, String), NodeId>,
    entries_read: usize,
}

/// Where a node is in its scene. In 2D its y is up, and so are its own axes'.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    pub position: Vec3,
    pub rotation: Quat,
    /// A mirror makes x negative.
    pub scale: Vec3,
}

impl std::ops::Index<NodeId> for Scene {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl Scene {
    pub fn of_document(document: &Document, library: &Library) -> Result<Self> {
        let mut scene = Self::default();
        let root = scene.add(document.nodes.first().map_or("Root", |it| &it.name), None)?;
        scene.expand(document, root, library, &mut Vec::new())?;
        Ok(scene)
    }

    pub fn of_node(name: &str, object: Object) -> Self {
        Self {
            nodes: vec![Node { name: name.into(), parent: None, object: object.into(), depth: 0 }],
            ..Self::default()
        }
    }

    fn add(&mut self, name: &str, parent: Option<NodeId>) -> Result<NodeId> {
        let (id, depth) = (NodeId(self.nodes.len()), parent.map_or(0, |it| self[it].depth + 1));
        if id.0 >= MAX_NODES || depth > MAX_DEPTH {
            return Err(Cause::TooLarge("100,000 nodes, 128 deep"));
        }
        self.nodes.push(Node { name: name.into(), parent, object: Rc::default(), depth });
        self.children.extend(parent.map(|parent| ((parent, name.into()), id)));
        Ok(id)
    }

    /// `within` has the scenes that this is being copied into, none of which can be copied again.
    fn expand(
        &mut self,
        document: &Document,
        root: NodeId,
        library: &Library,
        within: &mut Vec<Rc<Document>>,
    ) -> Result<()> {
        for entry in &document.nodes {
            self.entries_read += 1;
            if self.entries_read > 2 * MAX_NODES || within.len() > 32 {
                return Err(Cause::TooLarge("100,000 nodes, in scenes 32 deep"));
            }
            let mut id = root;
            let names = entry
                .parent
                .iter()
                .flat_map(|path| path.split('/').filter(|it| *it != ".").chain([&*entry.name]));
            for name in names {
                id = self.child(id, name).map_or_else(|| self.add(name, Some(id)), Ok)?;
            }
            let inner = entry.instance.as_ref().and_then(|file| library.document(file).ok());
            if let Some(inner) =
                inner.filter(|it| !within.iter().any(|outer| Rc::ptr_eq(outer, it)))
            {
                within.push(inner.clone());
                self.expand(&inner, id, library, within)?;
                within.pop();
            }
            let own = &mut self.nodes[id.0].object;
            if entry.object.class.is_empty() {
                if !entry.object.properties.is_empty() {
                    self.entries_read +=
                        (own.properties.len() + entry.object.properties.len()) / 64;
                    Rc::make_mut(own).properties.extend(entry.object.properties.clone());
                }
            } else {
                *own = entry.object.clone();
            }
        }
        Ok(())
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    fn child(&self, parent: NodeId, name: &str) -> Option<NodeId> {
        self.children.get(&(parent, name.into())).copied()
    }

    /// The node, and then each of its ancestors.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&it| self[it].parent)
    }

    /// From the root, whose own is its name.
    pub fn path(&self, id: NodeId) -> String {
        let mut names: Vec<_> = self
            .lineage(id)
            .filter(|&it| it == id || self[it].parent.is_some())
            .map(|it| &*self[it].name)
            .collect();
        names.reverse();
        names.join("/")
    }

    pub fn follow(&self, from: NodeId, path: &str) -> Option<NodeId> {
        path.split('/').try_fold(from, |id, name| match name {
            "." | "" => Some(id),
            ".." => self[id].parent,
            _ => match name.strip_prefix('%') {
                Some(unique) => self.ids().find(|&it| self[it].name == unique),
                None => self.child(id, name),
            },
        })
    }

    /// The node, and the ancestors that place it and tint it.
    pub fn carriers(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let parent = |&it: &NodeId| {
            self[it].parent.filter(|&parent| {
                !self[it].object.is_on("top_level") && self[parent].object.class != "Node"
            })
        };
        std::iter::successors(Some(id), parent)
    }

    pub fn frame(&self, id: NodeId, dimensions: Dimensions) -> Frame {
        let local = |id: NodeId| match dimensions {
            Dimensions::Two => transform_2d(&self[id].object),
            Dimensions::Three => transform_3d(&self[id].object),
        };
        let map = self.carriers(id).fold(Affine3A::IDENTITY, |inner, it| local(it) * inner);
        let (mut scale, rotation, position) = map.to_scale_rotation_translation();
        // What is scaled to nothing is usually grown by an animation.
        if !rotation.is_finite() || !(1e-6..1e6).contains(&scale.abs().min_element()) {
            return Frame { position, rotation: Quat::IDENTITY, scale: Vec3::ONE };
        }
        if dimensions == Dimensions::Two {
            scale.z = scale.y;
        }
        Frame { position, rotation: rotation.normalize(), scale }
    }
}

/// With y up.
fn transform_2d(node: &Object) -> Affine3A {
    let corner =
        || [node.number("offset_left"), node.number("offset_top")].map(Option::unwrap_or_default);
    let ([x, y], scale) = (
        node.array("position").unwrap_or_else(corner),
        node.array("scale").map_or(Vec2::ONE, Vec2::from),
    );
    let rotation = Quat::from_rotation_z(-node.number("rotation").unwrap_or(0.0));
    Affine3A::from_scale_rotation_translation(scale.extend(1.0), rotation, Vec3::new(x, -y, 0.0))
}

fn transform_3d(node: &Object) -> Affine3A {
    if let Some(numbers) = node.get("transform").and_then(Value::array::<12>) {
        return Affine3A::from_mat3_translation(
            Mat3::from_cols_slice(&numbers).transpose(),
            Vec3::from_slice(&numbers[9..]),
        );
    }
    let [x, y, z] = node.array("rotation").unwrap_or_default();
    let (scale, position) = (
        node.array("scale").map_or(Vec3::ONE, Vec3::from),
        node.array("position").unwrap_or_default(),
    );
    Affine3A::from_scale_rotation_translation(
        scale,
        Quat::from_euler(EulerRot::YXZ, y, x, z),
        position.into(),
    )
}

impl Frame {
    /// As a part's `tilt`.
    pub fn tilt(&self) -> Vec3 {
        let (z, y, x) = self.rotation.to_euler(EulerRot::ZYX);
        Vec3::new(x, y, z).map(|it| (it.to_degrees() * 100.0).round() / 100.0 + 0.0)
    }

    pub fn mean_scale(&self) -> f32 {
        self.scale.abs().element_sum() / 3.0
    }

    pub fn is_even(&self) -> bool {
        self.scale.abs().max_element() < 1.002 * self.scale.abs().min_element()
    }
}
