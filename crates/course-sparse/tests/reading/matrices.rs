use crate::{assert_refused, dense, matrix};

/// A file from the end of its banner on, with `|` between its lines.
fn file(rest: &str) -> String {
    format!("%%MatrixMarket matrix {}\n", rest.replace('|', "\n"))
}

#[test]
fn each_kind_of_matrix_is_read_whole() {
    #[rustfmt::skip]
    let cases: &[(&str, &[&[f32]])] = &[
        ("coordinate real general|3 2 2|3 2 -1.5|1 1 2", &[&[2., 0.], &[0., 0.], &[0., -1.5]]),
        ("coordinate integer symmetric|2 2 2|1 1 4|2 1 7", &[&[4., 7.], &[7., 0.]]),
        ("coordinate real symmetric|2 2 1|1 2 7", &[&[0., 7.], &[7., 0.]]),
        ("coordinate real skew-symmetric|2 2 1|2 1 7", &[&[0., -7.], &[7., 0.]]),
        ("coordinate pattern symmetric|2 2 2|2 1|2 2", &[&[0., 1.], &[1., 1.]]),
        ("coordinate real general|1 2 3|1 2 1|1 1 5|1 2 2", &[&[5., 3.]]),
        ("coordinate real general|1 1 0", &[&[0.]]),
        ("array real general|2 3|1|2|3|0|5|6", &[&[1., 3., 5.], &[2., 0., 6.]]),
        ("array integer symmetric|2 2|1|2|3", &[&[1., 2.], &[2., 3.]]),
        ("array real skew-symmetric|3 3|1|2|3", &[&[0., -1., -2.], &[1., 0., -3.], &[2., 3., 0.]]),
        ("array real general|1 6|1.5D+01|-.5d0|+2.E-1|1.0-101|1e-300|2.5+001", &[&[15., -0.5, 0.2, 0., 0., 25.]]),
    ];
    for (rest, expected) in cases {
        assert_eq!(dense(&matrix(file(rest)).unwrap()), *expected, "{rest}");
    }
}

#[test]
fn a_zero_is_kept_only_if_it_has_coordinates() {
    let stored = |rest| matrix(file(rest)).unwrap().columns;
    assert_eq!(stored("coordinate real general|1 2 1|1 2 0"), [1]);
    assert_eq!(stored("array real general|1 2|3|0"), [0]);
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = file("coordinate real symmetric|2 2 2|1 1 4|2 1 7");
    let utf16 = format!("\u{feff}{clean}");
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(matrix(utf16), matrix(&clean));
    for saved in [
        clean.to_uppercase(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', " \n\n% a comment\n  "),
        clean.replace(' ', "\t"),
        clean.replace("%%", "%"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
    ] {
        assert_eq!(matrix(&saved), matrix(&clean), "{saved:?}");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    #[rustfmt::skip]
    let cases = [
        ("coordinate complex general|1 1 0", "line 1: \"complex\" is not supported"),
        ("coordinate real Hermitian|1 1 0", "line 1: \"hermitian\" is not supported"),
        ("coordinate real", "line 1: a banner has five words"),
        ("array pattern general|1 1", "line 1: an array cannot"),
        ("coordinate real general|% only this", "line 1: no sizes"),
        ("coordinate real general|2 2", "line 2: expected the counts"),
        ("coordinate real general|0 2 0", "line 2: it declares 0 rows"),
        ("coordinate real symmetric|2 3 0", "line 2: a matrix of 2 by 3 is not square"),
        ("coordinate real symmetric|% 2 2 1|2 1 7", "no symmetry. The sizes are taken from \"2 1 7\", the first line that is not a comment"),
        ("coordinate real general|4000000000 1 0", "line 2: it declares 4,000,000,000 rows"),
        ("coordinate real general|1 1 99999999999", "line 2: it declares 99,999,999,999 entries"),
        ("array real general|60000000 60000000", "line 2: it declares 3,600,000,000,000,000 entries"),
        ("coordinate real general|60000000 1 200000000|1 1 1", "line 2: it declares 200,000,000 entries, but the file ends after 1"),
        ("coordinate real general|2 2 1|1 1 1||2 2 1", "line 5: line 2 declares only 1"),
        ("coordinate real general|2 2 1|0 1 1", "line 3: the row is \"0\""),
        ("coordinate real general|3 2 1|1 3 1", "line 3: the column is \"3\""),
        ("coordinate real general|2 2 1|1 1", "line 3: expected a row, a column and a value"),
        ("coordinate pattern general|2 2 1|1 1 5", "line 3: expected a row and a column"),
        ("coordinate real general|2 2 1|1 1 NaN", "line 3: \"NaN\" is not a number"),
        ("coordinate real general|2 2 1|1 1 1,5", "line 3: \"1,5\" is not a number"),
        ("coordinate real general|2 2 1|1 1 1D39", "line 3: \"1D39\" is beyond"),
        ("coordinate real general|2 2 2|1 1 3e38|1 1 3e38", "line 4: this entry and its repeats"),
        ("coordinate real skew-symmetric|2 2 1|1 1 1", "line 3: a skew-symmetric matrix"),
        ("coordinate real symmetric|2 2 2|2 1 1|1 2 1", "line 4: this is the mirror image of line 3"),
    ];
    for (rest, cause) in cases {
        assert_refused(matrix(file(rest)), cause);
    }
    assert_refused(matrix("2 2 1\n1 1 1\n"), "line 1: a Matrix Market file");
    assert_refused(matrix(""), "it is empty");
}
