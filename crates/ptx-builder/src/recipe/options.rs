//! The choices that shape the PTX. They are `CudaBuilder`'s, with its names.

use super::Arch;

/// Options for LLVM. All but the first bring its output closer to nvcc's.
const LLVM_OPTIONS: &[&str] = &[
    // These two drop the wrap of a narrow index that is sign-extended, so that an access that has
    // passed its bounds check lands elsewhere.
    "-opt-disable=slsr,separate-const-offset-from-gep",
    // Shared-memory addresses fit in one register.
    "-nvptx-short-ptr",
    // There is no library to call for conversions between floats and 128-bit integers.
    "-expand-fp-convert-bits=64",
    // A loop over a tile must be unrolled whole, or its arrays cannot live in registers.
    "-unroll-threshold=4000",
    "-unroll-full-max-count=64",
    // Other loops are unrolled four times at most, if that makes no more than 200 instructions.
    "-unroll-max-count=4",
    "-unroll-partial-threshold=200",
    // Threading a jump may copy no instruction. More would tangle the branches, and ptxas would lose
    // track of where a warp's threads meet again.
    "-jump-threading-threshold=0",
    // These change no instruction. LLVM would carry a variable's place on to later blocks even when
    // its register has been overwritten, so the builder does that itself.
    "-livedebugvalues-input-bb-limit=0",
    "-livedebugvalues-input-dbg-value-limit=0",
    // A module that is printed and read again must give the same code.
    "-preserve-ll-uselistorder",
];

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub arch: Arch,
    /// `nvvm_opts`.
    pub optimise: bool,
    pub ftz: bool,
    pub fast_sqrt: bool,
    pub fast_div: bool,
    pub fma_contraction: bool,
    pub override_libm: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            arch: Arch::default(),
            optimise: true,
            ftz: false,
            fast_sqrt: false,
            fast_div: false,
            fma_contraction: true,
            override_libm: true,
        }
    }
}

impl Options {
    /// LLVM takes these once for the whole process.
    pub fn for_llvm(self) -> Vec<&'static str> {
        let mut options = LLVM_OPTIONS.to_vec();
        if self.fast_sqrt {
            options.push("-nvptx-prec-sqrtf32=0");
        } else {
            // libdevice's `sqrtf` asks whether to round correctly.
            options.push("-nvvm-reflect-add=__CUDA_PREC_SQRT=1");
        }
        if self.ftz {
            options.push("-nvvm-reflect-add=__CUDA_FTZ=1");
        }
        if self.fast_div {
            options.push("-nvptx-prec-divf32=1");
        }
        options
    }
}
