//! The device that a user asks for.

use std::str::FromStr;

/// Where kernels should run: `auto`, `sim`, `gpu` or `gpu:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// A usable GPU if there is one, else the simulator.
    #[default]
    Auto,
    /// The simulator.
    Sim,
    /// The GPU with this number, or else the first usable one. Never the simulator.
    Gpu(Option<u32>),
}

/// Text that names no [`Choice`].
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a device: use auto, sim, gpu or gpu:N")]
pub struct ChoiceError(String);

impl FromStr for Choice {
    type Err = ChoiceError;

    fn from_str(text: &str) -> Result<Self, ChoiceError> {
        match text.trim().to_ascii_lowercase().as_str() {
            // An empty variable is how shells and CI files say "not set".
            "auto" | "" => Ok(Self::Auto),
            "sim" => Ok(Self::Sim),
            "gpu" => Ok(Self::Gpu(None)),
            other => other
                .strip_prefix("gpu:")
                .and_then(|number| number.parse().ok())
                .map(|number| Self::Gpu(Some(number)))
                .ok_or_else(|| ChoiceError(text.to_owned())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Choice;

    #[test]
    fn reads_each_form() {
        assert_eq!("".parse().ok(), Some(Choice::Auto));
        assert_eq!(" SIM\r".parse().ok(), Some(Choice::Sim));
        assert_eq!("gpu".parse().ok(), Some(Choice::Gpu(None)));
        assert_eq!("gpu:2".parse().ok(), Some(Choice::Gpu(Some(2))));
        for wrong in ["cpu", "gpu:", "gpu:-1", "sim:0"] {
            assert!(wrong.parse::<Choice>().is_err(), "{wrong}");
        }
    }
}
