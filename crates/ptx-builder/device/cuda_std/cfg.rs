impl ComputeCapability {
    /// The architecture that the module was asked to target, or the newest here if that is newer.
    /// It is a constant, so a branch on it costs nothing.
    #[inline(always)]
    pub fn from_cuda_arch_env() -> Self {
        // This crate is compiled once for every target. LLVM answers the call when a module is linked.
        unsafe extern "C" {
            safe fn __nvvm_reflect(question: *const u8) -> u32;
        }
        const ARCHITECTURE: *const u8 = "__CUDA_ARCH\0".as_ptr();
        match __nvvm_reflect(ARCHITECTURE) {
            ..610 => Self::Compute60,
            ..620 => Self::Compute61,
            ..700 => Self::Compute62,
            ..720 => Self::Compute70,
            ..750 => Self::Compute72,
            ..800 => Self::Compute75,
            _ => Self::Compute80,
        }
    }
}
