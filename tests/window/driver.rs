//! Runs the real program on an X server of its own, and uses it with xdotool.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

const PATIENCE: Duration = Duration::from_secs(60);

/// The Windows build, if that is to be run under Wine. `tests/wine/run` sets it.
fn windows_build() -> Option<OsString> {
    std::env::var_os("NAVSCOPE_WINDOWS_BUILD")
}

pub struct Window {
    folder: std::path::PathBuf,
    display: String,
    program: Child,
    server: Child,
}

impl Window {
    /// Settings and the state file are kept in `folder`. The screen is larger than the window.
    pub fn open(folder: &Path, file: Option<&Path>) -> Self {
        Self::open_with(folder, file.map(Path::as_os_str), &[])
    }

    pub fn open_with(
        folder: &Path,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        environment: &[(&str, &str)],
    ) -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1400x900x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb is installed");
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim());
        let _ = std::fs::remove_file(folder.join("state.json"));
        let mut command = Command::new(windows_build().map_or(env!("CARGO_BIN_EXE_navscope"), |_| "wine"));
        command
            .args(windows_build())
            .args(arguments)
            .envs(environment.iter().copied())
            .current_dir(folder)
            .env("DISPLAY", &display)
            .env("XDG_CONFIG_HOME", folder)
            .env("NAVSCOPE_STATE_FILE", folder.join("state.json"));
        // With no bus there is no portal, and with no programs no zenity, so every path is typed.
        if windows_build().is_none() {
            command.env("PATH", folder);
        }
        let program = command
            .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", folder.join("no-bus").display()))
            .env_remove("WAYLAND_DISPLAY")
            .stderr(std::fs::File::create(folder.join("errors.txt")).unwrap())
            .spawn()
            .unwrap();
        let window = Self { folder: folder.to_owned(), display, program, server };
        window.until("the first path", |state| state["status"].is_string());
        window.move_to([900.0, 12.0]);
        window
    }

    /// What it has written to standard error, where even a worker's panic shows.
    pub fn errors(&self) -> String {
        std::fs::read_to_string(self.folder.join("errors.txt")).unwrap()
    }

    pub fn process_id(&self) -> u32 {
        self.program.id()
    }

    pub fn state(&self) -> Value {
        std::fs::read(self.folder.join("state.json"))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub fn until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let began = Instant::now();
        loop {
            let state = self.state();
            if holds(&state) {
                return state;
            }
            assert!(began.elapsed() < PATIENCE, "never saw {what}: {state}\n{}", self.errors());
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Does not wait for the window to take it in.
    pub fn post(&self, arguments: &[&str]) {
        assert!(
            Command::new("xdotool")
                .args(arguments)
                .env("DISPLAY", &self.display)
                .status()
                .expect("xdotool is installed")
                .success()
        );
    }

    /// Returns once the window has taken it in and finished all that follows.
    pub fn send(&self, arguments: &[&str]) -> Value {
        self.post(arguments);
        self.rest()
    }

    fn rest(&self) -> Value {
        let (frame, nudged) = (self.state()["frame"].as_u64().unwrap(), std::cell::Cell::new(Instant::now()));
        self.until("the window come to rest", |state| {
            // An idle window draws no frames until it has an event.
            if nudged.get().elapsed() > Duration::from_secs(2) {
                self.post(&["mousemove_relative", "--", "1", "0", "mousemove_relative", "--", "-1", "0"]);
                nudged.set(Instant::now());
            }
            state["frame"].as_u64().is_some_and(|now| now > frame + 3) && state["busy"] == false
        })
    }

    pub fn move_to(&self, [x, y]: [f64; 2]) -> Value {
        // Wine draws a frame and a title of its own.
        let [left, top] = windows_build().map_or([0.0; 2], |_| [4.0, 23.0]);
        self.send(&["mousemove", &(left + x).round().to_string(), &(top + y).round().to_string()])
    }

    /// The pixel that is `share` of the way along a named control.
    pub fn control(&self, name: &str, share: f64) -> [f64; 2] {
        self.until(name, |state| state["controls"][name].is_array());
        // A dialog takes a frame to find its place.
        let [left, top, right, bottom] = numbers(&self.rest()["controls"][name]);
        [left + (right - left) * share, top.midpoint(bottom)]
    }

    /// The pixel of a place in the world.
    pub fn place(&self, at: [f64; 2]) -> [f64; 2] {
        let state = self.state();
        let (canvas, center, axes) =
            (numbers::<4>(&state["canvas"]), numbers::<2>(&state["center"]), numbers::<2>(&state["axes"]));
        [0, 1].map(|axis| (at[axis] - center[axis]) * axes[axis] + canvas[axis].midpoint(canvas[axis + 2]))
    }

    /// The pixel of a point in a 3D view.
    pub fn point(&self, at: [f64; 3]) -> [f64; 2] {
        let state = self.state();
        let (canvas, target) = (numbers::<4>(&state["canvas"]), numbers::<3>(&state["target"]));
        let seen = [0, 1, 2].map(|axis| {
            (0..3).map(|part| numbers::<3>(&state["basis"][axis])[part] * (at[part] - target[part])).sum::<f64>()
        });
        let scale = state["axes"][0].as_f64().unwrap() / (1.0 + seen[2] * state["convergence"].as_f64().unwrap());
        [0, 1].map(|axis| seen[axis] * scale + canvas[axis].midpoint(canvas[axis + 2]))
    }

    pub fn click(&self, name: &str) -> Value {
        self.move_to(self.control(name, 0.5));
        self.send(&["click", "1"])
    }

    pub fn click_place(&self, at: [f64; 2], button: &str) -> Value {
        self.move_to(self.place(at));
        self.send(&["click", button])
    }

    /// Returns the state from just before the button is let go.
    pub fn drag(&self, from: [f64; 2], to: [f64; 2]) -> Value {
        self.move_to(from);
        self.send(&["mousedown", "1"]);
        let held = self.move_to(to);
        self.send(&["mouseup", "1"]);
        held
    }

    pub fn key(&self, keys: &str) -> Value {
        self.send(&["key", keys])
    }

    /// Replaces the text of the field that has the keyboard.
    pub fn retype(&self, text: &str) -> Value {
        self.key("ctrl+a");
        self.send(&["type", "--", text])
    }

    pub fn set_layout(&self, layout: &str) {
        let status = Command::new("setxkbmap").arg(layout).env("DISPLAY", &self.display).status();
        assert!(status.expect("setxkbmap is installed").success());
    }

    /// Answers the dialog that asks for a path.
    pub fn choose(&self, name: &str) -> Value {
        self.until("the field", |state| state["controls"]["path"].is_array());
        self.retype(name);
        self.key("Return")
    }

    /// xclip stays to serve it, and ends with the X server.
    pub fn set_clipboard(&self, text: &str) {
        let mut command = Command::new("xclip");
        command
            .args(["-selection", "clipboard"])
            .env("DISPLAY", &self.display)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut xclip = command.spawn().expect("xclip is installed");
        xclip.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        assert!(xclip.wait().unwrap().success());
    }

    /// Waits for the program to end by itself, and returns whether it ended well.
    pub fn has_quit(&mut self) -> bool {
        let began = Instant::now();
        while self.program.try_wait().unwrap().is_none() && began.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(20));
        }
        self.program.try_wait().unwrap().is_some_and(|status| status.success())
    }
}

/// Kills it outright, as a crash would.
impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.program.kill().and_then(|()| self.program.wait());
        // Wine's desktop belongs to this X server, and the next test has another.
        if windows_build().is_some() {
            ["--kill", "--wait"].into_iter().for_each(|order| _ = Command::new("wineserver").arg(order).status());
        }
        // Asked to end, so that it removes its socket.
        let _ = Command::new("kill")
            .arg(self.server.id().to_string())
            .status()
            .or_else(|_| self.server.kill().map(|()| Default::default()));
        let _ = self.server.wait();
    }
}

pub fn numbers<const COUNT: usize>(list: &Value) -> [f64; COUNT] {
    std::array::from_fn(|index| list[index].as_f64().unwrap())
}
