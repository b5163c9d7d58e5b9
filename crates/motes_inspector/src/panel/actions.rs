//! What a button or a shortcut can do.

use bevy::prelude::*;
use bevy_egui::egui::{self, Key, KeyboardShortcut, Modifiers, Ui};

use motes_ecs::{MotesSettings, PlayState, Playback};

use crate::{
    document::{Document, SaveError},
    draft::Edit,
    instances,
    parts::{PartId, PartKind},
    state::{Browse, Dialog, Inspector, Purpose, Tool},
    widgets::named,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Action {
    Open,
    Import,
    Save,
    SaveAs,
    Revert,
    Undo,
    Redo,
    Add(PartKind),
    Duplicate,
    Copy,
    Paste,
    Use(Tool),
    Remove,
    MoveUp,
    MoveDown,
    PlayOrPause,
    Step,
    Restart,
    Stop,
}

/// The shortcuts with Shift come first, since egui matches one without Shift even if Shift is held.
const SHORTCUTS: [(Action, Modifiers, Key); 13] = [
    (Action::SaveAs, Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::S),
    (Action::Redo, Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z),
    (Action::Save, Modifiers::COMMAND, Key::S),
    (Action::Undo, Modifiers::COMMAND, Key::Z),
    (Action::Redo, Modifiers::COMMAND, Key::Y),
    (Action::Duplicate, Modifiers::COMMAND, Key::D),
    (Action::Open, Modifiers::COMMAND, Key::O),
    (Action::Use(Tool::Move), Modifiers::NONE, Key::W),
    (Action::Use(Tool::Turn), Modifiers::NONE, Key::E),
    (Action::Remove, Modifiers::NONE, Key::Delete),
    (Action::PlayOrPause, Modifiers::NONE, Key::Space),
    (Action::Step, Modifiers::NONE, Key::Period),
    (Action::Restart, Modifiers::NONE, Key::R),
];

/// Commits the text box that has the focus when Ctrl+S is pressed, so that its text is saved too.
pub(super) fn finish_typing(context: &egui::Context, inspector: &Inspector) {
    let is_save = |event: &egui::Event| match event {
        egui::Event::Key { key: Key::S, pressed: true, modifiers, .. } => modifiers.command,
        _ => false,
    };
    if inspector.capture.has_keys
        && inspector.dialog.is_none()
        && context.input(|input| input.events.iter().any(is_save))
    {
        context.memory_mut(egui::Memory::stop_text_input);
    }
}

/// Runs the actions whose keys were pressed. While the user is `typing`, only saving works.
pub(super) fn shortcuts(
    context: &egui::Context,
    inspector: &mut Inspector,
    world: &mut World,
    typing: bool,
) {
    // A system that has a clipboard sends its own events for these two.
    for (action, key) in
        [(Action::Copy, Key::C), (Action::Paste, Key::V)].into_iter().filter(|_| !typing)
    {
        let is_sent = |event: &egui::Event| {
            matches!(
                (action, event),
                (Action::Copy, egui::Event::Copy) | (Action::Paste, egui::Event::Paste(_))
            )
        };
        let is_asked = context.input_mut(|input| {
            input.consume_key(Modifiers::COMMAND, key) || input.events.iter().any(is_sent)
        });
        if is_asked && action.is_possible(inspector) {
            action.run(inspector, world);
        }
    }
    for (action, modifiers, key) in SHORTCUTS {
        if typing && key != Key::S {
            continue;
        }
        if context.input_mut(|input| input.consume_key(modifiers, key))
            && action.is_possible(inspector)
        {
            action.run(inspector, world);
        }
    }
}

impl Action {
    fn name(self) -> String {
        match self {
            Self::Add(kind) => format!("Add {}", kind.noun()),
            Self::SaveAs => "Save as".into(),
            Self::Copy | Self::Paste => format!("{self:?} part"),
            Self::Use(tool) => format!("{tool:?}"),
            Self::MoveUp => "Move up".into(),
            Self::MoveDown => "Move down".into(),
            Self::PlayOrPause => "Play or pause".into(),
            Self::Stop => "Stop emitting".into(),
            other => format!("{other:?}"),
        }
    }

    /// A button that shows `icon`, or else its name.
    pub fn button(
        self,
        ui: &mut Ui,
        icon: Option<&str>,
        inspector: &mut Inspector,
        world: &mut World,
    ) {
        let button = egui::Button::new(icon.map_or(self.name(), str::to_owned))
            .min_size(egui::vec2(22.0, 0.0));
        let response = named(ui.add_enabled(self.is_possible(inspector), button), self.name());
        let mut tooltip = self.name();
        if let Some(&(_, modifiers, key)) = SHORTCUTS.iter().find(|(action, ..)| *action == self) {
            let keys = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key));
            tooltip = format!("{tooltip} ({keys})");
        }
        if response.on_hover_text(tooltip).clicked() {
            self.run(inspector, world);
        }
    }

    fn is_possible(self, inspector: &mut Inspector) -> bool {
        match self {
            Self::Open => return !cfg!(target_family = "wasm"),
            Self::Import => return inspector.files.importer.is_some(),
            _ => {}
        }
        let (part, has_copy) = (inspector.part, inspector.copied.is_some());
        let Some(document) = inspector.current() else { return false };
        let effect = document.current.effect();
        let is_effect = document.subject.entity().is_none();
        let part = part.filter(|part| part.name(effect).is_some());
        match self {
            Self::Revert => document.is_unsaved(),
            Self::Undo => document.can_undo(),
            Self::Redo => document.can_redo(),
            // An entity holds one part of each kind.
            Self::Add(kind) => is_effect || (!kind.is_drawn() && kind.names(effect).is_empty()),
            Self::Duplicate => part.is_some() && is_effect,
            Self::Remove | Self::Copy => part.is_some(),
            Self::Paste => has_copy && document.current.draft().is_some(),
            Self::MoveUp => part.is_some_and(|part| part.index > 0),
            Self::MoveDown => {
                part.is_some_and(|part| part.index + 1 < part.kind.names(effect).len())
            }
            _ => true,
        }
    }

    pub fn run(self, inspector: &mut Inspector, world: &mut World) {
        if let Self::Open | Self::Import = self {
            let purpose = if self == Self::Open { Purpose::Open } else { Purpose::Import };
            inspector.dialog = Some(Dialog::Browse(Browse {
                purpose,
                typed: inspector.root.display().to_string(),
                listing: None,
            }));
            return;
        }
        let (part, subject) = (inspector.part, inspector.selected);
        let Some(document) = inspector.documents.iter_mut().find(|it| Some(it.subject) == subject)
        else {
            return;
        };
        match self {
            Self::Use(tool) => inspector.tools.tool = tool,
            Self::Copy => inspector.copied = part.and_then(|part| document.copy(part)),
            Self::Paste => {
                inspector.part = inspector.copied.as_ref().map(|copied| document.paste(copied))
            }
            Self::Save => inspector.dialog = save(document),
            Self::SaveAs => inspector.dialog = Some(Dialog::save_as(document)),
            Self::Revert => document.revert(),
            Self::Undo => document.undo(),
            Self::Redo => document.redo(),
            Self::PlayOrPause | Self::Step | Self::Restart | Self::Stop => {
                self.play(&instances::effect_roots(document.subject, world), world);
            }
            _ => inspector.part = self.rearrange(part, document),
        }
    }

    /// Adds, copies, moves or removes a part, and returns the part to select next.
    fn rearrange(self, part: Option<PartId>, document: &mut Document) -> Option<PartId> {
        let effect = document.current.effect();
        let (selected, edits) = match (self, part) {
            (Self::Add(kind), _) => kind.add(effect),
            (Self::Duplicate, Some(part)) => part.duplicate(effect),
            (Self::MoveUp, Some(PartId { kind, index })) => {
                (PartId { kind, index: index - 1 }, vec![Edit::MoveDown(kind.list(), index - 1)])
            }
            (Self::MoveDown, Some(PartId { kind, index })) => {
                (PartId { kind, index: index + 1 }, vec![Edit::MoveDown(kind.list(), index)])
            }
            (_, part) => {
                document.edit(&[Edit::Remove(part?.kind.list(), part?.index)]);
                return None;
            }
        };
        document.edit(&edits);
        Some(selected)
    }

    /// Applies a playback action to every instance. The first one decides between play and pause.
    fn play(self, roots: &[Entity], world: &mut World) {
        let step = 1.0 / f64::from(world.resource::<MotesSettings>().step_rate.max(1));
        let playing = |&root: &Entity| {
            world.get::<Playback>(root).is_some_and(|it| it.state() != PlayState::Paused)
        };
        let was_playing = roots.first().is_some_and(playing);
        for &root in roots {
            let Some(mut playback) = world.get_mut::<Playback>(root) else { continue };
            match self {
                Self::PlayOrPause if was_playing => playback.pause(),
                Self::PlayOrPause => playback.play(),
                Self::Restart if was_playing => playback.restart(),
                Self::Stop => playback.stop(),
                Self::Restart => {
                    playback.restart();
                    playback.pause();
                }
                Self::Step => {
                    playback.pause();
                    let next = playback.time() + step;
                    playback.seek(next);
                }
                _ => debug_assert!(false, "{self:?} is not a playback action"),
            }
        }
    }
}

/// Saves a document, or returns the question that must be answered first.
pub(super) fn save(document: &mut Document) -> Option<Dialog> {
    match document.save() {
        Ok(()) => None,
        Err(SaveError::NoFile) => Some(Dialog::save_as(document)),
        Err(SaveError::Changed) => Some(Dialog::Overwrite(document.subject)),
        Err(SaveError::Invalid(_)) if document.error.is_some() => {
            document.notice = Some("not saved, until that is put right".into());
            None
        }
        Err(other) => {
            document.notice = Some(other.to_string());
            None
        }
    }
}
