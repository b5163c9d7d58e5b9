// Where the balls are kept during a step.
//
// `scratch` starts with the cache, which outlasts the step. A ball has a row there for each of its
// first `CACHED_CONTACTS` neighbours, with the tangent impulse and in w that neighbour's number.
// Balls are numbered from 1 there, and anew in each step. Its last row is `CARRIED`.
//
// Then come blocks of `job.limit` rows. Blocks 0 to 3 hold two copies of each `Ball`, of which a
// substep reads the one at `job.read_at` and writes the one at `job.write_at`. The others are below.

#define_import_path motes_gpu::ball_storage

#import motes_gpu::bindings::{job, next_dead_mask, real, row, scratch, state, vector_in}
#import motes_gpu::constants::CACHED_CONTACTS

const NEIGHBOURS: u32 = 24u;

// The row of a ball's cache that has the motion which was lost in rounding its position, and in w
// its slack, or zero if that is not known.
const CARRIED: u32 = CACHED_CONTACTS;
const CACHE_ROWS: u32 = CACHED_CONTACTS + 1u;

// The velocity that the forces add in a substep, and in w the factor that drag leaves.
const GAINS: u32 = 4u;
// Restitution, friction, the speed below which a contact is at rest, and the step's length.
const MATERIAL: u32 = 5u;
// The particle's index, its layers, the number of neighbours, and its number in the last step.
const IDS: u32 = 6u;
// The ball that it bounces off, its number of contacts, the next in its bucket, and how many touch it.
const PICKS: u32 = 7u;
// The fraction of the step that comes before its birth, its slack, and the next in its bucket of
// bullets. The slack is what is left of an overlap that it was born with.
const BIRTH: u32 = 8u;
// Its neighbours, four to a row.
const NEIGHBOUR_LIST: u32 = 9u;
// A copy of its cache from the last step.
const OLD_CACHE: u32 = 15u;

// A claim has a ball's number in this many bits, and above them how early that ball is met.
const CLAIM_BITS: u32 = 23u;

struct Ball {
    position: vec3f,
    radius: f32,
    velocity: vec3f,
    inverse_mass: f32,
}

fn ball_count() -> u32 { return min(atomicLoad(&state.balls), job.limit); }
fn cache_row(part: u32, ball: u32) -> u32 { return ball * CACHE_ROWS + part; }
fn ball_row(part: u32, ball: u32) -> u32 { return (CACHE_ROWS + part) * job.limit + ball; }

fn ball_at(ball: u32) -> Ball {
    let a = scratch[job.read_at + ball_row(0u, ball)];
    let b = scratch[job.read_at + ball_row(1u, ball)];
    return Ball(vector_in(a), real(a.w), vector_in(b), real(b.w));
}

fn put_ball(ball: u32, it: Ball) {
    scratch[job.write_at + ball_row(0u, ball)] = row(it.position, it.radius);
    scratch[job.write_at + ball_row(1u, ball)] = row(it.velocity, it.inverse_mass);
}

fn step_of(ball: u32) -> f32 { return real(scratch[ball_row(MATERIAL, ball)].w); }
fn birth_of(ball: u32) -> f32 { return real(scratch[ball_row(BIRTH, ball)].x); }
fn neighbour(ball: u32, nth: u32) -> u32 { return scratch[ball_row(NEIGHBOUR_LIST + nth / 4u, ball)][nth % 4u]; }

// The words of `next_dead_mask` from `job.base` on, which start each step at zero: two buckets of the
// neighbours' grid for each ball, one of the bullets' grid, a claim, and last the bullets' cell size.
fn neighbour_bucket(key: u32) -> u32 { return job.base + key % (2u * job.limit); }
fn bullet_bucket(key: u32) -> u32 { return job.base + 2u * job.limit + key % job.limit; }
fn claim_word(ball: u32) -> u32 { return job.base + 3u * job.limit + ball; }
fn bullet_cell_word() -> u32 { return job.base + 4u * job.limit; }

// The first ball that this one meets of those where one of the two is a bullet, or `NONE`.
fn first_met(ball: u32) -> u32 { return atomicLoad(&next_dead_mask[claim_word(ball)]) % (1u << CLAIM_BITS) - 1u; }

// The first root of |offset + t × travel| = radii, or 2 if there is none. It is measured back from the
// closest approach, which keeps the radii of small balls that are far apart.
fn time_of_impact(offset: vec3f, travel: vec3f, radii: f32) -> f32 {
    let travel_squared = max(dot(travel, travel), 1e-30);
    let closest = -dot(offset, travel) / travel_squared;
    let miss = offset + travel * closest;
    let half_chord_squared = radii * radii - dot(miss, miss);
    let time = closest - sqrt(max(half_chord_squared, 0.0) / travel_squared);
    return select(2.0, time, half_chord_squared > 0.0 && closest > 0.0);
}
