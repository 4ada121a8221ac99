//! Fences and atomic accesses, one function for each operation, ordering, type and scope.
//!
//! The ordering `volatile` is the only one that Pascal has. The others raise the target to `sm_70`.
//!
//! # Safety
//!
//! A pointer must be aligned and valid. Threads that use it at the same time must all do so
//! atomically, and be within the scope of each other's accesses.

use paste::paste;

unsafe extern "C" {
    /// A GPU has no atomics in local memory. No other thread can reach it, so a plain access does.
    #[link_name = "llvm.nvvm.isspacep.local"]
    safe fn is_local(pointer: *const u8) -> bool;
}

macro_rules! fences {
    ($($name:ident = $instruction:literal,)*) => {$(
        #[inline(always)]
        pub unsafe fn $name() {
            asm!($instruction);
        }
    )*};
}

fences! {
    membar_block = "membar.cta;",
    membar_device = "membar.gl;",
    membar_system = "membar.sys;",
    fence_sc_block = "fence.sc.cta;",
    fence_sc_device = "fence.sc.gpu;",
    fence_sc_system = "fence.sc.sys;",
    fence_acqrel_block = "fence.acq_rel.cta;",
    fence_acqrel_device = "fence.acq_rel.gpu;",
    fence_acqrel_system = "fence.acq_rel.sys;",
}

macro_rules! load {
    ($ordering:ident $scope:ident $bits:tt $modifiers:expr) => {
        paste! {
            #[inline(always)]
            pub unsafe fn [<atomic_load_ $ordering _ $bits _ $scope>](ptr: *const [<u $bits>]) -> [<u $bits>] {
                if is_local(ptr.cast()) {
                    return *ptr;
                }
                let value;
                asm!(
                    concat!("ld", $modifiers, ".b", $bits, " {}, [{}];"),
                    out([<reg $bits>]) value,
                    in(reg64) ptr,
                );
                value
            }
        }
    };
}

macro_rules! store {
    ($ordering:ident $scope:ident $bits:tt $modifiers:expr) => {
        paste! {
            #[inline(always)]
            pub unsafe fn [<atomic_store_ $ordering _ $bits _ $scope>](ptr: *mut [<u $bits>], val: [<u $bits>]) {
                if is_local(ptr.cast()) {
                    return *ptr = val;
                }
                asm!(
                    concat!("st", $modifiers, ".b", $bits, " [{}], {};"),
                    in(reg64) ptr,
                    in([<reg $bits>]) val,
                );
            }
        }
    };
}

macro_rules! loads_and_stores {
    ($($scope:ident $ptx_scope:literal $bits:tt,)*) => {$(
        load!(volatile $scope $bits ".volatile");
        load!(relaxed $scope $bits concat!(".relaxed", $ptx_scope));
        load!(acquire $scope $bits concat!(".acquire", $ptx_scope));
        store!(volatile $scope $bits ".volatile");
        store!(relaxed $scope $bits concat!(".relaxed", $ptx_scope));
        store!(release $scope $bits concat!(".release", $ptx_scope));
    )*};
}

loads_and_stores! {
    block ".cta" 32,
    block ".cta" 64,
    device ".gpu" 32,
    device ".gpu" 64,
    system ".sys" 32,
    system ".sys" 64,
}

/// Defines one read-modify-write in every scope and ordering. It is given as its name and parameters,
/// the end of its `atom` with the operands, and what it makes of the old value.
macro_rules! modify {
    (@scope $($rest:tt)*) => {
        modify!(@define volatile "" $($rest)*);
        modify!(@define relaxed ".relaxed" $($rest)*);
        modify!(@define acquire ".acquire" $($rest)*);
        modify!(@define release ".release" $($rest)*);
        modify!(@define acqrel ".acq_rel" $($rest)*);
    };
    (
        @define $ordering:ident $ptx_ordering:literal $scope:ident $ptx_scope:literal
        $type:ident $bits:tt $name:ident($($parameter:ident),*)
        = $opcode:expr, [$($slot:literal $operand:expr),*], |$old:ident| $new:expr
    ) => {
        paste! {
            #[inline(always)]
            pub unsafe fn [<atomic_fetch_ $name _ $ordering _ $type _ $scope>](
                ptr: *mut $type $(, $parameter: $type)*
            ) -> $type {
                let $old: $type;
                if is_local(ptr.cast()) {
                    $old = *ptr;
                    *ptr = $new;
                } else {
                    asm!(
                        concat!("atom", $ptx_ordering, $ptx_scope, $opcode, " {0}, [{1}]", $(", {", $slot, "}",)* ";"),
                        out([<reg $bits>]) $old,
                        in(reg64) ptr,
                        $(in([<reg $bits>]) $operand,)*
                    );
                }
                $old
            }
        }
    };
    ($($rest:tt)*) => {
        modify!(@scope block ".cta" $($rest)*);
        modify!(@scope device ".gpu" $($rest)*);
        modify!(@scope system ".sys" $($rest)*);
    };
}

/// The operations that see only bits, which `$to` gives and `$from` takes.
macro_rules! bitwise {
    ($type:ident $bits:tt $to:expr, $from:expr) => {
        modify!($type $bits and(val) = concat!(".and.b", $bits), [2 val], |old| $from($to(old) & $to(val)));
        modify!($type $bits or(val) = concat!(".or.b", $bits), [2 val], |old| $from($to(old) | $to(val)));
        modify!($type $bits xor(val) = concat!(".xor.b", $bits), [2 val], |old| $from($to(old) ^ $to(val)));
        modify!($type $bits exch(val) = concat!(".exch.b", $bits), [2 val], |old| val);
        modify!(
            $type $bits cas(current, new) = concat!(".cas.b", $bits), [2 current, 3 new],
            |old| if $to(old) == $to(current) { new } else { old }
        );
    };
}

// PTX has no atomic subtraction, and its `inc` and `dec` are for `u32` and need a limit.
macro_rules! integers {
    ($($type:ident $bits:tt $ptx_type:literal,)*) => {$(
        bitwise!($type $bits core::convert::identity, core::convert::identity);
        modify!($type $bits add(val) = concat!(".add.u", $bits), [2 val], |old| old.wrapping_add(val));
        modify!($type $bits sub(val) = concat!(".add.u", $bits), [2 val.wrapping_neg()], |old| old.wrapping_sub(val));
        modify!($type $bits inc() = concat!(".add.u", $bits), [2 (1 as $type)], |old| old.wrapping_add(1));
        modify!($type $bits dec() = concat!(".add.u", $bits), [2 (!0 as $type)], |old| old.wrapping_sub(1));
        modify!($type $bits min(val) = concat!(".min", $ptx_type), [2 val], |old| old.min(val));
        modify!($type $bits max(val) = concat!(".max", $ptx_type), [2 val], |old| old.max(val));
    )*};
}

macro_rules! floats {
    ($($type:ident $bits:tt,)*) => {$(
        bitwise!($type $bits $type::to_bits, $type::from_bits);
        modify!($type $bits add(val) = concat!(".add.f", $bits), [2 val], |old| old + val);
        modify!($type $bits sub(val) = concat!(".add.f", $bits), [2 (-val)], |old| old - val);
    )*};
}

integers! {
    u32 32 ".u32",
    u64 64 ".u64",
    i32 32 ".s32",
    i64 64 ".s64",
}

floats! {
    f32 32,
    f64 64,
}
