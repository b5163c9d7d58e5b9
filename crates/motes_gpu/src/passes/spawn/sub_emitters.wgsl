// The `Spawn` stage for pools with a `ParentLink`, which emit from each particle of another pool.
//
// A birth, a death or a hit is a spawn event, which plays the sub-emitter's emission once. The
// event is kept as a particle that is never drawn, in a pool between the parent and the sub-
// emitter. Its position, velocity, colour and size are those of its origin, whose rotation is in
// `orientation`.

#import motes_gpu::bindings::{has, job, scratch, state, stride}
#import motes_gpu::constants::{
    ALIGN_HIT, ALIGN_VELOCITY, ALONG, CHANCE, COLLIDED, DEAD, EVICTED, GROUP, NEWBORN, NONE,
    ON_BIRTH, ON_DEATH, ON_HIT, SPAWN_EVENTS, TIMING,
}
#import motes_gpu::init::{Birth, init_particle, newborn}
#import motes_gpu::integrate::ROUNDING
#import motes_gpu::math::{
    compose, direction_or, point_out, rotate, shaded_color, size_scale, times_light, turn_up_to,
    unpack_direction,
    vector_out,
}
#import motes_gpu::particle::{Particle, fetch, store}
#import motes_gpu::pool::{emission_of, frame_of, integration_of, motion_of, shift_of, velocity_of}
#import motes_gpu::prefix_sum::{saturating_add, sum_before}
#import motes_gpu::query::{drift_of, share_of}
#import motes_gpu::random::{hash, random_unit, rng_of}
#import motes_gpu::records::{Burst, Burst_WORDS, Origin, ParentLink, Pose, Span, load_Burst, load_ParentLink}
#import motes_gpu::rounds::{BY_BIRTHS, BY_PARENTS, owner_of}
#import motes_gpu::scripts::{scripts_of, take_attributes}
#import motes_gpu::shapes::Turn
#import motes_gpu::words::{load_f32, load_vec3f}

// The state of a pass through one parent's births in this step, which counts them and may look for
// one.
struct BirthSearch {
    count: u32,
    // The index of the birth that is looked for, or `NONE`.
    sought: u32,
    // That birth's time in the step, and its number among all of its parent's.
    moment: f32,
    number: u32,
    // How many are born with it in one burst, and the seconds since its parent began to emit.
    group: u32,
    cycle_time: f32,
}

// Counts a batch of evenly spaced births. `start` and `began` are the times of the first and of the step's
// start, since the parent began to emit.
fn add_births(search: ptr<function, BirthSearch>, count: f32, start: f32, began: f32, spacing: f32, first_number: u32) {
    let whole = u32(clamp(count, 0.0, 1e9));
    let within = search.sought - search.count;
    if search.sought >= search.count && within < whole {
        search.cycle_time = start + f32(within) * spacing;
        search.moment = start - began + f32(within) * spacing;
        search.group = select(0u, whole, spacing == 0.0);
        search.number = first_number + within;
    }
    search.count = saturating_add(search.count, whole);
}

// How many births are due once `accrued` have accumulated. The first is due as soon as that is
// above zero.
fn due_by(accrued: f32) -> f32 { return max(ceil(accrued * (1.0 - 2e-6) - 1e-5), 0.0); }

// The factor on emission at a place, by its distance from the nearest camera.
fn thinning_at(link: ParentLink, place: vec3f) -> f32 {
    var nearest = select(0.0, 1e30, link.viewers.count > 0u);
    for (var nth = 0u; nth < link.viewers.count; nth++) {
        nearest = min(nearest, distance(load_vec3f(link.viewers.start + 3u * nth), place));
    }
    return 1.0 + (link.least - 1.0) * saturate((nearest - link.near) / (link.far - link.near));
}

// The parent pool's `nth` particle. Its newborn follow the others.
fn parent_at(link: ParentLink, nth: u32) -> Particle {
    let pool = &state.pools[link.parent_slot];
    return fetch(select(pool.born_start + nth - pool.count, pool.start + nth, nth < pool.count));
}

