//! Telling the caches what will not be needed again.

use core::mem::transmute_copy;

/// Reads a value that is needed only once, as CUDA C's `__ldcs` does. The caches drop it first, which
/// leaves them to data that is read again. A `T` has 4, 8 or 16 bytes, and is aligned to its size.
///
/// # Safety
///
/// `address` must point to a `T` in global memory, which no other thread may be writing.
#[inline(always)]
pub unsafe fn load_streaming<T: Copy>(address: *const T) -> T {
    const {
        assert!(
            matches!(size_of::<T>(), 4 | 8 | 16) && align_of::<T>() == size_of::<T>(),
            "a streaming load moves 4, 8 or 16 aligned bytes, such as an `f32` or a `Float4`"
        )
    };
    let from: u64;
    let mut words = [0_u32; 4];
    // SAFETY: the caller answers for the address, and the words that are read make up a `T`.
    unsafe {
        ptx!("cvta.to.global.u64 {}, {};", out(reg64) from, in(reg64) address.expose_provenance(), options(pure, nomem));
        match size_of::<T>() {
            4 => ptx!("ld.global.cs.b32 {}, [{}];", out(reg32) words[0], in(reg64) from),
            8 => {
                ptx!("ld.global.cs.v2.b32 {{{}, {}}}, [{}];", out(reg32) words[0], out(reg32) words[1], in(reg64) from)
            }
            _ => ptx!(
                "ld.global.cs.v4.b32 {{{}, {}, {}, {}}}, [{}];",
                out(reg32) words[0], out(reg32) words[1], out(reg32) words[2], out(reg32) words[3], in(reg64) from
            ),
        }
        transmute_copy(&words)
    }
}
