//! Seeded random use. `NAVSCOPE_ROUNDS` and `NAVSCOPE_SEED` ask for more, or other, and `--nocapture` shows the figures.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::Value;

use super::driver::{Window, numbers};

const ACTIONS_IN_A_ROUND: usize = 100;
const KEYS: &str = "p e e m f t c r g n b k period w a s d 1 2 3 4 5 6 7 8 plus minus Left Right Up Down Return Escape \
    Escape Delete BackSpace Tab Page_Up Page_Down F1 F2 ctrl+z ctrl+z ctrl+z ctrl+shift+z ctrl+a ctrl+c ctrl+v \
    ctrl+d ctrl+s ctrl+n ctrl+shift+e";
const NUMBERS: [&str; 12] = ["0", "-1", "0.001", "0.3", "1", "2,5", "7", "60", "5000", "1e9", "nan", "3 4 5"];
const FILES: [&str; 12] = [
    "office.toml",
    "three-boxes.toml",
    "harbour.toml",
    "townhouse.toml",
    "lighthouse.toml",
    "lighthouse.obj",
    "village.tmx",
    "village.png",
    "catacombs.toml",
    "wilderness.toml",
    "out.json",
    "missing.toml",
];

struct Monkey {
    window: Window,
    random: Rng,
    longest_wait: Duration,
}

