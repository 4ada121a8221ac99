//! The simulator as a stand-alone `libcuda.so.1`. It never forwards to another driver.

use std::io::Write;

use cuda_api::Status;

/// A program written for NVIDIA's driver sees only a status, so the reason goes to stderr.
fn explained(status: Status) -> Status {
    if let Some(explanation) = sim_driver::take_explanation() {
        // With stderr closed there is nobody to tell.
        let _ = writeln!(std::io::stderr(), "warplab: {explanation}");
    }
    status
}

macro_rules! export {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        /// # Safety
        /// The arguments are what NVIDIA's driver API reference asks for.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($parameter: $type),*) -> Status {
            // SAFETY: the caller's promise.
            explained(unsafe { sim_driver::api::$name($($parameter),*) })
        }
    )*};
}
cuda_api::for_each_function!(export);
