//! Finds the meshes and the materials of a model.

use bevy::{asset::AssetPath, ecs::system::SystemParam, prelude::*};

use super::primitive::Primitive;

/// Loads models, and reads those that have arrived.
#[derive(SystemParam)]
pub(crate) struct Models<'w> {
    pub server: Res<'w, AssetServer>,
    #[cfg(feature = "gltf")]
    gltf: super::gltf::Gltfs<'w>,
}

impl Models<'_> {
    /// The asset to wait for: a whole glTF file, or else the mesh itself.
    pub fn load(&self, path: &AssetPath) -> UntypedHandle {
        #[cfg(feature = "gltf")]
        if let Some(file) = self.gltf.load(path, &self.server) {
            return file;
        }
        self.server.load::<Mesh>(path.clone_owned()).untyped()
    }

    /// What a path names in the asset that [`Self::load`] gave. `None` until that has arrived.
    pub fn primitives(
        &self,
        _path: &AssetPath,
        asset: &UntypedHandle,
    ) -> Option<Result<Vec<Primitive>, String>> {
        match asset.clone().try_typed::<Mesh>() {
            Ok(mesh) => Some(Ok(vec![mesh.into()])),
            #[cfg(feature = "gltf")]
            Err(_) => self.gltf.primitives(_path, asset, &self.server),
            #[cfg(not(feature = "gltf"))]
            Err(_) => None,
        }
    }
}
