//! Turns an emitter's `Billboard` or `Solid` into what the GPU needs.

use bevy::{camera::primitives::MeshAabb, prelude::*};
use motes_core::{
    effect::{Billboard, Blend, Facing, Solid, SolidShape, SpringLook, SpriteShape},
    setting,
};
use motes_ecs::LastError;

use super::{bounds::ParticleBounds, library::Library};

/// On an emitter with a `Billboard`: draws this image in place of the billboard's shape.
#[derive(Component, Debug, Clone, Reflect)]
#[reflect(Component)]
pub struct ParticleTexture(pub Handle<Image>);

/// On an emitter with a `Solid`: draws this mesh in place of the solid's shape. It needs
/// positions and normals, and each particle scales it by its size.
#[derive(Component, Debug, Clone, Reflect)]
#[reflect(Component)]
pub struct ParticleMesh(pub Handle<Mesh>);

/// Emitters with equal keys can share a draw call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LookKey {
    pub figure: Figure,
    pub blend: Blend,
    pub texture: Option<AssetId<Image>>,
    pub mesh: Option<AssetId<Mesh>>,
}

/// Which shader draws a look.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Figure {
    Square,
    Disc,
    Triangle,
    Glow,
    Texture,
    Sphere,
    Mesh,
    Line,
}

impl Figure {
    pub fn is_solid(self) -> bool {
        matches!(self, Self::Sphere | Self::Mesh)
    }
}

/// The numbers of a look, which reach the shader through the emitter table.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Style {
    /// A sprite's width over its height.
    pub aspect: f32,
    pub pivot: Vec2,
    /// What a sprite stands along or a mesh turns about. Zero for a sprite parallel to the screen.
    pub axis: Vec3,
    /// The width of a disc's outline, or 1 for a sphere with a shadow in 2D.
    pub extra: f32,
    /// A disc's outline colour, or a solid's roughness, metallic, reflectance and
    /// emission.
    pub surface: Vec4,
    pub brightness: f32,
}

#[derive(Debug, Clone)]
pub(crate) struct Resolved {
    pub key: LookKey,
    pub style: Style,
    /// How far from its position a particle of size 1 can reach.
    pub reach: f32,
    pub casts_shadows: bool,
    /// Keeps the texture or the mesh loaded.
    pub asset: Option<UntypedHandle>,
    /// Whether the asset has arrived, and so its proportions are known.
    complete: bool,
}

/// An emitter's last valid look.
#[derive(Component, Debug, Default)]
#[require(ParticleBounds, Visibility)]
pub(crate) struct Drawn {
    pub look: Option<Resolved>,
    /// Which of the five look components it had, so that a removal is noticed.
    present: [bool; 5],
    error: LastError,
}

pub(crate) fn resolve(
    mut emitters: Query<(
        NameOrEntity,
        &mut Drawn,
        Option<Ref<Billboard>>,
        Option<Ref<Solid>>,
        Option<Ref<ParticleTexture>>,
        Option<Ref<ParticleMesh>>,
        Option<Ref<SpringLook>>,
    )>,
    mut library: ResMut<Library>,
    mut images: ResMut<Assets<Image>>,
    mut meshes: ResMut<Assets<Mesh>>,
    server: Res<AssetServer>,
) {
    fn changed<T>(component: &Option<Ref<T>>) -> bool {
        component.as_ref().is_some_and(Ref::is_changed)
    }
    for (name, mut drawn, billboard, solid, texture, mesh, lines) in &mut emitters {
        let present = [
            billboard.is_some(),
            solid.is_some(),
            texture.is_some(),
            mesh.is_some(),
            lines.is_some(),
        ];
        let edited = changed(&billboard)
            || changed(&solid)
            || changed(&texture)
            || changed(&mesh)
            || changed(&lines);
        let complete = drawn.look.as_ref().is_none_or(|look| look.complete);
        if complete && !edited && present == drawn.present {
            continue;
        }
        drawn.present = present;
        let look = match (solid.as_deref(), billboard.as_deref()) {
            (Some(solid), _) => setting::validate(&mut solid.clone()).map(|()| {
                let mesh = mesh.map(|mesh| mesh.0.clone()).or_else(|| match &solid.shape {
                    SolidShape::Sphere => None,
                    shape => Some(library.mesh(shape, &mut meshes, &server)),
                });
                Some(solid_look(solid, mesh, &meshes))
            }),
            (None, Some(billboard)) => setting::validate(&mut billboard.clone()).map(|()| {
                let texture = (texture.map(|texture| texture.0.clone()))
                    .or_else(|| library.texture(&billboard.shape, &mut images));
                Some(sprite_look(billboard, texture, &images))
            }),
            (None, None) => lines
                .as_deref()
                .copied()
                .map(|mut lines| setting::validate(&mut lines).map(|()| line_look()))
                .transpose(),
        };
        let result = look.map(|look| drawn.look = look);
        drawn.error.report(result.err(), format_args!("look of {name}"));
    }
}

