//! The course: each lesson's options, inputs, verification, timing and closing words. Its kernels
//! and its host code have the same name, under `kernels/src` and in [`lessons`](crate::lessons).

mod add_numbers;
mod attention;
mod banks;
mod bfs;
mod blur;
mod coalescing;
mod compact;
mod crowd;
mod devices;
mod divergence;
mod dot;
mod fast_math;
mod fft;
mod gpt2;
mod graphs;
mod heat;
mod hello;
mod histogram;
mod indexing;
mod integral;
mod julia;
mod layer_norm;
mod matmul;
mod matrix_add;
mod multi_device;
mod occupancy;
mod raytrace;
mod reduce;
mod scan;
mod softmax;
mod sort;
mod spmv;
mod square;
mod tensor_cores;
mod transfers;
mod transpose;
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
            Entry::of::<square::Square>(),
        ],
    },
    Chapter {
        title: "Grids",
        lessons: &[
            Entry::of::<indexing::Indexing>(),
            Entry::of::<matrix_add::MatrixAdd>(),
            Entry::of::<julia::Julia>(),
            Entry::of::<integral::Integral>(),
        ],
    },
    Chapter {
        title: "Cooperation",
        lessons: &[
            Entry::of::<reduce::Reduce>(),
            Entry::of::<dot::Dot>(),
            Entry::of::<scan::Scan>(),
            Entry::of::<histogram::Histogram>(),
            Entry::of::<matmul::Matmul>(),
        ],
    },
    Chapter {
        title: "Memory",
        lessons: &[
            Entry::of::<coalescing::Coalescing>(),
            Entry::of::<banks::Banks>(),
            Entry::of::<transpose::Transpose>(),
            Entry::of::<raytrace::Raytrace>(),
            Entry::of::<heat::Heat>(),
            Entry::of::<blur::Blur>(),
            Entry::of::<crowd::Crowd>(),
        ],
    },
    Chapter {
        title: "Performance",
        lessons: &[
            Entry::of::<divergence::Divergence>(),
            Entry::of::<occupancy::Occupancy>(),
            Entry::of::<fast_math::FastMath>(),
            Entry::of::<transfers::Transfers>(),
            Entry::of::<multi_device::MultiDevice>(),
        ],
    },
    Chapter {
        title: "Language models",
        lessons: &[
            Entry::of::<softmax::Softmax>(),
            Entry::of::<layer_norm::LayerNorm>(),
            Entry::of::<tensor_cores::TensorCores>(),
            Entry::of::<attention::Attention>(),
            Entry::of::<gpt2::Gpt2>(),
        ],
    },
    Chapter {
        title: "Irregular work",
        lessons: &[
            Entry::of::<compact::Compact>(),
            Entry::of::<sort::Sort>(),
            Entry::of::<spmv::Spmv>(),
            Entry::of::<bfs::Bfs>(),
            Entry::of::<fft::Fft>(),
            Entry::of::<graphs::Graphs>(),
        ],
    },
];
