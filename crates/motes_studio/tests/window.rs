//! The real window, driven from outside. `scripts/test` runs this under Xvfb.

use std::{
    fs,
    path::Path,
    process::{Child, Command},
    thread::sleep,
    time::{Duration, Instant},
};

use tempfile::TempDir;

/// A square, centred in the view, whose size has a slider.
fn effect(size: u32, color: &str) -> String {
    format!(
        r##"(parameters: {{"size": (value: {size}, range: (10, 56))}}, // kept
        emitters: [(keep_alive: 1, lifetime: Forever, size: "size", color: "{color}", look: Billboard(Square))],
        preview: (camera: Flat(69.2, 57), background: "#000"))"##
    )
}

struct Studio(Child);

impl Drop for Studio {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn xdotool(line: &str) {
    assert!(Command::new("xdotool").args(line.split(' ')).status().unwrap().success());
}

/// A pixel of the screen, from the XWD file that Xvfb keeps it in.
fn pixel(screen: &Path, x: usize, y: usize) -> [u8; 3] {
    let dump = fs::read(screen).unwrap();
    let field =
        |index: usize| u32::from_be_bytes(dump[4 * index..][..4].try_into().unwrap()) as usize;
    let (header, row, colors) = (field(0), field(12), field(19));
    let at = header + 12 * colors + y * row + 4 * x;
    [dump[at + 2], dump[at + 1], dump[at]]
}

/// The deadline only ends a test that has failed.
#[track_caller]
fn until(is_done: impl Fn() -> bool, attempt: impl Fn()) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(90), "it never happened");
        attempt();
        sleep(Duration::from_millis(300));
    }
}

fn click(x: u32, y: u32) {
    xdotool(&format!("mousemove {x} {y} sleep 0.3 mousedown 1 sleep 0.1 mouseup 1 sleep 0.5"));
}

#[test]
#[ignore = "needs Xvfb; scripts/test runs it"]
fn the_window_edits_saves_and_follows_a_file() {
    let screen = Path::new(&std::env::var("MOTES_XVFB_FOLDER").unwrap()).join("Xvfb_screen0");
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("a.effect.ron");
    fs::write(&file, effect(10, "#f00")).unwrap();
    let mut open = Command::new(env!("CARGO_BIN_EXE_motes"));
    let state = TempDir::new().unwrap();
    open.env("XDG_STATE_HOME", state.path());
    let _studio = Studio(open.args(["open", "a.effect.ron"]).current_dir(&folder).spawn().unwrap());

    // The scene fills the 692 by 570 pixels between the panels, at ten to a unit.
    let [middle, far_out] = [562, 830].map(|x| {
        let screen = &screen;
        move || pixel(screen, x, 291)
    });
    until(|| middle() == [255, 0, 0], || {});
    assert_eq!(far_out(), [0; 3]);

    let drag =
        "mousemove 1040 243 sleep 0.3 mousedown 1 sleep 0.3 mousemove 1270 243 sleep 0.3 mouseup 1";
    until(|| far_out() == [255, 0, 0], || xdotool(drag));
    assert_eq!(fs::read_to_string(&file).unwrap(), effect(10, "#f00"));
    // With no window manager, nothing else gives it the keyboard.
    xdotool("search --name Motes windowfocus");
    until(
        || fs::read_to_string(&file).unwrap() == effect(56, "#f00"),
        || xdotool("key --delay 0 ctrl+s"),
    );

    fs::write(&file, effect(56, "#00f")).unwrap();
    until(|| far_out() == [0, 0, 255], || {});

    // The GIF button becomes the one that stops it, which the PNG button's place is within.
    click(88, 45);
    for name in ["a-1.gif", "a-1.png"] {
        let picture = || image::open(folder.path().join(name)).ok();
        until(|| picture().is_some(), || click(33, 45));
        let picture = picture().unwrap().into_rgb8();
        assert_eq!(
            (picture.dimensions(), picture.get_pixel(600, 291).0),
            ((692, 570), [0, 0, 255])
        );
    }
}
