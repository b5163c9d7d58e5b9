//! Builds an effect of each group of particle nodes.

use std::{collections::HashSet, path::Path};

use bevy_motes::{Blend, Effect, Look};

use super::{
    animation::{Track, tracks_of},
    birth, canvas,
    emission::{self, Start, Trigger},
    groups::{self, sub_emitter_of},
    library::Library,
    motion,
    parser::{Document, parse},
    properties::Reading,
    scene::{NodeId, Scene},
    source::{Source, is_process_material, kind_of},
    spatial,
    surroundings::Surroundings,
    value::{Object, Value},
};
use crate::{
    amount::short,
    draft::{Dimensions, EffectDraft, EmitterDraft},
    error::{Cause, Result},
    output::Output,
    project::Project,
    report::Report,
};

/// An effect has eight generations at most, and the last may be a trail.
const MAX_GENERATIONS: usize = 7;
/// In particles times seconds.
const MAX_PREWARM_WORK: f32 = 1e6;

pub(crate) fn convert(
    name: &str,
    bytes: &[u8],
    folder: &Path,
    node: Option<&str>,
    project: &Project,
    output: &mut Output,
) -> Result<Vec<EffectDraft>> {
    let library = Library::new(project);
    let scene = scene_of(name, &parse(bytes, &project.root, folder)?, &library)?;
    let (groups, tracks) = (groups::groups(&scene, node)?, tracks_of(&scene, &library));
    let build = |group: &Vec<NodeId>| {
        let name = match node {
            Some(node) => format!("{name} {}", node.rsplit('/').next().unwrap_or(node)),
            None if groups.len() > 1 => format!("{name} {}", groups::name_of(&scene, group[0])),
            None => name.into(),
        };
        let builder = Builder {
            scene: &scene,
            library: &library,
            tracks: &tracks,
            output: &mut *output,
            built: Built::default(),
        };
        builder.build(name, group)
    };
    Ok(groups.iter().map(build).collect())
}

/// A process material by itself is put on a node that has its defaults.
fn scene_of(name: &str, document: &Document, library: &Library) -> Result<Scene> {
    let Some(resource) = &document.resource else { return Scene::of_document(document, library) };
    if !is_process_material(&resource.class) {
        return Err(Cause::NoParticles(format!("a {}", crate::report::one_line(&resource.class))));
    }
    let mut node = Object::of_class(if resource.is_on("particle_flag_disable_z") {
        "GPUParticles2D"
    } else {
        "GPUParticles3D"
    });
    node.properties.insert("process_material".into(), Value::Inline(resource.clone()));
    Ok(Scene::of_node(name, node))
}

struct Builder<'a> {
    scene: &'a Scene,
    library: &'a Library<'a>,
    tracks: &'a [Track],
    output: &'a mut Output,
    built: Built,
}

#[derive(Default)]
struct Built {
    effect: Effect,
    reports: Vec<Report>,
    /// The node of each of the effect's emitters, and its times if it is no sub-emitter.
    origins: Vec<(NodeId, Option<Start>)>,
    names: HashSet<String>,
    surroundings: Surroundings,
}

fn unique_name(names: &mut HashSet<String>, wanted: &str) -> String {
    let wanted = if wanted.is_empty() { "Particles" } else { wanted };
    let others = (2..).map(|copy| format!("{wanted} {copy}"));
    [wanted.to_owned()]
        .into_iter()
        .chain(others)
        .find(|name| names.insert(name.clone()))
        .unwrap_or_default()
}

