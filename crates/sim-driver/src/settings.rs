//! What can be adjusted about the simulated machine.

use std::ffi::OsString;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use simulator::{Card, Observer, observers};

pub const DEVICES_VARIABLE: &str = "WARPLAB_SIM_DEVICES";

/// Which observers to attach to each launch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Observation {
    pub check: bool,
    pub profile: bool,
}

impl Observation {
    pub(crate) fn observers(self) -> Vec<Box<dyn Observer>> {
        let profiler = self.profile.then(observers::profiler);
        let checker = self.check.then(observers::checker);
        profiler.into_iter().chain(checker).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    /// How many devices to present (`WARPLAB_SIM_DEVICES`).
    pub devices: u32,
    /// The memory of each (`WARPLAB_SIM_MEMORY`, in MiB).
    pub memory_bytes: u64,
    pub card: Card,
    /// Among them the budget of steps (`WARPLAB_SIM_STEPS`).
    pub simulator: simulator::Settings,
    /// `WARPLAB_CHECK` and `WARPLAB_PROFILE`.
    pub observation: Observation,
    /// Where to append a line for each observed launch (`WARPLAB_REPORT`).
    pub report_file: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            devices: 1,
            memory_bytes: 2 << 30,
            card: Card::default(),
            simulator: simulator::Settings::default(),
            observation: Observation::default(),
            report_file: None,
        }
    }
}

/// An environment variable that holds something other than what it should.
#[derive(Debug, Clone)]
pub struct SettingsError(String);

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SettingsError {}

impl Settings {
    /// The defaults, with whatever is changed by the variables that `lookup` knows.
    pub fn from_variables(
        lookup: impl Fn(&str) -> Option<OsString>,
    ) -> Result<Self, SettingsError> {
        let default = Self::default();
        let value = |variable: &str| lookup(variable).filter(|value| !value.is_empty());
        let is_on = |variable: &str| value(variable).is_some_and(|value| value != "0");
        let count = |variable: &str, unit: &str, range| {
            count(
                variable,
                &value(variable).unwrap_or_default().to_string_lossy(),
                unit,
                range,
            )
        };
        Ok(Self {
            devices: count(DEVICES_VARIABLE, "devices", 1..=16)?
                .map_or(default.devices, |devices| devices as u32),
            memory_bytes: count("WARPLAB_SIM_MEMORY", "MiB", 1..=1 << 20)?
                .map_or(default.memory_bytes, |mib| mib << 20),
            card: default.card,
            simulator: simulator::Settings {
                steps: count("WARPLAB_SIM_STEPS", "steps", 1..=10_u64.pow(15))?
                    .unwrap_or(default.simulator.steps),
                ..default.simulator
            },
            observation: Observation {
                check: is_on("WARPLAB_CHECK"),
                profile: is_on("WARPLAB_PROFILE"),
            },
            report_file: value("WARPLAB_REPORT").map(PathBuf::from),
        })
    }
}

/// A whole number, which may be written `10000000`, `10_000_000` or `1e7`.
fn count(
    variable: &str,
    text: &str,
    unit: &str,
    range: RangeInclusive<u64>,
) -> Result<Option<u64>, SettingsError> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    match text.trim().replace('_', "").parse::<f64>() {
        Ok(number) if number.fract() == 0.0 && range.contains(&(number as u64)) => {
            Ok(Some(number as u64))
        }
        _ => Err(SettingsError(format!(
            "{variable} is `{text}`; it must be a whole number of {unit} from {} to {}",
            range.start(),
            range.end()
        ))),
    }
}
