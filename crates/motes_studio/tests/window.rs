//! The real window, driven from outside. `scripts/test` runs this under Xvfb.

use std::{
    fs,
    path::{Path, PathBuf},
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

struct Studio {
    process: Child,
    _state: TempDir,
}

impl Studio {
    /// Opens the folder's `a.effect.ron`, with a state and a cache of its own.
    fn open(folder: &TempDir) -> Self {
        let (mut open, own) = (Command::new(env!("CARGO_BIN_EXE_motes")), TempDir::new().unwrap());
        open.env("XDG_STATE_HOME", own.path()).env("XDG_CACHE_HOME", own.path());
        Self {
            process: open.args(["open", "a.effect.ron"]).current_dir(folder).spawn().unwrap(),
            _state: own,
        }
    }
}

fn screen() -> PathBuf {
    Path::new(&std::env::var("MOTES_XVFB_FOLDER").unwrap()).join("Xvfb_screen0")
}

impl Drop for Studio {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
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
    let screen = screen();
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("a.effect.ron");
    fs::write(&file, effect(10, "#f00")).unwrap();
    let _studio = Studio::open(&folder);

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

#[test]
#[ignore = "needs Xvfb; scripts/test runs it"]
fn a_part_is_clicked_and_moved_by_its_handle_while_the_camera_stays() {
    let (screen, folder) = (screen(), TempDir::new().unwrap());
    let text = |place: &str| {
        format!(
            r##"(emitters: [(position: {place}, keep_alive: 1, lifetime: Forever, speed: 0, space: Local, size: 10, color: "#f00", look: Billboard(Square))],
            preview: (camera: Flat(69.2, 57), background: "#000"))"##
        )
    };
    let file = folder.path().join("a.effect.ron");
    fs::write(&file, text("(0, 0, 0)")).unwrap();
    let _studio = Studio::open(&folder);
    let is_red_at = |x, y| pixel(&screen, x, y) == [255, 0, 0];
    until(|| is_red_at(532, 315), || {});

    // The square's centre is at (562, 285), where its handle hides it once it is selected.
    until(|| pixel(&screen, 562, 285)[1] > 200, || click(532, 315));
    xdotool(
        "mousemove 562 285 sleep 1 mousedown 1 sleep 1 mousemove 662 235 sleep 1 mousemove 762 185 sleep 1 mouseup 1",
    );
    until(|| is_red_at(732, 215) && !is_red_at(532, 315), || {});
    xdotool("search --name Motes windowfocus");
    let saved = || fs::read_to_string(&file).unwrap();
    until(|| saved() != text("(0, 0, 0)"), || xdotool("key --delay 0 ctrl+s"));
    assert_eq!(saved(), text("(20, 10, 0)"));

    xdotool("key --delay 0 ctrl+z");
    until(|| is_red_at(532, 315), || {});
}
