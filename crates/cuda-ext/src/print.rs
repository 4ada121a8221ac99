//! Printing from a kernel.
//!
//! Unlike `cuda_std`'s, these macros use no heap, and work on the host too.

use core::fmt::Arguments;

/// Prints from a thread, like `std::print!`. See [`println!`](crate::println).
#[macro_export]
macro_rules! print {
    ($($format:tt)*) => {
        $crate::__private::print(::core::format_args!($($format)*), false)
    };
}

/// Prints a line from a thread, like `std::println!`.
///
/// The text appears when the host next synchronises. Threads print in no particular order, but up
/// to 255 bytes from one call stay together.
///
/// ```
/// use cuda_ext::println;
///
/// let thread = 3;
/// println!("thread {thread} is 100% done");
/// ```
#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($format:tt)*) => {
        $crate::__private::print(::core::format_args!($($format)*), true)
    };
}

/// Prints `text` on standard output.
#[cfg(not(target_os = "cuda"))]
pub fn print(text: Arguments, end_line: bool) {
    std::print!("{text}{}", if end_line { "\n" } else { "" });
}

/// Queues `text` for the host's standard output.
#[cfg(target_os = "cuda")]
#[inline(never)]
pub fn print(text: Arguments, end_line: bool) {
    let mut line = device::Line::new();
    // Only a `Display` implementation can fail here, and what it wrote is still worth showing.
    let _ = core::fmt::write(&mut line, text);
    if end_line {
        line.push(b'\n');
    }
    line.flush();
}

#[cfg(target_os = "cuda")]
pub(crate) mod device {
    use core::fmt::{Result, Write};
    use core::mem::MaybeUninit;

    const CAPACITY: usize = 255;

    /// Text on its way to `vprintf`, with room for the NUL that ends a C string.
    pub struct Line {
        bytes: [MaybeUninit<u8>; CAPACITY + 1],
        len: u8,
    }

    impl Line {
        pub fn new() -> Self {
            let bytes = [MaybeUninit::uninit(); CAPACITY + 1];
            Self { bytes, len: 0 }
        }

        #[inline(never)]
        pub fn push(&mut self, byte: u8) {
            if usize::from(self.len) == CAPACITY {
                self.flush();
            }
            // A NUL would hide the rest of the line.
            if byte != 0 {
                self.bytes[usize::from(self.len)].write(byte);
                self.len += 1;
            }
        }

        /// The text so far, as a C string.
        pub fn terminated(&mut self) -> *const u8 {
            self.bytes[usize::from(self.len)].write(0);
            self.bytes.as_ptr().cast()
        }

        pub fn flush(&mut self) {
            let arguments = [self.terminated()];
            // SAFETY: the format takes one C string, and `bytes` is written up to its NUL.
            unsafe { cuda_std::io::vprintf(c"%s".as_ptr().cast(), arguments.as_ptr().cast()) };
            self.len = 0;
        }
    }

    impl Write for Line {
        fn write_str(&mut self, text: &str) -> Result {
            text.bytes().for_each(|byte| self.push(byte));
            Ok(())
        }
    }
}
