//! What varies from one particle to the next, as it is drawn.

use bevy_motes::Wgsl;

use super::*;

on_both_back_ends!(scale_orientation_hue_and_attributes_are_drawn);

fn scale_orientation_hue_and_attributes_are_drawn(backend: Backend) {
    let mut studio = Studio::on(backend);
    let views = [studio.view_2d(), studio.view_3d()];
    let square = "look: Billboard(shape: Square)";
    let free = "look: Billboard(shape: Square, facing: Free)";
    let (red, green) = ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    // The fields, the area that is covered, and the light at a point within it.
    let cases = [
        (format!("scale: (3, 0.5, 1), {square}"), 6.0, [2.8, 0.3], red),
        (format!(r#"size: "4 * life + 2", {square}"#), 16.0, [1.8, 1.8], red),
        (format!("hue: 120, {square}"), 4.0, [0.0, 0.0], green),
        (format!("scale: (3, 1, 1), orientation: (0, 60, 0), {free}"), 6.0, [1.3, 0.8], red),
        (format!("scale: (3, 1, 1), angular_velocity: (0, 0, 90), {free}"), 12.0, [0.8, 2.8], red),
    ];
    let plain = |fields: &str| {
        let size = if fields.starts_with("size") { "" } else { "size: 2," };
        format!(r##"bursts: [1], lifetime: 2, color: "#f00", {size} {fields}"##)
    };
    for (fields, area, [x, y], light) in cases {
        studio.clear();
        let effect = studio.play(&plain(&fields));
        studio.hold_at(effect, 1.0);
        for view in &views {
            let shot = studio.shoot(view);
            assert!((shot.lit_area() - area).abs() < 0.4, "{fields}: {}", shot.lit_area());
            shows(shot.at(x, y), light);
        }
    }

    studio.clear();
    let slab = "scale: (3, 1, 2), orientation: (0, 90, 0), look: Solid(shape: Cube, emissive: 1)";
    let effect = studio.play(&plain(slab));
    studio.hold_at(effect, 1.0);
    near(studio.shoot(&views[1]).lit_area(), 8.0, 0.4);

    studio.clear();
    let fields = format!(
        r#"attributes: {{"a": (0, 0, 0), "b": (0, 0, 0)}}, on_step: "a.y = life; b.z = 0.25", {square}"#
    );
    let effect = studio.play(&plain(&fields));
    studio.hold_at(effect, 1.0);
    let source =
        "fn shade(s: Sprite) -> vec4f { return vec4(s.attributes[1], s.attributes[5], 0.0, 1.0); }";
    let emitter = studio.emitter(effect);
    studio.edit::<Billboard>(emitter).shader = Wgsl::new(source).unwrap();
    views.iter().for_each(|view| shows(studio.shoot(view).at(0.0, 0.0), [0.5, 0.25, 0.0]));
}
