//! The mesh that a 3D node draws: a built-in shape where one fits, and otherwise a file.

use bevy::prelude::*;
use bevy_mesh::{Mesh, MeshBuilder, Meshable};
use bevy_motes::{SolidShape, vary::Curve};

use super::{array_mesh, properties::Properties, value::Value};
use crate::{
    glb,
    output::{Output, stem_of},
    project::text_of,
};

pub(super) enum Form {
    /// `axis` is the one that it faces.
    Quad {
        axis: Dir3,
        offset: Vec3,
    },
    Solid(SolidShape),
    /// A trail's mesh, with its width from head to tail.
    Trail(Option<Curve>),
}

pub(super) struct Drawn {
    pub form: Form,
    /// Its size along each axis. A quad's is its width, and then its height twice.
    pub extent: Vec3,
    pub material: Option<Value>,
}

impl Drawn {
    /// `None` if it cannot be had, which is reported.
    pub fn of(node: &Properties, key: &str, output: &mut Output) -> Option<Self> {
        let value = node.get(key)?;
        read(node, value, output)
            .inspect_err(|why| node.reading.drop(key, format_args!("a ball stands in for {why}")))
            .ok()
    }
}

fn read(node: &Properties, value: &Value, output: &mut Output) -> Result<Drawn, String> {
    let mut model = |name: &str, mesh: Option<Mesh>| {
        let bytes = mesh
            .as_ref()
            .and_then(glb::encode)
            .ok_or(format!("{name}, whose triangles cannot be read"))?;
        Ok::<_, String>((
            Form::Solid(SolidShape::Model(output.add("models/", name, ".glb", bytes))),
            Vec3::ONE,
        ))
    };
    let library = node.reading.library;
    if let Value::External(file) = value
        && file.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("obj"))
    {
        let bytes =
            library.project.read(&file.path).map_err(|why| format!("{}: {why}", file.written))?;
        let (form, extent) = model(stem_of(&file.written), array_mesh::of_obj(&text_of(&bytes)))?;
        return Ok(Drawn { form, extent, material: None });
    }
    let mesh = node.reading.open(library.resource(value)?);
    let mut material = mesh.get("material").cloned();
    // How finely it is cut.
    mesh.ignore(&[
        "radial_segments",
        "rings",
        "ring_segments",
        "radial_steps",
        "sections",
        "section_rings",
        "section_segments",
        "section_length",
    ]);
    mesh.ignore_group("subdivide_");
    let length = |key, default| mesh.number(key, default).abs().max(1e-6);
    let round = |radius: f32, height: f32| vec3(2.0 * radius, height, 2.0 * radius);
    let (form, extent) = match mesh.class() {
        "QuadMesh" | "PlaneMesh" => quad(&mesh),
        "BoxMesh" => (Form::Solid(SolidShape::Cube), mesh.vector("size", Vec3::ONE)),
        "SphereMesh" => {
            (Form::Solid(SolidShape::Sphere), round(length("radius", 0.5), length("height", 1.0)))
        }
        "CylinderMesh" => {
            match (length("top_radius", 0.5), length("bottom_radius", 0.5), length("height", 2.0)) {
                (top, bottom, height) if top == bottom => {
                    let is_open = !mesh.flag("cap_top", true) & !mesh.flag("cap_bottom", true);
                    (
                        Form::Solid(if is_open { SolidShape::Tube } else { SolidShape::Cylinder }),
                        round(top, height),
                    )
                }
                (top, bottom, height) if top < 0.01 * bottom => {
                    (Form::Solid(SolidShape::Cone), round(bottom, height))
                }
                (radius_top, radius_bottom, height) => model(
                    "frustum",
                    Some(
                        ConicalFrustum { radius_top, radius_bottom, height }
                            .mesh()
                            .resolution(16)
                            .build(),
                    ),
                )?,
            }
        }
        "CapsuleMesh" => {
            let radius = length("radius", 0.5);
            model(
                "capsule",
                Some(
                    Capsule3d::new(radius, (length("height", 2.0) - 2.0 * radius).max(0.0))
                        .mesh()
                        .longitudes(16)
                        .latitudes(8)
                        .build(),
                ),
            )?
        }
        "TorusMesh" => model(
            "torus",
            Some(
                Torus::new(length("inner_radius", 0.5), length("outer_radius", 1.0))
                    .mesh()
                    .minor_resolution(10)
                    .build(),
            ),
        )?,
        "PrismMesh" => {
            let (size, apex) = (
                mesh.vector("size", Vec3::ONE).abs().max(Vec3::splat(1e-6)),
                mesh.number("left_to_right", 0.5) - 0.5,
            );
            let [a, b, c] =
                [vec2(apex, 0.5), vec2(-0.5, -0.5), vec2(0.5, -0.5)].map(|it| it * size.xy());
            model("prism", Some(Extrusion::new(Triangle2d::new(a, b, c), size.z).mesh().build()))?
        }
        "TubeTrailMesh" | "RibbonTrailMesh" => {
            mesh.ignore(&["shape", "cap_top", "cap_bottom"]);
            let width = if mesh.class() == "TubeTrailMesh" {
                2.0 * length("radius", 0.5)
            } else {
                length("size", 1.0)
            };
            (
                Form::Trail(mesh.curve("curve")),
                vec3(width, length("sections", 5.0) * length("section_length", 0.2), width),
            )
        }
        "ArrayMesh" => {
            mesh.ignore(&["blend_shape_mode", "shadow_mesh"]);
            let surfaces = mesh.get("_surfaces").map_or(&[][..], Value::list);
            if surfaces.len() > 1 {
                mesh.reading.drop("_surfaces", "only the first of a mesh's surfaces is drawn");
            }
            material = surfaces.first().and_then(|it| it.entry("material")).cloned();
            model("mesh", surfaces.first().and_then(array_mesh::of_surface))?
        }
        class => {
            mesh.ignore(&[""]);
            return Err(format!("a {class}"));
        }
    };
    Ok(Drawn { form, extent, material })
}

fn quad(mesh: &Properties) -> (Form, Vec3) {
    let (side, usual) = if mesh.class() == "QuadMesh" { (1.0, 2) } else { (2.0, 1) };
    let (size, offset) =
        (mesh.vector("size", Vec3::splat(side)), mesh.vector("center_offset", Vec3::ZERO));
    let axis = [Dir3::X, Dir3::Y, Dir3::Z][(mesh.count("orientation", usual) as usize).min(2)];
    (Form::Quad { axis, offset }, size.xyy())
}
