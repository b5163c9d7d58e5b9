//! Reads what Bevy's glTF loader makes of a file.

use bevy::{
    asset::AssetPath,
    ecs::system::SystemParam,
    gltf::{GltfMesh, GltfNode, GltfPrimitive},
    math::Affine3A,
    platform::collections::HashSet,
    prelude::*,
};
use motes_core::format::nearest_names;

use crate::primitive::Primitive;

/// In an app with no glTF loader, these are missing.
#[derive(SystemParam)]
pub(crate) struct Gltfs<'w> {
    files: Option<Res<'w, Assets<Gltf>>>,
    nodes: Option<Res<'w, Assets<GltfNode>>>,
    meshes: Option<Res<'w, Assets<GltfMesh>>>,
}

impl Gltfs<'_> {
    pub fn load(&self, path: &AssetPath, server: &AssetServer) -> Option<UntypedHandle> {
        let extension = path.path().extension()?.to_ascii_lowercase();
        let is_gltf = self.files.is_some() && (extension == "glb" || extension == "gltf");
        is_gltf.then(|| server.load::<Gltf>(path.without_label().into_owned()).untyped())
    }

    pub fn primitives(
        &self,
        path: &AssetPath,
        file: &UntypedHandle,
        server: &AssetServer,
    ) -> Option<Result<Vec<Primitive>, String>> {
        let file = self.files.as_ref()?.get(file.id().try_typed::<Gltf>().ok()?)?;
        let (nodes, meshes) = (self.nodes.as_ref()?, self.meshes.as_ref()?);
        let primitive = |own: &GltfPrimitive, place| {
            // Bevy's renderer adds a `StandardMaterial` beside each of the file's own.
            let material = own.material.as_ref().and_then(Handle::path).and_then(|path| {
                server.get_handle_untyped(path.clone().with_label(format!("{}/std", path.label()?)))
            });
            Primitive { mesh: own.mesh.clone(), material, place }
        };
        let label = path.label().filter(|label| {
            label.strip_prefix("Scene").is_none_or(|it| it.parse::<u32>().is_err())
        });
        let is_labelled = |own: Option<&AssetPath>| own.and_then(AssetPath::label) == label;

        // A node that is named stands at the origin, turned and scaled as it is in the file.
        let mut found = Vec::new();
        let all = || file.nodes.iter().filter_map(|handle| Some((handle, nodes.get(handle)?)));
        let children: HashSet<_> = all().flat_map(|(_, node)| &node.children).collect();
        let roots = all().filter(|(handle, _)| !children.contains(handle));
        let mut pending: Vec<_> =
            roots.map(|(handle, _)| (handle, Affine3A::IDENTITY, label.is_none())).collect();
        while let Some((handle, outer, is_within)) = pending.pop() {
            let node = nodes.get(handle)?;
            let mut place = outer * node.transform.compute_affine();
            let is_named = !is_within && (Some(&*node.name) == label || is_labelled(handle.path()));
            if is_named {
                place.translation = Vec3A::ZERO;
            }
            if let Some(mesh) =
                node.mesh.as_ref().and_then(|it| meshes.get(it)).filter(|_| is_within || is_named)
            {
                // A skinned mesh is in the model's own frame, wherever its node is.
                let place = if node.skin.is_some() { Affine3A::IDENTITY } else { place };
                found.extend(mesh.primitives.iter().map(|own| primitive(own, place)));
            }
            pending.extend(node.children.iter().map(|child| (child, place, is_within || is_named)));
        }
        if found.is_empty() {
            for (handle, mesh) in
                file.meshes.iter().filter_map(|handle| Some((handle, meshes.get(handle)?)))
            {
                let is_whole = label.is_none_or(|it| it == mesh.name) || is_labelled(handle.path());
                let own =
                    mesh.primitives.iter().filter(|it| is_whole || is_labelled(it.mesh.path()));
                found.extend(own.map(|own| primitive(own, Affine3A::IDENTITY)));
            }
        }
        if found.is_empty() {
            let names = file.named_nodes.keys().chain(file.named_meshes.keys()).map(|it| &**it);
            return Some(Err(format!(
                "it names no mesh{}",
                nearest_names(label.unwrap_or_default(), names)
            )));
        }
        Some(Ok(found))
    }
}
