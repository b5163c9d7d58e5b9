//! The meshes and materials of a preview's floor, sky and pieces.

use std::f32::consts::TAU;

use bevy::{
    ecs::system::SystemParam,
    light::{NotShadowCaster, NotShadowReceiver},
    math::Affine2,
    prelude::*,
};
use bevy_motes::{
    MapSource, Preview, map_image,
    preview::{Piece, Prop},
    solid_mesh,
};

use crate::props;

/// On all that is built from a preview.
#[derive(Component)]
pub struct Scenery;

#[derive(SystemParam)]
pub struct Builder<'w, 's> {
    pub commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    images: ResMut<'w, Assets<Image>>,
}

fn turned(tilt: Vec3) -> Quat {
    Quat::from_euler(EulerRot::XYZEx, tilt.x.to_radians(), tilt.y.to_radians(), tilt.z.to_radians())
}

/// Where the `nth` copy of a piece stands.
fn place_of(piece: &Piece, nth: u32) -> Transform {
    // Multiples of an irrational number fall evenly, and in no order that shows.
    let random = |prime: f32| {
        (((nth * nth + 3 * nth + 1) as f32 * prime.sqrt()).fract() - 0.5) * piece.scatter
    };
    let round = Quat::from_rotation_y(TAU * (nth as f32 + random(2.0)) / piece.copies as f32);
    Transform {
        translation: round * (piece.position * vec3(1.0 + random(3.0), 1.0, 1.0 + random(3.0))),
        rotation: round * Quat::from_rotation_y(TAU * random(5.0)) * turned(piece.tilt),
        scale: piece.size
            * (1.0 + random(7.0))
            * (1.0 + 0.5 * vec3(random(11.0), random(13.0), random(17.0))),
    }
}

impl Builder<'_, '_> {
    fn matte(&mut self, color: Color, texture: &MapSource, tiling: Vec2) -> StandardMaterial {
        StandardMaterial {
            base_color: color,
            base_color_texture: map_image(texture).map(|image| self.images.add(image)),
            uv_transform: Affine2::from_scale(tiling),
            perceptual_roughness: 0.95,
            reflectance: 0.1,
            ..default()
        }
    }

    fn spawn(
        &mut self,
        mesh: Mesh,
        material: StandardMaterial,
        places: impl IntoIterator<Item = Transform>,
    ) {
        let drawn = (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(self.materials.add(material)));
        for place in places {
            self.commands.spawn((Scenery, drawn.clone(), place));
        }
    }

    pub fn add_prop(&mut self, prop: &Prop) {
        match prop {
            Prop::Floor(floor) => {
                let level =
                    Transform::from_xyz(0.0, floor.height, 0.0).looking_to(Vec3::NEG_Y, Vec3::Z);
                let material = self.matte(
                    floor.color,
                    &floor.texture,
                    Vec2::splat(2.0 * floor.radius / floor.tile),
                );
                self.spawn(
                    Circle::new(floor.radius).mesh().resolution(96).build(),
                    material,
                    [level],
                );
            }
            Prop::Body(body) => {
                let place =
                    Transform::from_translation(body.position).with_rotation(turned(body.tilt));
                let material = self.matte(body.color, &MapSource::None, Vec2::ONE);
                self.spawn(props::mesh(&body.shape, 1e3), material, [place]);
            }
            Prop::Piece(piece) => {
                let Some(mesh) = solid_mesh(&piece.shape) else { return };
                let matte = self.matte(piece.color, &piece.texture, piece.tiling);
                let material = StandardMaterial {
                    emissive: piece.color.to_linear() * piece.emissive,
                    emissive_texture: matte.base_color_texture.clone(),
                    perceptual_roughness: piece.roughness,
                    reflectance: 0.1 + 0.5 * (0.95 - piece.roughness),
                    ..matte
                };
                self.spawn(mesh, material, (0..piece.copies).map(|nth| place_of(piece, nth)));
            }
            _ => {}
        }
    }

    /// A dome that goes from the horizon's colour up to the background's.
    pub fn add_sky(&mut self, preview: &Preview, radius: f32) {
        let dome =
            Sphere::new(radius).mesh().uv(24, 96).rotated_by(Quat::from_rotation_x(TAU / 4.0));
        let color = |point: &[f32; 3]| {
            let height = 1.0 - (-7.0 * (point[1] / radius).max(0.0)).exp();
            LinearRgba::from(Oklaba::from(preview.horizon).mix(&preview.background.into(), height))
                .to_vec4()
        };
        let points = dome.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|it| it.as_float3());
        let colors: Vec<Vec4> = points.into_iter().flatten().map(color).collect();
        let mesh = self.meshes.add(dome.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors));
        let material = self.materials.add(StandardMaterial {
            unlit: true,
            fog_enabled: false,
            cull_mode: None,
            ..default()
        });
        self.commands.spawn((
            Scenery,
            Mesh3d(mesh),
            MeshMaterial3d(material),
            NotShadowCaster,
            NotShadowReceiver,
        ));
    }
}
