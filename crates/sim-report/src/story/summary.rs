//! Many indices in a few words.

const MOST_RUNS: usize = 8;

/// Such as `a[64..96]` or `b[5, 37, .. step 32 to 997]`, from indices in increasing order.
pub fn summary(buffer: &str, indices: &[i64]) -> String {
    let mut runs = Vec::new();
    let mut rest = indices;
    while let [first, ..] = *rest {
        if runs.len() == MOST_RUNS {
            runs.push(format!(
                "and {} more, to {}",
                rest.len(),
                rest[rest.len() - 1]
            ));
            break;
        }
        let step = rest.get(1).map_or(1, |second| second - first);
        let length = 1 + rest
            .windows(2)
            .take_while(|it| it[1] - it[0] == step)
            .count();
        let last = rest[length - 1];
        let (text, length) = match (length, step) {
            (3.., 1) => (format!("{first}..{}", last + 1), length),
            (4.., _) => (
                format!("{first}, {}, .. step {step} to {last}", rest[1]),
                length,
            ),
            _ => (first.to_string(), 1),
        };
        runs.push(text);
        rest = &rest[length..];
    }
    match &runs[..] {
        // `x[0, 1]` would name a row and a column.
        [first, second] if indices.len() == 2 => format!("{buffer}[{first}], {buffer}[{second}]"),
        _ => format!("{buffer}[{}]", runs.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::summary;

    #[test]
    fn runs_and_strides_are_named_and_the_rest_is_counted() {
        assert_eq!(summary("a", &Vec::from_iter(64..96)), "a[64..96]");
        assert_eq!(
            summary("b", &[5, 37, 69, 101]),
            "b[5, 37, .. step 32 to 101]"
        );
        assert_eq!(summary("c", &[1, 8, 9, 10, 17]), "c[1, 8..11, 17]");
        assert_eq!(summary("c", &[0, 1]), "c[0], c[1]");
        let squares = Vec::from_iter((2..12).map(|i| i * i));
        assert!(summary("d", &squares).ends_with("64, 81, and 2 more, to 121]"));
    }
}
