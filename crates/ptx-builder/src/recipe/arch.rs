//! The GPU architectures that PTX can target.

use std::fmt;
use std::str::FromStr;

use ptx_parser::Version;
use ptx_parser::isa::Age;

/// The oldest GPUs that a module runs on. Newer ones run it too, unless the name ends in `a`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Arch {
    /// Kepler.
    Sm35,
    /// Kepler's Tesla K80.
    Sm37,
    /// Maxwell.
    Sm50,
    /// Maxwell's second generation.
    Sm52,
    /// Maxwell in Jetson, the first with `f16` arithmetic.
    Sm53,
    /// Pascal, the first with atomic addition of `f64`.
    #[default]
    Sm60,
    /// Pascal's consumer cards.
    Sm61,
    /// Pascal in Jetson.
    Sm62,
    /// Volta.
    Sm70,
    /// Volta in Jetson.
    Sm72,
    /// Turing.
    Sm75,
    /// Ampere.
    Sm80,
    /// Ampere's consumer cards.
    Sm86,
    /// Ampere in Jetson.
    Sm87,
    /// Ada.
    Sm89,
    /// Hopper.
    Sm90,
    /// Hopper alone, with `wgmma`.
    Sm90a,
    /// Blackwell.
    Sm100,
    /// Compute capability 10.0 alone, with `tcgen05`.
    Sm100a,
    /// Blackwell Ultra.
    Sm103,
    /// Compute capability 10.3 alone.
    Sm103a,
    /// Blackwell in Jetson.
    Sm110,
    /// Compute capability 11.0 alone.
    Sm110a,
    /// Blackwell's consumer cards.
    Sm120,
    /// Compute capability 12.0 alone.
    Sm120a,
    /// Blackwell in DGX Spark.
    Sm121,
    /// Compute capability 12.1 alone.
    Sm121a,
}

/// Each architecture in order, with its name and LLVM's name for the first PTX version that has it.
/// None is below 7.1, which every driver that `cust` supports reads.
const TABLE: [(Arch, &str, &str); 27] = [
    (Arch::Sm35, "35", "+ptx71"),
    (Arch::Sm37, "37", "+ptx71"),
    (Arch::Sm50, "50", "+ptx71"),
    (Arch::Sm52, "52", "+ptx71"),
    (Arch::Sm53, "53", "+ptx71"),
    (Arch::Sm60, "60", "+ptx71"),
    (Arch::Sm61, "61", "+ptx71"),
    (Arch::Sm62, "62", "+ptx71"),
    (Arch::Sm70, "70", "+ptx71"),
    (Arch::Sm72, "72", "+ptx71"),
    (Arch::Sm75, "75", "+ptx71"),
    (Arch::Sm80, "80", "+ptx71"),
    (Arch::Sm86, "86", "+ptx71"),
    (Arch::Sm87, "87", "+ptx74"),
    (Arch::Sm89, "89", "+ptx78"),
    (Arch::Sm90, "90", "+ptx78"),
    (Arch::Sm90a, "90a", "+ptx80"),
    (Arch::Sm100, "100", "+ptx86"),
    (Arch::Sm100a, "100a", "+ptx86"),
    (Arch::Sm103, "103", "+ptx88"),
    (Arch::Sm103a, "103a", "+ptx88"),
    (Arch::Sm110, "110", "+ptx90"),
    (Arch::Sm110a, "110a", "+ptx90"),
    (Arch::Sm120, "120", "+ptx87"),
    (Arch::Sm120a, "120a", "+ptx87"),
    (Arch::Sm121, "121", "+ptx88"),
    (Arch::Sm121a, "121a", "+ptx88"),
];

