//! The live effects and their parts, and what code has spawned.

use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, Ui};
use motes_core::{effect::Effect, particles::Particles};
use motes_ecs::{EffectAsset, EffectPart, ParticleEffect};

use super::actions::Action;
use crate::{
    document::Subject,
    instances::{self, AnyPart},
    parts::{PartId, PartKind},
    state::{Inspector, PartKey},
    widgets::{heading, named},
};

/// The most effects and entities that are listed. The rest are only counted.
const MAX_ROWS: usize = 200;
const ROW: f32 = 18.0;
const HEIGHT: f32 = 7.0 * ROW;

/// Each subject that is in the world or is open, with the number of its instances.
fn subjects(inspector: &Inspector, world: &mut World) -> Vec<(Subject, usize)> {
    let mut assets: Vec<_> =
        world.query::<&ParticleEffect>().iter(world).map(|it| it.0.id()).collect();
    assets.retain(|id| *id != AssetId::default());
    assets.sort();
    let mut from_code: Vec<Entity> =
        world.query_filtered::<Entity, (AnyPart, Without<EffectPart>)>().iter(world).collect();
    from_code.sort_by_key(|entity| entity.index());

    let effects = assets.chunk_by(|a, b| a == b).map(|same| (Subject::Asset(same[0]), same.len()));
    let mut all: Vec<_> =
        effects.chain(from_code.into_iter().map(|it| (Subject::Entity(it), 1))).collect();
    let kept = inspector
        .documents
        .iter()
        .filter(|it| it.is_unsaved() || inspector.selected == Some(it.subject));
    for document in kept {
        if all.iter().all(|(subject, _)| *subject != document.subject) {
            all.push((document.subject, 0));
        }
    }
    all
}

/// Selects the first subject if none is selected, and deselects a part that no longer exists.
pub(super) fn fix_selection(inspector: &mut Inspector, world: &mut World) {
    if inspector.selected.is_none() {
        inspector.selected = subjects(inspector, world).first().map(|(subject, _)| *subject);
    }
    let part = inspector.part;
    let Some(document) = inspector.current() else { return };
    let effect = document.current.effect();
    // An entity has no settings but those of its parts.
    let first = parts(effect).into_iter().next().filter(|_| document.subject.entity().is_some());
    let (subject, all) = (document.subject, parts(effect));
    inspector.part =
        part.filter(|part| part.name(effect).is_some()).or(first.map(|(part, _)| part));
    if !inspector.mutes.is_empty() {
        inspector
            .mutes
            .follow(subject, all.iter().map(|(part, name)| key_of(subject, *part, name)).collect());
    }
}

fn key_of(subject: Subject, part: PartId, name: &str) -> PartKey {
    PartKey {
        subject,
        kind: part.kind,
        name: if subject.entity().is_some() { "" } else { name }.into(),
    }
}

fn parts(effect: &Effect) -> Vec<(PartId, String)> {
    let of_kind = |kind: PartKind| {
        kind.names(effect)
            .into_iter()
            .enumerate()
            .map(move |(index, name)| (PartId { kind, index }, name))
    };
    PartKind::ALL.into_iter().flat_map(of_kind).collect()
}

pub(super) fn show(ui: &mut Ui, inspector: &mut Inspector, world: &mut World) {
    ui.horizontal(|ui| {
        ui.label(heading(ui, "Effects"));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for (action, icon) in [
                (Action::Remove, "🗑"),
                (Action::MoveDown, "⬇"),
                (Action::MoveUp, "⬆"),
                (Action::Duplicate, "🗐"),
            ] {
                action.button(ui, Some(icon), inspector, world);
            }
            ui.menu_button("Add part", |ui| {
                for kind in PartKind::ALL {
                    Action::Add(kind).button(ui, None, inspector, world);
                }
            });
        });
    });
    let all = subjects(inspector, world);
    let scroll = egui::ScrollArea::vertical().id_salt("tree").max_height(HEIGHT).auto_shrink(false);
    scroll.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for &(subject, count) in all.iter().take(MAX_ROWS) {
            ui.push_id(subject, |ui| subject_rows(ui, subject, count, inspector, world));
        }
        if all.is_empty() {
            ui.weak("Nothing is playing.");
        } else if all.len() > MAX_ROWS {
            ui.weak(format!("and {} more", all.len() - MAX_ROWS));
        }
    });
}

