//! navscope against polyanya, Recast, Detour and DetourCrowd: `cargo bench --bench peers -- DATA [PART OF A ROW'S NAME]`.
//!
//! Each side of a row is a process of its own, so that its peak memory is its own. They take turns, so that a slow
//! spell of the machine falls on both.

mod inputs;
mod ours;
mod polyanya;

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// One run's seconds, and what came of it.
type Work = Box<dyn FnMut() -> Result<(f64, String)> + Send>;

const ROUNDS: usize = 9;
/// A row stops after three rounds if it has taken this many seconds.
const PATIENCE: f64 = 20.0;
const LEVELS: [&str; 3] = ["dungeon", "nav_test", "undulating"];
/// The largest cell at which Recast opens the doors that navscope promises to.
const DOOR_CELL: f64 = 0.03;

struct Row {
    name: String,
    /// For navscope and the peer: who does what with which input, and with one more setting.
    sides: [String; 2],
}

fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    let mut add = |name: String, sides: [String; 2]| rows.push(Row { name, sides });
    let both = |[ours, peer]: [&str; 2], rest: String| [format!("{ours} {rest}"), format!("{peer} {rest}")];
    for (radius, map) in ["0.4", "0"].into_iter().flat_map(|radius| inputs::MAPS.map(|map| (radius, map))) {
        add(
            format!("Planar bake, {map}, radius {radius}"),
            both(["ours bake", "polyanya bake"], format!("{map} {radius}")),
        );
    }
    for (title, work) in [("Heightfield bake", "ours bake"), ("New radius", "ours resize")] {
        for (cell, level) in ["0.3", "0.1"].into_iter().flat_map(|cell| LEVELS.map(|level| (cell, level))) {
            add(format!("{title}, {level}, cell {cell}"), both([work, "recast bake"], format!("{level} {cell}")));
        }
    }
    for (title, work) in [("Art level", "ours bake"), ("New radius", "ours resize")] {
        for level in inputs::ART {
            add(format!("{title}, {level}"), [format!("{work} {level} default"), format!("recast bake {level} 0.1")]);
        }
    }
    for level in inputs::ART {
        add(format!("Crate moved, {level}"), both(["ours crate", "ours bake"], format!("{level} default")));
    }
    for level in LEVELS {
        let sides = [format!("ours bake {level} default"), format!("recast bake {level} {DOOR_CELL}")];
        add(format!("Default bake, {level}"), sides);
    }
    for (input, setting) in [("aurora", 0.4), ("boxes", 0.4), ("undulating", 0.1)] {
        add(format!("Two threads, {input}"), both(["pair bake", "ours bake"], format!("{input} {setting}")));
    }
    for map in ["aurora", "iron_harvest"] {
        for (title, work) in [("A* paths", "ours astar"), ("Exact paths", "ours exact")] {
            add(format!("{title}, {map}"), both([work, "polyanya paths"], format!("{map} batch")));
            add(format!("{title}, {map}, one at a time"), both([work, "polyanya paths"], format!("{map} single")));
            add(format!("{title}, {map}, 100 links"), ["links", "batch"].map(|with| format!("{work} {map} {with}")));
        }
        add(format!("A* paths, {map}, 100 areas"), ["areas", "free"].map(|with| format!("ours astar {map} {with}")));
        add(
            format!("A* paths, {map}, 100 areas and a road"),
            ["road", "free"].map(|with| format!("ours astar {map} {with}")),
        );
    }
    for (title, work) in [("Rays", "ray"), ("Steps", "step"), ("Random points", "point")] {
        for level in LEVELS {
            add(format!("{title}, {level}"), ["ours", "recast"].map(|who| format!("{who} {work} {level} 0.3")));
        }
    }
    for level in LEVELS {
        add(format!("3D paths, {level}"), both(["ours walk", "recast walk"], format!("{level} 0.3")));
    }
    add("Crowd tick, undulating".to_owned(), both(["ours crowd", "recast crowd"], "undulating 0.3".to_owned()));
    rows
}

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let began = Instant::now();
    let result = work();
    (began.elapsed().as_secs_f64(), result)
}

/// Runs once for each line of standard input.
fn serve(data: &Path, [who, what, input, setting]: [&str; 4]) -> Result<()> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(if who == "pair" { 2 } else { 1 }).build()?;
    let prepare = if who == "polyanya" { polyanya::prepare } else { ours::prepare };
    threads.install(|| {
        let mut work = prepare(data, what, input, setting)?;
        std::io::stdin().lines().try_for_each(|_| work().map(|(seconds, outcome)| println!("{seconds} {outcome}")))
    })
}

