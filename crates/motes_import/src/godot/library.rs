//! The scenes and resources of a project, each read once.

use std::{cell::RefCell, collections::HashMap, path::PathBuf, rc::Rc};

use super::{
    parser::{Document, parse},
    value::{External, Object, Value},
};
use crate::{
    error::{Cause, Result},
    project::Project,
};

pub(super) struct Library<'a> {
    pub project: &'a Project,
    documents: RefCell<HashMap<PathBuf, Result<Rc<Document>, String>>>,
}

impl<'a> Library<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, documents: RefCell::default() }
    }

    /// An error names the file, and says what is wrong with it.
    pub fn document(&self, file: &External) -> Result<Rc<Document>, String> {
        let read = || match file.path.extension().and_then(|it| it.to_str()) {
            Some("tscn" | "tres" | "escn") => parse(
                &self.project.read(&file.path)?,
                &self.project.root,
                file.path.parent().unwrap_or(&file.path),
            ),
            _ => Err(self.project.read(&file.path).err().unwrap_or(Cause::Binary)),
        };
        let mut documents = self.documents.borrow_mut();
        documents
            .entry(file.path.clone())
            .or_insert_with(|| {
                read().map(Rc::new).map_err(|why| format!("{}: {why}", file.written))
            })
            .clone()
    }

    pub fn resource(&self, value: &Value) -> Result<Rc<Object>, String> {
        match value {
            Value::Inline(object) => Ok(object.clone()),
            Value::External(file) => self
                .document(file)?
                .resource
                .clone()
                .ok_or_else(|| format!("{} is not a resource", file.written)),
            _ => Err("it is not a resource".into()),
        }
    }
}
