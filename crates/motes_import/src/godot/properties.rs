//! Reads objects' properties, and remembers which, so that none is lost in silence.

use std::{cell::RefCell, collections::HashSet, fmt::Display, rc::Rc};

use bevy::math::{Vec2, Vec3, Vec4};

use super::{
    library::Library,
    value::{Object, Value},
};
use crate::report::Report;

/// What starts so has no part in how particles move or look: it is the editor's, or says what need not be drawn or computed.
const IDLE: &[&str] = &[
    "metadata/",
    "resource_",
    "editor_description",
    "unique_name_in_owner",
    "process_mode",
    "process_priority",
    "process_physics_priority",
    "process_thread",
    "physics_interpolation_mode",
    "auto_translate_mode",
    "visibility_aabb",
    "visibility_rect",
    "visibility_layer",
    "custom_aabb",
    "extra_cull_margin",
    "ignore_occlusion_culling",
    "lod_bias",
    "gi_",
    "layers",
    "light_mask",
    "visible",
    "rotation_edit_mode",
    "use_fixed_seed",
    "seed",
    "fract_delta",
    "y_sort_enabled",
    "add_uv2",
    "uv2_padding",
    "lightmap_size_hint",
];

/// The reading of one emitter.
pub(super) struct Reading<'a> {
    pub library: &'a Library<'a>,
    report: RefCell<Report>,
    opened: RefCell<Vec<Rc<Opened>>>,
}

struct Opened {
    object: Rc<Object>,
    read: RefCell<HashSet<String>>,
}

impl<'a> Reading<'a> {
    pub fn new(library: &'a Library<'a>) -> Self {
        Self { library, report: RefCell::default(), opened: RefCell::default() }
    }

    pub fn open(&'a self, object: Rc<Object>) -> Properties<'a> {
        let opened = Rc::new(Opened { object, read: RefCell::default() });
        self.opened.borrow_mut().push(opened.clone());
        Properties { reading: self, opened }
    }

    pub fn approximate(&self, property: &str, how: impl Display) {
        self.report.borrow_mut().approximate(property, how);
    }

    pub fn drop(&self, property: &str, why: impl Display) {
        self.report.borrow_mut().drop(property, why);
    }

    pub fn finish(&self, name: &str) -> Report {
        for opened in self.opened.borrow().iter() {
            let (Object { class, properties, .. }, read) = (&*opened.object, opened.read.borrow());
            let is_lost = |key: &&String| {
                opened.object.get(key).is_some()
                    && !read.contains(*key)
                    && !IDLE.iter().any(|it| key.starts_with(it))
            };
            for key in properties.keys().filter(is_lost).take(200) {
                match &**key {
                    "script" => self.drop(key, "no script is run"),
                    _ => self.drop(
                        key,
                        format_args!("the importer does not know this property of a {class}"),
                    ),
                }
            }
        }
        Report { name: name.into(), ..self.report.take() }
    }
}

#[derive(Clone)]
pub(super) struct Properties<'a> {
    pub reading: &'a Reading<'a>,
    opened: Rc<Opened>,
}

impl<'a> Properties<'a> {
    pub fn class(&self) -> &str {
        &self.opened.object.class
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let value = self.opened.object.get(key)?;
        self.opened.read.borrow_mut().insert(key.into());
        Some(value)
    }

    /// Counts some properties as read, since they do nothing here. An empty name stands for all.
    pub fn ignore(&self, keys: &[&str]) {
        let all = self
            .opened
            .object
            .properties
            .keys()
            .filter(|key| keys.contains(&"") || keys.contains(&key.as_str()));
        self.opened.read.borrow_mut().extend(all.cloned());
    }

    /// Likewise for all whose names start so.
    pub fn ignore_group(&self, start: &str) {
        self.opened.read.borrow_mut().extend(
            self.opened.object.properties.keys().filter(|key| key.starts_with(start)).cloned(),
        );
    }

    fn typed<'s, T>(
        &'s self,
        key: &str,
        kind: &str,
        convert: impl FnOnce(&'s Value) -> Option<T>,
    ) -> Option<T> {
        let converted = convert(self.get(key)?);
        if converted.is_none() {
            self.reading.drop(key, format_args!("it is not {kind}"));
        }
        converted
    }

    pub fn optional(&self, key: &str) -> Option<f32> {
        self.typed(key, "a finite number", Value::number)
    }

    pub fn number(&self, key: &str, default: f32) -> f32 {
        self.optional(key).unwrap_or(default)
    }

    pub fn fraction(&self, key: &str, default: f32) -> f32 {
        self.number(key, default).clamp(0.0, 1.0)
    }

    pub fn count(&self, key: &str, default: u32) -> u32 {
        self.optional(key).map_or(default, |it| it as u32)
    }

    /// One of some choices, by its number. The first is the default.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[T]) -> T {
        self.typed(key, "a choice that the importer knows", |it| {
            choices.get(it.number().filter(|&it| it >= 0.0)? as usize).copied()
        })
        .unwrap_or(choices[0])
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.typed(key, "true or false", Value::flag).unwrap_or(default)
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.flag(key, false)
    }

    pub fn numbers(&self, key: &str) -> Option<&[f32]> {
        self.typed(key, "finite numbers", Value::numbers)
    }

    /// One of two numbers has a z of 0.
    pub fn vector(&self, key: &str, default: Vec3) -> Vec3 {
        let convert = |value: &Value| {
            value.array().map(Vec3::from).or(value.array().map(|it| Vec2::from(it).extend(0.0)))
        };
        self.typed(key, "a vector", convert).unwrap_or(default)
    }

    pub fn color(&self, key: &str, default: Vec4) -> Vec4 {
        let convert = |value: &Value| {
            value.array().map(Vec4::from).or(value.array().map(|it| Vec3::from(it).extend(1.0)))
        };
        self.typed(key, "a colour", convert).unwrap_or(default)
    }

    /// One that cannot be read is reported.
    pub fn resource(&self, key: &str) -> Option<Self> {
        let found = self.reading.library.resource(self.get(key)?);
        found
            .inspect_err(|why| self.reading.drop(key, why))
            .ok()
            .map(|object| self.reading.open(object))
    }

    /// Reports a whole resource, in place of each of its properties.
    pub fn drop_whole(&self, key: &str, why: impl Display) {
        self.ignore(&[""]);
        self.reading.drop(key, format_args!("it is a {}, {why}", self.class()));
    }
}
