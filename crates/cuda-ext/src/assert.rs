//! Assertions whose messages show values.
//!
//! `core`'s work in a kernel too, and cost less, but on a GPU print `{}` for each value.

use core::fmt::Arguments;

/// Fails the launch unless the condition holds, like `core::assert!`. The driver prints the
/// formatted message, with the file, line, block and thread.
///
/// ```should_panic
/// let (i, len) = (7, 5);
/// cuda_ext::assert!(i < len, "{i} is past the end");
/// ```
#[macro_export]
macro_rules! assert {
    ($condition:expr $(,)?) => {
        $crate::assert!($condition, "{}", ::core::stringify!($condition))
    };
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => $crate::__private::fail(
                ::core::format_args!($($message)+),
                ::core::panic::Location::caller(),
            ),
        }
    };
}

/// Fails the launch unless two values are equal, and shows both. See [`assert!`](crate::assert).
#[macro_export]
macro_rules! assert_eq {
    ($($arguments:tt)*) => { $crate::__assert_comparison!(==, $($arguments)*) };
}

/// Fails the launch if two values are equal, and shows both. See [`assert!`](crate::assert).
#[macro_export]
macro_rules! assert_ne {
    ($($arguments:tt)*) => { $crate::__assert_comparison!(!=, $($arguments)*) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __assert_comparison {
    ($operator:tt, $left:expr, $right:expr $(,)?) => {
        $crate::__assert_comparison!(
            $operator, $left, $right, "{}", ::core::stringify!($left $operator $right)
        )
    };
    ($operator:tt, $left:expr, $right:expr, $($message:tt)+) => {
        match (&$left, &$right) {
            (left, right) => $crate::assert!(
                *left $operator *right,
                "{} (left: {:?}, right: {:?})", ::core::format_args!($($message)+), left, right
            ),
        }
    };
}

/// Panics with `message`.
#[cfg(not(target_os = "cuda"))]
#[track_caller]
pub fn fail(message: Arguments, _: &core::panic::Location) -> ! {
    panic!("{message}")
}

/// Reports `message` and stops the kernel.
#[cfg(target_os = "cuda")]
#[inline(never)]
#[cold]
pub fn fail(message: Arguments, at: &core::panic::Location) -> ! {
    let mut line = crate::print::device::Line::new();
    // Only a `Display` implementation can fail here, and what it wrote is still worth showing.
    let _ = core::fmt::write(&mut line, message);
    let (file, function) = (
        at.file_as_c_str().as_ptr().cast(),
        c"assert".as_ptr().cast(),
    );
    // SAFETY: all three strings end in NUL, and their characters are one byte wide.
    unsafe {
        cuda_std::io::__assertfail(line.terminated(), file, at.line(), function, 1);
        core::arch::nvptx::trap()
    }
}
