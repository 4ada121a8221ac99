//! From Rust to PTX: rustc compiles a [`Unit`] to unoptimised bitcode, and the link step joins it
//! with the cached [`Library`], adapts it to the GPU, optimises it and emits it.

mod arch;
mod cuda_std;
mod defects;
mod finish;
mod layouts;
mod library;
mod link;
mod prologue;
mod rustc;
mod signatures;
mod tidy;
mod unit;

use ptx_stamp::{Record, Toolkit};

pub use arch::Arch;
use library::Library;
use rustc::Compiled;
pub use unit::Unit;

use crate::llvm::Llvm;
use crate::toolchain::Toolchain;
use crate::{Error, Result};

const TARGET: &str = "nvptx64-nvidia-cuda";

/// Flags for every crate that is compiled for the GPU.
const RUSTC_FLAGS: &[&str] = &[
    "-Copt-level=3",
    "-Cpanic=abort",
    "-Ccodegen-units=1",
    "-Ctarget-cpu=sm_60",
    // LLVM may optimise only once the link step has told it about barriers and address spaces.
    "-Cno-prepopulate-passes",
    // Each kernel needs a body of its own, even if it is the same as another's.
    "-Zmerge-functions=disabled",
    // This pass knows nothing of barriers, and would copy one into both arms of an `if`.
    "-Zmir-enable-passes=-JumpThreading",
    // Threads of a block each hold a `&mut` to the same shared memory. On a promise that they do
    // not, LLVM would move accesses across barriers.
    "-Zmutable-noalias=no",
];

/// Options for LLVM. All but the first bring its output closer to nvcc's.
const LLVM_OPTIONS: &[&str] = &[
    // These two drop the wrap of a narrow index that is sign-extended, so that an access that has
    // passed its bounds check lands elsewhere.
    "-opt-disable=slsr,separate-const-offset-from-gep",
    // Shared-memory addresses fit in one register.
    "-nvptx-short-ptr",
    // libdevice's `sqrtf` rounds correctly.
    "-nvvm-reflect-add=__CUDA_PREC_SQRT=1",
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
];

/// What the paths of all source files but the user's start with, in place of this machine's paths.
const LIBRARY_PATH: &str = "<library>";

/// A unit as the GPU's driver takes it, and the facts for the comments that it opens with.
pub struct Ptx {
    pub code: String,
    pub sources: Vec<Record>,
    pub signatures: String,
}

/// The tools, ready to compile any number of units, from any number of threads.
pub struct Recipe {
    toolchain: Toolchain,
    toolkit: Toolkit,
    llvm: &'static Llvm,
}

impl Recipe {
    pub fn new(toolkit: Toolkit) -> Result<Self> {
        let toolchain = Toolchain::find()?;
        let llvm = Llvm::load(&toolchain.llvm()?, LLVM_OPTIONS).map_err(Error::Toolchain)?;
        Ok(Self {
            toolchain,
            toolkit,
            llvm,
        })
    }

    /// Fills the cache for `units`, so that a missing tool is met once and not by each of them.
    pub fn prepare<'u>(&self, mut units: impl Iterator<Item = &'u Unit>) -> Result<()> {
        units.try_for_each(|unit| Library::get(self, unit.uses_nalgebra).map(drop))
    }

    /// Compiles `unit` for `arch`, or for a newer architecture if the unit asks for one.
    pub fn make_ptx(&self, unit: &Unit, arch: Arch) -> Result<Ptx> {
        let library = Library::get(self, unit.uses_nalgebra)?;
        eprintln!("   Compiling {}", unit.label);
        let Compiled { bitcode, sources } = rustc::compile(&self.toolchain, &library, unit)?;
        let linked = link::link(self.llvm, unit, &bitcode, &library.bitcode()?, arch)?;
        let ptx = finish::finish(linked.ptx).map_err(|diagnostics| Error::Compile {
            input: unit.label.clone(),
            diagnostics,
        })?;
        let types = || rustc::describe_types(&self.toolchain, &library, unit);
        Ok(Ptx {
            signatures: signatures::comments(unit, linked.kernels, &ptx, types)?,
            code: ptx,
            sources,
        })
    }

    /// Runs clippy on `unit`.
    pub fn lint(&self, unit: &Unit) -> Result<()> {
        rustc::lint(
            &self.toolchain,
            &Library::get(self, unit.uses_nalgebra)?,
            unit,
        )
    }

    /// Runs clippy on the extension crate, much of which exists only on the GPU.
    pub fn lint_extension(&self) -> Result<()> {
        self.lint(&Unit::extension(&self.toolkit))
    }
}
