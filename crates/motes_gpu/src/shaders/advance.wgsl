// The `Integrate`, `Age` and `Despawn` stages. They are one pass, which also closes the ranks over
// the last step's dead, so a plain particle is read and written once in a step.

// Ages are sums of rounded steps. This margin lets a life of 1 s end at 1 s, not a step later.
const ROUNDING = 1.00001;

fn integrate(p: ptr<function, Particle>, flow: Flow) {
    let share = share_of(*p);
    if !has(flow.flags, FORCED) {
        let forced = steadied(p.velocity, flow);
        p.velocity = select(forced, mix(p.velocity, forced, share), share < 1.0);
    }
    let dt = flow.dt * share;
    let half_square = 0.5 * dt * dt / max(flow.drag * dt, 1.0);
    p.previous = p.position;
    p.position += p.velocity * (dt + flow.drag * half_square) - flow.acceleration * half_square;
    turn(p, dt);
}

// Whole turns are dropped, so that an old particle's angle stays precise.
fn turn(p: ptr<function, Particle>, dt: f32) {
    let angle = p.rotation + p.spin * dt;
    p.rotation = angle - floor(angle / TAU + 0.5) * TAU;
}

fn age(p: ptr<function, Particle>, flow: Flow) {
    p.age = select(p.age + flow.dt, p.age * flow.dt, has(p.flags, NEWBORN));
    p.flags &= ~NEWBORN;
    p.size = min(p.size * flow.growth, 1e9);
    if p.size < flow.min_size || p.age * ROUNDING >= p.lifetime {
        p.flags |= DEAD;
    }
    if has(flow.flags, REPLACES) && !has(p.flags, DEAD) && (p.age + flow.dt) * ROUNDING >= p.lifetime {
        atomicAdd(&state.pools[p.slot].dying, 1u);
    }
}

fn report_death(p: Particle) {
    let frame = frame_of(travel_of(p.slot));
    let struck = has(p.flags, STRUCK);
    let normal = select(vec3(0.0), unpack_direction(p.hit.normal), struck);
    let speed = select(length(vector_out(frame, p.velocity)), dot(p.hit.leaving, normal), struck);
    leave_note(DEATH_NOTE, p, point_out(frame, p.position), normal, speed, select(NONE, p.hit.obstacle, struck));
}

// The dead are kept in the world's frame, since their emitter moves on before a sub-emitter sees them.
fn lay_to_rest(p: ptr<function, Particle>, flow: Flow) {
    if has(flow.flags, REPORTS_DEATHS) {
        report_death(*p);
    }
    let travel = travel_of(p.slot);
    if travel.is_local {
        p.velocity = vector_out(travel.end, p.velocity) + velocity_of(travel, p.position);
        p.position = point_out(travel.end, p.position);
    }
}

// No pool has more than `most` columns.
fn advance_one(index: u32, most: u32) {
    var p = fetch(index, most);
    let flow = flow_of(p.slot);
    let pool = &state.pools[p.slot];
    let is_active = has(flow.flags, ACTIVE);
    if !belongs(index, p.slot) || (is_active && has(p.flags, DEAD)) {
        return;
    }
    var place = index - pool.start;
    if is_active {
        place = select(rank_of(index, p.slot), pool.live + index - pool.born_start, has(p.flags, NEWBORN));
        if !has(flow.flags, SWEPT | SOLVED | STILL) {
            p.flags &= ~(STRUCK | TRACKED);
            integrate(&p, flow);
        }
        age(&p, flow);
        if most > PLAIN && has(p.flags, DEAD) {
            lay_to_rest(&p, flow);
        }
    }

    place += pool.next_start;
    let columns = flow.flags >> COLUMNS_SHIFT;
    p.flags &= ~(select(0u, HOMED, !has(flow.flags, WANDERS)) | select(0u, TRACKED, columns < WITH_PATH));
    let rows = rows_of(p, columns);
    output[place] = rows[0];
    output[job.capacity + place] = rows[1];
    output[2u * job.capacity + place] = rows[2];
    if most > PLAIN {
        var rest = rows;
        for (var nth = PLAIN; nth < columns; nth++) {
            output[nth * job.capacity + place] = rest[nth];
        }
    }
    if has(p.flags, DEAD) {
        atomicOr(&next_marks[mark_word(place)], 1u << (place & 31u));
    }
}

@compute @workgroup_size(GROUP)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        advance_one(index, WITH_HIT);
    }
}

@compute @workgroup_size(GROUP)
fn advance_plain(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        advance_one(index, PLAIN);
    }
}
