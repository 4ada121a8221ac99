//! Cooperation among the 32 threads of a warp, through registers.
//!
//! The names and signatures are those that rust-cuda's unreleased `cuda_std::warp` has.
//!
//! # The mask
//!
//! Bit `n` of a `mask` names lane `n`. The caller's lane must be named, and every named lane that
//! has not exited must make the same call with the same mask. The call waits for them.

use crate::half::{Bf16, Bf16x2, F16, F16x2};

/// The number of threads in a warp.
pub const WARP_SIZE: u32 = 32;

/// The mask that names every lane.
pub const FULL_MASK: u32 = u32::MAX;

/// This thread's place in its warp, from 0 to 31.
#[inline(always)]
pub fn lane_id() -> u32 {
    // SAFETY: it reads a register that always exists.
    unsafe { call!("llvm.nvvm.read.ptx.sreg.laneid", () -> u32) }
}

/// The lanes that happen to be running together here. That may be fewer than took the same branch.
#[inline(always)]
pub fn activemask() -> u32 {
    let mask: u32;
    // SAFETY: the instruction only writes its result.
    unsafe { ptx!("activemask.b32 {};", out(reg32) mask) };
    mask
}

/// Waits for the lanes in `mask`, and makes their earlier writes visible to each other.
///
/// # Safety
///
/// See [the mask](self#the-mask).
#[inline(always)]
pub unsafe fn sync_warp(mask: u32) {
    // SAFETY: the caller answers for the mask.
    unsafe { call!("llvm.nvvm.bar.warp.sync", (mask: u32) -> ()) }
}

/// True in one lane of the warp, the same one each time. Raises the module's target to `sm_90`.
///
/// Unlike `lane_id() == 0`, it tells the assembler that one lane goes on, which makes TMA cheaper.
///
/// # Safety
///
/// All 32 lanes must make this call together.
#[inline(always)]
pub unsafe fn elect() -> bool {
    let is_elected: u32;
    // SAFETY: the caller brings the whole warp.
    unsafe {
        ptx!("{{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 {}, 1, 0, p; }}", out(reg32) is_elected, options(nomem))
    };
    is_elected != 0
}

/// A value that lanes can pass to each other.
pub trait WarpShuffleValue: Copy {
    /// Puts each 32 bits of the value through `shuffle`.
    #[doc(hidden)]
    fn map_words(self, shuffle: impl Fn(u32) -> u32) -> Self;
}

macro_rules! shuffle_values {
    ($($($type:ty),+ => |$value:ident, $shuffle:ident| $body:expr;)*) => {$($(
        impl WarpShuffleValue for $type {
            #[inline(always)]
            #[allow(clippy::unnecessary_cast)]
            fn map_words(self, $shuffle: impl Fn(u32) -> u32) -> Self {
                let $value = self;
                $body
            }
        }
    )+)*};
}

shuffle_values! {
    u8, i8, u16, i16, u32, i32 => |value, shuffle| shuffle(value as u32) as Self;
    u64, i64, usize, isize => |value, shuffle| {
        let (low, high) = (shuffle(value as u32), shuffle((value as u64 >> 32) as u32));
        (u64::from(high) << 32 | u64::from(low)) as Self
    };
    f32, f64, F16, Bf16, F16x2, Bf16x2 => |value, shuffle| Self::from_bits(value.to_bits().map_words(shuffle));
}

