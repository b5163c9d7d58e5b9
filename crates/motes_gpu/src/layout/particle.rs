//! Makes the WGSL of a particle from its packing: the struct, and the functions that read and write
//! its rows.

use std::fmt::Write;

use motes_core::particles::Initial;

use super::fields::{Field, Fields, Kind, PACKING, PackedRow, ROW_WORDS};

/// The shader module `motes_gpu::particle`.
pub fn particle_wgsl() -> String {
    let mut text = String::from(include_str!("particle.wgsl"));
    _ = writeln!(text, "const PLAIN_ROWS: u32 = {}u;", PACKING.plain_rows());
    write_struct(&mut text);
    write_plain_reader(&mut text);
    write_extra_reader(&mut text);
    write_writers(&mut text, "store", "particles");
    write_writers(&mut text, "output", "output");
    text
}

fn fields_of(rows: &[PackedRow]) -> impl Iterator<Item = &Field> {
    rows.iter().flat_map(|row| &row.fields).map(|(_, field)| field)
}

/// Writes `Particle`, and for each optional field `x` a function `stores_x`.
fn write_struct(text: &mut String) {
    *text += "struct Particle {\n";
    for Field { name, kind, .. } in fields_of(&PACKING.plain).chain(fields_of(&PACKING.extra)) {
        _ = match kind {
            Kind::Float => writeln!(text, "    {name}: f32,"),
            Kind::Word => writeln!(text, "    {name}: u32,"),
            Kind::Vec3 => writeln!(text, "    {name}: vec3f,"),
            Kind::Vec4 => writeln!(text, "    {name}: vec4f,"),
            Kind::Tag => writeln!(text, "    slot: u32,\n    flags: u32,"),
        };
    }
    *text += "    stored_fields: vec2u,\n}\n";
    for Field { name, id, .. } in fields_of(&PACKING.extra) {
        let test = has_any("p.stored_fields", *id);
        _ = writeln!(text, "fn stores_{name}(p: Particle) -> bool {{ return {test}; }}");
    }
}

/// Writes `blank_particle` and `fetch_plain`, and for each plain word `x` a function `x_at` that reads it alone.
fn write_plain_reader(text: &mut String) {
    *text += "fn blank_particle() -> Particle {\n    var p = Particle();\n";
    for Field { name, initial, .. } in fields_of(&PACKING.extra) {
        match initial {
            Initial::One => _ = writeln!(text, "    p.{name} += 1.0;"),
            Initial::Identity => _ = writeln!(text, "    p.{name}.w = 1.0;"),
            // `Particle()` is all zeros. Only the colour can be shared, and that is a plain field.
            Initial::Zero | Initial::SharedColor | Initial::CopyOf(_) => {}
        }
    }
    *text += "    return p;\n}\nfn fetch_plain(index: u32) -> Particle {\n    var p = blank_particle();\n";
    for (nth, row) in PACKING.plain.iter().enumerate() {
        _ = writeln!(text, "    {{\n        let words = particles[{}];", plain_address(nth));
        for (first, field) in &row.fields {
            _ = writeln!(text, "        {}", unpack(field, *first));
        }
        *text += "    }\n";
    }
    for Field { name, initial, .. } in fields_of(&PACKING.extra) {
        if let Initial::CopyOf(source) = initial {
            _ = writeln!(text, "    p.{name} = p.{};", source.name());
        }
    }
    *text += "    return p;\n}\n";

    for (nth, row) in PACKING.plain.iter().enumerate() {
        for (first, Field { name, kind, .. }) in &row.fields {
            if matches!(kind, Kind::Word | Kind::Tag) {
                let word = format!("particles[{}].{}", plain_address(nth), swizzle(*first, *kind));
                _ = writeln!(text, "fn {name}_at(index: u32) -> u32 {{ return {word}; }}");
            }
        }
    }
}

