//! The judges and the solutions of the host-side exercises, so that cargo checks and lints them.
//!
//! `warplab learn` embeds the folders that `course.toml` lists, and does not use this crate.

#[path = "first_kernels/launch_shape"]
pub mod launch_shape {
    pub mod judge;
    pub mod solution;
}

#[path = "first_kernels/copies"]
pub mod copies {
    pub mod judge;
    pub mod solution;
}

#[path = "grids/grid_shape"]
pub mod grid_shape {
    pub mod judge;
    pub mod solution;
}

#[path = "grids/two_buffers"]
pub mod two_buffers {
    pub mod judge;
    pub mod solution;
}

#[path = "cooperation/dynamic_shared"]
pub mod dynamic_shared {
    pub mod judge;
    pub mod solution;
}

#[path = "performance/stream_wait"]
pub mod stream_wait {
    pub mod judge;
    pub mod solution;
}

#[path = "grids/star_cluster"]
pub mod star_cluster {
    pub mod judge;
    pub mod solution;
}

#[path = "cooperation/contrast"]
pub mod contrast {
    pub mod judge;
    pub mod solution;
}

#[path = "performance/palette"]
pub mod palette {
    pub mod judge;
    pub mod solution;
}

#[path = "irregular_work/replay"]
pub mod replay {
    pub mod judge;
    pub mod solution;
}
