//! Compiles a shader with naga. Bevy quits when a pipeline does not fit its bindings, so that is done
//! here first.

use std::error::Error;

use naga::{
    AddressSpace, Span,
    valid::{Capabilities, ValidationFlags, Validator},
};

use crate::format::WgslError;

/// Stands in for the renderer's part.
const CALLER: &str = "fn texture_at(uv: vec2f) -> vec4f { return uv.xyxy; }
    @fragment fn motes_fragment() -> @location(0) vec4f { return shade(Sprite()); }";

pub(super) fn check(source: &str, prelude: &str) -> Result<(), WgslError> {
    let whole = format!("{source}\n{prelude}\n{CALLER}");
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
    if let Some(name) = foreign.find(|name| name != "motes_fragment") {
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
