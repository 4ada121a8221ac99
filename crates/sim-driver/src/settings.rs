//! What can be adjusted about the simulated machine.

use std::ops::RangeInclusive;
use std::sync::OnceLock;
use std::{env, fmt};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    /// How many devices to present (`WARPLAB_SIM_DEVICES`).
    pub devices: u32,
    /// The memory of each (`WARPLAB_SIM_MEMORY`, in MiB).
    pub memory_bytes: u64,
    /// The warp instructions that may pass without a block finishing (`WARPLAB_SIM_STEPS`).
    pub step_budget: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            devices: 1,
            memory_bytes: 2 << 30,
            step_budget: 200_000_000,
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
    /// The defaults, with whatever the environment changes.
    pub fn from_env() -> Result<Self, SettingsError> {
        let default = Self::default();
        Ok(Self {
            devices: count("WARPLAB_SIM_DEVICES", "devices", 1..=16)?
                .map_or(default.devices, |devices| devices as u32),
            memory_bytes: count("WARPLAB_SIM_MEMORY", "MiB", 1..=1 << 20)?
                .map_or(default.memory_bytes, |mib| mib << 20),
            step_budget: count("WARPLAB_SIM_STEPS", "steps", 1..=10_u64.pow(15))?
                .unwrap_or(default.step_budget),
        })
    }
}

/// A whole number, which may be written `10000000`, `10_000_000` or `1e7`.
fn count(
    variable: &str,
    unit: &str,
    range: RangeInclusive<u64>,
) -> Result<Option<u64>, SettingsError> {
    let text = env::var_os(variable).unwrap_or_default();
    let text = text.to_string_lossy();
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

static CONFIGURED: OnceLock<Settings> = OnceLock::new();

/// Chooses the settings in place of the environment. Only a first call before `cuInit` counts.
pub fn configure(settings: Settings) {
    CONFIGURED.get_or_init(|| settings);
}

pub(crate) fn current() -> Result<Settings, SettingsError> {
    CONFIGURED
        .get()
        .cloned()
        .map_or_else(Settings::from_env, Ok)
}
