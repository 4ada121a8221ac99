//! The parts of one `--arg`, which is `[NAME=][TYPE:]WHAT`.

use std::path::Path;

use util_text::read;
use util_text::typed::{excerpt, suggestion};

use crate::element::Element;
use crate::number::TYPE_NAMES;

const KINDS: [&str; 9] = [
    "zeros", "fill", "ramp", "random", "out", "list", "file", "raw", "image",
];

/// One `--arg`.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub whole: &'a str,
    pub name: Option<&'a str>,
    pub value: &'a str,
}

pub fn split_name(whole: &str) -> Typed<'_> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let (name, value) = match whole.split_once('=') {
        Some((name, value)) if is_name(name.trim()) => (Some(name.trim()), value),
        _ => (None, whole),
    };
    Typed {
        whole,
        name,
        value: value.trim(),
    }
}

/// Spells out the kind of a file whose name says it: `f32:x.npy` becomes `f32:file:x.npy`.
pub fn with_kind(text: &str) -> String {
    let (prefix, what) = match text.split_once(':') {
        Some((word, _)) if Element::named(word).is_some() => text.split_at(word.len() + 1),
        _ => ("", text),
    };
    let kind = match &*read::extension(Path::new(what)) {
        _ if is_buffer(what) || what.contains([':', ',']) && !Path::new(what).is_file() => "",
        "npy" | "npz" => "file:",
        "png" | "jpg" | "jpeg" => "image:",
        _ => "",
    };
    format!("{prefix}{kind}{what}")
}

/// Takes off the `TYPE:`, if there is one, and refuses a word that is neither type nor buffer.
pub fn split_type(text: &str) -> Result<(Option<&str>, &str), String> {
    let (type_name, what) = match text.split_once(':') {
        Some((word, rest)) if Element::named(word).is_some() => (Some(word), rest),
        _ => (None, text),
    };
    match what.split_once(':') {
        _ if what.is_empty() => Err("a value is missing".to_owned()),
        Some((word, _)) if !is_buffer(what) && !word.contains(',') => Err(format!(
            "`{}` is not a kind of buffer, nor a type{}\nThe types are {TYPE_NAMES}.",
            excerpt(word),
            suggestion(word, KINDS.into_iter())
        )),
        _ => Ok((type_name, what)),
    }
}

pub fn is_buffer(what: &str) -> bool {
    KINDS.contains(&what.split(':').next().unwrap_or(what))
}

pub fn not_a_buffer(what: &str) -> String {
    if Path::new(what).is_file() {
        format!("to read that file, write `file:{what}` for text or `raw:{what}` for binary")
    } else {
        "this parameter takes a buffer, such as `zeros:100` or `list:1,2,3`".to_owned()
    }
}

/// A struct's fields. Brackets may group them, as the user likes.
pub fn fields(text: &str) -> impl Iterator<Item = &str> {
    let is_grouping = |letter: char| letter.is_whitespace() || "{}[]()".contains(letter);
    text.split(',')
        .map(move |field| field.trim_matches(is_grouping))
}
