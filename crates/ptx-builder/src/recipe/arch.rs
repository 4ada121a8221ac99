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

/// Raises a Pascal module's target to Volta if its inline assembly orders memory accesses.
///
/// `cuda_std`'s atomics do, which their users cannot be expected to know. LLVM does not read inline
/// assembly, so the first to object would be the driver.
pub fn raise_for_assembly(ptx: String) -> String {
    const FROM_VOLTA: [&str; 5] = [".relaxed", ".acquire", ".release", ".acq_rel", "fence.sc"];
    let mut opcodes = ptx
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    if opcodes.any(|opcode| FROM_VOLTA.iter().any(|part| opcode.contains(part))) {
        let target = |arch: Arch| format!(".target {arch}");
        ptx.replacen(&target(Arch::Sm60), &target(Arch::Sm70), 1)
    } else {
        ptx
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "sm_{}", *self as u32)
    }
}
