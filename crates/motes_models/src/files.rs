//! Loads models, and finds their meshes and materials.

use bevy::{
    asset::{AssetPath, UntypedAssetId},
    ecs::system::SystemParam,
    prelude::*,
};
use bevy_mesh::Mesh;
use motes_core::effect::MeshData;

use crate::{primitive::Primitive, read};

/// Loads models, and reads those that have arrived.
#[derive(SystemParam)]
pub struct ModelFiles<'w> {
    server: Option<Res<'w, AssetServer>>,
    #[cfg(feature = "gltf")]
    gltf: crate::gltf::Gltfs<'w>,
}

impl ModelFiles<'_> {
    /// The asset to wait for: a whole glTF file, or else the mesh itself. `None` in an app with no asset server.
    pub fn load(&self, path: &AssetPath) -> Option<UntypedHandle> {
        let server = self.server.as_ref()?;
        #[cfg(feature = "gltf")]
        if let Some(file) = self.gltf.load(path, server) {
            return Some(file);
        }
        Some(server.load::<Mesh>(path.clone_owned()).untyped())
    }

    /// Whether an asset could not be loaded. The asset server has logged why.
    pub fn has_failed(&self, id: UntypedAssetId) -> bool {
        self.server.as_ref().is_some_and(|server| server.load_state(id).is_failed())
    }

    pub(crate) fn is_loading(&self, id: impl Into<UntypedAssetId>) -> bool {
        self.server.as_ref().is_some_and(|server| server.load_state(id).is_loading())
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
            Err(_) => self.gltf.primitives(_path, asset, self.server.as_ref()?),
            #[cfg(not(feature = "gltf"))]
            Err(_) => None,
        }
    }
}

/// A model whose triangles something needs, all as one mesh.
pub(crate) struct WholeModel {
    path: AssetPath<'static>,
    asset: Option<UntypedHandle>,
    /// The meshes that it was last read from. `None` until then.
    read_from: Option<Vec<AssetId<Mesh>>>,
}

/// How far a [`WholeModel`] has come.
pub(crate) enum Arrival {
    Loading,
    /// It has arrived, or has changed.
    New(MeshData),
    /// It is as it was last read, or cannot be.
    Settled,
}

impl WholeModel {
    pub fn load(written: &str, files: &ModelFiles) -> Self {
        let path = AssetPath::try_parse(written)
            .inspect_err(|why| error!("\"{written}\" is not the path of a model: {why}"));
        let asset = path.as_ref().ok().and_then(|path| files.load(path));
        Self { path: path.map(AssetPath::into_owned).unwrap_or_default(), asset, read_from: None }
    }

    /// A mesh of the game's.
    pub fn of(mesh: &Handle<Mesh>) -> Self {
        Self { path: default(), asset: Some(mesh.clone().untyped()), read_from: None }
    }

    /// `changed` are the meshes that have changed since the last call.
    pub fn poll(
        &mut self,
        files: &ModelFiles,
        meshes: &Assets<Mesh>,
        changed: &[AssetId<Mesh>],
    ) -> Arrival {
        self.read_from.take_if(|ids| changed.iter().any(|id| ids.contains(id)));
        let Some(asset) = self.asset.as_ref().filter(|_| self.read_from.is_none()) else {
            return Arrival::Settled;
        };
        // The asset server may say that a file has loaded a frame before its assets are there.
        let is_coming = asset.path().is_some() && !files.has_failed(asset.id());
        let waiting = if is_coming { Arrival::Loading } else { Arrival::Settled };
        let primitives = match files.primitives(&self.path, asset) {
            None => return waiting,
            Some(Ok(primitives)) => primitives,
            Some(Err(why)) => {
                error!("cannot use the model \"{}\": {why}", self.path);
                self.read_from = Some(Vec::new());
                return Arrival::Settled;
            }
        };
        let mut whole = MeshData::default();
        for Primitive { mesh, place, .. } in &primitives {
            let Some(mesh) = meshes.get(mesh) else { return waiting };
            let (own, first) =
                (read::triangles(mesh).unwrap_or_default(), whole.positions.len() as u32);
            whole.positions.extend(own.positions.iter().map(|&at| place.transform_point3(at)));
            let order = if place.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            whole.indices.extend(
                own.indices
                    .as_chunks::<3>()
                    .0
                    .iter()
                    .flat_map(|face| order.map(|nth| first + face[nth])),
            );
        }
        self.read_from = Some(primitives.iter().map(|it| it.mesh.id()).collect());
        Arrival::New(whole)
    }
}
