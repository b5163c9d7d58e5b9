//! The order of blended particles of different emitters.

use super::*;

on_both_back_ends!(emitters_are_sorted_together_from_either_side);

fn emitters_are_sorted_together_from_either_side(backend: Backend) {
    let mut shop = Workshop::on(backend);
    let pair = |color: &str, [left, right]: [f32; 2], look: &str| {
        format!(
            r#"bursts: [2], lifetime: 9, size: 3, color: "{color}", spacing: InOrder,
            shape: Points([(-2, 0, {left}), (2, 0, {right})]), look: Billboard(shape: Square, {look})"#
        )
    };
    let sides = |shot: Shot| [-2.0, 2.0].map(|x| is_red(shot.at(x, 0.0)));
    let lens = ten_units(OrthographicProjection::default_3d());
    let behind = Transform::from_xyz(0.0, 0.0, -20.0).looking_at(Vec3::ZERO, Vec3::Y);
    let behind = shop.view((Camera3d::default(), lens, behind));
    shop.stage(&[
        &pair("red", [1.0, -1.0], "order: Depth"),
        &pair("blue", [-1.0, 1.0], "order: Depth"),
    ]);
    assert_eq!(sides(shop.look()), [true, false]);
    assert_eq!(sides(shop.shoot(&behind)), [true, false]);

    for order in ["Depth", "YoungOnTop"] {
        let biased = pair("red", [-1.0; 2], &format!("order: {order}, sort_bias: 3"));
        shop.stage(&[&biased, &pair("blue", [1.0; 2], &format!("order: {order}"))]);
        assert_eq!(sides(shop.look()), [true; 2], "{order}");
    }
}