impl Arch {
    /// Reads the note of `compute_capability!`, which keeps a suffix in the second byte of `minor`.
    pub(crate) fn from_capability(major: u32, minor: u32) -> Result<Self, String> {
        let suffix = char::from_u32(minor >> 8).filter(|&letter| letter != '\0');
        let minor = minor & 0xff;
        let named = |suffix: &str| Self::named(&format!("{major}{minor}{suffix}"));
        let arch = named(&String::from_iter(suffix)).filter(|_| minor < 10);
        arch.ok_or_else(|| {
            let suffix = suffix.map_or(String::new(), |letter| format!(", {letter}"));
            let known = TABLE.map(|(arch, ..)| {
                let (major, minor) = (arch.number() / 10, arch.number() % 10);
                let suffix = if arch.is_specific() { ", a" } else { "" };
                format!("({major}, {minor}{suffix})")
            });
            let known = known.join(", ");
            format!("compute capability ({major}, {minor}{suffix}) is not one of {known}")
        })
    }

    /// LLVM's name for the PTX version.
    pub(crate) fn ptx_version(self) -> &'static str {
        TABLE[self as usize].2
    }

    /// The same version, as PTX writes it.
    pub(crate) fn version(self) -> Version {
        let digits = self.ptx_version().trim_start_matches("+ptx");
        let number: u32 = digits.parse().expect("a version is a number");
        Version {
            major: number / 10,
            minor: number % 10,
        }
    }

    /// Whether it has the instructions of this age.
    pub(crate) fn has(self, age: &Age) -> bool {
        match age.only_on.is_empty() {
            true => self.number() >= age.target,
            false => self.is_specific() && age.only_on.contains(&self.number()),
        }
    }

    /// The values of `cfg(target_feature)` that hold for it.
    pub(crate) fn features(self) -> Vec<String> {
        let included = Self::all().filter(|&other| self.includes(other));
        included.map(Self::feature).collect()
    }

    /// The values of `cfg(target_feature)` that hold for some architecture.
    pub(crate) fn all_features() -> Vec<String> {
        Self::all().map(Self::feature).collect()
    }

    /// From the oldest to the newest.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        TABLE.into_iter().map(|(arch, ..)| arch)
    }

    /// Whether it has every instruction of `other`.
    pub(crate) fn includes(self, other: Self) -> bool {
        other == self || other < self && !other.is_specific()
    }

    /// Whether it has instructions that later architectures need not keep.
    pub(crate) fn is_specific(self) -> bool {
        self.name().ends_with('a')
    }

    /// The compute capability, times ten.
    pub(crate) fn number(self) -> u32 {
        let digits = self.name().trim_end_matches('a');
        digits.parse().expect("a name is a number and a suffix")
    }

    fn named(name: &str) -> Option<Self> {
        Self::all().find(|arch| arch.name() == name)
    }

    fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    fn feature(self) -> String {
        format!("compute_{}", self.name())
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "sm_{}", self.name())
    }
}

/// Reads `sm_70`, `compute_70` or `sm_90a`.
impl FromStr for Arch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.strip_prefix("sm_").or(text.strip_prefix("compute_"));
        name.and_then(Self::named).ok_or_else(|| {
            let known = TABLE.map(|(arch, ..)| arch.to_string()).join(", ");
            format!("the architecture `{text}` is not one of {known}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Arch;

    #[test]
    fn each_name_reads_back() {
        for arch in Arch::all() {
            assert_eq!(arch.to_string().parse(), Ok(arch));
            assert_eq!(arch.feature().parse(), Ok(arch));
            assert_eq!(format!("{arch:?}"), format!("Sm{}", arch.name()));
        }
        let refusal = "sm_71".parse::<Arch>().unwrap_err();
        assert!(refusal.contains("sm_70, sm_72"), "{refusal}");
    }

    #[test]
    fn a_suffix_holds_only_for_its_own_architecture() {
        assert_eq!(Arch::Sm37.features(), ["compute_35", "compute_37"]);
        let has = |arch: Arch, feature: &str| arch.features().contains(&feature.to_owned());
        assert!(has(Arch::Sm90a, "compute_90") && has(Arch::Sm90a, "compute_90a"));
        assert!(has(Arch::Sm100, "compute_90") && !has(Arch::Sm100, "compute_90a"));
        assert!(Arch::all_features().contains(&"compute_90a".to_owned()));
    }

    #[test]
    fn a_capability_has_one_minor_digit() {
        assert_eq!(Arch::from_capability(10, 0), Ok(Arch::Sm100));
        assert!(Arch::from_capability(1, 20).is_err());
    }
}
