//! Stops the build if the embedded PTX is older than the kernels' source.

fn main() {
    ptx_stamp::require_fresh("../kernels");
}
