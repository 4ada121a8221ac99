//! The names that C++ compilers give kernels, as their authors wrote them.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

/// A short symbol can stand for a name of any length.
const LONGEST_NAME: usize = 1024;

/// The `saxpy` of `_Z5saxpyifPfS_`, or of any symbol for `blas::saxpy<float>`.
pub fn unmangled(symbol: &str) -> Option<&str> {
    let path = path(symbol)?;
    let name = path.split(['<', '[']).next()?.rsplit("::").next()?;
    symbol.matches(name).next()
}

/// The `blas::saxpy` of `_ZN4blas5saxpyEifPfS0_`. Any other symbol is its own name.
pub fn demangled(symbol: &str) -> String {
    path(symbol).unwrap_or_else(|| symbol.to_owned())
}

fn path(symbol: &str) -> Option<String> {
    // Without the prefix, a kernel called `f` would be read as the type `float`.
    let symbol = symbol
        .starts_with("_Z")
        .then(|| Symbol::new(symbol).ok())??;
    let (mut name, options) = (Name::default(), DemangleOptions::new());
    symbol
        .structured_demangle(&mut name, &options.no_params().no_return_type())
        .ok()?;
    Some(name.0)
}

#[derive(Default)]
struct Name(String);

impl fmt::Write for Name {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text;
        (self.0.len() <= LONGEST_NAME)
            .then_some(())
            .ok_or(fmt::Error)
    }
}

#[cfg(test)]
mod tests {
    use super::{demangled, unmangled};

    #[test]
    fn kernels_are_named_as_in_their_source() {
        for (symbol, path, name) in [
            ("_Z5saxpyifPfS_", "saxpy", Some("saxpy")),
            ("_ZL4fillPi", "fill", Some("fill")),
            ("_ZN4blas5saxpyEifPfS0_", "blas::saxpy", Some("saxpy")),
            (
                "_Z6reduceIfLi256EEvPT_",
                "reduce<float, 256>",
                Some("reduce"),
            ),
            ("_Z3mapIN2op3AddEEvv", "map<op::Add>", Some("map")),
            ("f", "f", None),
            ("_Z99cut", "_Z99cut", None),
        ] {
            assert_eq!((&*demangled(symbol), unmangled(symbol)), (path, name));
        }
    }
}
