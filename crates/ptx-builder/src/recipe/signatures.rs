//! Writes the comments that say what each kernel takes.

use ptx_parser::signature::{FORMAT_COMMENT, Signature};

use super::Unit;
use super::layouts::DebugInfo;
use super::link::Kernel;
use crate::{Error, Result};

/// `describe_types` runs rustc again, so it is called only if a type's name does not show its layout.
pub fn comments(
    unit: &Unit,
    mut kernels: Vec<Kernel>,
    ptx: &str,
    describe_types: impl FnOnce() -> Result<String>,
) -> Result<String> {
    let mut parameters = kernels.iter().flat_map(|kernel| &kernel.parameters);
    if parameters.any(|parameter| parameter.layout.is_none()) {
        let assembly = describe_types()?;
        let types = DebugInfo::read(&assembly);
        for Kernel {
            name, parameters, ..
        } in &mut kernels
        {
            for parameter in parameters.iter_mut().filter(|each| each.layout.is_none()) {
                let layout = types.layout(name, parameter);
                let unknown = || failed(unit, format!("the layout of `{parameter}` is not known"));
                parameter.layout = Some(layout.ok_or_else(unknown)?);
            }
        }
    }

    let mut comments = format!("{FORMAT_COMMENT}\n");
    for kernel in &kernels {
        comments += &(Signature::comment(&kernel.name, &kernel.parameters) + "\n");
    }
    // What every launch would refuse is refused now.
    for entry in ptx_parser::Outline::of(ptx).kernels {
        let signature = entry
            .parameters
            .and_then(|slots| Signature::read(&comments, &entry.name, &slots));
        signature.map_err(|error| failed(unit, format!("`{}`: {}", entry.name, error.cause)))?;
    }
    Ok(comments)
}

fn failed(unit: &Unit, cause: String) -> Error {
    Error::Link {
        input: unit.label.clone(),
        stage: "signatures",
        cause,
    }
}
