//! The real window: starting it, and its frame loop.

#[cfg(windows)]
pub mod console;
mod gpu;
mod idle;
mod input;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use macroquad::miniquad::{conf, window};

use super::inspect::Inspector;
use super::model::{Command, Model};
use super::prefs::Prefs;
use super::{App, theme};

const NO_DISPLAY: &str = if cfg!(target_os = "linux") {
    "cannot open a window: there is no X display with OpenGL here; the commands that --help lists need none"
} else {
    "cannot open a window: there is no graphics driver with OpenGL here; the commands that --help lists need none"
};
const SAVE_PREFS_EVERY: Duration = Duration::from_secs(2);

/// The pointer is no longer grabbed once it has rested this long with a button down.
const LONGEST_GRAB: Duration = Duration::from_secs(3);

static HAS_STARTED: AtomicBool = AtomicBool::new(false);

pub fn run(model: Model) -> Result<(), String> {
    forgo_huge_pages();
    let [width, height] = model.prefs.window_size.map(|side| i32::from(side).clamp(480, 8000));
    let platform = conf::Platform { linux_wm_class: "navscope", ..Default::default() };
    let config = conf::Conf {
        window_title: "navscope".to_owned(),
        window_width: width,
        window_height: height,
        high_dpi: true,
        icon: icon(),
        platform,
        ..Default::default()
    };

    // macroquad's only way to say that it cannot start is to panic.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        if HAS_STARTED.load(Ordering::Relaxed) {
            usual_hook(info);
        }
    }));
    match catch_unwind(AssertUnwindSafe(|| macroquad::Window::from_config(config, frames(model)))) {
        Ok(()) => Ok(()),
        Err(panic) if HAS_STARTED.load(Ordering::Relaxed) => std::panic::resume_unwind(panic),
        Err(_) => Err(NO_DISPLAY.to_owned()),
    }
}

fn icon() -> Option<conf::Icon> {
    let pixels = |side: f32| {
        crate::overlay::rasterize(include_str!("../../../assets/icon.svg"), side / 64.0).map(|pixels| pixels.take())
    };
    Some(conf::Icon {
        small: pixels(16.0)?.try_into().ok()?,
        medium: pixels(32.0)?.try_into().ok()?,
        big: pixels(64.0)?.try_into().ok()?,
    })
}

async fn frames(model: Model) {
    HAS_STARTED.store(true, Ordering::Relaxed);
    macroquad::input::prevent_quit();
    #[cfg(windows)]
    refuse_dropped_files();
    egui_macroquad::cfg(|ctx| {
        theme::install(ctx);
        // egui-macroquad only passes the scale on when it changes.
        ctx.set_pixels_per_point(window::dpi_scale());
    });
    // X11 takes a window's size in pixels, so on a dense screen the first window would come out cramped.
    if cfg!(target_os = "linux") && window::dpi_scale() > 1.2 && model.prefs.window_size == Prefs::default().window_size
    {
        let [width, height] = [1280.0, 680.0].map(|side: f32| (side * window::dpi_scale()) as u32);
        window::set_window_size(width, height);
    }
    let mut input = input::Input::new();
    let mut gpu = gpu::Gpu::new();
    let mut inspector = Inspector::from_environment();
    let mut idle = idle::Idle::new();
    let mut saved_prefs = model.prefs.clone();
    let mut last_saved = Instant::now();
    let mut app = App::new(model);

    while !app.files.wants_to_quit {
        let began = Instant::now();
        if macroquad::input::is_quit_requested() {
            app.model.commands.push(Command::Quit);
            idle.end();
        }
        if input.gather() {
            idle.end();
        }
        let (mut panes, mut context) = (Vec::new(), None);
        egui_macroquad::ui(|ctx| {
            input.correct(ctx);
            panes = app.frame(ctx);
            context = Some(ctx.clone());
        });
        let Some(ctx) = context else { continue };
        let is_uploading = gpu.upload(&panes, app.model.opening);
        inspector.report(&ctx, &app, gpu.tile_uploads, is_uploading, began.elapsed().as_secs_f64());
        // A drag that left the window would never get its release: macroquad ends X11's own grab at every frame, and
        // does not capture the pointer on Windows.
        if !cfg!(target_os = "macos") && ctx.input(|input| input.pointer.any_down()) && idle.time() < LONGEST_GRAB {
            window::set_cursor_grab(true);
        }
        gpu.draw(&panes, ctx.pixels_per_point());
        egui_macroquad::draw();

        if last_saved.elapsed() > SAVE_PREFS_EVERY || app.files.wants_to_quit {
            // Only macOS makes a window by its size in points.
            let size = window::screen_size();
            app.model.prefs.window_size = [size.0, size.1]
                .map(|side| if cfg!(target_os = "macos") { side / window::dpi_scale() } else { side } as u16);
            app.model.remember_level();
            if app.model.prefs != saved_prefs {
                saved_prefs = app.model.prefs.clone();
                saved_prefs.save().unwrap_or_else(|error| app.model.caution(format!("Settings are not kept. {error}")));
            }
            last_saved = Instant::now();
            if idle.time() > SAVE_PREFS_EVERY / 2 {
                give_back_memory();
            }
        }
        if is_uploading || app.needs_frames() {
            idle.end();
        }
        idle.sleep(began.elapsed(), || app.files.must_be_polled());
        macroquad::window::next_frame().await;
    }
}

/// miniquad reads whatever is dropped on the window, and aborts if it cannot, as with a folder.
#[cfg(windows)]
fn refuse_dropped_files() {
    let _ = winsafe::EnumThreadWindows(winsafe::GetCurrentThreadId(), |window| {
        window.DragAcceptFiles(false);
        true
    });
}

/// Huge pages make a command quicker, but their memory only goes back when all of one is free.
fn forgo_huge_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        mimalloc::option_set_enabled(mimalloc::sys::mi_option_allow_thp, false);
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
}

/// Returns the free pages of mimalloc's heap, and of glibc's, which the GL driver uses. mimalloc only does so by itself
/// when a thread allocates, which idle threads do not.
fn give_back_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        rayon::spawn_broadcast(|_| mimalloc::collect(true));
        super::worker::broadcast_apart(|| mimalloc::collect(true));
        mimalloc::collect(true);
        gpu::release_deleted_buffers();
    }
}