macro_rules! shuffles {
    ($(
        $(#[$doc:meta])*
        $name:ident($operand:ident) = $intrinsic:literal, clamp $clamp:literal,
            |$lane:pat_param, $width:pat_param| $in_range:expr;
    )*) => {$(
        $(#[$doc])*
        ///
        /// The warp is split into groups of `width` lanes. The flag says whether the source lane
        /// was in range; if not, the caller gets its own value back.
        ///
        /// # Safety
        ///
        /// See [the mask](self#the-mask). A source lane in range must be in it and not have exited.
        ///
        /// # Panics
        ///
        /// If `width` is not a power of two from 1 to 32.
        #[inline(always)]
        pub unsafe fn $name<T: WarpShuffleValue>(
            mask: u32,
            value: T,
            $operand: u32,
            width: u32,
        ) -> (T, bool) {
            assert!(
                width.is_power_of_two() && width <= WARP_SIZE,
                "a shuffle's width must be a power of two from 1 to 32"
            );
            let limits = (WARP_SIZE - width) << 8 | $clamp;
            // The instruction reads five bits.
            let $operand = $operand % WARP_SIZE;
            // SAFETY: the caller answers for the mask.
            let value = value.map_words(|word| unsafe {
                call!($intrinsic, (mask: u32, word: u32, $operand: u32, limits: u32) -> u32)
            });
            let ($lane, $width) = (lane_id(), width);
            (value, $in_range)
        }
    )*};
}

shuffles! {
    /// The `value` of lane `idx % width` of the caller's group: CUDA C's `__shfl_sync`.
    warp_shuffle_idx(idx) = "llvm.nvvm.shfl.sync.idx.i32", clamp 31, |_, _| true;
    /// The `value` of the lane `delta` below the caller: `__shfl_up_sync`.
    warp_shuffle_up(delta) = "llvm.nvvm.shfl.sync.up.i32", clamp 0,
        |lane, width| lane % width >= delta;
    /// The `value` of the lane `delta` above the caller: `__shfl_down_sync`.
    warp_shuffle_down(delta) = "llvm.nvvm.shfl.sync.down.i32", clamp 31,
        |lane, width| lane % width + delta < width;
    /// The `value` of lane `lane_id() ^ lane_mask`, unless it is in a later group:
    /// `__shfl_xor_sync`.
    warp_shuffle_xor(lane_mask) = "llvm.nvvm.shfl.sync.bfly.i32", clamp 31,
        |lane, width| (lane ^ lane_mask) / width <= lane / width;
}

macro_rules! votes {
    ($($(#[$doc:meta])* $name:ident -> $result:ty = $intrinsic:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        ///
        /// See [the mask](self#the-mask).
        #[inline(always)]
        pub unsafe fn $name(mask: u32, predicate: bool) -> $result {
            // SAFETY: the caller answers for the mask.
            unsafe { call!($intrinsic, (mask: u32, predicate: bool) -> $result) }
        }
    )*};
}

votes! {
    /// Whether `predicate` holds in all lanes of `mask`: CUDA C's `__all_sync`.
    warp_vote_all -> bool = "llvm.nvvm.vote.all.sync";
    /// Whether `predicate` holds in any lane of `mask`: `__any_sync`.
    warp_vote_any -> bool = "llvm.nvvm.vote.any.sync";
    /// The lanes of `mask` in which `predicate` holds: `__ballot_sync`.
    warp_vote_ballot -> u32 = "llvm.nvvm.vote.ballot.sync";
}

/// The lanes of `mask` whose `value` has the caller's lowest `BITS` bits.
///
/// It takes a ballot for each bit. For a few bits that is quicker than [`warp_match_any`], whose time
/// grows with the number of different values.
///
/// # Safety
///
/// See [the mask](self#the-mask).
#[inline(always)]
pub unsafe fn warp_match_bits<const BITS: u32>(mask: u32, value: u32) -> u32 {
    const { assert!(BITS <= u32::BITS) };
    let mut peers = mask;
    for bit in 0..BITS {
        let alike: u32;
        // Written in Rust, the bit is tested twice: for the ballot, and for turning it over.
        // SAFETY: the caller answers for the mask.
        unsafe {
            ptx!(
                "{{ .reg .pred p; setp.ne.u32 p, {1}, 0; vote.sync.ballot.b32 {0}, p, {2}; @!p not.b32 {0}, {0}; }}",
                out(reg32) alike, in(reg32) value & (1 << bit), in(reg32) mask, options(nomem)
            )
        };
        peers &= alike;
    }
    peers
}

/// A value that lanes can compare, bit for bit.
pub trait WarpMatchValue: Copy {
    /// # Safety
    ///
    /// As for [`warp_match_any`].
    #[doc(hidden)]
    unsafe fn match_any(self, mask: u32) -> u32;

    /// # Safety
    ///
    /// As for [`warp_match_all`].
    #[doc(hidden)]
    unsafe fn match_all(self, mask: u32) -> u32;
}

macro_rules! match_values {
    ($($type:ty: $class:ident $bits:literal),*) => {$(
        impl WarpMatchValue for $type {
            match_values!(@method match_any, concat!("match.any.sync.", $bits), $class);
            match_values!(@method match_all, concat!("match.all.sync.", $bits), $class);
        }
    )*};
    (@method $name:ident, $opcode:expr, $class:ident) => {
        #[inline(always)]
        unsafe fn $name(self, mask: u32) -> u32 {
            let lanes: u32;
            // SAFETY: the caller answers for the mask.
            unsafe {
                ptx!(concat!($opcode, " {}, {}, {};"), out(reg32) lanes, in($class) self, in(reg32) mask)
            };
            lanes
        }
    };
}

match_values! {
    u32: reg32 "b32", i32: reg32 "b32", f32: reg32 "b32",
    u64: reg64 "b64", i64: reg64 "b64", f64: reg64 "b64"
}

/// The lanes of `mask` whose `value` is the caller's. Raises the module's target to `sm_70`.
///
/// # Safety
///
/// See [the mask](self#the-mask).
#[inline(always)]
pub unsafe fn warp_match_any<T: WarpMatchValue>(mask: u32, value: T) -> u32 {
    // SAFETY: the caller answers for the mask.
    unsafe { value.match_any(mask) }
}

/// `Some(mask)` if all its lanes have the same `value`. Raises the module's target to `sm_70`.
///
/// # Safety
///
/// See [the mask](self#the-mask).
#[inline(always)]
pub unsafe fn warp_match_all<T: WarpMatchValue>(mask: u32, value: T) -> Option<u32> {
    // SAFETY: the caller answers for the mask.
    let lanes = unsafe { value.match_all(mask) };
    (lanes != 0).then_some(lanes)
}

/// How [`warp_reduce`] combines values. `Add` wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpReductionOp {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// A value that a warp can reduce with one instruction: `u32` or `i32`.
pub trait WarpReduceValue: Copy {
    /// # Safety
    ///
    /// As for [`warp_reduce`].
    #[doc(hidden)]
    unsafe fn reduce(self, mask: u32, op: WarpReductionOp) -> Self;
}

macro_rules! reduce_values {
    ($type:ty: $($op:ident $suffix:literal),*) => {
        impl WarpReduceValue for $type {
            #[inline(always)]
            unsafe fn reduce(self, mask: u32, op: WarpReductionOp) -> Self {
                let result: Self;
                // SAFETY: the caller answers for the mask.
                unsafe {
                    match op {
                        $(WarpReductionOp::$op => ptx!(
                            concat!("redux.sync.", $suffix, " {}, {}, {};"),
                            out(reg32) result, in(reg32) self, in(reg32) mask
                        ),)*
                    }
                }
                result
            }
        }
    };
}

reduce_values!(u32: Add "add.u32", Min "min.u32", Max "max.u32", And "and.b32", Or "or.b32", Xor "xor.b32");
reduce_values!(i32: Add "add.s32", Min "min.s32", Max "max.s32", And "and.b32", Or "or.b32", Xor "xor.b32");

/// Combines the `value`s of the lanes in `mask`, and gives each the result. Raises the module's
/// target to `sm_80`.
///
/// # Safety
///
/// See [the mask](self#the-mask).
#[inline(always)]
pub unsafe fn warp_reduce<T: WarpReduceValue>(mask: u32, value: T, op: WarpReductionOp) -> T {
    // SAFETY: the caller answers for the mask.
    unsafe { value.reduce(mask, op) }
}