/// Draws the row of a subject that has `count` instances, and the rows of its parts if it is selected.
fn subject_rows(
    ui: &mut Ui,
    subject: Subject,
    count: usize,
    inspector: &mut Inspector,
    world: &mut World,
) {
    let document = inspector.document(subject);
    let is_selected = inspector.selected == Some(subject);
    let title = document.map_or_else(|| subject.title(world), |it| it.title.clone());
    let mark = if document.is_some_and(|it| it.is_unsaved()) { "• " } else { "" };
    let assets = world.resource::<Assets<EffectAsset>>();
    let note = match (subject, count) {
        (_, 0) => "not playing".to_owned(),
        (Subject::Entity(entity), _) => {
            let kind = PartKind::ALL.into_iter().find(|kind| kind.is_on(world.entity(entity)));
            format!("{} from code", kind.map(PartKind::noun).unwrap_or_default())
        }
        (Subject::Asset(id), _) if assets.get(id).is_none_or(|asset| asset.error().is_some()) => {
            "⚠".to_owned()
        }
        (_, 1) => String::new(),
        _ => format!("×{count}"),
    };
    let listed =
        document.filter(|_| is_selected).map(|it| parts(it.current.effect())).unwrap_or_default();
    let text = RichText::new(format!("{mark}{title}")).strong();
    let button = egui::Button::selectable(is_selected && inspector.part.is_none(), text)
        .right_text(RichText::new(note).weak());
    let button = ui.add_sized([ui.available_width() - 12.0, 18.0], button.truncate());
    let button = named(button, format_args!("select {title}"));
    if button.clicked() || button.secondary_clicked() {
        inspector.selected = Some(subject);
        inspector.part = None;
    }
    menu(
        &button,
        PartKind::ALL.map(Action::Add).into_iter().chain([Action::Paste]),
        inspector,
        world,
    );

    let roots = if is_selected { instances::effect_roots(subject, world) } else { Vec::new() };
    for (part, name) in listed {
        if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, egui::Vec2::splat(ROW))) {
            ui.push_id((part.kind, part.index), |ui| ui.allocate_space(egui::Vec2::splat(ROW)));
            continue;
        }
        let entities = roots.iter().filter_map(|&root| instances::part_entity(root, part, world));
        let live: usize =
            entities.filter_map(|entity| world.get::<Particles>(entity)).map(Particles::live).sum();
        let note = if part.kind == PartKind::Emitter { live.to_string() } else { part.kind.noun() };
        let key = key_of(subject, part, &name);
        let name = if subject.entity().is_some() { part.kind.noun() } else { name };
        ui.push_id((part.kind, part.index), |ui| {
            ui.horizontal(|ui| part_row(ui, part, [&name, &note], key, inspector, world))
        });
    }
}

fn menu(
    row: &egui::Response,
    actions: impl IntoIterator<Item = Action>,
    inspector: &mut Inspector,
    world: &mut World,
) {
    row.context_menu(|ui| {
        actions.into_iter().for_each(|action| action.button(ui, None, inspector, world))
    });
}

fn part_row(
    ui: &mut Ui,
    part: PartId,
    [name, note]: [&str; 2],
    key: PartKey,
    inspector: &mut Inspector,
    world: &mut World,
) {
    ui.add_space(12.0);
    let text = if inspector.mutes.silences(&key) {
        RichText::new(name).weak()
    } else {
        RichText::new(name)
    };
    let button = egui::Button::selectable(inspector.part == Some(part), text).right_text(note);
    let button = ui.add_sized([ui.available_width() - 60.0, 18.0], button.truncate());
    let button = named(button, format_args!("select {name}"));
    if button.clicked() || button.secondary_clicked() {
        inspector.part = Some(part);
    }
    menu(
        &button,
        [
            Action::Copy,
            Action::Paste,
            Action::Duplicate,
            Action::MoveUp,
            Action::MoveDown,
            Action::Remove,
        ],
        inspector,
        world,
    );
    for (word, set) in [("Mute", &mut inspector.mutes.muted), ("Solo", &mut inspector.mutes.soloed)]
    {
        let switch =
            ui.add_sized([20.0, 18.0], egui::Button::selectable(set.contains(&key), &word[..1]));
        if named(switch, format_args!("{word} {name}")).on_hover_text(word).clicked()
            && !set.remove(&key)
        {
            set.insert(key.clone());
        }
    }
}
