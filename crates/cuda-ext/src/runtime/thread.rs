//! The `__nvvm_*` functions that `cuda_std::thread` is written on.

/// Defines each symbol as a call of an LLVM intrinsic.
macro_rules! forward {
    ($($symbol:ident() -> $result:ty = $intrinsic:literal;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol() -> $result {
            unsafe extern "C" {
                #[link_name = $intrinsic]
                safe fn intrinsic() -> $result;
            }
            intrinsic()
        }
    )*};
}

forward! {
    __nvvm_thread_idx_x() -> u32 = "llvm.nvvm.read.ptx.sreg.tid.x";
    __nvvm_thread_idx_y() -> u32 = "llvm.nvvm.read.ptx.sreg.tid.y";
    __nvvm_thread_idx_z() -> u32 = "llvm.nvvm.read.ptx.sreg.tid.z";
    __nvvm_block_idx_x() -> u32 = "llvm.nvvm.read.ptx.sreg.ctaid.x";
    __nvvm_block_idx_y() -> u32 = "llvm.nvvm.read.ptx.sreg.ctaid.y";
    __nvvm_block_idx_z() -> u32 = "llvm.nvvm.read.ptx.sreg.ctaid.z";
    __nvvm_block_dim_x() -> u32 = "llvm.nvvm.read.ptx.sreg.ntid.x";
    __nvvm_block_dim_y() -> u32 = "llvm.nvvm.read.ptx.sreg.ntid.y";
    __nvvm_block_dim_z() -> u32 = "llvm.nvvm.read.ptx.sreg.ntid.z";
    __nvvm_grid_dim_x() -> u32 = "llvm.nvvm.read.ptx.sreg.nctaid.x";
    __nvvm_grid_dim_y() -> u32 = "llvm.nvvm.read.ptx.sreg.nctaid.y";
    __nvvm_grid_dim_z() -> u32 = "llvm.nvvm.read.ptx.sreg.nctaid.z";
    __nvvm_warp_size() -> u32 = "llvm.nvvm.read.ptx.sreg.warpsize";
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __nvvm_block_barrier() {
    // SAFETY: the kernel that calls `sync_threads` answers for every thread reaching it.
    unsafe { core::arch::nvptx::_syncthreads() }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __nvvm_device_fence() {
    crate::atomic::device_fence();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __nvvm_system_fence() {
    crate::atomic::system_fence();
}
