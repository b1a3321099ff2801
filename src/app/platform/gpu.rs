//! Figures on the GPU. Each is uploaded once, and stays there until a new version takes its place.

use std::time::{Duration, Instant};

use glam::{DVec2, Vec2};
use macroquad::miniquad::{
    Bindings, BlendFactor, BlendState, BlendValue, BufferId, BufferLayout, BufferSource, BufferType, BufferUsage,
    Equation, PassAction, Pipeline, PipelineParams, RenderingBackend, ShaderMeta, ShaderSource, UniformBlockLayout,
    UniformDesc, UniformType, UniformsSource, VertexAttribute, VertexFormat, window,
};
use rustc_hash::FxHashMap;

use crate::app::compose::{PaneContent, Part};
use crate::overlay::{BACKGROUND, Figure, Ink, Rgba, SheetCache};

/// How long a pane may spend on drawing tiles anew. The rest keep their old look until a later frame.
const UPLOAD_BUDGET: Duration = Duration::from_millis(10);

/// The triangles or the lines of one ink.
struct Batch {
    is_lines: bool,
    ink: Ink,
    buffer: BufferId,
    indices: usize,
    /// Vertices are relative to this, since `f32` is too coarse far from the world's origin.
    origin: DVec2,
}

impl Drop for Batch {
    fn drop(&mut self) {
        backend().delete_buffer(self.buffer);
    }
}

#[derive(Default)]
struct PaneBuffers {
    sheets: SheetCache<Vec<Batch>>,
    /// Each with the serial of the figure that it holds.
    figures: FxHashMap<Part, (u64, Vec<Batch>)>,
}

#[repr(C)]
struct Uniforms {
    placement: [f32; 4],
    color: [f32; 4],
    stroke: [f32; 4],
    screen: [f32; 2],
}

/// A pipeline with an index buffer that repeats one pattern, and grows to suit the largest batch.
struct Painter {
    pipeline: Pipeline,
    pattern: &'static [u32],
    indices: Option<(BufferId, usize)>,
}

pub struct Gpu {
    /// For fills, and for lines.
    painters: [Painter; 2],
    panes: [PaneBuffers; 2],
    /// The scene that the buffers are of.
    opening: u64,
    pub tile_uploads: usize,
}

#[allow(unsafe_code)]
fn backend() -> &'static mut dyn RenderingBackend {
    // SAFETY: this runs on the window's thread, between macroquad's own uses of the context, and each caller lets the
    // reference go before it asks for another.
    unsafe { macroquad::window::get_internal_gl() }.quad_context
}

impl Gpu {
    pub fn new() -> Self {
        let fill =
            [include_str!("../../../assets/shaders/fill.vert"), include_str!("../../../assets/shaders/fill.frag")];
        let line =
            [include_str!("../../../assets/shaders/line.vert"), include_str!("../../../assets/shaders/line.frag")];
        let line_attributes =
            [VertexAttribute::new("ends", VertexFormat::Float4), VertexAttribute::new("corner", VertexFormat::Float2)];
        let painters = [
            Painter::new(fill, &[VertexAttribute::new("point", VertexFormat::Float2)], &[0, 1, 2]),
            Painter::new(line, &line_attributes, &[0, 1, 2, 2, 1, 3]),
        ];
        Self { painters, panes: Default::default(), opening: 0, tile_uploads: 0 }
    }

    /// Brings the GPU up to date with the panes. Returns whether some tiles must wait for another frame.
    pub fn upload(&mut self, panes: &[PaneContent], opening: u64) -> bool {
        if std::mem::replace(&mut self.opening, opening) != opening {
            self.panes = Default::default();
        }
        let mut is_behind = false;
        for (pane, buffers) in panes.iter().zip(&mut self.panes) {
            let began = Instant::now();
            is_behind |= !buffers.sheets.update(&pane.view(), |sheet| {
                let has_time = began.elapsed() < UPLOAD_BUDGET;
                self.tile_uploads += usize::from(has_time);
                has_time.then(|| batches(&sheet.figure(), &mut self.painters))
            });
            buffers.figures.retain(|part, (serial, _)| {
                pane.figures.iter().any(|(other, drawn)| other == part && drawn.serial == *serial)
            });
            for (part, drawn) in &pane.figures {
                buffers
                    .figures
                    .entry(*part)
                    .or_insert_with(|| (drawn.serial, batches(&drawn.figure, &mut self.painters)));
            }
        }
        is_behind
    }

