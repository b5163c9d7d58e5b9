//! The command line.

use std::{path::PathBuf, time::Duration};

use bevy::{
    color::{ColorToComponents, Srgba},
    math::UVec2,
};
use bevy_motes::Backend;
use clap::{
    Args, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};

/// The studio and command line for bevy_motes effects.
///
/// With no command it opens the studio, or with no display renders the built-in scenes to PNG
/// files. EFFECT is the path of an .effect.ron file, or the name of a built-in scene.
#[derive(Parser)]
#[command(name = "motes", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open one effect in the studio, and follow its file as it is saved
    Open {
        /// A file, or a built-in scene's name
        effect: String,
        #[command(flatten)]
        tuning: Tuning,
    },
    /// Print the built-in scenes
    List,
    /// Write a commented, working effect and the pictures it needs; never overwrites
    New {
        /// The file to write, such as fire.effect.ron
        file: PathBuf,
        /// The effect to copy
        #[arg(long, value_name = "EFFECT", default_value = "sparks")]
        from: String,
    },
    /// Write an effect that makes cloth of a character's mesh, with capsules fitted to its body; never overwrites
    Fit {
        /// The character's glTF file
        model: PathBuf,
        /// The name of the mesh's node
        mesh: String,
        /// The file to write, in the same asset folder
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Turn Godot 4, Particle Designer and bevy_enoki effects into effect files; never overwrites
    Import {
        /// .tscn, .tres, .plist, .pex or .ron files
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Take only the particles at or below this node of a Godot scene, as one effect
        #[arg(long, value_name = "NAME")]
        node: Option<String>,
        /// Print one object that lists each emitter, with what was approximated and dropped
        #[arg(long)]
        json: bool,
    },
    /// Draw a PNG of each effect at its preview's moment
    Gallery {
        /// Files in one asset folder, or built-in scenes' names [default: every scene]
        #[arg(value_name = "EFFECT")]
        effects: Vec<String>,
        /// The folder to write to
        #[arg(long, value_name = "DIR", default_value = "motes-gallery")]
        out: PathBuf,
        /// In pixels
        #[arg(long, value_name = "WxH", value_parser = size, default_value = "1280x720")]
        size: UVec2,
    },
    /// Validate effects; exits with 1 on any error, warns of what does nothing, and needs no GPU
    Check {
        /// Files, or built-in scenes' names
        #[arg(required = true, value_name = "FILE")]
        files: Vec<String>,
    },
    /// Run an effect without a window, and print a JSON summary
    Simulate {
        #[command(flatten)]
        run: Run,
        /// Write the live particles to this CSV file, or with `-` to standard output
        #[arg(long, value_name = "OUT")]
        csv: Option<PathBuf>,
    },
    /// Draw a PNG of a moment, or a GIF of the run up to it
    Render {
        #[command(flatten)]
        run: Run,
        /// A .png or .gif file
        #[arg(long, value_parser = output)]
        out: Output,
        /// In pixels [default: 1280x720 for a PNG, 640x360 for a GIF]
        #[arg(long, value_name = "WxH", value_parser = size)]
        size: Option<UVec2>,
    },
}

/// What changes an effect without touching its file.
#[derive(Args, Default)]
pub struct Tuning {
    /// Set a parameter; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<Assignment>,
    /// Replace the picture that the effect emits from with this PNG or JPEG
    #[arg(long, value_name = "FILE")]
    pub image: Option<PathBuf>,
}

/// A run with no window.
#[derive(Args)]
pub struct Run {
    /// A file, or a built-in scene's name
    pub effect: String,
    /// How long to run it
    #[arg(long, value_name = "S", value_parser = |text: &str| number(text, 0.0, 1e6))]
    pub seconds: f64,
    /// The instance's seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The frame rate to feed the plugin; it steps at 60 a second whatever this is
    #[arg(long, value_name = "F", default_value_t = 60.0, value_parser = |text: &str| number(text, 0.01, 1e4))]
    pub fps: f64,
    /// How many threads simulate [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,
    /// Where to simulate; the CPU stands in for a GPU that cannot [default: as the file says]
    #[arg(long, value_parser = backend())]
    pub backend: Option<Backend>,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Clone)]
pub enum Output {
    Png(PathBuf),
    Gif(PathBuf),
}

impl Run {
    /// The length of each frame. Their ends are rounded, not their lengths, so no error adds up.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = Duration> + use<> {
        let (seconds, fps) = (self.seconds, self.fps);
        let end = move |frame: usize| ((frame as f64 / fps).min(seconds) * 1e9).ceil() as u64;
        let count = (seconds * fps).ceil() as usize;
        (0..count).map(move |frame| Duration::from_nanos(end(frame + 1) - end(frame)))
    }
}

fn number(text: &str, min: f64, max: f64) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| (min..=max).contains(number));
    number.ok_or_else(|| format!("expected a number from {min} to {max}"))
}

fn backend() -> impl TypedValueParser<Value = Backend> {
    let names = PossibleValuesParser::new(["cpu", "gpu"]);
    names.map(|name| if name == "gpu" { Backend::Gpu } else { Backend::Cpu })
}

/// A number for a parameter, or one for each of its components.
pub type Assignment = Vec<(String, f32)>;

fn assignment(text: &str) -> Result<Assignment, String> {
    let (name, value) = text.rsplit_once('=').ok_or("expected NAME=VALUE, as in wind_x=720")?;
    let (name, value) = (name.trim(), value.trim());
    let (ends, numbers): (&[&str], _) = if value.starts_with('#') {
        let color = Srgba::hex(value).map_err(|_| "expected a colour such as #ff8000")?;
        (&[".r", ".g", ".b", ".a"], color.to_f32_array().into())
    } else {
        let parse = |text: &str| number(text.trim(), -1e9, 1e9).map(|it| it as f32);
        match value.split(',').collect::<Vec<_>>()[..] {
            [x, y, z] => (&[".x", ".y", ".z"], vec![parse(x)?, parse(y)?, parse(z)?]),
            _ => (&[""], vec![parse(value)?]),
        }
    };
    Ok(ends.iter().map(|end| format!("{name}{end}")).zip(numbers).collect())
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=8192).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(w, h)| Some(UVec2::new(side(w)?, side(h)?)));
    size.ok_or_else(|| "expected a width and a height from 1 to 8192, as in 1280x720".to_owned())
}

fn output(text: &str) -> Result<Output, String> {
    let path = PathBuf::from(text);
    match path.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "png" => Ok(Output::Png(path)),
        Some(ending) if ending == "gif" => Ok(Output::Gif(path)),
        _ => Err("expected a name that ends in .png or .gif".to_owned()),
    }
}
