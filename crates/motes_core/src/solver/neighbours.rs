//! The pairs of balls that may touch, kept while the balls have moved little.

use std::ops::Range;

use bevy_math::Vec3A;

use super::{Bodies, bodies::Ball, grid::Grid};

/// How far a ball may drift, in radii, before pairs are found again.
const SKIN: f32 = 0.15;
/// The most neighbours that one ball lists. Thousands born at one point would otherwise cost the
/// square of their number.
const MAX_NEIGHBOURS: usize = 48;
/// In a very large group each lists fewer, so that a heap of them has about this many pairs.
const MAX_PAIRS: usize = 12_000_000;
/// As many as can touch a ball of their own size.
const MIN_NEIGHBOURS: usize = 12;

#[derive(Debug, Default)]
pub(super) struct Neighbours {
    grid: Grid,
    /// Each ball's centre and reach when the pairs were found.
    listed: Vec<(Vec3A, f32)>,
    least_reach: f32,
    /// Whether that was in this step.
    is_new: bool,
}

/// The neighbours of a range of balls.
#[derive(Debug, Default)]
pub(super) struct Lists {
    /// Where each ball's part of `others` ends.
    ends: Vec<u32>,
    others: Vec<u32>,
}

impl Neighbours {
    /// `reaches` says how far from its start each ball's surface can get in this step.
    pub fn update(&mut self, bodies: &Bodies, reaches: &[f32], same_balls: bool) {
        let mut balls = bodies.balls.iter().zip(reaches).zip(&self.listed);
        let covered = |((ball, reach), (center, listed)): ((&Ball, &f32), &(Vec3A, f32))| {
            ball.layers == 0 || ball.start.distance(*center) + reach <= *listed
        };
        self.is_new = !(same_balls && balls.all(covered));
        if !self.is_new {
            return;
        }
        let balls = bodies.balls.iter().zip(reaches);
        let listed = |(ball, reach): (&Ball, &f32)| {
            (ball.start, if ball.layers == 0 { -1.0 } else { reach + SKIN * ball.radius })
        };
        self.listed.clear();
        self.listed.extend(balls.map(listed));
        let numbered =
            (0..).zip(&self.listed).map(|(index, &(center, reach))| (index, center, reach));
        let meeting = numbered.filter(|ball| ball.2 >= 0.0);
        self.least_reach = meeting.clone().map(|ball| ball.2).fold(f32::MAX, f32::min).max(1e-9);
        self.grid.fill(meeting);
    }

    /// Lists a range's neighbours again, if the last [`update`](Self::update) calls for that.
    pub fn refresh(
        &self,
        Lists { ends, others }: &mut Lists,
        range: Range<usize>,
        bodies: &Bodies,
    ) {
        if !self.is_new {
            return;
        }
        ends.clear();
        others.clear();
        let quota = (MAX_PAIRS / self.listed.len()).clamp(MIN_NEIGHBOURS, MAX_NEIGHBOURS) as f32;
        for (index, &(center, reach)) in (range.start as u32..).zip(&self.listed[range]) {
            let first = others.len();
            if reach >= 0.0 {
                let most = (2.0 * quota * (reach / self.least_reach).powi(2)) as usize;
                self.grid.pairs_of(index, center, reach, most, |other| others.push(other));
            }
            let radius = |index: u32| bodies.balls[index as usize].radius;
            let found = &mut others[first..];
            // A large ball has room for many small ones round it.
            let ratio =
                found.first().map_or(1.0, |&other| (radius(index) / radius(other)).max(1.0));
            let room = (quota * ratio * ratio) as usize;
            if found.len() > room {
                let gap =
                    |&other: &u32| self.listed[other as usize].0.distance(center) - radius(other);
                found.select_nth_unstable_by(room, |a, b| gap(a).total_cmp(&gap(b)));
                others.truncate(first + room);
            }
            ends.push(others.len() as u32);
        }
    }
}

impl Lists {
    pub fn of(&self, ball: usize) -> &[u32] {
        let start = ball.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.others[start as usize..self.ends[ball] as usize]
    }
}