    pub fn draw(&self, panes: &[PaneContent], pixels_per_point: f32) {
        let (gl, screen) = (backend(), Vec2::from(window::screen_size()));
        let [red, green, blue, alpha] = unit_color(BACKGROUND);
        gl.begin_default_pass(PassAction::clear_color(red, green, blue, alpha));
        for (pane, buffers) in panes.iter().zip(&self.panes) {
            let mut batches: Vec<&Batch> =
                buffers.sheets.shown().chain(buffers.figures.values().map(|(_, batches)| batches)).flatten().collect();
            batches.sort_by_key(|batch| (batch.is_lines, batch.ink));
            let (clip, polygon_size) = (pane.clip * pixels_per_point, pane.typical_polygon() * pane.viewport.scale);
            for alike in batches.chunk_by(|a, b| (a.is_lines, a.ink) == (b.is_lines, b.ink)) {
                let (is_lines, style) = (alike[0].is_lines, alike[0].ink.style());
                let Some(style) = (if is_lines { style.zoomed(polygon_size) } else { Some(style) }) else { continue };
                let painter = &self.painters[usize::from(is_lines)];
                let Some((index_buffer, _)) = painter.indices else { continue };
                gl.apply_pipeline(&painter.pipeline);
                gl.apply_scissor_rect(
                    clip.min.x as i32,
                    (screen.y - clip.max.y) as i32,
                    clip.width().ceil() as i32,
                    clip.height().ceil() as i32,
                );
                for batch in alike {
                    let (at, axes) = (pane.viewport.to_screen(batch.origin).as_vec2(), pane.viewport.axes().as_vec2());
                    gl.apply_bindings(&Bindings {
                        vertex_buffers: vec![batch.buffer],
                        index_buffer,
                        images: Vec::new(),
                    });
                    gl.apply_uniforms(UniformsSource::table(&Uniforms {
                        placement: [pane.rect.min.x + at.x, pane.rect.min.y + at.y, axes.x, axes.y]
                            .map(|value| value * pixels_per_point),
                        color: unit_color(if is_lines { style.line } else { style.fill }),
                        stroke: [style.width, style.dash[0], style.dash[1], style.shift]
                            .map(|value| value * pixels_per_point),
                        screen: screen.into(),
                    }));
                    gl.draw(0, batch.indices as i32, 1);
                }
            }
        }
        gl.end_render_pass();
    }
}

fn batches(figure: &Figure, painters: &mut [Painter; 2]) -> Vec<Batch> {
    let mut batches = Vec::new();
    let mut add = |is_lines: bool, ink: Ink, origin: DVec2, count: usize, vertices: Vec<[f32; 2]>| {
        let indices = painters[usize::from(is_lines)].reserve(count);
        let buffer =
            backend().new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, BufferSource::slice(&vertices));
        batches.push(Batch { is_lines, ink, buffer, indices, origin });
    };
    for (&ink, triangles) in figure.fills.iter().filter(|(_, triangles)| !triangles.is_empty()) {
        let origin = triangles[0][0];
        add(
            false,
            ink,
            origin,
            triangles.len(),
            triangles.iter().flatten().map(|&corner| (corner - origin).as_vec2().into()).collect(),
        );
    }
    for (&ink, segments) in figure.lines.iter().filter(|(_, segments)| !segments.is_empty()) {
        let origin = segments[0][0];
        let mut vertices = Vec::with_capacity(12 * segments.len());
        for [start, end] in segments.iter().map(|ends| ends.map(|end| (end - origin).as_vec2().to_array())) {
            vertices.extend(
                [[0.0, -1.0], [0.0, 1.0], [1.0, -1.0], [1.0, 1.0]].into_iter().flat_map(|corner| [start, end, corner]),
            );
        }
        add(true, ink, origin, segments.len(), vertices);
    }
    batches
}

impl Painter {
    fn new([vertex, fragment]: [&str; 2], attributes: &[VertexAttribute], pattern: &'static [u32]) -> Self {
        let uniforms = [
            ("placement", UniformType::Float4),
            ("color", UniformType::Float4),
            ("stroke", UniformType::Float4),
            ("screen", UniformType::Float2),
        ];
        let meta = ShaderMeta {
            images: Vec::new(),
            uniforms: UniformBlockLayout { uniforms: uniforms.map(|(name, kind)| UniformDesc::new(name, kind)).into() },
        };
        let shader = backend()
            .new_shader(ShaderSource::Glsl { vertex, fragment }, meta)
            .expect("the built-in shaders are valid GLSL 100");
        let over = BlendState::new(
            Equation::Add,
            BlendFactor::Value(BlendValue::SourceAlpha),
            BlendFactor::OneMinusValue(BlendValue::SourceAlpha),
        );
        let stay_opaque = BlendState::new(Equation::Add, BlendFactor::Zero, BlendFactor::One);
        let params = PipelineParams { color_blend: Some(over), alpha_blend: Some(stay_opaque), ..Default::default() };
        Self {
            pipeline: backend().new_pipeline(&[BufferLayout::default()], attributes, shader, params),
            pattern,
            indices: None,
        }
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
            self.indices.replace((buffer, room)).into_iter().for_each(|(old, _)| backend().delete_buffer(old));
        }
        count * self.pattern.len()
    }
}

fn unit_color(color: Rgba) -> [f32; 4] {
    color.map(|channel| f32::from(channel) / 255.0)
}
