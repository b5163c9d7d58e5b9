//! Meshes: their materials, textures, blends and aim.

use super::*;

on_both_back_ends!(a_model_has_its_own_materials, a_mesh_is_painted_blended_and_aimed);

/// Two unlit squares of side 1 in one model: a red one at x = -0.25, halved in size, and behind it one with
/// the picture of quarters.
const MODEL: &str = r#"{
    "asset": {"version": "2.0"}, "extensionsUsed": ["KHR_materials_unlit"],
    "scenes": [{"nodes": [0, 1]}],
    "nodes": [
        {"name": "Badge", "mesh": 0, "translation": [0.25, -0.25, 0.1], "scale": [0.5, 0.5, 0.5]},
        {"name": "Board", "mesh": 1}
    ],
    "meshes": [
        {"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]},
        {"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 1}]}
    ],
    "materials": [
        {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}},
        {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}}
    ],
    "textures": [{"source": 0}], "images": [{"uri": "quarters.png"}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-0.5, -0.5, 0], "max": [0.5, 0.5, 0]},
        {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 6, "type": "VEC2"}
    ],
    "bufferViews": [{"buffer": 0, "byteLength": 120, "byteStride": 20}],
    "buffers": [{"uri": "square.bin", "byteLength": 120}]
}"#;

fn write_model(shop: &Workshop) {
    let corners = [[0.0f32, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    let numbers = corners.into_iter().flat_map(|[u, v]| [u - 0.5, 0.5 - v, 0.0, u, v]);
    shop.write("square.bin", numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    shop.write("sign.gltf", MODEL);
}

fn a_model_has_its_own_materials(backend: Backend) {
    let mut shop = Workshop::on(backend);
    write_model(&shop);
    shop.draw(r#"look: Solid(Model("sign.gltf"))"#).has_quarters([RED, GREEN, BLUE, RED]);
    shop.draw(r#"look: Solid(Model("sign.gltf#Board"))"#).has_quarters([RED, GREEN, BLUE, WHITE]);
    near(shop.draw(r#"look: Solid(Model("sign.gltf#Badge"))"#).lit_area(), 16.0, 0.1);
    let tinted = r#"color: "yellow", look: Solid(Model("sign.gltf#Mesh1/Primitive0"))"#;
    shop.draw(tinted).has_quarters([RED, GREEN, BLACK, [1.0, 1.0, 0.0]]);
    let plain = r#"look: Solid(shape: Model("sign.gltf"), own_material: false, lit: false)"#;
    shop.draw(plain).has_quarters([WHITE; 4]);

    let effect = shop.stage(&[&format!(r#"{ONE}, size: 8, look: Solid(Model("sign.gltf"))"#)]);
    let green = StandardMaterial { unlit: true, ..Color::srgb(0.0, 1.0, 0.0).into() };
    let (material, emitter) =
        (shop.world_mut().add_asset::<StandardMaterial>(green), shop.emitter(effect));
    shop.change(emitter, MeshMaterial3d(material));
    shop.look().has_quarters([GREEN; 4]);

    // Of a grid of 400, half are badges, which have a quarter of a board's area.
    shop.stage(&[r#"keep_alive: 400, lifetime: Forever, size: 0.4, shape: Lattice(size: (8, 8, 0), x: 20, y: 20, z: 1),
        look: Solid(shapes: [Model("sign.gltf#Board"), Model("sign.gltf#Badge")])"#]);
    near(shop.look().lit_area(), 400.0 * 0.16 * 0.625, 4.0);
}

fn a_mesh_is_painted_blended_and_aimed(backend: Backend) {
    let mut shop = Workshop::on(backend);
    let quad =
        |fields: &str, look: &str| format!("{fields} look: Solid(shape: Quad, lit: false, {look})");
    shop.draw(&quad("", r#"texture: "quarters.png""#)).has_quarters([RED, GREEN, BLUE, WHITE]);
    let fading = r##"color_over_life: [(0, "#fff"), (1, "#fff0")],"##;
    for blend in ["Alpha", "Add"] {
        shop.draw(&quad(fading, &format!("blend: {blend}"))).has_quarters([[0.5; 3]; 4]);
    }
    let from_behind = "orientation: (0, 180, 0),";
    shop.draw(&quad(from_behind, "")).has_quarters([BLACK; 4]);
    let both = r#"texture: "quarters.png", two_sided: true"#;
    shop.draw(&quad(from_behind, both)).has_quarters([GREEN, RED, WHITE, BLUE]);

    // A cone's tip leads, so it is wide behind.
    let shot = shop
        .draw("velocity: (x: 0.001), look: Solid(shape: Cone, lit: false, facing: Velocity(0))");
    shows(shot.at(-3.0, 2.5), WHITE);
    shows(shot.at(3.0, 2.5), BLACK);
    near(shot.lit_area(), 32.0, 0.6);

    let mut mesh = Mesh::from(Rectangle::from_length(1.0));
    mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, vec![[0.0, 0.5, 1.0, 1.0]; 4]);
    let effect = shop.stage(&[&format!("{ONE}, size: 8, look: Solid(lit: false)")]);
    let (mesh, emitter) = (shop.world_mut().add_asset(mesh), shop.emitter(effect));
    shop.change(emitter, bevy_motes::ParticleMesh(mesh));
    shop.look().has_quarters([[0.0, 0.5, 1.0]; 4]);
}

#[test]
fn a_missing_or_corrupt_file_gets_one_error_and_the_rest_plays() {
    let mut shop = Workshop::on(Backend::Cpu);
    write_model(&shop);
    shop.write("mangled.glb", "glTF\x02\0\0\0 and no more");
    shop.write("mangled.tga", "no picture");
    for (look, name) in [
        (r#"Solid(Model("absent.glb"))"#, "absent.glb"),
        (r#"Solid(Model("mangled.glb"))"#, "mangled.glb"),
        (r#"Solid(Model("sign.gltf#Bord"))"#, "`Board`"),
        (r#"Billboard(Texture("mangled.tga"))"#, "mangled.tga"),
    ] {
        let broken = format!("{ONE}, look: {look}");
        shop.stage(&[&broken, &broken, &format!("{ONE}, size: 8, look: Billboard(Square)")]);
        shop.look().has_quarters([WHITE; 4]);
        assert_eq!(logged_by_a_loader(name).len(), 1, "{name}: {:?}", logged(name));
    }
}

#[test]
fn textured_meshes_of_many_emitters_are_one_draw_call() {
    let mut shop = Workshop::on(Backend::Cpu);
    write_model(&shop);
    let debris = r#"keep_alive: 500, lifetime: Forever, shape: Sphere(4), spin: 90,
        look: Solid(shape: Model("sign.gltf#Board"), tumble: true)"#;
    shop.stage(&[debris; 20]);
    let stats = shop.stats();
    assert_eq!((stats.draw_calls, stats.uploaded), (1, 10_000));
}
