//! The command line: arguments, printing and exit status.

mod args;
mod bake;
mod check;
mod clearance;
mod diff;
mod explain;
mod level;
mod outcome;
mod path;
mod program;
mod render;
mod simulate;
mod stuck;
mod watch;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use crate::app::Launch;
use args::{BakeFlags, ImportFlags};
use outcome::{Answer, Failure, Outcome, in_axes, remark};
use program::{Arguments, Command};

/// Standard output, ignoring a broken pipe, so that a reader that stops early, as `head` does, changes no exit status.
struct Results(io::Stdout);

impl Write for Results {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ignoring_broken_pipe(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignoring_broken_pipe(self.0.flush(), ())
    }
}

fn ignoring_broken_pipe<T>(written: io::Result<T>, instead: T) -> io::Result<T> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(instead) } else { Err(error) })
}

/// Runs the program on this process's arguments.
pub fn main() -> ExitCode {
    if let Some(advice) = std::env::args_os().nth(1).and_then(|word| program::misspelt_command(word.to_str()?)) {
        remark("error", &advice);
        return ExitCode::from(2);
    }
    let arguments = Arguments::parse();
    #[cfg(windows)]
    let has_no_console = arguments.command.is_none() && crate::app::console::close_own_console();
    let mut out = io::BufWriter::new(Results(io::stdout()));
    let outcome = match arguments.command {
        Some(Command::Bake(options)) => bake::run(&options, &mut out),
        Some(Command::Path(options)) => path::run(&options, &mut out),
        Some(Command::Explain(options)) => explain::run(&options, &mut out),
        Some(Command::Check(options)) => check::run(&options, &mut out),
        Some(Command::Clearance(options)) => clearance::run(&options, &mut out),
        Some(Command::Diff(options)) => diff::run(&options, &mut out),
        Some(Command::Render(options)) => render::run(&options, &mut out),
        Some(Command::Simulate(options)) => simulate::run(&options, &mut out),
        Some(Command::Completions { shell }) => {
            out.write_all(&program::completions(shell)).map(|()| Answer::Yes).map_err(Failure::from)
        }
        None => open_window(arguments.file, &arguments.import, &arguments.bake),
    };
    match outcome.and_then(|answer| Ok(out.flush().map(|()| answer)?)) {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        #[cfg(windows)]
        Err(failure) if has_no_console => {
            crate::app::console::show_error(&failure.to_string());
            ExitCode::from(2)
        }
        Err(failure) => {
            remark("error", &failure.to_string());
            ExitCode::from(2)
        }
    }
}

/// A file that cannot be opened is refused here, before any window shows.
fn open_window(file: Option<PathBuf>, import: &ImportFlags, flags: &BakeFlags) -> Outcome {
    flags.set_workers()?;
    let mut launch = Launch::new(file.as_deref(), &import.options(), flags.given())?;
    launch.add_level(import.level_under(launch.scene())?);
    let scene = flags.applied_to(launch.scene().clone(), file.as_deref().unwrap_or(Path::new("the built-in scene")))?;
    launch.adjust(flags.agent.clone(), flags.space, &scene)?;
    launch.run().map(|()| Answer::Yes).map_err(Failure::Usage)
}
