//! Draws figures with the GPU.
//!
//! Buffers are immutable. There is one for each tile and style, and it is replaced only when that tile's figure
//! changes. Past 4,096 tiles, a square of 8 by 8 shares them (see `TileLayerCache`).
//!
//! This file has the only unsafe code: it gets macroquad's context, turns depth writes off, asks the context's display
//! for events, and has glibc give back the pages of the driver's deleted buffers.

use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec2};
use macroquad::miniquad::{
    Bindings, BlendFactor, BlendState, BlendValue, BufferId, BufferLayout, BufferSource, BufferType, BufferUsage,
    Comparison, Equation, FilterMode, MipmapFilterMode, PassAction, Pipeline, PipelineParams, RenderingBackend,
    ShaderMeta, ShaderSource, TextureAccess, TextureId, TextureParams, TextureSource, UniformBlockLayout, UniformDesc,
    UniformType, UniformsSource, VertexAttribute, VertexFormat, window,
};
use rustc_hash::FxHashMap;

use crate::app::compose::{PaneContent, Part};
use crate::geometry::space::raised;
use crate::overlay::{
    BACKGROUND, CEILING_RISE, Depth, FLATTEST_VIEW, Figure, GroundImage, Rgba, Style, TileLayer, TileLayerCache,
    Viewport, light,
};

/// How long a pane may spend in one frame on new buffers for tiles. The other tiles keep their old ones until later.
const UPLOAD_BUDGET: Duration = Duration::from_millis(10);

/// The index in `Gpu::painters` of the painter for ground images.
const GROUND_IMAGES: usize = 2;

/// One vertex buffer: the triangles or the lines of one style, or one ground image.
struct Batch {
    is_lines: bool,
    style: Style,
    buffer: BufferId,
    /// Only a ground image has a texture.
    texture: Option<TextureId>,
    indices: usize,
    /// Vertices are relative to this, since `f32` is too coarse far from the world's origin.
    origin: DVec3,
    /// The figure's [`Figure::slack`].
    slack: f64,
}

impl Drop for Batch {
    fn drop(&mut self) {
        backend().delete_buffer(self.buffer);
        self.texture.into_iter().for_each(|texture| backend().delete_texture(texture));
    }
}

#[derive(Default)]
struct PaneBuffers {
    tile_layers: TileLayerCache<Vec<Batch>>,
    /// The buffers of each part, with the serial of the figure that they hold.
    figures: FxHashMap<Part, (u64, Vec<Batch>)>,
}

/// The fields are described in the shaders.
#[repr(C)]
struct Uniforms {
    basis: [[f32; 4]; 3],
    lens: [f32; 4],
    depth: [f32; 4],
    tone: [f32; 4],
    color: [f32; 4],
    steep: [f32; 4],
    stroke: [f32; 4],
    screen: [f32; 2],
}

/// Which parts of a batch a pass draws.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Seen,
    /// The whole batch, faintly and with no depth test. The `Seen` pass then draws over it.
    Hidden,
}

/// A pipeline with an index buffer that repeats one pattern, and grows to suit the largest batch.
struct Painter {
    pipeline: Pipeline,
    pattern: &'static [u32],
    indices: Option<(BufferId, usize)>,
}

pub struct Gpu {
    /// The painters for fills, for lines and for ground images.
    painters: [Painter; 3],
    panes: [PaneBuffers; 2],
    /// The model's `opening` when the buffers were made. They are dropped when it changes.
    opening: u64,
    pub tile_uploads: usize,
}

#[allow(unsafe_code)]
fn backend() -> &'static mut dyn RenderingBackend {
    // SAFETY: this runs on the window's thread, between macroquad's own uses of the context, and each caller lets the
    // reference go before it asks for another.
    unsafe { macroquad::window::get_internal_gl() }.quad_context
}