// Whether the births start from the parent's last hit, and not from where it is now.
fn uses_hit(link: ParentLink, parent: Particle) -> bool {
    return has(parent.flags, COLLIDED) && (link.trigger == ON_HIT || link.trigger == ON_DEATH);
}

// A curve or a gradient at a fraction of life.
fn sample_keys(keys: Span, life: f32) -> vec4f {
    var value = vec4(1.0);
    var last = 0.0;
    for (var at = keys.start; at < keys.start + keys.count && (at == keys.start || last <= life); at += 5u) {
        let time = load_f32(at);
        let part = select(saturate((life - last) / max(time - last, 1e-9)), 1.0, at == keys.start || time <= life);
        value = mix(value, vec4(load_vec3f(at + 1u), load_f32(at + 4u)), part);
        last = time;
    }
    return value;
}

// Where a parent's children are born, and what they inherit.
fn origin_at(link: ParentLink, parent: Particle) -> Origin {
    if link.trigger == SPAWN_EVENTS {
        let pose = Pose(parent.position, parent.orientation, link.place.scale, link.place.shear);
        return Origin(pose, parent.velocity, parent.color, parent.size, parent.seed, parent.key + 1u);
    }
    let motion = motion_of(link.parent_slot);
    var position = parent.position;
    var velocity = parent.velocity;
    var up = vec3(0.0);
    if uses_hit(link, parent) {
        let normal = unpack_direction(parent.hit_normal);
        position = parent.hit_position + normal * (1e-4 + 4e-6 * dot(abs(parent.hit_position), abs(normal)));
        velocity = parent.hit_leaving;
        up = select(up, normal, link.align == ALIGN_HIT);
    } else if motion.is_local && !has(parent.flags, DEAD) {
        position = point_out(motion.end, parent.position) - shift_of(motion, parent.position) * share_of(parent);
        velocity = vector_out(motion.end, velocity) + velocity_of(motion, parent.position);
    }
    up = select(up, direction_or(velocity, vec3(0.0)), link.align == ALIGN_VELOCITY);
    let rotation = select(link.rotation, turn_up_to(up * link.up_sign), any(up != vec3(0.0)));
    let pose = Pose(
        position + rotate(rotation, link.place.translation),
        compose(rotation, link.place.rotation),
        link.place.scale,
        link.place.shear,
    );
    var size = parent.size * size_scale(frame_of(motion)) / max(size_scale(pose), 1e-9);
    var color = parent.color;
    if link.takes_curves {
        let life = min(parent.age / max(abs(parent.lifetime), 1e-30), 1.0);
        size *= parent.swell * sample_keys(link.size_keys, life).x;
        color = times_light(shaded_color(color, parent.shade, parent.hue), sample_keys(link.color_keys, life));
    }
    // The age is mixed in, so that each bounce of one particle gets other random values.
    let particle_seed = parent.seed ^ select(0u, hash(u32(parent.age * 1000.0)), link.trigger == ON_HIT);
    let tint = select(NONE, color, link.takes_color);
    return Origin(pose, velocity, tint, select(1.0, size, link.takes_size), particle_seed, parent.key);
}

// The births by `rate` that have accrued by a time.
fn accrued_by(link: ParentLink, time: f32) -> f32 {
    if link.accrued.count == 0u {
        return link.rate * time;
    }
    let along = time / link.accrued_spacing;
    let nth = min(u32(min(along, 1e9)), link.accrued.count - 2u);
    let before = load_f32(link.accrued.start + nth);
    return before + (load_f32(link.accrued.start + nth + 1u) - before) * (along - f32(nth));
}

// Counts the births that fall on whole numbers, while what has accrued goes from one value to the next in a
// window of time.
fn add_stream(search: ptr<function, BirthSearch>, accrued: vec2f, window: vec2f, began: f32, numbered_from: u32) {
    if window.y > window.x && accrued.y > accrued.x {
        let first = due_by(accrued.x);
        let spacing = (window.y - window.x) / (accrued.y - accrued.x);
        let start = window.x + (first - accrued.x) * spacing;
        add_births(search, due_by(accrued.y) - first, start, began, max(spacing, 1e-30), numbered_from + u32(first));
    }
}

