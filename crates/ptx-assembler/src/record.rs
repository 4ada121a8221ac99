//! What the assembler has said of some modules, kept as text so that nobody need ask it again.

use std::hash::Hasher;

use fnv::FnvHasher;

use crate::ptxas::{Needs, Ptxas};

const HEADING: &str = "# warplab registers 1: the module's code, architecture, kernel, registers, spilled bytes, local bytes";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Record<'a>(pub &'a str);

/// A hash of all that the assembler goes by, so that a changed comment or line number outdates nothing.
fn fingerprint(ptx: &str) -> String {
    let mut hasher = FnvHasher::default();
    for line in ptx.lines().map(str::trim) {
        if !["//", ".loc", ".file"]
            .iter()
            .any(|start| line.starts_with(start))
        {
            hasher.write(line.as_bytes());
        }
    }
    format!("{:016x}", hasher.finish())
}

impl Record<'_> {
    pub fn needs(self, ptx: &str, architecture: u32, kernel: &str) -> Option<Needs> {
        let lines = self.0.strip_prefix(HEADING)?.lines();
        let start = format!("{} sm_{architecture} {kernel} ", fingerprint(ptx));
        let mut numbers = lines
            .filter_map(|line| line.strip_prefix(&start))
            .next()?
            .split(' ');
        let mut next = || numbers.next()?.parse().ok();
        Some(Needs {
            registers: next()?,
            spill_bytes: next()?,
            local_bytes: next()?,
        })
    }

    pub fn knows(self, ptx: &str) -> bool {
        self.0.contains(&fingerprint(ptx))
    }

    /// The record of these modules. `ptxas` is asked only for those that this one does not know.
    pub fn renewed(
        self,
        modules: &[String],
        architecture: u32,
        ptxas: impl Fn() -> Result<Ptxas, String>,
    ) -> Result<String, String> {
        let mut text = format!("{HEADING}\n");
        for ptx in modules {
            let code = fingerprint(ptx);
            if self.knows(ptx) {
                text.extend(
                    self.0
                        .lines()
                        .filter(|it| it.starts_with(&code))
                        .flat_map(|it| [it, "\n"]),
                );
                continue;
            }
            for (kernel, needs) in ptxas()?.needs(ptx, architecture, None)? {
                let Needs {
                    registers,
                    spill_bytes,
                    local_bytes,
                } = needs;
                text += &format!(
                    "{code} sm_{architecture} {kernel} {registers} {spill_bytes} {local_bytes}\n"
                );
            }
        }
        Ok(text)
    }
}
