//! Limits on the length of each span of an inextensible rope.
//!
//! One pass over the edges takes a pull only one particle along, so a long rope would sag as if it
//! were elastic. Spans of 2, 4, 8 and more edges take it the whole way, as in Müller's
//! "Hierarchical Position Based Dynamics". They only pull, so they do not resist bending.

use super::set::{ClothConstraintSet, ClothContext};
use crate::{
    dynamics::{
        cloth::{changes::Changes, model::ClothModel, particles::ClothParticles},
        solver::{bodies::Bodies, context::Substep},
    },
    effect::ClothShape,
};

/// Each span is made of this many shorter ones.
const BRANCHING: usize = 2;
/// A span is slack until it has this strain.
const SLACK: f32 = 0.005;

#[derive(Debug, Clone, Copy)]
struct Span {
    slots: [u32; 2],
    edge_count: f32,
}

#[derive(Debug, Default)]
pub(super) struct SpanConstraints {
    /// The longest come first.
    spans: Vec<Span>,
}

impl ClothConstraintSet for SpanConstraints {
    fn update(&mut self, model: &ClothModel, changes: Changes) {
        if !changes.topology {
            return;
        }
        self.spans.clear();
        let topology = &*model.topology;
        let last = if matches!(model.settings.shape, ClothShape::Line(_)) {
            topology.stretch_edges().len()
        } else {
            0
        };
        let slot = |index: usize| topology.vertices[index].map_or(0, |vertex| vertex.slot);
        let mut length = BRANCHING;
        while length < last {
            for start in (0..last - 1).step_by(length) {
                let end = (start + length).min(last);
                let edge_count = (end - start) as f32;
                self.spans.push(Span { slots: [slot(start), slot(end)], edge_count });
            }
            length *= BRANCHING;
        }
        self.spans.reverse();
    }

    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        cloth: &ClothContext,
        _: Substep,
    ) {
        let model = cloth.model;
        if !model.settings.is_inextensible() || !model.tears.is_whole() {
            return;
        }
        let ratio = 1.0 + SLACK + model.tethers.forced_strain;
        let edge_length = model.spacing * model.settings.rest_length * ratio;
        for &Span { slots: [a, b], edge_count } in &self.spans {
            let offset = particles.offset(a, b);
            let (distance, limit) = (offset.length(), edge_length * edge_count);
            let (wa, wb) = (particles.inverse_mass(a), particles.inverse_mass(b));
            if distance > limit && wa + wb > 0.0 {
                let correction = offset * ((1.0 - limit / distance) / (wa + wb));
                particles.correct(a, correction * wa);
                particles.correct(b, -correction * wb);
            }
        }
    }
}
