use super::{Scalar, Table, read};

fn numbers(table: &Table) -> Vec<f64> {
    let (words, _) = table.bytes.as_chunks();
    words.iter().copied().map(f64::from_le_bytes).collect()
}

#[track_caller]
fn assert_reads(text: &str, expected: &[f64]) {
    let table =
        read(text, &Scalar::F64.into(), true).unwrap_or_else(|cause| panic!("{text:?}: {cause}"));
    assert_eq!(numbers(&table), expected, "{text:?}");
}

#[test]
fn numbers_are_read_however_they_are_parted() {
    for text in [
        "1.5\n-2\n3\n400\n\n",
        "1.5\n\n-2\n\n3\n\n400\n\n",
        "1.5,-2\n\n3,400\n,\n",
        "1.5, -2,\n3, 400",
        "1.5, -2, 3,\n400",
        "1.5,\t-2\n3,\t400",
        "1.5;-2;\n3;400;\n",
        "1,5\t-2\n3\t400\t\n",
        "\t1.5\t-2\n\t3\t400",
        "1,5; -2\n3; 400",
        "  1.5   -2\n  3.0  400  \n",
        "1.5\n-2 3 400",
        "1.5\n-2\n3.0 400",
        "1.5 -2 3\n400",
        "1.5 -2\n3\t400",
        "1.5 -2; 3.0 400",
        "1.5, -2; 3, 400",
        "\"1,5\"\n\"-2\"\n3\n400",
        "\"1.5\", \"-2\"\n'3', '400'",
        "\"1,5\" \"-2\"\n3 400",
        "1.5, -2 # two\n% and\n3, 400 // two more",
        "[[  1.5  -2. ]\n [  3.  400. ]]",
        "[\n  [\n    1.5,\n    -2,\n  ],\n  [3,400],\n]\n",
        "{1.5f, -2.f, 3.f, 400.f};",
        "[(1.5, -2), (3, 400)]",
    ] {
        assert_reads(text, &[1.5, -2.0, 3.0, 400.0]);
    }
}

#[test]
fn titles_and_headings_are_skipped_with_or_without_digits() {
    for heading in [
        "Run 1,Run 2",
        "Results 2024",
        "2024 results",
        "Results 2024,\n,\nx1,x2",
        "\"Time, in s\",\"Mass\nin kg\"",
        "1st,2nd",
        "2024-05-01\n\nTime [s],Mass (kg)\n------",
        "sep=,",
    ] {
        assert_reads(&format!("{heading}\n1.5,2\n3,4"), &[1.5, 2.0, 3.0, 4.0]);
    }
    assert_reads("Run 1,Run 2\n1,2\n3,400", &[1.0, 2.0, 3.0, 400.0]);
    assert_reads("Run 1 Run 2\n1 2\n3 4", &[1.0, 2.0, 3.0, 4.0]);
    assert_reads("Results 2024\n1\n2", &[1.0, 2.0]);
}

#[test]
fn the_rest_of_the_file_settles_what_a_mark_means() {
    assert_reads("1,500;2,25", &[1.5, 2.25]);
    assert_reads("1.500;2.25", &[1.5, 2.25]);
    assert_reads("1.500\n2.250", &[1.5, 2.25]);
    assert_reads("100,200,300", &[100.0, 200.0, 300.0]);
    assert_reads("1 200\n2 300", &[1.0, 200.0, 2.0, 300.0]);
}

#[test]
fn a_long_whole_number_keeps_its_last_digit() {
    let table = read("9007199254740993.0", &Scalar::Unsigned(8).into(), true).unwrap();
    assert_eq!(table.bytes, 9_007_199_254_740_993_u64.to_le_bytes());
}

#[test]
fn even_rows_give_the_width() {
    let width = |text| read(text, &Scalar::F32.into(), true).unwrap().width;
    assert_eq!(width("1,2,3\n4,5,6"), Some(3));
    assert_eq!(width("[[1, 2],\n [3, 4]]"), Some(2));
    assert_eq!(width("1 2 3\n4 5"), None);
}

#[test]
fn a_missing_cell_or_a_second_reading_is_refused_with_its_line() {
    for (text, cause) in [
        ("1\t\t3\n4\t5\t6", "line 1: column 2 is empty"),
        ("1\t2\t3\n\t5\t6", "line 2: column 1 is empty"),
        ("1\t2\t3\n4\t5\t", "line 2: column 3 is empty"),
        ("1\t2\n\t\n3\t4", "line 2: column 1 is empty"),
        ("1,2,3\n4,5,\n7,8,9", "line 2: column 3 is empty"),
        ("1,2,\n4,5,6", "line 1: column 3 is empty"),
        ("a,b,c\n1,2,\n4,5,", "line 2: column 3 is empty"),
        ("a,b,c\n,,\n4,5,6", "line 2: column 1 is empty"),
        ("1;2\n\n# so\n;\n3;4", "line 4: column 1 is empty"),
        ("1\n\"\"\n3", "line 2: column 1 is empty"),
        ("x\n1\n\"\"", "line 3: column 1 is empty"),
        ("1\n2\n\n4", "line 3: column 1 is empty"),
        ("[1,\n,3]", "line 2: column 1 is empty"),
        ("1 2 3\n4   6", "line 2: one of the 3 columns"),
        ("1,2,3\n4,5\n7,8,9", "line 2: the table has 3 columns"),
        ("a,b,c\n1,2,3\n4,5", "line 3: the table has 3 columns"),
        ("1.500;2,25", "line 1: the point in `1.500`"),
        ("2,25\t1\n3\t1.500", "line 2: the point in `1.500`"),
        ("1.500;2", "line 1: the point in `1.500`"),
        ("1,500;2.25", "line 1: the comma in `1,500`"),
        ("1.500,25\n3,5", "line 1: the comma in `1.500,25`"),
        ("Height, in m\n1,5\n2,5", "line 2: the comma"),
        ("1,2;\n3,4;", "line 1: `2;`"),
        ("1,234.5\n2.5", "line 1: the comma"),
        ("1,234,567\n2,000,000", "line 1: the comma"),
        ("1,5 2,5\n3,5 4,5", "line 1: `5 2` may be"),
        ("1;2 345,5", "line 1: `2 345,5` may be"),
        ("1 000\n2 000", "line 1: `1 000` may be"),
        ("NA\n1\n2", "line 1: `NA`"),
        ("NA,NA\n1.5,2", "line 1: `NA`"),
        ("oops,2\n3.5,4", "line 1: `oops`"),
        ("1O\n2", "line 1: `1O`"),
        ("5 kg\n6", "line 1: `kg`"),
        ("array([1.5,\n2.5])", "line 1: `array`"),
        ("1\n#WERT!\n3", "line 2: `#WERT!`"),
        ("1\n\"2\n3", "line 2: a quotation mark"),
        (
            "\"x\" \"y\"\n\"1\" 5 6",
            "line 2: the first column has no heading",
        ),
        ("x,y\n", "no numbers"),
        ("\u{feff}\n", "no numbers"),
    ] {
        let refusal = read(text, &Scalar::F64.into(), true).map(|table| numbers(&table));
        assert!(
            refusal.as_ref().is_err_and(|said| said.contains(cause)),
            "{text:?}: {refusal:?}"
        );
    }
}
