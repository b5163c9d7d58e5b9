//! `motes`: the studio and command line for `bevy_motes` effects.

// A browser has no command line.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

mod adapter;
mod asset_folder;
mod camera;
mod cli;
#[cfg(not(target_family = "wasm"))]
mod commands;
mod error;
mod lines;
mod model;
mod model_files;
#[cfg(not(target_family = "wasm"))]
mod offscreen;
mod picture_file;
mod props;
mod scene_types;
mod scenery;
mod source;
mod stage;
#[cfg(target_family = "wasm")]
mod web;
mod window;

use std::process::ExitCode;

use clap::Parser;

use crate::{
    cli::{Cli, Command},
    error::Error,
};

#[cfg(target_family = "wasm")]
fn main() -> error::Result {
    web::open()
}

#[cfg(not(target_family = "wasm"))]
fn main() -> ExitCode {
    use commands::output::{printed, report};

    let result = match Cli::try_parse() {
        Ok(cli) => run(cli.command),
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => printed(help.print()),
    };
    match result {
        Ok(()) => return ExitCode::SUCCESS,
        // An error in a file starts with its place, where editors look for it.
        Err(Error::Effect(error)) => report(error),
        Err(error) => report(format_args!("motes: {error}")),
    }
    ExitCode::FAILURE
}

#[cfg(not(target_family = "wasm"))]
fn run(command: Option<Command>) -> error::Result {
    match command {
        None if window::has_display() => window::open(None, &Default::default()),
        None => {
            commands::output::print("There is no display, so the scenes are rendered to files")?;
            commands::render::gallery(&[], "motes-gallery".as_ref(), commands::render::PNG_SIZE)
        }
        Some(Command::Gallery { effects, out, size }) => {
            commands::render::gallery(&effects, &out, size)
        }
        Some(Command::Open { effect, tuning }) => window::open(Some(&effect), &tuning),
        Some(Command::List) => commands::list(),
        Some(Command::New { file, from }) => commands::new::run(&file, &from),
        Some(Command::Fit { model, mesh, out }) => commands::fit::run(&model, &mesh, &out),
        Some(Command::Import { files, out, node, json }) => {
            commands::import::run(&files, &out, node.as_deref(), json)
        }
        Some(Command::Check { files }) => commands::check(&files),
        Some(Command::Simulate { run, csv }) => commands::simulate::run(&run, csv.as_deref()),
        Some(Command::Render { run, out, size }) => commands::render::run(&run, &out, size),
    }
}
