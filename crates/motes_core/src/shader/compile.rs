//! Compiles a shader with naga. Bevy quits when a pipeline does not fit its bindings, so that is done
//! here first.

use std::error::Error;

use naga::{
    AddressSpace, Span,
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::scan::ShaderUses;
use crate::format::WgslError;

/// Stands in for the renderer's part.
const CALLER: &str = "fn texture_at(uv: vec2f) -> vec4f { return uv.xyxy; }
    @fragment fn motes_fragment() -> @location(0) vec4f { return shade(Sprite()); }";

/// Likewise for what only some shaders use. The scene's depth is bound for pixels alone, so its stand-in
/// does what no vertex can.
fn stand_ins(uses: ShaderUses) -> String {
    let all = [
        (
            uses.sample_texture,
            "fn sample_texture(nth: u32, uv: vec2f) -> vec4f { return uv.xyxy; }",
        ),
        (uses.scene_color, "fn scene_color(screen: vec2f) -> vec3f { return screen.xyx; }"),
        (
            uses.scene_depth,
            "fn scene_depth(screen: vec2f) -> f32 { if screen.x < -9.0 { discard; } return 1.0; }",
        ),
        (
            uses.move_vertex,
            "@vertex fn motes_vertex() -> @builtin(position) vec4f { return vec4(move_vertex(Sprite()), 1.0); }",
        ),
    ];
    all.into_iter().filter_map(|(is_used, text)| is_used.then_some(text)).collect()
}

pub(super) fn check(source: &str, prelude: &str, uses: ShaderUses) -> Result<(), WgslError> {
    let whole = format!("{source}\n{prelude}\n{CALLER}\n{}", stand_ins(uses));
    let blame = |spans: &mut dyn Iterator<Item = Span>, message: String| {
        let own = spans.filter(|span| span.to_range().is_some_and(|at| at.start <= source.len()));
        match own.last().map(|span| span.location(&whole)) {
            Some(at) => {
                WgslError::Invalid { line: at.line_number, column: at.line_position, message }
            }
            None if source.contains("fn shade") && !message.contains("motes_fragment") => {
                let line = source.lines().count() as u32;
                WgslError::Invalid { line, column: 1, message }
            }
            None => WgslError::NoShade,
        }
    };
    let module = naga::front::wgsl::parse_str(&whole).map_err(|error| {
        blame(&mut error.labels().map(|(span, _)| span), error.message().to_owned())
    })?;

    let globals = module.global_variables.iter().map(|(_, global)| global);
    let mut foreign = (globals.filter(|global| global.space != AddressSpace::Private))
        .map(|global| global.name.clone())
        .chain(module.overrides.iter().map(|(_, constant)| constant.name.clone()))
        .chain(module.entry_points.iter().map(|entry| Some(entry.name.clone())))
        .flatten();
    if let Some(name) = foreign.find(|name| !name.starts_with("motes_")) {
        return Err(WgslError::Declares(name));
    }

    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    validator.validate(&module).map(drop).map_err(|error| {
        let first: &dyn Error = error.as_inner();
        let causes = std::iter::successors(Some(first), |cause| (*cause).source());
        let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        blame(&mut error.spans().map(|(span, _)| *span), message)
    })
}
