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
fn effect(color: &str) -> String {
    format!(
        r##"(parameters: {{"size": (value: 10, range: (10, 80))}},
        emitters: [(keep_alive: 1, lifetime: Forever, size: "size", color: "{color}", look: Billboard(Square))],
        preview: (camera: Flat(98, 72), background: "#000"))"##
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

#[test]
#[ignore = "needs Xvfb; scripts/test runs it"]
fn a_slider_and_a_save_both_change_the_running_effect() {
    let screen = Path::new(&std::env::var("MOTES_XVFB_FOLDER").unwrap()).join("Xvfb_screen0");
    // The deadline only ends a test that has failed.
    let until = |x: usize, color: [u8; 3], attempt: &dyn Fn()| {
        let start = Instant::now();
        while pixel(&screen, x, 360) != color {
            assert!(start.elapsed() < Duration::from_secs(90), "{color:?} never showed at {x}");
            attempt();
            sleep(Duration::from_millis(100));
        }
    };
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.effect.ron"), effect("#f00")).unwrap();
    let mut open = Command::new(env!("CARGO_BIN_EXE_motes"));
    let _studio = Studio(open.args(["open", "a.effect.ron"]).current_dir(&folder).spawn().unwrap());

    // The scene fills the 980 pixels beside the panel, at ten to a unit.
    let (middle, far_out) = (790, 1090);
    until(middle, [255, 0, 0], &|| {});
    assert_eq!(pixel(&screen, far_out, 360), [0; 3]);

    let drag =
        "mousemove 20 178 sleep 0.3 mousedown 1 sleep 0.3 mousemove 200 178 sleep 0.3 mouseup 1";
    until(far_out, [255, 0, 0], &|| xdotool(drag));

    fs::write(folder.path().join("a.effect.ron"), effect("#00f")).unwrap();
    until(far_out, [0, 0, 255], &|| {});
}
