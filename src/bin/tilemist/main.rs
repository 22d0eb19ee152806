//! The `tilemist` program. It uses nothing but the library's public API.

mod baking;
mod bench;
mod cli;
mod commands;
mod devices;
mod info;
mod opening;
mod progress;
mod window;

use cli::{Cli, Command};
use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    let filter = env_logger::Env::new().filter_or("TILEMIST_LOG", "tilemist=info");
    env_logger::Builder::from_env(filter).format(|out, record| writeln!(out, "{}", record.args())).init();
    tilemist::files::protect_inputs();
    match run(Cli::parse_strictly()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let devices = devices::Devices::new(cli.device);
    match cli.command {
        None => window::run(&cli.scene, !cli.fixed_quality, &devices),
        Some(Command::Render(args)) => commands::render(&args, &devices),
        Some(Command::Bake(args)) => baking::bake(&args),
        Some(Command::Mosaic(args)) => commands::mosaic(&args, &devices),
        Some(Command::Export(args)) => commands::export(&args, &devices),
        Some(Command::Info { file }) => info::print(&file),
        Some(Command::Bench(args)) => bench::run(&args, &devices),
        Some(Command::Devices) => devices.list(),
    }?;
    // Last of all, since leaks are reported only as the device is destroyed.
    devices.verdict()
}

/// Prints a result. A closed pipe is an error like any other, where `println!` would panic.
fn print(line: impl std::fmt::Display) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{line}")?)
}

/// Where baked photos and compiled pipelines are kept.
fn cache_folder() -> Option<std::path::PathBuf> {
    std::env::var_os("TILEMIST_CACHE").map(Into::into).or_else(|| Some(dirs::cache_dir()?.join("tilemist")))
}