impl Builder<'_> {
    fn build(mut self, name: String, group: &[NodeId]) -> EffectDraft {
        // What a node names as its sub-emitter does not emit by itself, unless no parent ever reaches it.
        let children: Vec<_> =
            group.iter().filter_map(|&it| sub_emitter_of(self.scene, it)).collect();
        let (late, first): (Vec<NodeId>, Vec<_>) =
            group.iter().partition(|it| children.contains(it));
        for id in first.into_iter().chain(late) {
            if self.built.origins.iter().all(|it| it.0 != id) {
                self.add(id, None, &mut Vec::new());
            }
        }
        let dimensions = kind_of(&self.scene[group[0]].object).map_or(Dimensions::Three, |it| it.1);
        self.line_up_starts();
        if dimensions == Dimensions::Two {
            self.stack_sprites();
        }
        let Built { mut effect, reports, surroundings, .. } = self.built;
        surroundings.add_to(&mut effect);
        EffectDraft { name, dimensions, effect, reports }
    }

    /// Adds a node's emitter, and then its sub-emitter's.
    fn add(&mut self, id: NodeId, trigger: Option<&Trigger>, parents: &mut Vec<NodeId>) {
        let (scene, built, reading) = (self.scene, &mut self.built, Reading::new(self.library));
        let Some(kind) = kind_of(&scene[id].object) else { return };
        let (source, name) = (
            Source::new(scene, id, kind, &reading),
            unique_name(&mut built.names, &scene[id].name),
        );
        let mut draft = EmitterDraft::new(&name);
        emission::lifetime(&source, self.tracks, &mut draft);
        let start = match trigger {
            Some(trigger) => {
                emission::as_sub_emitter(&source, trigger, &mut draft);
                None
            }
            None => Some(emission::on_its_own(&source, self.tracks, &mut draft)),
        };
        birth::convert(&source, trigger, &mut draft);
        motion::convert(&source, &mut draft);
        let mut trail = match source.dimensions {
            Dimensions::Two => canvas::convert(&source, &mut draft, self.output),
            Dimensions::Three => spatial::convert(&source, &mut draft, self.output),
        };
        built.surroundings.meet(&source, &mut draft, &mut |part| {
            unique_name(&mut built.names, &scene[part].name)
        });
        if let Some(trail) = &mut trail {
            trail.placement.name = unique_name(&mut built.names, &trail.placement.name);
        }

        parents.push(id);
        let asked = emission::trigger_of(&source, &name);
        let child = sub_emitter_of(scene, id)
            .filter(|it| !parents.contains(it) && parents.len() < MAX_GENERATIONS);
        if source.node.get("sub_emitter").is_some() && asked.is_some() && child.is_none() {
            reading.drop("sub_emitter", "it is missing, is its own ancestor, or is over 7 deep");
        }
        built.origins.extend([(id, start)].into_iter().chain(trail.as_ref().map(|_| (id, None))));
        built.effect.emitters.extend([draft.finish()].into_iter().chain(trail));
        built.reports.push(reading.finish(&name));
        if let Some((child, trigger)) = child.zip(asked) {
            self.add(child, Some(&trigger), parents);
        }
    }

    /// An effect has one prewarm, so an emitter that has less waits for the difference.
    fn line_up_starts(&mut self) {
        let Built { effect, origins, reports, .. } = &mut self.built;
        let starts = || origins.iter().filter_map(|it| it.1);
        let (wanted, first_cue) = (
            starts().map(|it| it.prewarm).fold(0.0, f32::max),
            starts().map(|it| it.cue).fold(f32::MAX, f32::min),
        );
        let count: f32 = origins
            .iter()
            .map(|it| self.scene[it.0].object.number("amount").unwrap_or(8.0).abs())
            .sum();
        effect.prewarm = short(wanted.min(60.0).min(MAX_PREWARM_WORK / count.max(1.0)));
        if effect.prewarm < short(wanted) {
            reports[0].approximate("preprocess", format_args!("it is cut to {} s", effect.prewarm));
        }
        for (part, start) in effect.emitters.iter_mut().zip(origins.iter().map(|it| it.1)) {
            if let Some(Start { prewarm, cue }) = start {
                part.emitter.delay =
                    short((effect.prewarm - short(prewarm)).max(0.0) + (cue - first_cue));
            }
        }
    }

    /// A canvas draws by `z_index`, and then in the tree's order.
    fn stack_sprites(&mut self) {
        let (scene, Built { effect, origins, .. }) = (self.scene, &mut self.built);
        let depth = |id: NodeId| {
            let z =
                scene.carriers(id).filter_map(|it| scene[it].object.number("z_index")).sum::<f32>()
                    as i32;
            let is_behind = scene[id].object.is_on("show_behind_parent");
            (z, scene[id].parent.filter(|_| is_behind).unwrap_or(id), !is_behind)
        };
        let looks = effect.emitters.iter_mut().zip(origins.iter()).filter_map(|(part, origin)| {
            match &mut part.look {
                Look::Billboard(sprite) => {
                    Some((depth(origin.0), sprite.blend, &mut sprite.shading))
                }
                Look::Ribbon(ribbon) => Some((depth(origin.0), ribbon.blend, &mut ribbon.shading)),
                _ => None,
            }
        });
        let mut looks: Vec<_> = looks.collect();
        if looks.iter().any(|it| it.1 != Blend::Add) {
            looks.sort_by_key(|it| it.0);
            (0u16..)
                .zip(looks)
                .for_each(|(rank, (.., shading))| shading.sort_bias = f32::from(rank) / 100.0);
        }
    }
}
