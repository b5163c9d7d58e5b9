//! Levels and characters, on the scenes' own models.

mod chains;
mod cloth;
mod emission;
mod level;

use std::time::{Duration, Instant};

use bevy::{
    log::LogPlugin,
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
};
use bevy_motes::prelude::*;

use crate::{harness::*, offscreen};

const EFFECTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/effects");
const KNIGHT: &str = "models/knight.glb";

/// A game that loads models from a folder. It has no renderer, unless its effects are on the GPU.
pub fn game_in(folder: &str, backend: Backend, fps: f64) -> Sim {
    let assets = AssetPlugin { file_path: folder.into(), ..default() };
    let mut plugins = offscreen::plugins().set(assets).disable::<LogPlugin>();
    if backend == Backend::Cpu {
        plugins = plugins.set(RenderPlugin {
            render_creation: WgpuSettings { backends: None, ..default() }.into(),
            ..default()
        });
    }
    let mut app = App::new();
    app.add_plugins((plugins, crate::scene_types::register));
    Sim::of(app, fps).using(backend)
}

fn game(backend: Backend) -> Sim {
    game_in(EFFECTS, backend, 60.0)
}

/// Keeps a glTF file loaded.
#[derive(Component)]
struct ModelFile(Handle<Gltf>);

impl Sim {
    /// Runs frames that take no time.
    pub fn until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        let began = Instant::now();
        while !is_done(self) {
            assert!(began.elapsed().as_secs() < 60, "it never came");
            offscreen::advance(&mut self.app, Duration::ZERO);
        }
    }

    /// Spawns a model's scene, and waits for it.
    fn spawn_model(&mut self, path: &str, more: impl Bundle) -> Entity {
        let file: Handle<Gltf> = self.world().load_asset(path.to_owned());
        self.until(|sim| sim.asset(&file).is_some());
        let scene = WorldAssetRoot(self.asset(&file).unwrap().scenes[0].clone());
        let model = self.spawn((scene, ModelFile(file), more));
        self.until(|sim| sim.below(model).len() > 2);
        model
    }

    pub fn asset<A: Asset>(&self, handle: &Handle<A>) -> Option<&A> {
        self.world().resource::<Assets<A>>().get(handle)
    }

    fn below(&self, root: Entity) -> Vec<Entity> {
        let children = self.world().get::<Children>(root).into_iter().flatten();
        children.flat_map(|&child| [vec![child], self.below(child)].concat()).collect()
    }

    fn node(&self, model: Entity, name: &str) -> Entity {
        let is_named =
            |node: &Entity| self.world().get::<Name>(*node).is_some_and(|it| it.as_str() == name);
        self.below(model).into_iter().find(is_named).unwrap_or_else(|| panic!("no node {name}"))
    }

    /// The first mesh of a node.
    fn mesh_of(&self, model: Entity, name: &str) -> Entity {
        self.get::<Children>(self.node(model, name))[0]
    }

    /// Plays a clip in a loop, with no blend from the last, and returns its seconds.
    fn play_clip(&mut self, model: Entity, name: &str) -> f64 {
        let clip =
            self.asset(&self.get::<ModelFile>(model).0).unwrap().named_animations[name].clone();
        let seconds = self.asset(&clip).unwrap().duration();
        let (graph, node) = AnimationGraph::from_clip(clip);
        let graph = AnimationGraphHandle(self.world_mut().add_asset(graph));
        for entity in self.below(model) {
            if let Some(mut player) = self.world_mut().get_mut::<AnimationPlayer>(entity) {
                player.stop_all().play(node).repeat();
                self.world_mut().entity_mut(entity).insert(graph.clone());
            }
        }
        (0..2).for_each(|_| offscreen::advance(&mut self.app, Duration::ZERO));
        seconds.into()
    }

    fn play_on_model(&mut self, model: Entity, text: &str) -> Entity {
        let effect = self.play_file(text);
        self.world_mut().entity_mut(effect).insert(ChildOf(model));
        effect
    }

    /// For each vertex of a mesh on an entity, the map to the world by which Bevy draws it.
    fn vertex_maps(&self, entity: Entity, mesh: &Mesh) -> Vec<Mat4> {
        let Some(skin) = self.world().get::<SkinnedMesh>(entity) else {
            return vec![self.get::<GlobalTransform>(entity).to_matrix(); mesh.count_vertices()];
        };
        let binds: &SkinnedMeshInverseBindposes = self.asset(&skin.inverse_bindposes).unwrap();
        let joints: Vec<_> = skin
            .joints
            .iter()
            .zip(binds.iter())
            .map(|(&it, bind)| self.get::<GlobalTransform>(it).to_matrix() * *bind)
            .collect();
        let (
            Some(VertexAttributeValues::Uint16x4(indices)),
            Some(VertexAttributeValues::Float32x4(weights)),
        ) = (
            mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX),
            mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT),
        )
        else {
            panic!("no weights")
        };
        indices
            .iter()
            .zip(weights)
            .map(|(own, weights)| {
                (0..4).map(|nth| joints[usize::from(own[nth])] * weights[nth]).sum()
            })
            .collect()
    }

    /// Where an entity's vertices are drawn.
    fn drawn_vertices(&self, entity: Entity) -> Vec<Vec3> {
        let mesh = self.asset(&self.get::<Mesh3d>(entity).0).unwrap();
        self.vertex_maps(entity, mesh)
            .iter()
            .zip(positions_of(mesh))
            .map(|(map, at)| map.transform_point3(at))
            .collect()
    }

    /// The triangles of all the meshes at or below an entity, as they are drawn.
    fn drawn_triangles(&self, root: Entity) -> Vec<[Vec3; 3]> {
        let mut all = Vec::new();
        for entity in
            self.below(root).into_iter().filter(|&it| self.world().get::<Mesh3d>(it).is_some())
        {
            let (mesh, vertices) =
                (self.asset(&self.get::<Mesh3d>(entity).0).unwrap(), self.drawn_vertices(entity));
            all.extend(faces_of(mesh).into_iter().map(|face| face.map(|index| vertices[index])));
        }
        all
    }
}

fn positions_of(mesh: &Mesh) -> Vec<Vec3> {
    mesh.attribute(Mesh::ATTRIBUTE_POSITION)
        .unwrap()
        .as_float3()
        .unwrap()
        .iter()
        .map(|&it| it.into())
        .collect()
}

fn faces_of(mesh: &Mesh) -> Vec<[usize; 3]> {
    let indices: Vec<_> = mesh
        .indices()
        .map_or_else(|| (0..mesh.count_vertices()).collect(), |it| it.iter().collect());
    indices.as_chunks().0.into()
}

/// Triangles as parry has them, to measure against.
fn reference_mesh(triangles: &[[Vec3; 3]]) -> avian3d::parry::shape::TriMesh {
    let faces = (0..triangles.len() as u32).map(|nth| [3 * nth, 3 * nth + 1, 3 * nth + 2]);
    avian3d::parry::shape::TriMesh::new(triangles.concat(), faces.collect()).unwrap()
}
