//! What the assembler has said of some modules, kept as text so that nobody need ask it again.

use std::cell::LazyCell;
use std::hash::Hasher;

use fnv::FnvHasher;

use crate::ptxas::{Needs, Ptxas};

const HEADING: &str = "# warplab registers 1: the module's code, architecture, kernel, registers, spilled bytes, local bytes";

/// A row ends with a `PLACE:COUNT` for each line that spills. Places count only the lines of code.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Record<'a>(pub &'a str);

/// The lines that the assembler goes by, with their numbers. A changed comment or line number
/// changes none, and so outdates nothing.
fn code(ptx: &str) -> impl Iterator<Item = (u32, &str)> {
    let is_note = |line: &str| {
        ["//", ".loc", ".file"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    let lines = (1..).zip(ptx.lines().map(str::trim));
    lines.filter(move |(_, line)| !line.is_empty() && !is_note(line))
}

fn fingerprint(ptx: &str) -> String {
    let mut hasher = FnvHasher::default();
    code(ptx).for_each(|(_, line)| hasher.write(line.as_bytes()));
    format!("{:016x}", hasher.finish())
}

impl Record<'_> {
    pub fn needs(self, ptx: &str, architecture: u32, kernel: &str) -> Option<Needs> {
        let lines = self.0.strip_prefix(HEADING)?.lines();
        let start = format!("{} sm_{architecture} {kernel} ", fingerprint(ptx));
        let mut words = lines
            .filter_map(|line| line.strip_prefix(&start))
            .next()?
            .split(' ');
        let mut next = || words.next()?.parse().ok();
        let code = LazyCell::new(|| Vec::from_iter(code(ptx)));
        let spill = |word: &str| {
            let (place, count) = word.split_once(':')?;
            Some((
                code.get(place.parse::<usize>().ok()?)?.0,
                count.parse().ok()?,
            ))
        };
        Some(Needs {
            registers: next()?,
            spill_bytes: next()?,
            local_bytes: next()?,
            spills: words.map(spill).collect::<Option<_>>()?,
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
            let hash = fingerprint(ptx);
            if self.knows(ptx) {
                text.extend(
                    self.0
                        .lines()
                        .filter(|it| it.starts_with(&hash))
                        .flat_map(|it| [it, "\n"]),
                );
                continue;
            }
            for (kernel, needs) in ptxas()?.needs(ptx, architecture, None)? {
                let Needs {
                    registers,
                    spill_bytes,
                    local_bytes,
                    spills,
                } = needs;
                text += &format!(
                    "{hash} sm_{architecture} {kernel} {registers} {spill_bytes} {local_bytes}"
                );
                for (line, count) in spills {
                    let place = code(ptx).take_while(|(number, _)| *number < line).count();
                    text += &format!(" {place}:{count}");
                }
                text += "\n";
            }
        }
        Ok(text)
    }
}
