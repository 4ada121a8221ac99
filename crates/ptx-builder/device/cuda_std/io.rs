/// Prints from a thread, like `std::print!`. The text of one call stays together.
#[macro_export]
macro_rules! print {
    ($($format:tt)*) => {
        $crate::io::print_text(::core::format_args!($($format)*))
    };
}

/// Prints a line from a thread, like `std::println!`.
#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($format:tt)*) => {
        $crate::print!("{}\n", ::core::format_args!($($format)*))
    };
}

/// Fails the launch unless two values are equal, and shows both.
#[macro_export]
macro_rules! assert_eq {
    ($($arguments:tt)*) => { $crate::__assert_comparison!(==, $($arguments)*) };
}

/// Fails the launch if two values are equal, and shows both.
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
            (left, right) if *left $operator *right => {}
            (left, right) => $crate::io::fail_assertion(
                ::core::format_args!(
                    "{} (left: {:?}, right: {:?})", ::core::format_args!($($message)+), left, right
                ),
                ::core::panic::Location::caller(),
            ),
        }
    };
}

#[doc(hidden)]
#[inline(never)]
pub fn print_text(text: core::fmt::Arguments) {
    let text = c_string(text);
    // As the format itself, the text would have each `%` read an argument that is not there.
    // SAFETY: the format takes one C string.
    unsafe { vprintf("%s\0".as_ptr(), [text.as_ptr()].as_ptr().cast()) };
}

#[doc(hidden)]
#[inline(never)]
#[cold]
pub fn fail_assertion(message: core::fmt::Arguments, at: &core::panic::Location) -> ! {
    let (message, file) = (c_string(message), at.file_as_c_str().as_ptr().cast());
    // SAFETY: all three strings end in NUL, and their characters are one byte wide.
    unsafe {
        __assertfail(message.as_ptr(), file, at.line(), "assert\0".as_ptr(), 1);
        asm!("trap;", options(noreturn))
    }
}

fn c_string(text: core::fmt::Arguments) -> alloc::vec::Vec<u8> {
    let mut bytes = alloc::fmt::format(text).into_bytes();
    // A NUL would hide the rest.
    bytes.retain(|&byte| byte != 0);
    bytes.push(0);
    bytes
}