struct Worker {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    fn start(data: &Path, side: &str) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        if let ["recast", what, level, cell] = side.split(' ').collect::<Vec<_>>()[..] {
            command = Command::new(recast_program()?);
            let ends = scratch(&format!("{what}-{level}.txt"));
            let routes = inputs::routes_on_level(data, what, level)?;
            let numbers = routes.iter().flatten().flatten().map(|number| format!("{number}\n"));
            std::fs::write(&ends, numbers.collect::<String>())?;
            command.arg(what).arg(inputs::level_file(data, level)?).arg(cell).arg(ends);
            command.args(inputs::ART.contains(&level).then_some("person"));
        } else {
            command.arg(data).arg("--serve").args(side.split(' '));
        }
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { answers: BufReader::new(process.stdout.take().ok_or("no output")?), process })
    }

    fn run(&mut self) -> Result<(f64, String)> {
        self.process.stdin.as_mut().ok_or("no input")?.write_all(b"\n")?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let (seconds, outcome) = line.trim_end().split_once(' ').ok_or("a side stopped")?;
        Ok((seconds.parse()?, outcome.to_owned()))
    }

    /// Returns its peak memory, which only Linux reports.
    fn finish(mut self) -> Result<String> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap_or_default();
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok());
        self.process.wait()?;
        Ok(kilobytes.map_or("?".to_owned(), |kilobytes| format!("{:.0}", kilobytes / 1e3)))
    }
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn recast_program() -> Result<PathBuf> {
    static IS_BUILT: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    let build = || {
        let mut compiler = Command::new("g++");
        compiler
            .args(["-O2", concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/recast.cpp"), "-o"])
            .arg(scratch("recast"));
        compiler
            .args(["-I/usr/include/recastnavigation", "-lRecast", "-lDetour", "-lDetourCrowd"])
            .status()
            .is_ok_and(|status| status.success())
    };
    Ok(IS_BUILT.get_or_init(build).then(|| scratch("recast")).ok_or("this row needs g++ and Debian's librecast-dev")?)
}

fn spelt(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..1e-6 => (seconds * 1e9, "ns"),
        ..1e-3 => (seconds * 1e6, "µs"),
        _ => (seconds * 1e3, "ms"),
    };
    format!("{value:.*} {unit}", usize::from(value < 100.0))
}

fn measure(data: &Path, row: &Row) -> Result<String> {
    let mut workers = Vec::new();
    for side in &row.sides {
        let mut worker = Worker::start(data, side)?;
        // The first run includes the setting up, which must be over before the other side is timed.
        worker.run()?;
        workers.push(worker);
    }
    let (began, mut runs) = (Instant::now(), [Vec::new(), Vec::new()]);
    while runs[0].len() < 3 || runs[0].len() < ROUNDS && began.elapsed().as_secs_f64() < PATIENCE {
        workers.iter_mut().zip(&mut runs).try_for_each(|(worker, runs)| worker.run().map(|run| runs.push(run)))?;
    }
    let [(ours, our_outcome), (theirs, their_outcome)] = runs.map(|mut runs| {
        let outcome = runs[runs.len() - 1].1.clone();
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        (runs[runs.len() / 2].0, outcome)
    });
    let memory = workers.into_iter().map(Worker::finish).collect::<Result<Vec<_>>>()?.join(" : ");
    Ok(format!(
        "{} | {} | {:.*} | {memory} | {our_outcome} : {their_outcome}",
        spelt(ours),
        spelt(theirs),
        if theirs < ours { 2 } else { 1 },
        theirs / ours
    ))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let (data, wanted) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [data, "--serve", who, what, input, setting] => return serve(Path::new(data), [who, what, input, setting]),
        [data] => (Path::new(data), ""),
        [data, wanted] => (Path::new(data), wanted),
        _ => {
            return Err(
                "give the folder that holds maps/, levels/ and art/; docs/performance.md lists the files".into()
            );
        }
    };
    println!("| Work | navscope | Peer | Ratio | Peak MB | Outcome |\n|---|---|---|---|---|---|");
    for row in rows().iter().filter(|row| row.name.contains(wanted)) {
        println!("| {} | {} |", row.name, measure(data, row)?);
    }
    Ok(())
}
