//! Which settings have rows, the names in the tree, and the table of costs.

use super::*;

#[test]
fn a_usual_emitter_fits_one_screen_and_the_rest_is_found_by_search_or_by_menu() {
    let mut desk = Desk::with_file(FILE);
    desk.click("select jet");
    let height = desk.widget("add to emitters[0].forces").rect().bottom()
        - desk.widget("search").rect().top();
    // The studio has 720 points, less its toolbar and its tree.
    within(height, 100.0..=520.0);
    assert!(!desk.shows("emitters[0].inherit_velocity"));

    desk.enter("search", "inherit vel");
    assert!(desk.shows("emitters[0].inherit_velocity") && !desk.shows("emitters[0].rate"));
    desk.click("clear the search");
    desk.click("show all settings");
    assert!(desk.shows("emitters[0].inherit_velocity") && desk.shows("emitters[0].rate"));
    desk.click("show all settings");

    desk.click("Add setting");
    desk.click("delay");
    desk.enter("emitters[0].delay", "2");
    desk.click("Add setting");
    desk.click("Vortex");
    desk.click("Add setting");
    desk.click("erosion");
    assert!(desk.shows("emitters[0].look.erosion"));
    assert_eq!(desk.emitter().delay, 2.0);
    assert!(matches!(desk.emitter().forces[..], [Force::Vortex(_)]));
}

#[test]
fn rows_that_are_out_of_sight_are_not_built() {
    let widgets = |forces: usize| {
        let mut desk = Desk::with_text(&format!(
            r#"(emitters: [(name: "jet", bursts: [{}])])"#,
            "(count: 1, every: 1, times: 2),".repeat(forces)
        ));
        desk.ui.set_size(egui::vec2(1200.0, 700.0));
        desk.click("select jet");
        desk.ui.query_all_by(|_| true).count()
    };
    let (few, many) = (widgets(25), widgets(50));
    assert!(many <= few + 60, "{few} and {many}");
}

#[test]
fn an_entity_with_no_name_is_called_after_its_owner_or_its_kind() {
    let mut desk = Desk::with(|sim, _| sim.spawn(Emitter::default()));
    assert!(desk.shows("select unnamed emitter"));
    let owner = desk.sim().spawn((Name::new("Ship"), Transform::default()));
    desk.sim().spawn((Emitter::default(), ChildOf(owner)));
    desk.settle();
    assert!(desk.shows("select Ship's emitter"));
}

#[test]
fn the_costs_give_each_emitter_s_count_and_overdraw() {
    // 36 squares of 2 by 2 cover a view of 6 by 12 twice.
    let text = one_emitter("keep_alive: 36, lifetime: Forever, speed: 0, size: 2");
    let mut desk = Desk::with_text(&text).with_camera();
    desk.click("COST PER FRAME");
    desk.ui.run_steps(30);
    assert!(desk.shows("2.00×") && desk.shows("It runs on the CPU"));
}