fn sprite_look(
    sprite: &Billboard,
    texture: Option<Handle<Image>>,
    images: &Assets<Image>,
) -> Resolved {
    let mut extra = 0.0;
    let (figure, surface) = match &sprite.shape {
        _ if texture.is_some() => (Figure::Texture, Vec4::ZERO),
        SpriteShape::Square => (Figure::Square, Vec4::ZERO),
        SpriteShape::Triangle => (Figure::Triangle, Vec4::ZERO),
        SpriteShape::Disc(disc) => {
            extra = disc.outline;
            (Figure::Disc, disc.outline_color.to_linear().to_vec4())
        }
        _ => (Figure::Glow, Vec4::ZERO),
    };
    let size = match &texture {
        Some(texture) => images.get(texture).map(Image::size_f32),
        None => Some(Vec2::ONE),
    };
    let aspect = sprite.stretch * size.map_or(1.0, |size| size.x / size.y.max(1.0));
    let axis = match sprite.facing {
        Facing::Axis(axis) => axis.normalize(),
        _ => Vec3::ZERO,
    };
    Resolved {
        key: LookKey {
            figure,
            blend: sprite.blend,
            texture: texture.as_ref().map(Handle::id),
            mesh: None,
        },
        style: Style {
            aspect,
            pivot: sprite.pivot,
            axis,
            extra,
            surface,
            brightness: sprite.brightness,
        },
        reach: ((sprite.pivot.abs() + 0.5) * Vec2::new(aspect, 1.0)).length(),
        casts_shadows: false,
        asset: texture.map(Handle::untyped),
        complete: size.is_some(),
    }
}

fn solid_look(solid: &Solid, mesh: Option<Handle<Mesh>>, meshes: &Assets<Mesh>) -> Resolved {
    let reach = match &mesh {
        Some(mesh) => (meshes.get(mesh).and_then(Mesh::compute_aabb))
            .map(|aabb| (aabb.center.abs() + aabb.half_extents).length()),
        // A 2D shadow reaches farther than the sphere.
        None => Some(if solid.shadows { 1.0 } else { 0.5 }),
    };
    let figure = if mesh.is_some() { Figure::Mesh } else { Figure::Sphere };
    let surface = Vec4::new(solid.roughness, solid.metallic, solid.reflectance, solid.emissive);
    Resolved {
        key: LookKey {
            figure,
            blend: Blend::Opaque,
            texture: None,
            mesh: mesh.as_ref().map(Handle::id),
        },
        style: Style {
            axis: solid.axis.normalize(),
            surface,
            extra: solid.shadows.into(),
            brightness: 1.0,
            ..default()
        },
        reach: reach.unwrap_or(1.0),
        casts_shadows: solid.shadows,
        asset: mesh.map(Handle::untyped),
        complete: reach.is_some(),
    }
}

fn line_look() -> Resolved {
    Resolved {
        key: LookKey { figure: Figure::Line, blend: Blend::Opaque, texture: None, mesh: None },
        style: default(),
        reach: 0.5,
        casts_shadows: false,
        asset: None,
        complete: true,
    }
}
