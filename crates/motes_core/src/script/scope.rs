//! What each name means in terms of a particle's slots, to read it and to assign to it.

use smallvec::SmallVec;

use super::{
    names::{NAMES, Name, Stage},
    orientation,
};
use crate::formula::{Graph, Id, Input, Map, Operand, Scope, Slot};

/// A parameter or an attribute: its name, its first word, and how many words it has.
pub(super) type Declared<'a> = (&'a str, usize, usize);

type Words = SmallVec<[Id; 4]>;

/// A particle, as some formulas have left it so far.
pub(super) struct ParticleScope<'a> {
    pub stage: Stage,
    /// Whether the slots are in the emitter's frame.
    is_local: bool,
    parameters: Vec<Declared<'a>>,
    pub attributes: Vec<Declared<'a>>,
    /// The names that are still to get their first values.
    pub pending: Vec<&'a str>,
    /// Each word of a slot that has been assigned to.
    pub written: Vec<(Slot, usize, Id)>,
    /// The last assignment, which reads back exactly.
    last: Option<(Name, Operand)>,
}

/// The slot and the word there of one word of an emitter's own attributes.
pub(super) fn custom_slot(word: usize) -> (Slot, usize) {
    (if word < 4 { Slot::Custom } else { Slot::MoreCustom }, word % 4)
}

impl<'a> ParticleScope<'a> {
    pub fn new(stage: Stage, is_local: bool, parameters: Vec<Declared<'a>>) -> Self {
        let (attributes, pending, written) = Default::default();
        let is_local = is_local || stage == Stage::Birth;
        Self { stage, is_local, parameters, attributes, pending, written, last: None }
    }

    pub fn word(&self, g: &mut Graph, slot: Slot, word: usize) -> Id {
        let written = self.written.iter().find(|it| (it.0, it.1) == (slot, word));
        written.map_or_else(|| g.slot(slot, word), |it| it.2)
    }

    pub fn words(&self, g: &mut Graph, slot: Slot) -> Words {
        (0..slot.registers().len()).map(|word| self.word(g, slot, word)).collect()
    }

    pub fn set_word(&mut self, slot: Slot, word: usize, value: Id) {
        self.written.retain(|it| (it.0, it.1) != (slot, word));
        self.written.push((slot, word, value));
    }

    pub fn set_words(&mut self, slot: Slot, values: &[Id]) {
        for (word, &value) in values.iter().enumerate() {
            self.set_word(slot, word, value);
        }
    }

    /// The seconds that the particle lives through in this step.
    pub fn seconds(&self, g: &mut Graph) -> Id {
        let (dt, share) = (g.input(Input::Dt), g.slot(Slot::Share, 0));
        g.multiply(dt, share)
    }

    /// How far into the step its formulas are worked out.
    fn since_start(&self, g: &mut Graph) -> Id {
        let dt = g.input(Input::Dt);
        match self.stage {
            Stage::Effect => g.literal(0.0),
            Stage::Emitter | Stage::Force | Stage::Field => g.times(dt, 0.5),
            Stage::Hit | Stage::Step => dt,
            Stage::Launch | Stage::Birth => {
                let lived = self.seconds(g);
                g.subtract(dt, lived)
            }
        }
    }

    fn age(&self, g: &mut Graph) -> Id {
        let (age, seconds, half) = (g.slot(Slot::Age, 0), self.seconds(g), g.literal(0.5));
        match self.stage {
            Stage::Birth => g.literal(0.0),
            Stage::Force | Stage::Field => g.multiply_add(seconds, half, age),
            _ => age,
        }
    }

    /// The maps from the slots to a name's frame and back, unless those are one frame.
    fn maps(&self, name: Name) -> Option<[Map; 2]> {
        match name {
            Name::WorldPosition | Name::WorldVelocity => Some([Map::PoolToWorld, Map::WorldToPool]),
            _ if self.is_local => None,
            _ => Some([Map::PoolToEmitter, Map::EmitterToPool]),
        }
    }

