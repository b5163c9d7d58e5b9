//! Finds which of a scene's particle nodes make one effect.

use std::collections::BTreeSet;

use super::{
    scene::{NodeId, Scene},
    source::kind_of,
    value::Value,
};
use crate::{
    draft::Dimensions,
    error::{Cause, Result},
};

const MAX_EMITTERS: usize = 256;
/// A node with more particle nodes than this as its children is a level or a gallery.
const MOST_SIBLINGS: usize = 6;

pub(super) fn sub_emitter_of(scene: &Scene, id: NodeId) -> Option<NodeId> {
    let child = scene.follow(id, scene[id].object.get("sub_emitter").and_then(Value::text)?)?;
    (child != id && scene[child].object.class == scene[id].object.class).then_some(child)
}

/// Each group is in the tree's order, and all 2D or all 3D. With a node's `name` or path, it has what is at or below that.
pub(super) fn groups(scene: &Scene, name: Option<&str>) -> Result<Vec<Vec<NodeId>>> {
    let mut all: Vec<_> = scene.ids().filter(|&it| kind_of(&scene[it].object).is_some()).collect();
    if all.is_empty() {
        return Err(Cause::NoParticles("a scene with no GPUParticles or CPUParticles node".into()));
    }
    if let Some(name) = name {
        let named = scene.ids().next().and_then(|root| scene.follow(root, name));
        let is_chosen =
            |&id: &NodeId| scene.lineage(id).any(|it| Some(it) == named || scene[it].name == name);
        let with_children =
            |id| std::iter::successors(Some(id), |&it| sub_emitter_of(scene, it)).take(8);
        let chosen: BTreeSet<_> = all
            .iter()
            .copied()
            .filter(is_chosen)
            .take(MAX_EMITTERS + 1)
            .flat_map(with_children)
            .collect();
        if chosen.is_empty() {
            let others =
                all.iter().take(20).map(|&it| crate::report::one_line(&scene.path(it))).collect();
            return Err(Cause::NoSuchNode { name: name.into(), others });
        }
        all = chosen.into_iter().collect();
    }
    if all.len() > MAX_EMITTERS {
        return Err(Cause::TooLarge("256 particle nodes; choose some with --node"));
    }

    let dimensions = |id: NodeId| kind_of(&scene[id].object).map_or(Dimensions::Three, |it| it.1);
    let places: Vec<_> = all.iter().map(|&it| scene.frame(it, dimensions(it)).position).collect();
    let children: Vec<_> = all.iter().map(|&it| sub_emitter_of(scene, it)).collect();
    let few_siblings: Vec<_> = all
        .iter()
        .map(|&id| {
            all.iter().filter(|&&it| scene[it].parent == scene[id].parent).count() <= MOST_SIBLINGS
        })
        .collect();
    let belong_together = |a: usize, b: usize| {
        let (first, second) = (all[a], all[b]);
        let near = if dimensions(first) == Dimensions::Two { 32.0 } else { 1.0 };
        let is_related = children[a] == Some(second)
            || children[b] == Some(first)
            || scene.lineage(second).any(|it| it == first);
        let are_siblings = scene[first].parent == scene[second].parent && few_siblings[a];
        dimensions(first) == dimensions(second)
            && (name.is_some()
                || is_related
                || are_siblings
                || places[a].distance(places[b]) < near)
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for own in 0..all.len() {
        let mut joined: Vec<_> = groups
            .extract_if(.., |group| group.iter().any(|&it| belong_together(it, own)))
            .flatten()
            .collect();
        joined.push(own);
        joined.sort_unstable();
        groups.push(joined);
    }
    groups.sort_unstable();
    Ok(groups.into_iter().map(|group| group.into_iter().map(|it| all[it]).collect()).collect())
}

/// That of its first node, or of the nearest ancestor that has been given one.
pub(super) fn name_of(scene: &Scene, id: NodeId) -> &str {
    let is_given = |&it: &NodeId| {
        scene[it].name.trim_end_matches(|it: char| it.is_ascii_digit()) != scene[it].object.class
    };
    &scene[scene.lineage(id).filter(|&it| scene[it].parent.is_some()).find(is_given).unwrap_or(id)]
        .name
}
