//! Writes the comments that say what each kernel takes.

use ptx_parser::signature::{FORMAT_COMMENT, Signature};

use super::debug_info::DebugInfo;
use super::link::{Job, Kernel};
use crate::{Error, Result};

pub fn comments<D: AsRef<[DebugInfo]>>(
    job: &Job,
    mut kernels: Vec<Kernel>,
    ptx: &str,
    types: impl FnOnce() -> Result<D>,
) -> Result<String> {
    let failed = |cause| Error::in_stage(job.label, "signatures")(cause);
    let mut parameters = kernels.iter().flat_map(|kernel| &kernel.parameters);
    if parameters.any(|parameter| parameter.layout.is_none()) {
        let types = types()?;
        for Kernel {
            name, parameters, ..
        } in &mut kernels
        {
            for parameter in parameters.iter_mut().filter(|each| each.layout.is_none()) {
                let layout = (types.as_ref().iter()).find_map(|one| one.layout(name, parameter));
                let unknown = || failed(format!("the layout of `{parameter}` is not known"));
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
        signature.map_err(|error| failed(format!("`{}`: {}", entry.name, error.cause)))?;
    }
    Ok(comments)
}
