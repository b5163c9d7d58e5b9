//! How Godot's particles are drawn.

use bevy_motes::{
    Blend, Facing, Flipbook, FrameRate, SolidShape, SpriteShape, TextureFilter, Value3,
};

use super::*;

const SHEET: &str = r#"[ext_resource type="Texture2D" path="res://art/sheet.webp" id="t"]"#;

fn textured(resources: &str, class: &str, node: &str, process: &str) -> Imported {
    let folder = Folder::new();
    folder.put("art/sheet.webp", picture(64, 16, image::ImageFormat::WebP));
    folder.put(
        "project.godot",
        "[rendering]\r\ntextures/canvas_textures/default_texture_filter=0\r\n",
    );
    folder
        .import("scenes/it.tscn", burst(class, &format!("{SHEET}; {resources}"), node, process))
        .whole()
}

#[test]
fn curves_are_cubic_and_gradients_mix_their_numbers() {
    let resources = r#"[sub_resource type="Curve" id="c"]; _data = [Vector2(0, 0), 0.0, 0.0, 0, 0, Vector2(1, 1), 0.0, 0.0, 0, 0]; [sub_resource type="Gradient" id="g"]"#;
    let settings = r#"scale_amount_min = 8.0; scale_amount_curve = SubResource("c"); color_ramp = SubResource("g"); angle_min = 10.0; angular_velocity_min = 30.0"#;
    let (size, color, degrees) =
        godot("CPUParticles2D", resources, "modulate = Color(1, 1, 1, 0.5)", settings)
            .looks_at(1.0)[0];
    near(size, 8.0 * (3.0 / 16.0 - 2.0 / 64.0), 0.03);
    near(color.red, 0.25, 0.01);
    near(color.alpha, 0.5, 0.01);
    near(degrees, 40.0, 0.1);

    // The angle is the age times the rate times its curve.
    let (_, _, degrees) = godot(
        "CPUParticles2D",
        resources,
        "",
        r#"angular_velocity_min = 40.0; angular_velocity_curve = SubResource("c")"#,
    )
    .looks_at(2.0)[0];
    near(degrees, 2.0 * 40.0 * 0.5, 0.8);
}

