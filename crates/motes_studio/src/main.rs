//! `motes`: the studio and command line for `bevy_motes` effects.

mod adapter;
mod cli;
mod commands;
mod error;
mod lines;
mod offscreen;
mod picture_file;
mod props;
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

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        None => studio(),
        Some(Command::Open { effect, tuning }) => window::open(Some(&effect), &tuning),
        Some(Command::List) => commands::list(),
        Some(Command::New { file, from }) => commands::new::run(&file, &from),
        Some(Command::Check { files }) => commands::check(&files),
        Some(Command::Simulate { run, csv }) => commands::simulate::run(&run, csv.as_deref()),
        Some(Command::Render { run, out, size }) => commands::render::run(&run, &out, size),
    };
    match result {
        Ok(()) => return ExitCode::SUCCESS,
        // An error in a file starts with its place, where editors look for it.
        Err(Error::Effect(error)) => eprintln!("{error}"),
        Err(error) => eprintln!("motes: {error}"),
    }
    ExitCode::FAILURE
}

#[cfg(target_family = "wasm")]
use web::open as studio;

#[cfg(not(target_family = "wasm"))]
fn studio() -> error::Result {
    match window::has_display() {
        true => window::open(None, &Default::default()),
        false => commands::render::gallery(),
    }
}