// The delay and the bursts that one parent has drawn, as `emission/schedule.rs` has them.
fn delay_of(link: ParentLink, parent: Particle) -> f32 {
    return link.delay - link.delay_width * random_unit(rng_of(link.seed, parent.seed), TIMING, 0u);
}

fn burst_rng(link: ParentLink, parent: Particle, nth: u32) -> u32 {
    return rng_of(rng_of(rng_of(link.seed, parent.seed), 0u), nth);
}

fn burst_of(link: ParentLink, parent: Particle, nth: u32) -> Burst {
    var burst = load_Burst(link.bursts.start + nth * Burst_WORDS);
    burst.time -= burst.time_width * random_unit(burst_rng(link, parent, nth), TIMING, 0u);
    return burst;
}

// Goes through the part of the sub-emitter's emission that a spawn event reaches in this step.
fn search_event(search: ptr<function, BirthSearch>, link: ParentLink, parent: Particle, factor: f32, dt: f32) {
    let is_new = has(parent.flags, NEWBORN);
    let delay = delay_of(link, parent);
    let began = select(parent.age, (parent.age - 1.0) * dt, is_new) / ROUNDING - delay;
    let opens = max(began, 0.0);
    let closes = min(select(parent.age + dt, parent.age * dt, is_new) / ROUNDING - delay, link.duration);
    if opens >= closes {
        return;
    }
    // Births are numbered from the start of the event, so those before this step are counted first. A shot
    // takes as many numbers as it could have had births.
    var number = 0u;
    for (var nth = 0u; nth < link.bursts.count; nth++) {
        let burst = burst_of(link, parent, nth);
        number += u32(fired_by(burst, opens) * ceil(burst.count * factor - 1e-4) * link.cells);
    }
    let accrued = vec2(accrued_by(link, opens), accrued_by(link, closes)) * link.cells * factor;
    add_stream(search, accrued, vec2(opens, closes), began, number);
    number += u32(due_by(accrued.y));
    for (var nth = 0u; nth < link.bursts.count; nth++) {
        let burst = burst_of(link, parent, nth);
        for (var shot = u32(fired_by(burst, opens)); shot < u32(fired_by(burst, closes)); shot++) {
            let rng = rng_of(burst_rng(link, parent, nth), shot);
            let drawn = burst.count - floor((burst.count_width + 1.0) * random_unit(rng, TIMING, 0u));
            let count = select(0.0, ceil(drawn * factor - 1e-4) * link.cells, random_unit(rng, TIMING, 1u) < burst.chance);
            add_births(search, count, burst.time + f32(shot) * burst.every, began, 0.0, number);
            number += u32(ceil(burst.count * factor - 1e-4) * link.cells);
        }
    }
}

// How many times a burst has fired before a time.
fn fired_by(burst: Burst, time: f32) -> f32 { return clamp(ceil((time - burst.time) / burst.every), 0.0, burst.times); }

// Goes through the births of `Along`. They fall on whole multiples of the parent's age, and of the
// distance that it has travelled.
fn search_path(search: ptr<function, BirthSearch>, link: ParentLink, parent: Particle, factor: f32, dt: f32) {
    let share = share_of(parent);
    let age = select(parent.age, 0.0, has(parent.flags, NEWBORN));
    let delay = delay_of(link, parent);
    let span = vec2(age, age + dt * share) - delay;
    let window = vec2(max(span.x, 0.0), min(min(span.y, parent.lifetime - delay), link.duration));
    let began = span.x - (1.0 - share) * dt;
    let motion = motion_of(link.parent_slot);
    let travelled = vec2(parent.distance, parent.distance + length(drift_of(parent, motion, dt)) * share) / motion.scale;
    let speed = (travelled.y - travelled.x) / max(span.y - span.x, 1e-12);
    let reached = select(travelled.x + speed * (window - span.x), travelled, window == span);
    let by_time = vec2(accrued_by(link, window.x), accrued_by(link, max(window.y, 0.0)));
    add_stream(search, by_time * link.cells * factor, window, began, 0u);
    add_stream(search, reached * link.per_distance * link.cells * factor, window, began, 1u << 31u);
}

