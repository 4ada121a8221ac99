//! Copies from global to shared memory that go on while the thread computes: PTX's `cp.async`.
//!
//! A thread starts copies, [`commit`]s them as a group, and later [`wait`]s for the group. Other
//! threads see the data after a barrier that follows the wait. All of these raise the module's
//! target to `sm_80`.

/// Starts to copy one `T`, which must be 4, 8 or 16 bytes and aligned to its size.
///
/// # Safety
///
/// `destination` must point to a `T` in shared memory, and `source` to one in global memory. Until
/// the copy has been waited for, no thread may access the first or write the second.
#[inline(always)]
pub unsafe fn copy<T: Copy>(destination: *mut T, source: *const T) {
    // SAFETY: these are the caller's obligations.
    unsafe { copy_or_zero(destination, source, true) }
}

/// As [`copy`] if `in_range`; otherwise fills the destination with zeros and reads nothing.
///
/// # Safety
///
/// As for [`copy`], but `source` need only be aligned unless `in_range`.
#[inline(always)]
pub unsafe fn copy_or_zero<T: Copy>(destination: *mut T, source: *const T, in_range: bool) {
    const {
        assert!(
            matches!(size_of::<T>(), 4 | 8 | 16) && align_of::<T>() == size_of::<T>(),
            "an asynchronous copy moves 4, 8 or 16 aligned bytes, such as an `f32` or a `Float4`"
        )
    };
    let bytes = if in_range { size_of::<T>() as u32 } else { 0 };
    let (to, from): (u64, u64);
    // SAFETY: the caller answers for both addresses, and for the memory that each is in.
    unsafe {
        ptx!("cvta.to.shared.u64 {}, {};", out(reg64) to, in(reg64) destination.expose_provenance(), options(pure, nomem));
        ptx!("cvta.to.global.u64 {}, {};", out(reg64) from, in(reg64) source.expose_provenance(), options(pure, nomem));
        if size_of::<T>() == 16 {
            // Only this size can bypass the L1 cache, which has no more use for the data.
            ptx!("cp.async.cg.shared.global [{}], [{}], 16, {};", in(reg64) to, in(reg64) from, in(reg32) bytes);
        } else {
            ptx!(
                "cp.async.ca.shared.global [{}], [{}], {}, {};",
                in(reg64) to, in(reg64) from, const size_of::<T>(), in(reg32) bytes
            );
        }
    }
}

/// Makes one group of the copies that this thread has started since its last commit.
#[inline(always)]
pub fn commit() {
    // SAFETY: it only marks a boundary.
    unsafe { ptx!("cp.async.commit_group;") }
}

/// Waits for all of this thread's committed groups but the newest `PENDING`.
#[inline(always)]
pub fn wait<const PENDING: u32>() {
    // SAFETY: it only waits.
    unsafe { ptx!("cp.async.wait_group {};", const PENDING) }
}
