//! Makes the shader module `motes_gpu::scripts`, which hands a particle to a formula's code and back.

use std::fmt::Write;

use motes_core::formula::Slot;

pub fn wgsl() -> String {
    let mut text = String::from(include_str!("scripts.wgsl"));
    let (mut loads, mut stores) = (String::new(), String::new());
    for &slot in Slot::ALL {
        let registers: Vec<String> =
            slot.registers().map(|it| format!("registers[{it}]")).collect();
        let whole = match &registers[..] {
            [only] => only.clone(),
            all => format!("vec{}({})", all.len(), all.join(", ")),
        };
        let source = match slot {
            Slot::Color => "unpack4x8unorm(p.color)".into(),
            Slot::Tint => "unpack4x8unorm(~p.tint)".into(),
            Slot::Mirror => "turning_signs(p.mirror)".into(),
            Slot::Key => "f32(p.key & 0xffffffu)".into(),
            Slot::Share => "around.share".into(),
            Slot::CycleTime => "around.cycle_time".into(),
            Slot::World => "around.world".into(),
            Slot::Normal => "around.normal".into(),
            Slot::HitSpeed => "p.hit_speed".into(),
            _ => slot
                .attribute()
                .map_or(String::new(), |attribute| format!("p.{}", attribute.name())),
        };
        for (word, register) in registers.iter().enumerate() {
            _ = match slot {
                Slot::Argument => writeln!(stores, "    arguments[{word}] = {register};"),
                _ if registers.len() == 1 => writeln!(loads, "    {register} = {source};"),
                _ => writeln!(loads, "    {register} = {source}[{word}];"),
            };
        }
        // Halves round up, as they do on the CPU.
        _ = match slot {
            Slot::Color => writeln!(stores, "    p.color = pack4x8unorm({whole} + 1e-6);"),
            Slot::Tint => writeln!(stores, "    p.tint = ~pack4x8unorm({whole});"),
            _ if slot.attribute().is_some() => writeln!(stores, "    {source} = {whole};"),
            _ => Ok(()),
        };
    }
    _ = writeln!(
        text,
        "fn load_registers(registers: ptr<function, array<f32, REGISTERS>>, p: Particle, around: Around) {{\n{loads}}}
fn store_registers(registers: ptr<function, array<f32, REGISTERS>>, p: ptr<function, Particle>) {{\n{stores}}}"
    );
    text
}
