//! Lists every variant of every choice in an effect, by walking the settings' declarations.

use bevy::reflect::Typed;
use bevy_motes::{Effect, Value};
use motes_core::format::{FieldPath, Form, Quantity, Setting, Step};

/// One option of one choice.
#[derive(Clone)]
pub struct Pick {
    /// The choice's name: its path without indices, with the variants that hold it. An example is
    /// `emitters.shape.Cone.fill`.
    pub choice: String,
    /// Where the choice is. It is in the first item of each list.
    pub path: FieldPath,
    pub option: &'static str,
    pub index: usize,
}

impl Pick {
    /// The choice's name and the option's, as in `emitters.shape.Cone.fill.Surface`.
    pub fn name(&self) -> String {
        format!("{}.{}", self.choice, self.option)
    }

    /// Takes this option in an effect. If it is taken already, it keeps what it holds.
    pub fn apply(&self, effect: &mut Effect) -> Result<(), String> {
        let effect: &mut dyn Setting = effect;
        let applied = effect.at(self.path.steps(), |setting, quantity| {
            if let Some(value) = setting.as_mut::<Value>() {
                *value = sample_value(self.option, quantity)?;
            } else if let Form::Choice(choice) = setting.form()
                && choice.chosen().0 != self.option
            {
                choice.choose(self.index);
            }
            Ok(())
        });
        applied.unwrap_or_else(|| Err(format!("its stage has no `{}`", self.path)))
    }
}

/// A variant, with the variants that hold it.
#[derive(Clone)]
pub struct Variant {
    /// The outermost comes first.
    pub holders: Vec<Pick>,
    pub pick: Pick,
}

impl Variant {
    pub fn outermost(&self) -> &Pick {
        self.holders.first().unwrap_or(&self.pick)
    }
}

/// Every variant that a file can name, except in the fields that are `skipped`.
pub fn variants(skipped: &[&str]) -> Vec<Variant> {
    let mut walk = Walk { skipped, holders: Vec::new(), found: Vec::new() };
    walk.visit(&mut Effect::default(), "", &FieldPath::default());
    walk.found
}

struct Walk<'a> {
    skipped: &'a [&'a str],
    holders: Vec<Pick>,
    found: Vec<Variant>,
}

impl Walk<'_> {
    fn visit(&mut self, setting: &mut dyn Setting, name: &str, path: &FieldPath) {
        if self.skipped.contains(&name) {
            return;
        }
        let pick = |index, option| Pick { choice: name.into(), path: path.clone(), option, index };
        // A file spells a `Value` by its form and not by a name, so it is no `Choice`.
        if setting.as_mut::<Value>().is_some() {
            let options = Value::type_info().as_enum().unwrap().variant_names();
            for (index, option) in options.iter().enumerate() {
                self.add(pick(index, option));
            }
            return;
        }
        match setting.form() {
            Form::Choice(choice) => {
                for (index, (option, _)) in choice.options().iter().enumerate() {
                    let pick = pick(index, option);
                    self.add(pick.clone());
                    choice.choose(index);
                    if let Some(held) = choice.chosen().1 {
                        let name = pick.name();
                        self.holders.push(pick);
                        self.visit(held, &name, &path.join(Step::Held));
                        self.holders.pop();
                    }
                }
                return;
            }
            Form::List(list) if list.count() == 0 => list.add(),
            _ => {}
        }
        setting.parts(&mut |step, _, part| match step {
            Step::Field(field) if name.is_empty() => self.visit(part, field, &path.join(step)),
            Step::Field(field) => self.visit(part, &format!("{name}.{field}"), &path.join(step)),
            Step::Index(0) | Step::Held => self.visit(part, name, &path.join(step)),
            Step::Index(_) => {}
        });
    }

    fn add(&mut self, pick: Pick) {
        self.found.push(Variant { holders: self.holders.clone(), pick });
    }
}

/// A value of about 1, or of about 40 degrees. No constant lifetime ends at the edge of a step.
fn sample_value(option: &str, quantity: Quantity) -> Result<Value, String> {
    let unit = if quantity.unit.starts_with('°') { 40.0 } else { 1.0 };
    match option {
        "Constant" => Ok(Value::Constant(1.313 * unit)),
        "Uniform" => Ok(Value::Uniform { min: 0.6 * unit, max: 1.7 * unit }),
        "Normal" => Ok(Value::Normal { mean: 1.2 * unit, sd: 0.2 * unit }),
        _ => Err("`sample_value` has no such value".into()),
    }
}