    pub fn get(&self, g: &mut Graph, name: Name) -> Operand {
        if let Some((_, value)) = self.last.as_ref().filter(|(last, _)| *last == name) {
            return value.clone();
        }
        let is_newborn = matches!(self.stage, Stage::Launch | Stage::Birth);
        let one = |id: Id| Words::from_slice(&[id]);
        Operand::numbers(match name {
            Name::EmitterTime if is_newborn => one(g.slot(Slot::CycleTime, 0)),
            Name::EmitterTime if !matches!(self.stage, Stage::Effect | Stage::Field) => {
                let (middle, dt) = (g.input(Input::CycleTime), g.input(Input::Dt));
                let beyond = g.literal(if matches!(self.stage, Stage::Hit | Stage::Step) {
                    0.5
                } else {
                    0.0
                });
                one(g.multiply_add(dt, beyond, middle))
            }
            Name::Time | Name::EmitterTime => {
                let (start, since) = (g.input(Input::Time), self.since_start(g));
                one(g.add(start, since))
            }
            Name::Dt if matches!(self.stage, Stage::Hit | Stage::Step) => one(self.seconds(g)),
            Name::Dt => one(g.input(Input::Dt)),
            Name::Random => {
                let salt = g.literal(0.0);
                one(g.random(salt))
            }
            Name::Index => self.words(g, Slot::Key),
            Name::Age => one(self.age(g)),
            Name::Life => {
                let (age, lifetime) = (self.age(g), self.get(g, Name::Lifetime).part(0));
                let lifetime = g.within(lifetime, 1e-20, f32::MAX);
                let life = g.divide(age, lifetime);
                one(g.within(life, 0.0, 1.0))
            }
            Name::Lifetime => {
                // A particle that has been killed may have it negated.
                let own = self.word(g, Slot::Lifetime, 0);
                let size = g.abs(own);
                one(g.within(size, 0.0, crate::records::FOREVER))
            }
            Name::WorldPosition if is_newborn => self.words(g, Slot::World)[..3].into(),
            Name::WorldVelocity if is_newborn => self.words(g, Slot::World)[3..].into(),
            Name::Position | Name::WorldPosition | Name::Velocity | Name::WorldVelocity => {
                let slot = slot_of(name);
                let own = self.words(g, slot);
                match self.maps(name) {
                    Some([map, _]) => g.mapped(map, &own, slot == Slot::Position)[..].into(),
                    None => own,
                }
            }
            Name::Speed => {
                let velocity = self.get(g, Name::Velocity);
                one(g.length(&velocity.parts))
            }
            Name::Size => {
                let (size, factor) = (self.word(g, Slot::Size, 0), g.slot(Slot::SizeFactor, 0));
                one(g.divide(size, factor))
            }
            Name::Rotation | Name::Spin => {
                let radians = self.word(g, slot_of(name), 0);
                one(g.times(radians, 1.0_f32.to_degrees()))
            }
            Name::Orientation => {
                let mut own = self.words(g, Slot::Orientation);
                if is_newborn {
                    let [x, y, z, w] = [0, 1, 2, 3].map(|word| g.slot(Slot::Orientation, word));
                    let undone = [g.times(x, -1.0), g.times(y, -1.0), g.times(z, -1.0), w];
                    own = g.compose(&undone, &own).into();
                }
                let unmirrored = mirrored(g, &own);
                orientation::to_angles(g, &unmirrored)[..].into()
            }
            Name::Normal => {
                // The axes are orthonormal, so their transpose undoes them.
                let normal = self.words(g, Slot::Normal);
                let along = |column| {
                    let axis =
                        [0, 1, 2].map(|row| g.input(Input::Map(Map::EmitterAxes, column, row)));
                    g.dot(&axis, &normal)
                };
                (0..3).map(along).collect()
            }
            Name::Scale | Name::AngularVelocity | Name::Color | Name::Hue | Name::HitSpeed => {
                self.words(g, slot_of(name))
            }
        })
    }

    /// Returns whether the name can be assigned to.
    pub fn set(&mut self, g: &mut Graph, name: Name, value: Operand) -> bool {
        let first = value.part(0);
        match name {
            Name::Time | Name::EmitterTime | Name::Dt | Name::Random | Name::Index => return false,
            Name::Age | Name::Life | Name::Normal | Name::HitSpeed => return false,
            Name::WorldPosition | Name::WorldVelocity if self.stage == Stage::Birth => {
                return false;
            }
            Name::Position | Name::WorldPosition | Name::Velocity | Name::WorldVelocity => {
                self.set_motion(g, name, &value);
            }
            Name::Speed => {
                let (speed, velocity) = (self.get(g, name).part(0), self.words(g, Slot::Velocity));
                let factor = g.divide(first, speed);
                let scaled: Words = velocity.iter().map(|&part| g.multiply(part, factor)).collect();
                self.set_words(Slot::Velocity, &scaled);
            }
            Name::Lifetime => {
                let lifetime = g.within(first, 0.0, crate::records::FOREVER);
                self.end_life(g, lifetime, None);
            }
            Name::Size => {
                let factor = g.slot(Slot::SizeFactor, 0);
                self.set_word(Slot::Size, 0, g.multiply(first, factor));
            }
            Name::Rotation | Name::Spin => {
                self.set_word(slot_of(name), 0, g.times(first, 1.0_f32.to_radians()))
            }
            Name::Orientation => {
                let own = orientation::from_angles(g, &value.parts);
                let mut own = mirrored(g, &own);
                if self.stage == Stage::Birth {
                    let emitter = [0, 1, 2, 3].map(|word| g.slot(Slot::Orientation, word));
                    own = g.compose(&emitter, &own).into();
                }
                self.set_words(Slot::Orientation, &own);
            }
            Name::Scale | Name::AngularVelocity | Name::Color | Name::Hue => {
                self.set_words(slot_of(name), &value.parts);
            }
        }
        self.last = Some((name, value));
        true
    }

