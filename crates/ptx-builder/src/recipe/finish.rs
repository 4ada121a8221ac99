//! The last steps, which work on the text of the PTX.

use super::{arch, defects, prologue, tidy};

/// Makes LLVM's output ready for the driver, or says as a compiler would why it cannot be.
pub fn finish(ptx: String) -> Result<String, String> {
    let ptx = tidy::tidy(&arch::raise_for_assembly(ptx));
    let ptx = prologue::read_size_first(&ptx);
    defects::check(&ptx)?;
    Ok(ptx)
}
