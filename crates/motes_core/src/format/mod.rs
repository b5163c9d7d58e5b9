//! The effect file's format: its parser, the schema that settings are declared in, its validation and
//! its writer. It knows nothing of what an effect is.

#[macro_use]
mod schema;
mod error;
mod parser;
mod path;
mod span;
mod write;

pub use self::{
    error::{EffectError, EffectWarning, PictureError, Problem, WgslError, nearest_names},
    parser::{Node, TEXTURE_EXTENSIONS, skip_trivia},
    path::{FieldPath, Step},
    schema::{
        driven::Driven,
        form::{Choice, Erased, Form, Help, List},
        quantity::Quantity,
        reader::{Reader, read_setting},
        reference,
        setting::{Setting, Visitor, for_each, validate},
    },
    span::{Brackets, Span},
    write::{Override, Writer, write},
};
pub(crate) use self::{
    parser::{Kind, MAX_BYTES, decode, parse, position_after},
    schema::{
        basic::{check_direction, spell_number},
        color::from_text as color_from_text,
        lookup::{Target, find_driven},
        reader::read_path,
        setting::walk,
    },
    write::WIDTH,
};
