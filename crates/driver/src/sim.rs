//! The simulator as a driver. No other module names it.

use std::env;

use cuda_api::{Status, for_each_function};
use sim_driver::Settings;

use crate::table::Table;

pub use sim_driver::{Observation, observe, take_explanation, take_reports};

macro_rules! simulator_table {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {
        /// The simulator's functions.
        pub fn table() -> Table {
            Table {
                $($name: {
                    unsafe extern "C" fn call($($parameter: $type),*) -> Status {
                        // SAFETY: the caller meets the driver API's obligations for this function.
                        unsafe { sim_driver::api::$name($($parameter),*) }
                    }
                    call
                },)*
            }
        }
    };
}
for_each_function!(simulator_table);

/// Says what is wrong with the simulator's environment variables, if anything is.
pub fn check_settings() -> Result<(), String> {
    Settings::from_env()
        .map(drop)
        .map_err(|error| error.to_string())
}

/// Has the simulator present `count` devices, unless `WARPLAB_SIM_DEVICES` says how many. This
/// counts only before the first driver call, and means nothing to a GPU.
pub fn simulate_devices(count: u32) {
    if env::var_os("WARPLAB_SIM_DEVICES").is_none_or(|value| value.is_empty())
        && let Ok(settings) = Settings::from_env()
    {
        sim_driver::configure(Settings {
            devices: count,
            ..settings
        });
    }
}