/// miniquad turns the depth test off along with depth writes, but translucent fills need the test without the writes.
#[allow(unsafe_code)]
fn set_depth_writes(is_on: bool) {
    // SAFETY: this runs on the window's thread, inside a pass of its OpenGL context.
    unsafe { macroquad::miniquad::gl::glDepthMask(is_on.into()) }
}

/// The driver keeps buffers on glibc's heap, which holds on to the pages of deleted ones until it is told not to.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn release_deleted_buffers() {
    // SAFETY: it takes no pointer, touches only free pages, and holds the heap's own locks.
    unsafe { libc::malloc_trim(0) };
}

/// Tells whether events wait at the OpenGL context's display, which miniquad only finds out by drawing a frame. `None`
/// unless the context is GLX's.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn event_check() -> Option<Box<dyn Fn() -> bool>> {
    use std::ffi::{CStr, c_int, c_long, c_void};
    /// The type of XInput's events. miniquad asks for one at each move of the mouse, anywhere on the desktop.
    const GENERIC_EVENT: c_int = 35;
    type XEvent = [c_long; 24];
    // SAFETY: miniquad has loaded both libraries, and the types are those of glx.h and Xlib.h. The display lasts as
    // long as the window. The closure holds a pointer, so it cannot leave the window's thread.
    unsafe {
        let symbol = |library: &CStr, name: &CStr| {
            let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if library.is_null() { library } else { libc::dlsym(library, name.as_ptr()) }
        };
        let current: Option<extern "C" fn() -> *mut c_void> =
            std::mem::transmute(symbol(c"libGL.so.1", c"glXGetCurrentDisplay"));
        let pending: Option<extern "C" fn(*mut c_void) -> c_int> =
            std::mem::transmute(symbol(c"libX11.so.6", c"XPending"));
        let take: Option<extern "C" fn(*mut c_void, c_int, &mut XEvent) -> c_int> =
            std::mem::transmute(symbol(c"libX11.so.6", c"XCheckTypedEvent"));
        let display = Some(current?()).filter(|display| !display.is_null())?;
        let (pending, take) = (pending?, take?);
        Some(Box::new(move || {
            let count = pending(display);
            (0..count).any(|_| take(display, GENERIC_EVENT, &mut XEvent::default()) == 0)
        }))
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn event_check() -> Option<Box<dyn Fn() -> bool>> {
    None
}

impl Gpu {
    pub fn new() -> Self {
        let point = |name| VertexAttribute::new(name, VertexFormat::Float3);
        let pair = |name| VertexAttribute::new(name, VertexFormat::Float2);
        let fill =
            [include_str!("../../../assets/shaders/fill.vert"), include_str!("../../../assets/shaders/fill.frag")];
        let line =
            [include_str!("../../../assets/shaders/line.vert"), include_str!("../../../assets/shaders/line.frag")];
        let ground_image =
            [include_str!("../../../assets/shaders/image.vert"), include_str!("../../../assets/shaders/image.frag")];
        let painters = [
            Painter::new(fill, &[point("point"), pair("light")], &[0, 1, 2], &[]),
            Painter::new(line, &[point("start"), point("end"), pair("corner")], &[0, 1, 2, 2, 1, 3], &[]),
            Painter::new(ground_image, &[point("point"), pair("share")], &[0, 1, 2, 0, 2, 3], &["picture"]),
        ];
        Self { painters, panes: Default::default(), opening: 0, tile_uploads: 0 }
    }

    /// Brings the GPU up to date with the panes. Returns whether some tiles must wait for another frame.
    pub fn upload(&mut self, panes: &[PaneContent], opening: u64) -> bool {
        if std::mem::replace(&mut self.opening, opening) != opening {
            self.panes = Default::default();
            self.painters.iter_mut().for_each(Painter::release);
        }
        let mut is_behind = false;
        for (pane, buffers) in panes.iter().zip(&mut self.panes) {
            let (began, mut deadline) = (Instant::now(), None);
            is_behind |= !buffers.tile_layers.update(&pane.view(), |tile_layers| {
                // If finding the stale tiles was slow, the budget grows with it, so that drawing them still makes
                // progress.
                let deadline = *deadline.get_or_insert_with(|| Instant::now() + UPLOAD_BUDGET.max(4 * began.elapsed()));
                let has_time = Instant::now() < deadline;
                self.tile_uploads += usize::from(has_time);
                let figures = has_time.then(|| TileLayer::figures_of(tile_layers))?;
                Some(figures.iter().flat_map(|figure| batches(figure, &mut self.painters)).collect())
            });
            buffers.figures.retain(|part, (serial, _)| {
                pane.figures.iter().any(|(other, drawn)| other == part && drawn.serial == *serial)
            });
            for (part, drawn) in &pane.figures {
                let upload = || (drawn.serial, batches(&drawn.figure, &mut self.painters));
                buffers.figures.entry(*part).or_insert_with(upload);
            }
        }
        is_behind
    }

    pub fn draw(&self, panes: &[PaneContent], pixels_per_point: f32) {
        let screen = Vec2::from(window::screen_size());
        let [red, green, blue, alpha] = unit_color(BACKGROUND);
        backend().begin_default_pass(PassAction::clear_color(red, green, blue, alpha));
        for (pane, buffers) in panes.iter().zip(&self.panes) {
            let of_figures = buffers.figures.values().map(|(_, batches)| batches);
            let mut batches: Vec<&Batch> = buffers.tile_layers.shown().chain(of_figures).flatten().collect();
            batches.sort_by_key(|batch| (batch.is_lines, batch.style));
            let polygon_size = pane.typical_polygon() * pane.viewport.scale;
            for alike in batches.chunk_by(|a, b| (a.is_lines, a.style) == (b.is_lines, b.style)) {
                let shows_through = alike[0].is_lines && alike[0].style.shows_through() && pane.depth().is_some();
                for pass in shows_through.then_some(Pass::Hidden).into_iter().chain([Pass::Seen]) {
                    self.draw_alike(alike, pass, pane, polygon_size, (screen, pixels_per_point));
                }
            }
        }
        set_depth_writes(true);
        backend().end_render_pass();
    }

    fn draw_alike(
        &self,
        batches: &[&Batch],
        pass: Pass,
        pane: &PaneContent,
        polygon_size: f64,
        (screen, pixels_per_point): (Vec2, f32),
    ) {
        let (is_lines, style, view, depth) = (batches[0].is_lines, batches[0].style, &pane.viewport, pane.depth());
        let Some(look) = (if is_lines { style.look().zoomed(polygon_size) } else { Some(style.look()) }) else {
            return;
        };
        let look = if pass == Pass::Hidden { look.hidden() } else { look };
        let painter = &self.painters[if style == Style::Source { GROUND_IMAGES } else { usize::from(is_lines) }];
        let Some((index_buffer, _)) = painter.indices else { return };
        let (gl, clip) = (backend(), pane.clip * pixels_per_point);
        gl.apply_pipeline(&painter.pipeline);
        gl.apply_scissor_rect(
            clip.min.x as i32,
            (screen.y - clip.max.y) as i32,
            clip.width().ceil() as i32,
            clip.height().ceil() as i32,
        );

        let center = pane.rect.center() * pixels_per_point;
        let [low, high] = depth.map_or([0.0; 2], |depth| depth.heights);
        let farthest = (high - view.height).abs().max((low - view.height).abs())
            + 4.0 * pane.baked.scene.agent.height
            + 10.0 / view.scale;
        let range = if view.orbit.is_some() { Viewport::NEAREST } else { 1.0 / farthest };
        let tones = depth.map_or([1.0; 2], |depth| [depth.tone(low), depth.tone(high)]);
        let grade = if high > low { (tones[1] - tones[0]) / (high - low) } else { 0.0 };
        let [red, green, blue, _] = unit_color(Style::Steep.look().fill);
        let least_rise = depth.filter(|_| style.is_of_the_level()).map_or(0.0, |depth| depth.least_rise);
        let winding = if view.z_points_up && view.orbit.is_none() { -1.0 } else { 1.0 };
        for batch in batches {
            let is_on_top = pass == Pass::Hidden || batch.slack.is_infinite();
            let lift = if is_on_top { 1e12 } else { Depth::lift(batch.slack, style, is_lines, view) };
            let is_opaque = !is_lines && look.fill[3] == u8::MAX;
            set_depth_writes(
                is_opaque && !is_on_top && depth.is_some_and(|depth| style.is_solid() || depth.has_storeys),
            );
            let ceiling = if is_on_top { 1e12 } else { (view.ceiling - batch.origin.y).min(1e12) };
            let (origin, axes) = (view.seen(batch.origin), view.basis());
            gl.apply_bindings(&Bindings {
                vertex_buffers: vec![batch.buffer],
                index_buffer,
                images: Vec::from_iter(batch.texture),
            });
            gl.apply_uniforms(UniformsSource::table(&Uniforms {
                basis: [0, 1, 2].map(|axis| axes[axis].extend(origin[axis]).as_vec4().into()),
                lens: [center.x, center.y, view.scale as f32 * pixels_per_point, view.convergence() as f32],
                depth: [lift, ceiling, range, FLATTEST_VIEW].map(|value| value as f32),
                tone: [tones[0] + (batch.origin.y - low) * grade, grade, tones[0], tones[1]].map(|value| value as f32),
                color: unit_color(if is_lines { look.line } else { look.fill }),
                steep: [red, green, blue, least_rise as f32],
                stroke: match is_lines {
                    true => [look.width, look.dash[0], look.dash[1], look.shift].map(|value| value * pixels_per_point),
                    false => [
                        if style.is_solid() { winding } else { 0.0 },
                        if style.is_of_the_level() { CEILING_RISE as f32 } else { -2.0 },
                        0.0,
                        0.0,
                    ],
                },
                screen: screen.into(),
            }));
            gl.draw(0, batch.indices as i32, 1);
        }
    }
}

fn batches(figure: &Figure, painters: &mut [Painter; 3]) -> Vec<Batch> {
    let mut batches = Vec::new();
    let mut add = |is_lines: bool, style: Style, origin: DVec3, count: usize, vertices: Vec<f32>| {
        let indices = painters[usize::from(is_lines)].reserve(count);
        let buffer =
            backend().new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, BufferSource::slice(&vertices));
        batches.push(Batch { is_lines, style, buffer, texture: None, indices, origin, slack: figure.slack });
    };
    for (&style, triangles) in figure.fills.iter().filter(|(_, triangles)| !triangles.is_empty()) {
        let (origin, mut vertices) = (triangles[0][0], Vec::with_capacity(15 * triangles.len()));
        for &triangle in triangles {
            let [shade, rise] = light(triangle, style);
            let corners = triangle.map(|corner| (corner - origin).as_vec3());
            vertices.extend(corners.iter().flat_map(|at| [at.x, at.y, at.z, shade, rise]));
        }
        add(false, style, origin, triangles.len(), vertices);
    }
    for (&style, segments) in figure.lines.iter().filter(|(_, segments)| !segments.is_empty()) {
        let (origin, mut vertices) = (segments[0][0], Vec::with_capacity(32 * segments.len()));
        for [a, b] in segments.iter().map(|ends| ends.map(|end| (end - origin).as_vec3())) {
            let corners = [[0.0, -1.0], [0.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
            vertices.extend(corners.into_iter().flat_map(|[along, side]| [a.x, a.y, a.z, b.x, b.y, b.z, along, side]));
        }
        add(true, style, origin, segments.len(), vertices);
    }
    batches.extend(figure.ground_images.iter().map(|image| ground_image_batch(image, &mut painters[GROUND_IMAGES])));
    batches
}

fn ground_image_batch(ground_image: &GroundImage, painter: &mut Painter) -> Batch {
    let place = |share: DVec2| raised(ground_image.place.transform_point2(share * ground_image.size()), 0.0);
    let corner = |share: DVec2| {
        let at = (place(share) - place(DVec2::ZERO)).as_vec3();
        [at.x, at.y, at.z, share.x as f32, share.y as f32]
    };
    let vertices = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(corner);
    let indices = painter.reserve(1);
    let gl = backend();
    let params = TextureParams {
        width: ground_image.pixels.width(),
        height: ground_image.pixels.height(),
        allocate_mipmaps: true,
        ..Default::default()
    };
    let texture = gl.new_texture(TextureAccess::Static, TextureSource::Bytes(ground_image.pixels.data()), params);
    gl.texture_generate_mipmaps(texture);
    gl.texture_set_min_filter(texture, FilterMode::Linear, MipmapFilterMode::Linear);
    gl.texture_set_mag_filter(texture, FilterMode::Nearest);
    let buffer =
        gl.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, BufferSource::slice(vertices.as_flattened()));
    Batch {
        is_lines: false,
        style: Style::Source,
        buffer,
        texture: Some(texture),
        indices,
        origin: place(DVec2::ZERO),
        slack: 0.0,
    }
}

impl Painter {
    fn new(
        [vertex, fragment]: [&str; 2],
        attributes: &[VertexAttribute],
        pattern: &'static [u32],
        images: &[&str],
    ) -> Self {
        let vectors = ["right", "down", "inward", "lens", "depth", "tone", "color", "steep", "stroke"];
        let vectors = vectors.into_iter().map(|name| UniformDesc::new(name, UniformType::Float4));
        let uniforms = vectors.chain([UniformDesc::new("screen", UniformType::Float2)]).collect();
        let meta = ShaderMeta {
            images: images.iter().copied().map(str::to_owned).collect(),
            uniforms: UniformBlockLayout { uniforms },
        };
        let vertex = &[include_str!("../../../assets/shaders/view.glsl"), vertex].join("\n");
        let shader = backend()
            .new_shader(ShaderSource::Glsl { vertex, fragment }, meta)
            .expect("the built-in shaders are valid GLSL 100");
        let over = BlendState::new(
            Equation::Add,
            BlendFactor::Value(BlendValue::SourceAlpha),
            BlendFactor::OneMinusValue(BlendValue::SourceAlpha),
        );
        let stay_opaque = BlendState::new(Equation::Add, BlendFactor::Zero, BlendFactor::One);
        let params = PipelineParams {
            color_blend: Some(over),
            alpha_blend: Some(stay_opaque),
            depth_test: Comparison::LessOrEqual,
            depth_write: true,
            ..Default::default()
        };
        let pipeline = backend().new_pipeline(&[BufferLayout::default()], attributes, shader, params);
        Self { pipeline, pattern, indices: None }
    }

    /// Makes room for `count` triangles or lines, and returns how many indices they take.
    fn reserve(&mut self, count: usize) -> usize {
        if self.indices.is_none_or(|(_, room)| room < count) {
            let (room, stride) =
                (count.next_power_of_two().max(4096), self.pattern.iter().max().map_or(0, |last| last + 1));
            let indices: Vec<u32> =
                (0..room as u32).flat_map(|item| self.pattern.iter().map(move |index| item * stride + index)).collect();
            let buffer =
                backend().new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, BufferSource::slice(&indices));
            self.release();
            self.indices = Some((buffer, room));
        }
        count * self.pattern.len()
    }

    fn release(&mut self) {
        self.indices.take().into_iter().for_each(|(buffer, _)| backend().delete_buffer(buffer));
    }
}

fn unit_color(color: Rgba) -> [f32; 4] {
    color.map(|channel| f32::from(channel) / 255.0)
}
