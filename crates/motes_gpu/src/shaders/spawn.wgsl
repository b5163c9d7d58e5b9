// The `Spawn` stage: where a particle is born, and with what.

struct Birthplace {
    position: vec3f,
    heading: vec3f,
}

fn centered(dice: u32) -> vec3f {
    return vec3(unit(dice, SHAPE, 0u), unit(dice, SHAPE, 1u), unit(dice, SHAPE, 2u)) - 0.5;
}

fn cell_of(shape: Shape, key: u32) -> vec4u { return tables[shape.table.start + key % max(shape.table.count, 1u)]; }

fn birthplace(shape: Shape, dice: u32, key: u32) -> Birthplace {
    // The fraction of a round shape's area or volume that lies nearer its middle than the birth.
    let depth = select(unit(dice, SHAPE, 2u), 1.0, shape.is_hollow);
    switch shape.kind {
        case LINE: { return Birthplace(shape.start + shape.size * unit(dice, SHAPE, 0u), Y); }
        case CIRCLE: {
            let angle = shape.angle * centered(dice).x;
            let heading = rotate(shape.facing, vec3(sin(angle), cos(angle), 0.0));
            return Birthplace(heading * shape.radius * sqrt(depth), heading);
        }
        case BOX: { return Birthplace(in_box(shape, dice), Y); }
        case LATTICE: {
            let n = vec3u(shape.start);
            let cell = vec3f(vec3(key % n.x, key / n.x / n.z % n.y, key / n.x % n.z));
            return Birthplace(((cell + 0.5 + shape.scatter * centered(dice)) / shape.start - 0.5) * shape.size, Y);
        }
        case SPHERE: {
            let heading = on_sphere(dice, SHAPE);
            return Birthplace(heading * shape.radius * power(depth, 1.0 / 3.0), heading);
        }
        case CONE: { return in_cone(shape, dice, depth); }
        case CELLS: {
            return Birthplace(vec3(bitcast<vec2f>(cell_of(shape, key).xy) + centered(dice).xy * shape.scatter, 0.0), Z);
        }
        case TRIANGLES: { return on_triangles(shape.table, dice); }
        default: { return Birthplace(vec3(0.0), on_sphere(dice, SHAPE)); }
    }
}

fn in_box(shape: Shape, dice: u32) -> vec3f {
    let areas = shape.size.yzx * shape.size.zxy;
    let pick = unit(dice, SHAPE, 3u) * (areas.x + areas.y + areas.z);
    let axis = u32(pick >= areas.x) + u32(pick >= areas.x + areas.y);
    let point = centered(dice);
    let on_face = select(vec3(-0.5), vec3(0.5), point >= vec3(0.0));
    return select(point, on_face, vec3(0u, 1u, 2u) == vec3(select(NONE, axis, shape.is_hollow))) * shape.size;
}

fn in_cone(shape: Shape, dice: u32, depth: f32) -> Birthplace {
    let around = on_circle(dice, SHAPE, 0u);
    let outward = vec3(around.x, 0.0, around.y);
    // `angle` is one less its cosine, and `size` has its length and how much it widens over that.
    let drop = depth * shape.angle;
    let heading = outward * sqrt(max(drop * (2.0 - drop), 0.0)) + Y * (1.0 - drop);
    let exponent = select(3.0, 2.0, shape.is_hollow);
    let narrow = shape.radius / max(shape.radius + shape.size.y, 1e-30);
    var along = unit(dice, SHAPE, 3u);
    if shape.size.y > 0.0 && narrow < 0.999 {
        along = (power(mix(power(narrow, exponent), 1.0, along), 1.0 / exponent) - narrow) / (1.0 - narrow);
    }
    return Birthplace(outward * shape.radius * sqrt(depth) + heading * shape.size.x * along, heading);
}