impl Monkey {
    /// In a blank scene, with a copy of the built-in scenes in `folder`.
    fn new(folder: &Path, seed: u64) -> Self {
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes")).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
        }
        // With threads, Mesa's software renderer keeps its queues of a heavy frame, and they would hide a leak of ours.
        let window = Window::open_with(folder, None::<&str>, &[("LP_NUM_THREADS", "0")]);
        let mut monkey = Self { window, random: Rng::with_seed(seed), longest_wait: Duration::ZERO };
        monkey.open_a_blank_scene();
        monkey
    }

    /// Waits for a frame, but not for the work that follows, so that actions land in the middle of it.
    fn act(&mut self, command: &str) {
        self.window.post(&command.split(' ').collect::<Vec<_>>());
        let (began, frame) = (Instant::now(), self.window.state()["frame"].as_u64());
        self.window.until(command, |state| state["frame"].as_u64() > frame);
        self.longest_wait = self.longest_wait.max(began.elapsed());
    }

    fn move_into(&mut self, rect: &Value) {
        let [left, top, right, bottom] = numbers(rect);
        let [x, y] =
            [(left, right), (top, bottom)].map(|(low, high)| low + 1.0 + (high - low - 2.0) * self.random.f64());
        self.act(&format!("mousemove {x:.0} {y:.0}"));
    }

    fn type_over(&mut self, text: &str) {
        self.act("key ctrl+a");
        self.window.post(&["type", "--", text]);
        self.act("key Return");
    }

    fn step(&mut self) {
        let state = self.window.state();
        let controls = state["controls"].as_object().unwrap();
        if controls.contains_key("path") {
            // Whatever is written goes in the scratch folder.
            let names = [self.random.choice(FILES).unwrap(), "out.json", "out.tres", "out.png", "gone/out.toml"];
            let name = self.random.choice(names).unwrap();
            return if self.random.u8(..4) == 0 { self.act("key Escape") } else { self.type_over(name) };
        }
        let rect =
            self.random.choice(controls.iter().filter(|(name, _)| *name != "Quit").collect::<Vec<_>>()).unwrap().1;
        let button = self.random.choice([1, 1, 1, 2, 3]).unwrap();
        // An open File menu lies over controls that are still listed, and its last line ends the program.
        match if controls.contains_key("Quit") { 100 } else { self.random.u8(..100) } {
            ..30 => self.click(rect),
            30..45 => {
                self.move_into(&state["canvas"]);
                self.act(&format!("click {button}"));
            }
            roll @ 45..62 => {
                self.move_into(if roll < 50 { rect } else { &state["canvas"] });
                let modifier = self.random.choice(["ctrl", "shift", "alt", "space", "Menu", "Menu", "Menu"]).unwrap();
                self.act(&format!("keydown {modifier} mousedown {button}"));
                (0..2).for_each(|_| self.move_into(&state["canvas"]));
                self.act(&format!("mouseup {button} keyup {modifier}"));
            }
            62..68 => {
                let (count, way) = (self.random.u8(1..30), self.random.u8(4..6));
                self.act(&format!("click --repeat {count} --delay 1 {way}"));
            }
            68..91 => {
                let key = self.random.choice(KEYS.split_whitespace().collect::<Vec<_>>()).unwrap();
                self.act(&format!("key {key}"));
            }
            91..96 => {
                let fields = [
                    "Radius",
                    "Height",
                    "Climb",
                    "Slope",
                    "Scale",
                    "Agents",
                    "Tile size",
                    "Cell size",
                    "start",
                    "seed",
                ];
                if let Some(field) =
                    self.random.choice(fields.iter().filter_map(|&name| controls.get(name)).collect::<Vec<_>>())
                {
                    self.click(field);
                    let number = self.random.choice(NUMBERS).unwrap();
                    self.type_over(number);
                }
            }
            96..100 => {
                self.act("key Escape ctrl+l");
                let name = self.random.choice(FILES).unwrap();
                self.type_over(name);
            }
            _ => {
                let items = ["New", "Save", "Save as…", "Export view…", "Export mesh", "GLB", "navscope JSON"];
                let item = self.random.choice(items.iter().filter_map(|&name| controls.get(name)).collect::<Vec<_>>());
                self.click(item.unwrap());
            }
        }
    }

    fn click(&mut self, rect: &Value) {
        self.move_into(rect);
        self.act("click 1");
        self.act("sleep 0");
    }

    fn open_a_blank_scene(&mut self) {
        loop {
            ["key Escape", "key Escape", "key Escape", "key p ctrl+n", "sleep 0"]
                .into_iter()
                .for_each(|keys| self.act(keys));
            if let Some(discard) = self.window.state()["controls"].get("Discard") {
                self.click(discard);
            }
            if self.window.state()["title"] == "Untitled" {
                break;
            }
        }
        self.window.send(&["sleep", "0.5"]);
    }

    /// Opens a blank scene, and expects the holdings to go back to near `first`.
    fn start_afresh(&mut self, first: [f64; 3], spare_megabytes: f64) {
        let allowances = [spare_megabytes, 2.0, 4.0];
        self.open_a_blank_scene();
        // A tile that was being baked is finished first, and memory goes back once the window is idle.
        self.window.until(&format!("{:?} go back to near {first:?}", self.holdings()), |_| {
            (0..3).all(|kind| self.holdings()[kind] < first[kind] + allowances[kind])
        });
    }

    /// Its resident megabytes, threads and open files.
    fn holdings(&self) -> [f64; 3] {
        let folder = format!("/proc/{}", self.window.process_id());
        let status = fs::read_to_string(format!("{folder}/status")).unwrap();
        let field =
            |name: &str| status.split_once(name).unwrap().1.split_whitespace().next().unwrap().parse::<f64>().unwrap();
        [field("VmRSS:") / 1e3, field("Threads:"), fs::read_dir(format!("{folder}/fd")).unwrap().count() as f64]
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn random_use_brings_no_panic_no_freeze_and_no_growth() {
    let setting = |name: &str, usual: u64| std::env::var(name).map_or(usual, |number| number.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let mut monkey = Monkey::new(folder.path(), setting("NAVSCOPE_SEED", 1));
    let first = monkey.holdings();
    for round in 1..=setting("NAVSCOPE_ROUNDS", 2) {
        monkey.act("key ctrl+l");
        let name = monkey.random.choice(FILES).unwrap();
        monkey.type_over(name);
        (0..ACTIONS_IN_A_ROUND).for_each(|_| monkey.step());
        monkey.start_afresh(first, 150.0);
        let now = monkey.holdings();
        println!(
            "round {round}, {name}: MB, threads, files {now:?}; longest wait for a frame {:?}",
            monkey.longest_wait
        );
        assert!(!monkey.window.errors().contains("panicked"), "{}", monkey.window.errors());
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn what_the_driver_took_to_draw_a_large_scene_goes_back_when_it_is_closed() {
    let folder = tempfile::tempdir().unwrap();
    let mut monkey = Monkey::new(folder.path(), 1);
    let first = monkey.holdings();
    let scene = fs::read_to_string(folder.path().join("three-boxes.toml")).unwrap();
    fs::write(folder.path().join("confetti.toml"), scene + "\n[bake]\ntile_size = 0.1\n").unwrap();
    monkey.window.key("ctrl+l");
    monkey.window.choose("confetti.toml");
    assert!(monkey.holdings()[0] > first[0] + 100.0, "{:?}", monkey.holdings());
    monkey.start_afresh(first, 20.0);
}
