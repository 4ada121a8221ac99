//! Settles, once for the process, which driver takes the calls.

use std::env;
use std::fmt::{self, Display};
use std::sync::OnceLock;

use cuda_api::c_int;
use cuda_api::process::tell;

use crate::table::Table;
use crate::{Choice, ChoiceError, failure, nvidia, sim};

/// The environment variable that holds a [`Choice`].
pub const DEVICE_VARIABLE: &str = "WARPLAB_DEVICE";

/// Which driver is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Gpu,
    Sim,
}

/// The driver in use, and why.
pub struct Selection {
    kind: Kind,
    reason: String,
    pub(crate) table: Table,
    /// The chosen card. It trades places with card 0, which is the one that programs ask for.
    pub(crate) first_card: c_int,
}

/// Why a [`Choice`] could not be met.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SelectError {
    /// A GPU was demanded and there is no usable one.
    #[error("cannot use a GPU: {0}. The simulator (device `sim`) needs none.")]
    NoGpu(String),
    /// An environment variable holds something unusable.
    #[error("{0}")]
    Setting(String),
}

static SELECTION: OnceLock<Result<Selection, SelectError>> = OnceLock::new();

/// Chooses the driver. Only the first choice in a process counts, and any driver call makes one.
pub fn select(choice: Choice) -> Result<&'static Selection, SelectError> {
    SELECTION
        .get_or_init(|| Selection::new(choice))
        .as_ref()
        .map_err(Clone::clone)
}

/// The driver in use. If the program has not chosen, the environment does.
pub(crate) fn current() -> &'static Result<Selection, SelectError> {
    SELECTION.get_or_init(|| {
        let selection = choice_in_environment().and_then(Selection::new);
        match &selection {
            Ok(selection) => tell(selection),
            Err(error) => tell(error),
        }
        // A program that leaves the choice to us may know nothing of `take_failure` either.
        failure::tell_at_exit();
        selection
    })
}

fn choice_in_environment() -> Result<Choice, SelectError> {
    let text = env::var_os(DEVICE_VARIABLE).unwrap_or_default();
    let invalid = |error: ChoiceError| SelectError::Setting(format!("{DEVICE_VARIABLE}: {error}"));
    text.to_string_lossy().parse().map_err(invalid)
}

impl Selection {
    /// Whether this is a GPU or the simulator.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    fn new(choice: Choice) -> Result<Self, SelectError> {
        match choice {
            Choice::Sim => Self::simulator("as asked".to_owned()),
            Choice::Gpu(number) => Self::gpu(number, "as asked").map_err(SelectError::NoGpu),
            Choice::Auto => Self::gpu(None, "the first usable one")
                .or_else(|obstacle| Self::simulator(format!("because {obstacle}"))),
        }
    }

    fn gpu(number: Option<u32>, reason: &str) -> Result<Self, String> {
        let (table, first_card) = nvidia::open(number)?;
        Ok(Self {
            kind: Kind::Gpu,
            reason: reason.to_owned(),
            table,
            first_card,
        })
    }

    fn simulator(reason: String) -> Result<Self, SelectError> {
        sim::check_settings().map_err(SelectError::Setting)?;
        Ok(Self {
            kind: Kind::Sim,
            reason,
            table: sim::table(),
            first_card: 0,
        })
    }
}

impl Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Gpu => write!(
                formatter,
                "running on GPU {}, {}",
                self.first_card, self.reason
            ),
            Kind::Sim => write!(formatter, "running on the simulator, {}", self.reason),
        }
    }
}
