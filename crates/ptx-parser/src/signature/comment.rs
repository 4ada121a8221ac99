//! Reads and writes the lines of a signature's comment.

use super::parameter::{VERSION, split_outside_brackets};
use super::{Parameter, Role, notation};
use crate::Error;

/// Says which version the comments of a PTX file are in. Version 1 does not say.
pub const FORMAT_COMMENT: &str = "// warplab format: 4";
const FORMAT: &str = "// warplab format: ";
const SIGNATURE: &str = "// signature: ";
const FACTS: &str = "//   ";

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Value => "value",
        Role::Slice => "slice",
        Role::Input => "input",
        Role::Output => "output",
        Role::OutputSlice => "output-slice",
    }
}

pub fn write(kernel: &str, parameters: &[Parameter]) -> String {
    let list: Vec<_> = parameters.iter().map(Parameter::to_string).collect();
    let mut text = format!("{SIGNATURE}{kernel}({})", list.join(", "));
    for Parameter {
        name, role, layout, ..
    } in parameters
    {
        text += &format!("\n{FACTS}{name}: {}", role_name(*role));
        text.extend(layout.iter().map(|layout| format!(" {layout}")));
    }
    // NVIDIA's assembler takes only ASCII, even in comments.
    text.replace(|letter: char| !letter.is_ascii(), "_")
}

/// The parameters recorded for `kernel`, and the line that they start on.
pub fn find(ptx: &str, kernel: &str) -> Result<Option<(u32, Vec<Parameter>)>, Error> {
    let mut lines = (1..).zip(ptx.trim_start_matches('\u{feff}').lines().map(str::trim));
    let (mut version, mut unclaimed) = (1, None);
    while let Some((number, line)) = lines.next() {
        if let Some(stated) = line.strip_prefix(FORMAT) {
            let known = stated.parse().ok().filter(|it| (2..=VERSION).contains(it));
            let newer = || Error::new(number, "this PTX is from a newer Warplab; build it again");
            version = known.ok_or_else(newer)?;
        }
        let Some(text) = line.strip_prefix(SIGNATURE) else {
            continue;
        };
        let unreadable = || {
            Error::new(
                number,
                format!("the signature `{text:.200}` cannot be read"),
            )
        };
        match text.split_once('(') {
            Some((name, list)) if name == kernel => {
                let mut parameters = parameters(list, version).ok_or_else(unreadable)?;
                for parameter in parameters.iter_mut().filter(|_| version >= 2) {
                    let (number, line) = lines.next().unwrap_or((number, ""));
                    add_facts(parameter, line).map_err(|cause| {
                        Error::new(
                            number,
                            format!("the layout of `{parameter}` cannot be read: {cause}"),
                        )
                    })?;
                }
                return Ok(Some((number, parameters)));
            }
            Some((name, _)) if !name.is_empty() && !name.contains(' ') => {}
            // It names no kernel, so it may be this one's.
            _ => unclaimed = unclaimed.or(Some(unreadable())),
        }
    }
    unclaimed.map_or(Ok(None), Err)
}

/// Reads `a: u32, b: &[f32])`.
fn parameters(list: &str, version: u32) -> Option<Vec<Parameter>> {
    let list = list.strip_suffix(')')?;
    let written = split_outside_brackets(list, ',').filter(|_| !list.is_empty());
    let pairs = written.map(|parameter| {
        let (name, rust_type) = parameter.split_once(':')?;
        let opened = rust_type.matches(['(', '[', '<']).count() + rust_type.matches("->").count();
        let is_whole = opened == rust_type.matches([')', ']', '>']).count();
        Some((name.trim(), rust_type.trim()))
            .filter(|(name, rust_type)| is_whole && !name.is_empty() && !rust_type.is_empty())
    });
    Some(Parameter::list_in(
        version,
        pairs.collect::<Option<Vec<_>>>()?,
    ))
}

fn add_facts(parameter: &mut Parameter, line: &str) -> Result<(), String> {
    let start = format!("{FACTS}{}: {}", parameter.name, role_name(parameter.role));
    let rest = (line.strip_prefix(&start)).ok_or_else(|| format!("expected `{start}`"))?;
    parameter.layout = match rest {
        "" => None,
        _ => Some(notation::read(rest).map_err(|error| error.cause)?),
    };
    Ok(())
}
