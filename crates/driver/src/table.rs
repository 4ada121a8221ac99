//! One driver's functions, as a table of pointers.

use cuda_api::{Status, for_each_function, status};
use libloading::Library;

macro_rules! table {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {
        /// Every driver function. Each has the obligations that NVIDIA documents for it.
        #[allow(non_snake_case)]
        pub struct Table {
            $(pub $name: unsafe extern "C" fn($($type),*) -> Status,)*
        }

        impl Table {
            /// The functions of a driver library. Those it is too old to have return an error.
            ///
            /// # Safety
            ///
            /// `library` must implement the CUDA driver API.
            pub unsafe fn of_library(library: &'static Library) -> Self {
                Self {
                    $($name: {
                        extern "C" fn absent($(_: $type),*) -> Status {
                            status::NOT_SUPPORTED
                        }
                        // SAFETY: in a CUDA driver, the symbol of this name has this signature.
                        match unsafe { library.get(stringify!($name).as_bytes()) } {
                            Ok(symbol) => *symbol,
                            Err(_) => absent,
                        }
                    },)*
                }
            }
        }
    };
}
for_each_function!(table);
