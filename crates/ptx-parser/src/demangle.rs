//! The names that C++ compilers give kernels, as their authors wrote them.

/// The `saxpy` of `_Z5saxpyifPfS_`, or of `_ZN4blas5saxpyEifPfS0_`.
pub fn unmangled(symbol: &str) -> Option<&str> {
    path(symbol)?.pop()
}

/// The `blas::saxpy` of `_ZN4blas5saxpyEifPfS0_`. Any other symbol is its own name.
pub fn demangled(symbol: &str) -> String {
    let path = path(symbol).filter(|path| !path.is_empty());
    path.map_or_else(|| symbol.to_owned(), |path| path.join("::"))
}

fn path(symbol: &str) -> Option<Vec<&str>> {
    fn word(text: &str) -> Option<(&str, &str)> {
        let text = text.trim_start_matches('L');
        let (length, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
        rest.split_at_checked(length.parse().ok()?)
    }
    let rest = symbol.strip_prefix("_Z")?;
    let Some(nested) = rest.strip_prefix('N') else {
        return Some(vec![word(rest)?.0]);
    };
    let words = std::iter::successors(word(nested), |(_, rest)| word(rest));
    Some(words.map(|(word, _)| word).collect())
}
