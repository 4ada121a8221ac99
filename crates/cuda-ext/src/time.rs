//! Time, as a thread sees it.

/// The cycle counter of this thread's multiprocessor: CUDA C's `clock64`. Only the difference
/// between two readings by one thread means anything.
#[inline(always)]
pub fn clock() -> u64 {
    let cycles: u64;
    // SAFETY: it reads a register that always exists.
    unsafe { ptx!("mov.u64 {}, %clock64;", out(reg64) cycles) };
    cycles
}

/// Suspends the thread for between none and twice the time given, and for a millisecond at most.
/// Raises the module's target to `sm_70`.
#[inline(always)]
pub fn nanosleep(nanoseconds: u32) {
    // SAFETY: it only waits.
    unsafe { ptx!("nanosleep.u32 {};", in(reg32) nanoseconds) }
}
