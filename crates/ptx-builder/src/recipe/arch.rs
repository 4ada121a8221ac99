//! The GPU architectures that PTX can target.

use std::fmt;

/// The oldest GPUs that a module runs on. Newer ones run it too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Arch {
    /// Pascal, the first with atomic addition of `f64`.
    #[default]
    Sm60 = 60,
    /// Volta.
    Sm70 = 70,
    /// Turing.
    Sm75 = 75,
    /// Ampere.
    Sm80 = 80,
    /// Ampere's consumer cards.
    Sm86 = 86,
    /// Ada.
    Sm89 = 89,
    /// Hopper.
    Sm90 = 90,
}

impl Arch {
    const ALL: [Self; 7] = [
        Self::Sm60,
        Self::Sm70,
        Self::Sm75,
        Self::Sm80,
        Self::Sm86,
        Self::Sm89,
        Self::Sm90,
    ];

    pub(crate) fn from_capability(major: u32, minor: u32) -> Result<Self, String> {
        let capability = |arch: Self| (arch as u32 / 10, arch as u32 % 10);
        Self::ALL
            .into_iter()
            .find(|&arch| capability(arch) == (major, minor))
            .ok_or_else(|| {
                let known = Self::ALL
                    .map(|arch| format!("{:?}", capability(arch)))
                    .join(", ");
                format!("compute capability ({major}, {minor}) is not one of {known}")
            })
    }

    /// LLVM's name for the PTX version. Every driver that `cust` supports reads 7.1.
    pub(crate) fn ptx_version(self) -> &'static str {
        if self <= Self::Sm86 {
            "+ptx71"
        } else {
            "+ptx78"
        }
    }
}

/// Raises a module's target to the oldest architecture that has all of its instructions.
///
/// LLVM does not read inline assembly, so the first to object would otherwise be the driver.
pub fn raise_for_assembly(ptx: String) -> String {
    const FIRST_IN: [(&str, Arch); 9] = [
        (".relaxed", Arch::Sm70),
        (".acquire", Arch::Sm70),
        (".release", Arch::Sm70),
        (".acq_rel", Arch::Sm70),
        ("fence.sc", Arch::Sm70),
        ("match.a", Arch::Sm70),
        ("nanosleep.", Arch::Sm70),
        ("redux.sync", Arch::Sm80),
        ("cp.async", Arch::Sm80),
    ];
    let needed = ptx
        .lines()
        .filter_map(|line| line.split_whitespace().next())
        .flat_map(|opcode| FIRST_IN.iter().filter(|(part, _)| opcode.contains(*part)))
        .map(|&(_, arch)| arch)
        .max()
        .unwrap_or_default();
    let target = |arch: Arch| format!(".target {arch}");
    let older = Arch::ALL.into_iter().filter(|&arch| arch < needed);
    older.fold(ptx, |ptx, arch| {
        ptx.replacen(&target(arch), &target(needed), 1)
    })
}

impl fmt::Display for Arch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "sm_{}", *self as u32)
    }
}
