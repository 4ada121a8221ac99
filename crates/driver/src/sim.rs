//! The simulator as a driver. No other module names it.
//!
//! The simulator is not linked yet, so choosing it is refused.

use cuda_api::{Status, for_each_function, status};

use crate::table::Table;

macro_rules! simulator_table {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {
        /// The simulator's functions.
        pub fn table() -> Table {
            Table {
                $($name: {
                    extern "C" fn call($(_: $type),*) -> Status {
                        status::NOT_SUPPORTED
                    }
                    call
                },)*
            }
        }
    };
}
for_each_function!(simulator_table);

pub fn take_explanation() -> Option<String> {
    None
}

/// Says why the simulator cannot be used, if it cannot.
pub fn check_settings() -> Result<(), String> {
    Err("this build has no simulator".to_owned())
}
