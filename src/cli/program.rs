//! The program's arguments as a whole.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use super::args::{BakeFlags, ImportFlags};
use super::{bake, check, clearance, diff, explain, path, render, simulate};
use crate::words;

const AFTER_HELP: &str = "\
Examples:
  navscope                                  Open the window on a built-in scene
  navscope level.toml                       Open the window on a level
  navscope bake level.toml --out mesh.json
  navscope path level.toml --from 1,18 --to 29,1
  navscope explain level.toml --from 1,18 --to 29,1 --radius 0.6

A point is X,Z or X,Y,Z, with Y up.
Exit status: 0 done, 1 the answer is no, 2 bad input or usage.";

/// Bake navigation meshes live, see every stage, and find out why a path fails.
#[derive(Parser)]
#[command(name = "navscope", version, after_help = AFTER_HELP, args_conflicts_with_subcommands = true, max_term_width = 110)]
pub struct Arguments {
    /// A scene, a level or a finished mesh to open in the window
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub import: ImportFlags,
    #[command(flatten)]
    pub bake: BakeFlags,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Bake a mesh, report on it, and export it
    Bake(bake::Options),
    /// Find a path, or one for each line of a file
    Path(path::Options),
    /// Say why there is no path, where, and what would fix it
    Explain(explain::Options),
    /// Verify the mesh and run the scene's probes
    Check(check::Options),
    /// List the doors that matter, with their widths, and say which are shut
    Clearance(clearance::Options),
    /// Compare two levels or meshes: ground lost and gained, and probes that changed
    Diff(diff::Options),
    /// Draw a stage or a route to SVG or PNG, with no display
    Render(render::Options),
    /// Walk a crowd with no display, on a finished mesh or baking on demand
    Simulate(simulate::Options),
    /// Print a script that completes these commands in a shell
    Completions {
        /// Which shell
        shell: Shell,
    },
}

/// Advice if `word` looks like a mistyped command. clap cannot tell, since any first word could be a file to open.
pub fn misspelt_command(word: &str) -> Option<String> {
    let program = Arguments::command();
    let names = || program.get_subcommands().map(|command| command.get_name()).chain(["help"]);
    let is_stray =
        word.chars().all(char::is_alphabetic) && names().all(|name| name != word) && !Path::new(word).exists();
    let nearest = words::nearest(word, names()).filter(|_| is_stray)?;
    Some(format!("{} is neither a command nor a file; the nearest command is '{nearest}'", words::quoted(word)))
}

pub fn completions(shell: Shell) -> Vec<u8> {
    let (mut program, mut script) = (Arguments::command(), Vec::new());
    clap_complete::generate(shell, &mut program, "navscope", &mut script);
    if shell != Shell::Zsh {
        return script;
    }
    // clap's script takes the first word for the file to open, so a stand-in file is put before a command.
    let commands = program.get_subcommands().map(clap::Command::get_name).collect::<Vec<_>>().join("|");
    let stand_in = format!(
        "if (( CURRENT > 2 )) && [[ $words[2] == ({commands}) ]]; then words[2,1]=(file); (( CURRENT += 1 )); fi"
    );
    let opening = "_navscope() {\n";
    String::from_utf8_lossy(&script).replacen(opening, &format!("{opening}    {stand_in}\n"), 1).into_bytes()
}