/// Writes `fetch_extra`. It leaves alone the fields that are not stored, even in a row that is.
fn write_extra_reader(text: &mut String) {
    *text += "fn fetch_extra(place: ExtraPlace, p: ptr<function, Particle>) {\n";
    *text += "    p.stored_fields = place.fields;\n    var at = place.first;\n";
    for (nth, row) in PACKING.extra.iter().enumerate() {
        skip_rare_rows(text, nth);
        _ = writeln!(text, "    if {} {{", has_any("place.fields", row.all));
        *text += "        let words = particles[at];\n        at++;\n";
        for (first, field) in &row.fields {
            let test = has_any("place.fields", field.id);
            _ = writeln!(text, "        if {test} {{ {} }}", unpack(field, *first));
        }
        *text += "    }\n";
    }
    *text += "}\n";
}

/// Writes `{verb}_plain` and `{verb}_extra`, which write a particle's rows to a buffer.
fn write_writers(text: &mut String, verb: &str, buffer: &str) {
    _ = writeln!(text, "fn {verb}_plain(index: u32, p: Particle) {{");
    for (nth, row) in PACKING.plain.iter().enumerate() {
        _ = writeln!(text, "    {buffer}[{}] = {};", plain_address(nth), packed(row));
    }
    _ = writeln!(text, "}}\nfn {verb}_extra(place: ExtraPlace, p: Particle) {{");
    *text += "    var at = place.first;\n";
    for (nth, row) in PACKING.extra.iter().enumerate() {
        skip_rare_rows(text, nth);
        let test = has_any("place.fields", row.all);
        _ = writeln!(text, "    if {test} {{ {buffer}[at] = {}; at++; }}", packed(row));
    }
    *text += "}\n";
}

/// Before the first of the rows that few pools have, returns for a pool that has none of them.
fn skip_rare_rows(text: &mut String, nth: usize) {
    if nth == PACKING.first_rare {
        let rare = PACKING.extra[nth..].iter().map(|row| row.all).collect();
        _ = writeln!(text, "    if !({}) {{ return; }}", has_any("place.fields", rare));
    }
}

fn plain_address(nth: usize) -> String {
    format!("{nth}u * job.capacity + index")
}

/// The test of whether the `vec2u` called `set` has any of some fields.
fn has_any(set: &str, fields: Fields) -> String {
    let [low, high] = fields.halves();
    format!("(({set}.x & {low:#x}u) | ({set}.y & {high:#x}u)) != 0u")
}

fn swizzle(first: usize, kind: Kind) -> &'static str {
    &"xyzw"[first..first + kind.words()]
}

/// The statement that sets a field of `p` from the row called `words`.
fn unpack(Field { name, kind, .. }: &Field, first: usize) -> String {
    let bits = format!("words.{}", swizzle(first, *kind));
    match kind {
        Kind::Word => format!("p.{name} = {bits};"),
        Kind::Float => format!("p.{name} = bitcast<f32>({bits});"),
        Kind::Vec3 => format!("p.{name} = bitcast<vec3f>({bits});"),
        Kind::Vec4 => format!("p.{name} = bitcast<vec4f>({bits});"),
        Kind::Tag => format!("p.slot = {bits} & SLOT_MASK; p.flags = {bits} & ~SLOT_MASK;"),
    }
}

/// The expression for one row of `p`.
fn packed(row: &PackedRow) -> String {
    let parts = row.fields.iter().map(|(_, Field { name, kind, .. })| match kind {
        Kind::Word => format!("p.{name}"),
        Kind::Float => format!("bitcast<u32>(p.{name})"),
        Kind::Vec3 => format!("bitcast<vec3u>(p.{name})"),
        Kind::Vec4 => format!("bitcast<vec4u>(p.{name})"),
        Kind::Tag => "p.slot | p.flags".into(),
    });
    let padding = (row.words..ROW_WORDS).map(|_| "0u".into());
    format!("vec4u({})", parts.chain(padding).collect::<Vec<_>>().join(", "))
}
