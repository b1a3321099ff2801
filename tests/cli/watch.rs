//! `bake --watch`.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use super::folder;

/// Ends the program even if the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn forward(stream: impl Read + Send + 'static, lines: Sender<String>) {
    std::thread::spawn(move || BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|it| lines.send(it)));
}

#[test]
fn a_watched_level_is_exported_again_and_a_bad_save_leaves_the_last_mesh() {
    let folder = folder();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let floor = |side: u8| format!("[[floor]]\nbox = {{ center = [0, 0], size = [{side}, {side}] }}");
    write("level.toml", "import = [{ path = 'first.toml' }]");
    write("first.toml", &floor(3));
    let mut command = Command::new(env!("CARGO_BIN_EXE_navscope"));
    command
        .args("bake level.toml --radius 0 --out mesh.json --watch --threads 1 --json".split(' '))
        .current_dir(&folder);
    let mut program = Running(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let (sender, lines) = mpsc::channel();
    forward(program.0.stdout.take().unwrap(), sender.clone());
    forward(program.0.stderr.take().unwrap(), sender);
    let expect = |words: &str, area: f64| {
        while !lines.recv_timeout(Duration::from_secs(60)).expect(words).contains(words) {}
        assert_eq!(navscope::NavMesh::load(folder.path().join("mesh.json")).unwrap().area(), area);
    };

    expect("Watching level.toml", 9.0);
    write("first.toml", &floor(4));
    expect("\"area\":16.0", 16.0);
    write("level.toml", "import = [{ path = 'second.toml' }]");
    expect("second.toml", 16.0);
    write("second.toml", &floor(5));
    expect("\"area\":25.0", 25.0);
    write("second.toml", &floor(6));
    expect("\"area\":36.0", 36.0);
}