// A triangle is three rows. The first ends with the part of the area in it and all before it.
fn on_triangles(table: Span, dice: u32) -> Birthplace {
    let pick = unit(dice, SHAPE, 0u);
    var low = 0u;
    var high = max(table.count / 3u, 1u) - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if real(tables[table.start + 3u * middle].w) <= pick { low = middle + 1u; } else { high = middle; }
    }
    let a = vector_in(tables[table.start + 3u * low]);
    let b = vector_in(tables[table.start + 3u * low + 1u]) - a;
    let c = vector_in(tables[table.start + 3u * low + 2u]) - a;
    var at = vec2(unit(dice, SHAPE, 1u), unit(dice, SHAPE, 2u));
    at = select(at, 1.0 - at, at.x + at.y > 1.0);
    return Birthplace(a + b * at.x + c * at.y, direction_or(cross(b, c), Y));
}

fn color_of(nature: Nature, dice: u32, key: u32) -> u32 {
    let list = nature.colors;
    let pick = unit(dice, COLOR, 0u);
    var color = load_vec4f(list.start);
    switch nature.coloring {
        case RANDOM: { color = vec4(pick, unit(dice, COLOR, 1u), unit(dice, COLOR, 2u), 1.0); }
        case ONE_OF: { color = load_vec4f(list.start + 4u * u32(pick * f32(list.count))); }
        case BETWEEN: {
            let along = pick * f32(list.count - 1u);
            let next = load_vec4f(list.start + 4u * min(u32(along) + 1u, list.count - 1u));
            color = mix(load_vec4f(list.start + 4u * u32(along)), next, fract(along));
        }
        case HUES: {
            // The one entry has the saturation and the lightness.
            let sector = (vec3(0.0, 8.0, 4.0) + 12.0 * f32(key % list.count) / f32(list.count)) % 12.0;
            let wave = clamp(min(sector - 3.0, 9.0 - sector), vec3(-1.0), vec3(1.0));
            color = vec4(color.y - color.x * min(color.y, 1.0 - color.y) * wave, 1.0);
        }
        default: {}
    }
    let cell = select(NONE, cell_of(nature.shape, key).z, nature.shape.kind == CELLS);
    // Halves round up, as they do on the CPU.
    return times_color(pack4x8unorm(color + 1e-6), cell);
}

// `moment` is in seconds from the start of the step.
fn newborn(slot: u32, index: u32, moment: f32) -> Particle {
    var p = Particle();
    p.slot = slot;
    p.flags = NEWBORN;
    p.age = saturate(1.0 - moment / flow_of(slot).dt);
    p.key = state.pools[slot].first_key + index - state.pools[slot].born_start;
    p.lineage = p.key;
    return p;
}

// Without `has_origin`, it is born at the emitter, and `origin` has only what it takes from there.
fn give_birth(p: ptr<function, Particle>, origin: Origin, has_origin: bool) {
    let nature = nature_of(p.slot);
    let travel = travel_of(p.slot);
    let dice = dice_of(nature.seed, p.lineage);
    let place = birthplace(nature.shape, dice, p.key);
    let velocity = place.heading * draw_value(nature.speed, dice, SPEED) + vec3(
        draw_value(nature.velocity_x, dice, VELOCITY_X),
        draw_value(nature.velocity_y, dice, VELOCITY_Y),
        draw_value(nature.velocity_z, dice, VELOCITY_Z),
    );

    var pose = origin.pose;
    var carried = origin.velocity;
    if !has_origin && !travel.is_local {
        pose = between(travel.end, travel.start, p.age);
        carried = velocity_of(travel, place.position);
    } else if has_origin && travel.is_local {
        let frame = travel.end;
        let rotation = compose(vec4(-frame.rotation.xyz, frame.rotation.w), pose.rotation);
        let scale = select(vec3(1.0), pose.scale / frame.scale, abs(frame.scale) > vec3(1e-9));
        pose = Pose(point_into(frame, pose.translation), rotation, scale);
        carried = vector_into(frame, carried);
    }
    p.position = point_out(pose, place.position);
    p.velocity = vector_out(pose, velocity) + carried * nature.inherit_velocity;
    p.lifetime = max(draw_value(nature.lifetime, dice, LIFETIME), 0.0);
    p.size = max(draw_value(nature.size, dice, SIZE), 0.0) * size_scale(pose) * origin.size;
    p.color = times_color(color_of(nature, dice, p.key), origin.tint);
    p.rotation = radians(draw_value(nature.rotation, dice, ROTATION));
    p.spin = radians(draw_value(nature.spin, dice, SPIN));
    p.strand = origin.strand;
    p.up = pack_direction(rotate(pose.rotation, Y));
    if has(flow_of(p.slot).flags, WANDERS) {
        p.home = p.position;
        p.flags |= HOMED;
        p.position += wandered(forces_of(p.slot).wander, nature.seed, p.key);
    }
}

