//! A shader that passes the check is one that the renderer can compile.

use bevy_motes::{Wgsl, WgslError};

fn shader(before: &str, statements: &str) -> String {
    format!(
        "{before}\nfn shade(sprite: Sprite) -> vec4f {{\nvar x = sprite.age;\n{statements}\nreturn vec4f(x);\n}}"
    )
}

/// Shaders that make the compiler recurse, at any size.
const DEEP: [fn(usize) -> String; 11] = [
    |n| shader("", &format!("x = x{};", " + x".repeat(n))),
    |n| shader("", &format!("x = f32(x > 0.0{});", " == true".repeat(n))),
    |n| shader("", &format!("x = {}x;", "- ".repeat(n))),
    |n| shader("", &format!("x = sprite.uv{}.x;", ".yx".repeat(n))),
    |n| shader("", &format!("x = {}x{};", "(".repeat(n), ")".repeat(n))),
    |n| shader("", &format!("x = {}x{};", "sin(".repeat(n), ")".repeat(n))),
    |n| shader("", &format!("{}x = 1.0;{}", "if x > 0.0 { ".repeat(n), "}".repeat(n))),
    |n| shader("", &format!("{}{{}}", "if x > 0.0 { x = 1.0; } else ".repeat(n))),
    |n| shader(&format!("alias T = {}f32{};", "array<".repeat(n), ", 1>".repeat(n)), ""),
    |n| {
        let chain: String = (0..n).map(|i| format!("const c{i} = c{} + 1.0;\n", i + 1)).collect();
        shader(&format!("{chain}const c{n} = 0.0;"), "x = c0;")
    },
    |n| {
        let chain: String = (0..n).map(|i| format!("fn g{i}() {{ g{}(); }}\n", i + 1)).collect();
        shader(&format!("{chain}fn g{n}() {{}}"), "g0();")
    },
];

/// Bevy's threads have 2 MiB of stack, and an unoptimised compiler takes several times as much as this one.
#[test]
fn no_size_of_shader_overflows_a_small_stack() {
    let check_all = || {
        for make in DEEP {
            let is_refused = |size: &usize| match Wgsl::new(&make(*size)) {
                Ok(_) => false,
                Err(WgslError::TooDeep { .. } | WgslError::TooManyDeclarations(_)) => true,
                Err(other) => panic!("{other} in {}", make(2)),
            };
            assert!(is_refused(&30_000));
            // The search ends on the largest that is compiled.
            let sizes: Vec<usize> = (1..1024).collect();
            assert!(sizes.partition_point(|size| !is_refused(size)) >= 20, "{}", make(2));
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(check_all).unwrap().join().unwrap();
}

#[test]
fn a_long_shader_of_short_statements_is_compiled() {
    let table = format!("var table = array({});", "1u << 1u, ".repeat(300));
    let statements = "if x < 0.5 { x = x * 2.0 + sin(x); }\n".repeat(500);
    Wgsl::new(&shader("", &(table + &statements))).unwrap();
}

#[test]
fn a_name_that_would_break_the_renderers_part_is_refused() {
    let is_refused = |source: String| matches!(Wgsl::new(&source), Err(WgslError::Reserved { .. }));
    for declaration in [
        "fn motes_color() {}",
        "const motes_paint = 1;",
        "fn clamp(x: f32) -> f32 { return x; }",
        "var<private> vec2: f32;",
        "struct u32 { a: f32 }",
        "alias mat3x3 = f32;",
        "// X_naga_oil_mod_X",
    ] {
        assert!(is_refused(shader(declaration, "")), "{declaration}");
    }
    assert!(is_refused(shader("", "let motes_varyings = 1;")));
    Wgsl::new(&shader("// motes_color\nfn vector() {}\nconst material = 1;", "let clamp = 1;"))
        .unwrap();

    // Whatever that part calls is taken too.
    let own = include_str!("../../../crates/motes_render/src/material/fragment.wgsl");
    let code = own.lines().map(|line| line.split("//").next().unwrap());
    let is_in_name = |c: char| c.is_alphanumeric() || "_:@".contains(c);
    for piece in code.flat_map(|line| line.split_inclusive(['(', '<'])) {
        let Some(before) = piece.strip_suffix(['(', '<']) else { continue };
        let name = &before[before.trim_end_matches(is_in_name).len()..];
        // These are supplied only to a shader that has none of its own.
        let is_optional =
            ["sample_texture", "scene_color", "scene_depth", "move_vertex"].contains(&name);
        if !name.is_empty() && !name.contains([':', '@']) && !is_optional {
            assert!(Wgsl::new(&shader(&format!("fn {name}() {{}}"), "")).is_err(), "{name}");
        }
    }
}

#[test]
fn a_lone_cr_ends_a_comment_for_the_preprocessor_too() {
    let shader = Wgsl::new(&shader("", "// Twice.\rx *= 2.0;")).unwrap();
    assert!(shader.source().unwrap().contains("// Twice.\nx *= 2.0;"));
}
