//! Estimates how long a launch would take on a given card. `docs/estimates.md` explains the model.
//!
//! | module | finds |
//! |---|---|
//! | `code` | what each PTX instruction becomes on the card |
//! | `timeline` | how long a warp would take with the card to itself |
//! | `traffic` | what reaches each level of memory |
//! | `stopwatch` | all of these, for the blocks that it hears |
//! | `model` | each limit's time for the whole launch, and so the estimate |

mod code;
mod model;
mod stopwatch;
mod timeline;
mod traffic;
mod usage;

pub use code::guess_registers;
pub use model::Residence;
pub use stopwatch::Stopwatch;