// The births that the CPU has timed, and then those of `keep_alive`.
@compute @workgroup_size(GROUP)
fn spawn(@builtin(global_invocation_id) id: vec3u) {
    for (var index = state.round_start + id.x; index < state.total; index += stride()) {
        let slot = owner_of(index, BY_BIRTHS);
        let supply = supply_of(slot);
        let nth = index - state.pools[slot].born_start;
        var low = 0u;
        var high = supply.runs.count;
        while high - low > 1u {
            let middle = (low + high) / 2u;
            if load_Run(supply.runs.start + middle * Run_WORDS).first <= nth { low = middle; } else { high = middle; }
        }
        var run = load_Run(supply.runs.start + low * Run_WORDS);
        if nth >= supply.listed {
            run = Run(supply.listed, state.pools[slot].wait, supply.top_up.spacing, NONE, 0u);
        }

        var p = newborn(slot, index, run.start + f32(nth - run.first) * run.spacing);
        var origin = Origin(IDENTITY, vec3(0.0), NONE, 1.0, 0u, supply.strand);
        if run.origin != NONE {
            origin = load_Origin(run.origin);
            p.lineage = run.lineage + nth - run.first;
        }
        give_birth(&p, origin, run.origin != NONE);
        store(index, p);
    }
}

// Applies edited settings to the live particles.
@compute @workgroup_size(GROUP)
fn restyle(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.elders; index += stride()) {
        var p = fetch(index, WITH_HIT);
        let nature = nature_of(p.slot);
        if !belongs(index, p.slot) || nature.edits == 0u {
            continue;
        }
        let travel = travel_of(p.slot);
        let pose = travel.end;
        if has(nature.edits, NEW_SPACE) {
            p.position = select(point_out(pose, p.position), point_into(pose, p.position), travel.is_local);
            p.home = select(point_out(pose, p.home), point_into(pose, p.home), travel.is_local);
            p.velocity = select(vector_out(pose, p.velocity), vector_into(pose, p.velocity), travel.is_local);
            p.size *= select(size_scale(pose), 1.0 / max(size_scale(pose), 1e-9), travel.is_local);
            p.flags &= ~TRACKED;
        }
        // What a particle took from a parent or a burst is not known any more.
        let edits = select(0u, nature.edits, p.lineage == p.key);
        let dice = dice_of(nature.seed, p.key);
        let size = max(draw_value(nature.size, dice, SIZE), 0.0) * select(size_scale(pose), 1.0, travel.is_local);
        p.size = select(p.size, size, has(edits, NEW_SIZE));
        p.lifetime = select(p.lifetime, max(draw_value(nature.lifetime, dice, LIFETIME), 0.0), has(edits, NEW_LIFETIME));
        p.rotation = select(p.rotation, radians(draw_value(nature.rotation, dice, ROTATION)), has(edits, NEW_ROTATION));
        p.spin = select(p.spin, radians(draw_value(nature.spin, dice, SPIN)), has(edits, NEW_SPIN));
        p.color = select(p.color, color_of(nature, dice, p.key), has(edits, NEW_COLOR));
        if rank_of(index, p.slot) >= nature.kept || (has(nature.edits, MORTAL) && p.lifetime >= FOREVER) {
            p.lifetime = 0.0;
        }
        store(index, p);
    }
}
