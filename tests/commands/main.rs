//! End-to-end tests of the commands. They run on the simulator, or on whatever `WARPLAB_DEVICE`
//! names.
//!
//! To run them on a machine without cargo, copy this test program, `warplab` and
//! `mistakes` there, and set `WARPLAB_TEST_BINARIES` to their directory.

mod assign;
mod attention;
mod bench;
mod checking;
#[cfg(target_os = "linux")]
mod choosing_a_device;
mod cooperation;
#[cfg(target_os = "linux")]
mod doctor;
mod estimates;
mod expect;
mod gpt2;
mod grading;
mod grids;
mod help;
#[cfg(target_os = "linux")]
mod interruptions;
mod irregular;
mod julia;
#[cfg(unix)]
mod keeping_files;
mod learn;
mod lessons;
mod mistakes;
mod own_kernels;
mod profiling;
mod program;
mod projects;
mod real_data;
mod rows;
mod run;
mod rust_files;
mod scenes;
mod searches_and_steps;
mod stencils;
mod support;
mod tensor_cores;
mod tensor_estimates;
mod tensor_maps;
mod tiles;
mod trace;
mod unwritten;
mod usage;
mod why;