    /// Changes the lifetime, where a condition holds. One that has been killed keeps the cause of that.
    pub fn end_life(&mut self, g: &mut Graph, mut lifetime: Id, condition: Option<Id>) {
        let old = self.word(g, Slot::Lifetime, 0);
        if self.stage != Stage::Birth {
            let (zero, at_first) = (g.literal(0.0), g.slot(Slot::Lifetime, 0));
            let was_killed = g.less(at_first, zero);
            lifetime = g.select(lifetime, old, was_killed);
        }
        self.set_word(
            Slot::Lifetime,
            0,
            condition.map_or(lifetime, |it| g.select(old, lifetime, it)),
        );
        self.last = None;
    }

    /// Only the change goes through a map, so what is left alone is not rounded on the way.
    fn set_motion(&mut self, g: &mut Graph, name: Name, value: &Operand) {
        let (slot, old) = (slot_of(name), self.get(g, name));
        let mut change = [0, 1, 2].map(|axis| g.subtract(value.part(axis), old.part(axis)));
        if let Some([_, back]) = self.maps(name) {
            change = g.mapped(back, &change, false);
            self.add(g, slot, change);
        } else {
            self.set_words(slot, &value.parts);
        }
        // Its path moves with it, so a jump is not drawn as a streak.
        if slot == Slot::Position && self.stage != Stage::Birth {
            self.add(g, Slot::Previous, change);
        }
    }

    fn add(&mut self, g: &mut Graph, slot: Slot, change: [Id; 3]) {
        for (axis, change) in change.into_iter().enumerate() {
            let old = self.word(g, slot, axis);
            self.set_word(slot, axis, g.add(old, change));
        }
    }
}

/// A quaternion or an axis of turning, as the particle's mirror has it.
pub(super) fn mirrored(g: &mut Graph, turning: &[Id]) -> Words {
    let mut mirrored = Words::from_slice(turning);
    for (axis, part) in mirrored.iter_mut().enumerate().take(3) {
        let sign = g.slot(Slot::Mirror, axis);
        *part = g.multiply(*part, sign);
    }
    mirrored
}

/// The slot of a name that has one to itself.
fn slot_of(name: Name) -> Slot {
    match name {
        Name::Position | Name::WorldPosition => Slot::Position,
        Name::Velocity | Name::WorldVelocity => Slot::Velocity,
        Name::Rotation => Slot::Rotation,
        Name::Spin => Slot::Spin,
        Name::Scale => Slot::Scale,
        Name::AngularVelocity => Slot::AngularVelocity,
        Name::Color => Slot::Color,
        Name::Hue => Slot::Hue,
        _ => Slot::HitSpeed,
    }
}

fn find(declared: &[Declared], name: &str) -> Option<std::ops::Range<usize>> {
    declared.iter().find(|it| it.0 == name).map(|&(_, first, width)| first..first + width)
}

impl Scope for ParticleScope<'_> {
    fn parameter(&mut self, g: &mut Graph, name: &str) -> Option<Operand> {
        Some(Operand::numbers(
            find(&self.parameters, name)?.map(|word| g.input(Input::Constant(word))),
        ))
    }

    fn read(&mut self, g: &mut Graph, text: &str) -> Option<Result<Operand, String>> {
        if self.pending.contains(&text) {
            return Some(Err(format!("`{text}` has no value yet when this is worked out")));
        }
        if let Some(words) = find(&self.attributes, text) {
            if let Some(why) =
                Name::Age.hidden_at(self.stage).filter(|_| self.stage != Stage::Launch)
            {
                return Some(Err(format!("`{text}` {why}")));
            }
            let words = words.map(custom_slot).map(|(slot, word)| self.word(g, slot, word));
            return Some(Ok(Operand::numbers(words)));
        }
        let name = Name::of(text)?;
        Some(
            name.hidden_at(self.stage)
                .map_or_else(|| Ok(self.get(g, name)), |why| Err(format!("`{text}` {why}"))),
        )
    }

    fn assign(&mut self, g: &mut Graph, text: &str, value: Operand) -> Result<(), String> {
        if let Some(words) = find(&self.attributes, text) {
            for ((slot, word), value) in words.map(custom_slot).zip(value.parts) {
                self.set_word(slot, word, value);
            }
        } else if !Name::of(text).is_some_and(|name| self.set(g, name, value)) {
            return Err(format!("`{text}` can only be read here"));
        }
        Ok(())
    }

    fn names(&self) -> Vec<&str> {
        let built_in = NAMES.iter().filter(|(_, name)| name.hidden_at(self.stage).is_none());
        let declared = self.parameters.iter().chain(&self.attributes).map(|it| it.0);
        declared.chain(built_in.map(|it| it.0)).collect()
    }
}
