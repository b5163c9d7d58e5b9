//! Joins the WGSL of every force module into the shader module `motes_gpu::modules`.

use std::{collections::BTreeSet, fmt::Write};

use motes_core::{
    modules::{FORCE_MODULES, ForceModule},
    random::Channel,
    records::snake_case,
};

pub fn wgsl() -> String {
    let mut text = String::new();
    for params in FORCE_MODULES.iter().map(|module| module.params).collect::<BTreeSet<_>>() {
        _ = writeln!(text, "#import motes_gpu::records::{{{params}, load_{params}}}");
    }
    for channel in Channel::ALL {
        _ = writeln!(text, "#import motes_gpu::constants::{}", snake_case(channel).to_uppercase());
    }
    text += include_str!("modules.wgsl");
    for module in FORCE_MODULES {
        text += module.wgsl;
    }
    write_dispatch(&mut text, "update", |_| true);
    write_dispatch(&mut text, "init", |module| module.has_init);
    text
}

/// Writes `update_force` or `init_force`, which calls that function of a force's module.
fn write_dispatch(text: &mut String, function: &str, has_it: impl Fn(&ForceModule) -> bool) {
    _ = writeln!(
        text,
        "fn {function}_force(p: ptr<function, Particle>, force: Force, step: ForceStep) {{
    let context = force_context(force, step, p.position);
    switch force.module_index {{"
    );
    for (index, module) in FORCE_MODULES.iter().enumerate().filter(|(_, module)| has_it(module)) {
        let ForceModule { folder, params, .. } = module;
        _ = writeln!(
            text,
            "        case {index}u: {{ {folder}_{function}(load_{params}(force.params), p, context); }}"
        );
    }
    *text += "        default: {}\n    }\n}\n";
}