#[test]
fn a_sprite_is_as_large_as_its_frame() {
    let material = r#"[sub_resource type="CanvasItemMaterial" id="m"]; blend_mode = 1; particles_animation = true; particles_anim_h_frames = 4; particles_anim_v_frames = 2; particles_anim_loop = false"#;
    let with = |settings| {
        textured(
            material,
            "GPUParticles2D",
            r#"texture = ExtResource("t"); material = SubResource("m")"#,
            settings,
        )
    };
    let played = with("scale_min = 3.0; anim_speed_min = 1.0");
    let (sprite, sheet) =
        (played.sprite(), Flipbook { columns: 4, rows: 2, crossfade: false, ..default() });
    assert_eq!(
        (played.looks_at(0.1)[0].0, sprite.blend, sprite.shading.filter, &sprite.flipbook),
        (24.0, Blend::Add, TextureFilter::Nearest, &sheet)
    );
    assert_eq!(
        with("anim_offset_max = 1.0").sprite().flipbook,
        Flipbook { play: FrameRate::PerSecond(0.0), random_start: true, ..sheet }
    );
    assert_eq!(
        with("anim_offset_min = 0.3").sprite().flipbook,
        Flipbook { play: FrameRate::PerSecond(0.0), first: 2, frames: 1, ..sheet }
    );

    let atlas = r#"[sub_resource type="AtlasTexture" id="a"]; atlas = ExtResource("t"); region = Rect2(20, 4, 8, 10)"#;
    let cropped = textured(atlas, "CPUParticles2D", r#"texture = SubResource("a")"#, "");
    let SpriteShape::Texture(picture) = &cropped.sprite().shape else { panic!() };
    assert_eq!((picture.size(), &picture.rgba()[..4]), ((8, 10), &[20, 4, 7, 255][..]));

    let glow = r#"[sub_resource type="Gradient" id="g"]; [sub_resource type="GradientTexture2D" id="r"]; gradient = SubResource("g"); width = 9; height = 9; fill = 1; fill_from = Vector2(0.5, 0.5); fill_to = Vector2(1, 0.5)"#;
    let drawn = godot("CPUParticles2D", glow, r#"texture = SubResource("r")"#, "");
    let SpriteShape::Texture(picture) = &drawn.sprite().shape else { panic!() };
    assert_eq!([4, 6, 8].map(|x| picture.rgba()[4 * (4 * 9 + x)]), [0, 128, 255]);
}

#[test]
fn a_material_decides_what_a_3d_particle_shows() {
    let with = |material: &str| {
        let resources = format!(
            r#"[sub_resource type="StandardMaterial3D" id="m"]; shading_mode = 0; transparency = 1; albedo_texture = ExtResource("t"); billboard_mode = 3; {material}
            [sub_resource type="QuadMesh" id="q"]; material = SubResource("m"); size = Vector2(1, 0.5)"#
        );
        textured(
            &resources,
            "CPUParticles3D",
            r#"mesh = SubResource("q")"#,
            "color = Color(0.5, 0.5, 0.5, 1); scale_amount_min = 4.0; angle_min = 20.0",
        )
    };
    let plain = with("");
    assert_eq!(
        (plain.sprite().aspect, plain.sprite().lit, plain.sprite().facing),
        (0.5, false, Facing::Camera)
    );
    let (size, color, degrees) = plain.looks_at(0.1)[0];
    assert_eq!((size, color.to_u8_array(), degrees.round()), (0.5, [255; 4], -20.0));
    let (size, color, _) =
        with("billboard_keep_scale = true; vertex_color_use_as_albedo = true").looks_at(0.1)[0];
    assert_eq!(size, 2.0);
    near(LinearRgba::from(color).red, 0.5, 0.01);
    near(
        with("vertex_color_use_as_albedo = true; vertex_color_is_srgb = true").looks_at(0.1)[0]
            .1
            .red,
        0.5,
        0.01,
    );
    near(
        with("albedo_color = Color(2, 1, 1, 1)").sprite().brightness,
        (2.055f32 / 1.055).powf(2.4),
        0.01,
    );
}

#[test]
fn meshes_become_shapes_or_files_and_trails_ribbons() {
    let look = |mesh: &str, node: &str| {
        let folder = Folder::new();
        folder.put("shard.obj", "v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\n");
        let imported = folder.import("it.tscn", burst("GPUParticles3D", mesh, node, "")).whole();
        (imported.effect().emitters.last().unwrap().clone(), folder)
    };
    let inline = r#"draw_pass_1 = SubResource("m")"#;
    let (part, _) =
        look(r#"[sub_resource type="BoxMesh" id="m"]; size = Vector3(1, 2, 4)"#, inline);
    assert!(matches!(&part.look, Look::Solid(solid) if solid.shape == SolidShape::Cube));
    assert_eq!((part.emitter.size, part.emitter.scale), (2.0.into(), Value3::new(0.5, 1.0, 2.0)));

    let corners: Vec<_> = [0.0f32, 0.0, 0.0, 0.0, 3.0, 0.0, 2.0, 0.0, 0.0]
        .iter()
        .flat_map(|it| it.to_le_bytes())
        .map(|it| it.to_string())
        .collect();
    let array = format!(
        r#"[sub_resource type="ArrayMesh" id="m"]; _surfaces = [{{"aabb": AABB(0, 0, 0, 2, 3, 0), "format": 34359738369, "primitive": 3, "vertex_count": 3, "vertex_data": PackedByteArray({})}}]"#,
        corners.join(", ")
    );
    for (mesh, node) in [
        (
            r#"[ext_resource type="ArrayMesh" path="res://shard.obj" id="m"]"#,
            r#"draw_pass_1 = ExtResource("m")"#,
        ),
        (&array, inline),
    ] {
        let (part, folder) = look(mesh, node);
        let Look::Solid(Solid { shape: SolidShape::Model(path), .. }) = &part.look else {
            panic!()
        };
        let mut sim = crate::models::game_in(folder.out().to_str().unwrap(), Backend::Cpu, 60.0);
        let mesh: Handle<Mesh> = sim.world().load_asset(format!("{path}#Mesh0/Primitive0"));
        sim.until(|sim| sim.asset(&mesh).is_some());
        let triangle = sim.asset(&mesh).unwrap().triangles().unwrap().next().unwrap();
        assert_eq!((triangle.area(), triangle.normal().unwrap()), (3.0, Dir3::Z));
    }

    let (trail, _) = look(
        r#"[sub_resource type="TubeTrailMesh" id="m"]; radius = 0.1"#,
        &format!("{inline}; trail_enabled = true; trail_lifetime = 0.5"),
    );
    assert!(matches!(trail.look, Look::Ribbon(_)) && trail.emitter.lifetime == 0.5.into());
}