fn search_births(link: ParentLink, parent: Particle, origin: Origin, sought: u32) -> BirthSearch {
    var search = BirthSearch(0u, sought, 0.0, 0u, 0u, 0.0);
    let dt = integration_of(link.parent_slot).dt;
    let factor = thinning_at(link, origin.pose.translation);
    if link.trigger != SPAWN_EVENTS && random_unit(rng_of(link.seed, origin.particle_seed), CHANCE, 0u) >= link.chance {
        return search;
    }
    if link.trigger == SPAWN_EVENTS || link.trigger == ALONG {
        if has(parent.flags, DEAD) {
            return search;
        } else if link.trigger == SPAWN_EVENTS {
            search_event(&search, link, parent, factor, dt);
        } else {
            search_path(&search, link, parent, factor, dt);
        }
    } else if link.trigger == ON_DEATH && parent.lifetime == EVICTED {
        return search;
    } else if has(parent.flags, select(select(COLLIDED, DEAD, link.trigger == ON_DEATH), NEWBORN, link.trigger == ON_BIRTH)) {
        add_births(&search, 1.0, (1.0 - share_of(parent)) * dt, 0.0, 0.0, 0u);
    }
    return search;
}

// Writes each parent's number of births to `scratch`, for the prefix sum.
@compute @workgroup_size(GROUP)
fn count_children(@builtin(global_invocation_id) id: vec3u) {
    for (var item = id.x; item < state.items; item += stride()) {
        let slot = owner_of(item, BY_PARENTS);
        let link = load_ParentLink(emission_of(slot).link);
        let parent = parent_at(link, item - state.pools[slot].parents_start);
        scratch[job.write_at + item].x = search_births(link, parent, origin_at(link, parent), NONE).count;
    }
}

// Each thread finds its parent by a binary search of the prefix sum.
@compute @workgroup_size(GROUP)
fn spawn_children(@builtin(global_invocation_id) id: vec3u) {
    for (var index = state.round_start + id.x; index < state.total; index += stride()) {
        let slot = owner_of(index, BY_BIRTHS);
        let pool = &state.pools[slot];
        let birth = sum_before(pool.parents_start) + index - pool.born_start;
        var item = pool.parents_start;
        var high = item + pool.parents;
        while high - item > 1u {
            let middle = (item + high) / 2u;
            if sum_before(middle) <= birth { item = middle; } else { high = middle; }
        }

        let link = load_ParentLink(emission_of(slot).link);
        let parent = parent_at(link, item - pool.parents_start);
        var origin = origin_at(link, parent);
        let search = search_births(link, parent, origin, birth - sum_before(item));
        var p = newborn(slot, index, search.moment);
        if link.trigger == ALONG {
            let drift = drift_of(parent, motion_of(link.parent_slot), integration_of(slot).dt);
            origin.pose.translation += drift * (share_of(parent) - p.age);
        }
        if link.trigger == ALONG || link.trigger == SPAWN_EVENTS {
            p.seed = hash(origin.particle_seed ^ 0x6b696e00u) + search.number;
            take_attributes(&p, parent.custom, parent.more_custom, scripts_of(p.slot).inherited);
            init_particle(&p, Birth(origin, true, Turn(search.number, search.group), search.cycle_time));
        } else {
            p.custom = parent.custom;
            p.more_custom = parent.more_custom;
            p.position = origin.pose.translation;
            p.orientation = origin.pose.rotation;
            p.velocity = origin.velocity;
            p.color = origin.tint;
            p.size = origin.size;
            p.seed = origin.particle_seed;
            p.lifetime = link.event_lifetime;
        }
        store(index, p);
    }
}
