// Sub-emitters. A pool with a `Link` emits from each particle of another, its host.
//
// A birth, a death or a hit starts one playing of the sub-emitter's timetable. That play is kept as a
// particle that is never drawn, in a pool between the parent and the sub-emitter. Its position,
// velocity, colour and size are those of its origin, whose rotation is in `previous` and `flown`.

// A host's births in this step, while they are walked through.
struct Walk {
    count: u32,
    // The birth that is looked for, and what has been found of it.
    sought: u32,
    moment: f32,
    number: u32,
}

fn take_run(walk: ptr<function, Walk>, count: f32, start: f32, spacing: f32, first_number: u32) {
    let whole = u32(clamp(count, 0.0, 1e9));
    let within = walk.sought - walk.count;
    if walk.sought >= walk.count && within < whole {
        walk.moment = start + f32(within) * spacing;
        walk.number = first_number + within;
    }
    walk.count = plus(walk.count, whole);
}

// How many births fall before so many have accrued. The first falls at none.
fn due_by(accrued: f32) -> f32 { return max(ceil(accrued * (1.0 - 2e-6) - 1e-5), 0.0); }

fn thinning_at(link: Link, place: vec3f) -> f32 {
    var nearest = select(0.0, 1e30, link.viewers.count > 0u);
    for (var nth = 0u; nth < link.viewers.count; nth++) {
        nearest = min(nearest, distance(load_vec3f(link.viewers.start + 3u * nth), place));
    }
    return 1.0 + (link.least - 1.0) * saturate((nearest - link.near) / (link.far - link.near));
}

fn host_at(link: Link, nth: u32) -> Particle {
    let parent = &state.pools[link.parent];
    return fetch(select(parent.born_start + nth - parent.count, parent.start + nth, nth < parent.count), WITH_HIT);
}

// The hit that a host's rule goes by.
fn uses_hit(link: Link, host: Particle) -> bool {
    return has(host.flags, STRUCK) && (link.rule == ON_HIT || link.rule == ON_DEATH);
}

fn origin_at(link: Link, host: Particle) -> Origin {
    if link.rule == PLAYS {
        let pose = Pose(host.position, vec4(host.previous, host.flown), link.effect.scale * link.place.scale);
        return Origin(pose, host.velocity, host.color, host.size, host.lineage, host.key + 1u);
    }
    let travel = travel_of(link.parent);
    var position = host.position;
    var velocity = host.velocity;
    var up = vec3(0.0);
    if uses_hit(link, host) {
        let normal = unpack_direction(host.hit.normal);
        position = host.hit.position + normal * (1e-4 + 4e-6 * greatest(abs(host.hit.position)));
        velocity = host.hit.leaving;
        up = select(up, normal, link.align == ALIGN_HIT);
    } else if travel.is_local && !has(host.flags, DEAD) {
        position = point_out(travel.end, host.position) - shift_of(travel, host.position) * share_of(host);
        velocity = vector_out(travel.end, velocity) + velocity_of(travel, host.position);
    }
    up = select(up, direction_or(velocity, vec3(0.0)), link.align == ALIGN_VELOCITY);
    let base = Pose(position, select(link.effect.rotation, turn_up_to(up), any(up != vec3(0.0))), link.effect.scale);
    let pose = Pose(
        point_out(base, link.place.translation),
        compose(base.rotation, link.place.rotation),
        base.scale * link.place.scale,
    );
    let size = host.size * size_scale(frame_of(travel)) / max(size_scale(pose), 1e-9);
    // A particle's bounces differ by its age.
    let lineage = host.lineage ^ select(0u, scramble(u32(host.age * 1000.0)), link.rule == ON_HIT);
    let tint = select(NONE, host.color, link.takes_color);
    return Origin(pose, velocity, tint, select(1.0, size, link.takes_size), lineage, host.key);
}

fn walk_play(walk: ptr<function, Walk>, link: Link, host: Particle, factor: f32, dt: f32) {
    let is_new = has(host.flags, NEWBORN);
    let began = select(host.age, (host.age - 1.0) * dt, is_new) / ROUNDING - link.delay;
    let opens = max(began, 0.0);
    let closes = min(select(host.age + dt, host.age * dt, is_new) / ROUNDING - link.delay, link.duration);
    if opens >= closes {
        return;
    }
    // Births are numbered from the start of the play, so those before this step are counted first.
    let rate = link.rate * link.cells * factor;
    let earlier = due_by(rate * opens);
    var number = u32(earlier);
    for (var nth = 0u; nth < link.bursts.count; nth++) {
        let burst = load_Burst(link.bursts.start + nth * Burst_WORDS);
        number += u32(fired_by(burst, opens) * ceil(burst.count * factor - 1e-4) * link.cells);
    }
    if rate > 0.0 {
        take_run(walk, due_by(rate * closes) - earlier, earlier / rate - began, 1.0 / rate, number);
    }
    for (var nth = 0u; nth < link.bursts.count; nth++) {
        let burst = load_Burst(link.bursts.start + nth * Burst_WORDS);
        let count = ceil(burst.count * factor - 1e-4) * link.cells;
        for (var shot = u32(fired_by(burst, opens)); shot < u32(fired_by(burst, closes)); shot++) {
            take_run(walk, count, burst.time + f32(shot) * burst.every - began, 0.0, number + walk.count);
        }
    }
}

