//! An effect and its emitters, while they are being put together.

use bevy_motes::{
    Collision, Effect, EffectEmitter, Emitter, Force, OverLife, Response, Value,
    vary::{Curve, Ease, Over, Varying},
};

use crate::{
    amount::{Amount, short},
    report::Report,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dimensions {
    Two,
    Three,
}

pub(crate) struct EffectDraft {
    /// What its file is named for.
    pub name: String,
    pub dimensions: Dimensions,
    pub effect: Effect,
    pub reports: Vec<Report>,
}

impl EffectDraft {
    /// A 2D effect of one emitter, whose name it has.
    pub fn of_emitter(draft: EmitterDraft, report: Report) -> Self {
        let name = draft.part.placement.name.clone();
        let effect = Effect { emitters: vec![draft.finish()], ..Effect::default() };
        Self {
            reports: vec![Report { name: name.clone(), ..report }],
            name,
            dimensions: Dimensions::Two,
            effect,
        }
    }
}

#[derive(bevy::prelude::Deref, bevy::prelude::DerefMut)]
pub(crate) struct EmitterDraft {
    #[deref]
    pub emitter: Emitter,
    /// All but its `emitter`.
    pub part: EffectEmitter,
    /// The statements of its `on_birth`.
    pub at_birth: Vec<String>,
}

impl EmitterDraft {
    /// The other tools' particles pass through a game's colliders unless they are told not to.
    pub fn new(name: &str) -> Self {
        let collision = Collision { response: Response::Ignore, ..Collision::default() };
        let mut part = EffectEmitter::default();
        part.placement.name = name.into();
        Self { emitter: Emitter { collision, ..Emitter::default() }, part, at_birth: Vec::new() }
    }

    /// Returns an amount's range for the setting at `field`, and makes that follow its curve.
    pub fn value(&mut self, field: &str, amount: &Amount) -> Value {
        if amount.curve.is_some() {
            self.drivers.set(field, amount.varying());
        }
        amount.value()
    }

    /// Adds a force whose `field` is an amount, unless that is 0.
    pub fn add_force<F: Into<Force>>(
        &mut self,
        field: &str,
        amount: &Amount,
        make: impl FnOnce(f32) -> F,
    ) {
        if let Some(number) = amount.constant() {
            self.forces.extend((number != 0.0).then(|| make(number).into()));
        } else if !amount.is_zero() {
            self.add_varying_force(make(short(amount.mean())), [(field, amount.varying())]);
        }
    }

    pub fn add_varying_force<'a>(
        &mut self,
        force: impl Into<Force>,
        fields: impl IntoIterator<Item = (&'a str, Varying)>,
    ) {
        let index = self.forces.len();
        self.forces.push(force.into());
        for (field, varying) in fields {
            self.drivers.set(&format!("forces[{index}].{field}"), varying);
        }
    }

    pub fn set_size_over_life(&mut self, mut curve: Curve) {
        curve.keys.iter_mut().for_each(|key| key.value = key.value.abs());
        if curve.over == Over::Usual && curve.keys.iter().all(|key| key.ease == Ease::default()) {
            self.size_over_life =
                OverLife(curve.keys.iter().map(|key| (key.at, key.value)).collect());
        } else {
            self.drivers.set("size_over_life", curve);
        }
    }

    /// Makes room for so many particles, if the default does not.
    pub fn make_room(&mut self, count: f32) {
        self.capacity = self.capacity.max((1.1 * count).min(16e6) as u32);
    }

    pub fn finish(mut self) -> EffectEmitter {
        self.emitter.on_birth = self.at_birth.join("; ").as_str().into();
        EffectEmitter { emitter: self.emitter, ..self.part }
    }
}
