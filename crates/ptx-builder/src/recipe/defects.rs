//! Nothing of `cuda_std` is refused: [`super::cuda_std`] repairs it.

pub fn check(_ptx: &str) -> Result<(), String> {
    Ok(())
}