fn fired_by(burst: Burst, time: f32) -> f32 { return clamp(ceil((time - burst.time) / burst.every), 0.0, burst.times); }

// Births fall on whole multiples of the host's age, and of the distance that it has flown.
fn walk_path(walk: ptr<function, Walk>, link: Link, host: Particle, factor: f32, dt: f32) {
    let share = share_of(host);
    let age = select(host.age, 0.0, has(host.flags, NEWBORN));
    let span = vec2(age, age + dt * share) - link.delay;
    let window = vec2(max(span.x, 0.0), min(min(span.y, host.lifetime - link.delay), link.duration));
    let travel = travel_of(link.parent);
    let flown = vec2(host.flown, host.flown + length(drift_of(host, travel, dt)) * share) / travel.scale;
    for (var by_distance = 0u; by_distance < 2u; by_distance++) {
        let density = select(link.rate, link.per_distance, by_distance == 1u) * link.cells * factor;
        let measure = select(span, flown, by_distance == 1u);
        let speed = (measure.y - measure.x) / max(span.y - span.x, 1e-12);
        let reached = select(measure.x + speed * (window - span.x), measure, window == span);
        let first = due_by(density * reached.x);
        if density * speed > 0.0 {
            let start = (first / density - measure.x) / speed + (1.0 - share) * dt;
            let count = due_by(density * reached.y) - first;
            take_run(walk, count, start, 1.0 / (density * speed), u32(first) + (by_distance << 31u));
        }
    }
}

fn walk_births(link: Link, host: Particle, origin: Origin, sought: u32) -> Walk {
    var walk = Walk(0u, sought, 0.0, 0u);
    let dt = flow_of(link.parent).dt;
    let factor = thinning_at(link, origin.pose.translation);
    if link.rule != PLAYS && unit(dice_of(link.seed, origin.lineage), CHANCE, 0u) >= link.chance {
        return walk;
    }
    if link.rule == PLAYS || link.rule == ALONG {
        if has(host.flags, DEAD) {
            return walk;
        } else if link.rule == PLAYS {
            walk_play(&walk, link, host, factor, dt);
        } else {
            walk_path(&walk, link, host, factor, dt);
        }
    } else if has(host.flags, select(select(STRUCK, DEAD, link.rule == ON_DEATH), NEWBORN, link.rule == ON_BIRTH)) {
        take_run(&walk, 1.0, (1.0 - share_of(host)) * dt, 0.0, 0u);
    }
    return walk;
}

@compute @workgroup_size(GROUP)
fn count_offspring(@builtin(global_invocation_id) id: vec3u) {
    for (var item = id.x; item < state.items; item += stride()) {
        let slot = owner_of(item, BY_HOSTS);
        let link = load_Link(supply_of(slot).link);
        let host = host_at(link, item - state.pools[slot].hosts_start);
        scratch[job.write_at + item].x = walk_births(link, host, origin_at(link, host), NONE).count;
    }
}

@compute @workgroup_size(GROUP)
fn spawn_offspring(@builtin(global_invocation_id) id: vec3u) {
    for (var index = state.round_start + id.x; index < state.total; index += stride()) {
        let slot = owner_of(index, BY_BIRTHS);
        let pool = &state.pools[slot];
        let birth = sum_before(pool.hosts_start) + index - pool.born_start;
        var item = pool.hosts_start;
        var high = item + pool.hosts;
        while high - item > 1u {
            let middle = (item + high) / 2u;
            if sum_before(middle) <= birth { item = middle; } else { high = middle; }
        }

        let link = load_Link(supply_of(slot).link);
        let host = host_at(link, item - pool.hosts_start);
        var origin = origin_at(link, host);
        let walk = walk_births(link, host, origin, birth - sum_before(item));
        var p = newborn(slot, index, walk.moment);
        if link.rule == ALONG {
            let drift = drift_of(host, travel_of(link.parent), flow_of(slot).dt);
            origin.pose.translation += drift * (share_of(host) - p.age);
        }
        if link.rule == ALONG || link.rule == PLAYS {
            p.lineage = scramble(origin.lineage ^ 0x6b696e00u) + walk.number;
            give_birth(&p, origin, true);
        } else {
            p.position = origin.pose.translation;
            p.previous = origin.pose.rotation.xyz;
            p.flown = origin.pose.rotation.w;
            p.velocity = origin.velocity;
            p.color = origin.tint;
            p.size = origin.size;
            p.lineage = origin.lineage;
            p.lifetime = link.playing_time;
        }
        store(index, p);
    }
}
