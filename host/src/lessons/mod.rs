//! The course. Each lesson is a file here, with its kernels in the file of the same name under
//! `kernels/src`.

mod add_numbers;
mod devices;
mod divergence;
mod fast_math;
mod hello;
mod julia;
mod occupancy;
mod vector_add;

use crate::{Chapter, Entry};

/// Every lesson, in teaching order.
pub const COURSE: &[Chapter] = &[
    Chapter {
        title: "First kernels",
        lessons: &[
            Entry::of::<hello::Hello>(),
            Entry::of::<devices::Devices>(),
            Entry::of::<add_numbers::AddNumbers>(),
            Entry::of::<vector_add::VectorAdd>(),
        ],
    },
    Chapter {
        title: "Grids",
        lessons: &[
            // grids
            Entry::of::<julia::Julia>(),
        ],
    },
    Chapter {
        title: "Cooperation",
        lessons: &[
            // cooperation: entries
            // end
        ],
    },
    Chapter {
        title: "Memory",
        lessons: &[
            // memory: entries
            // end
        ],
    },
    Chapter {
        title: "Performance",
        lessons: &[
            // performance: entries
            Entry::of::<divergence::Divergence>(),
            Entry::of::<occupancy::Occupancy>(),
            Entry::of::<fast_math::FastMath>(),
            // end
        ],
    },
];
