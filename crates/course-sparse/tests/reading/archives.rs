use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{assert_refused, edges, matrix};

const MATRIX: &str = "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 7\n";
const VECTOR: &str = "%%MatrixMarket matrix array real general\n2 1\n1\n2\n";

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn tar(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        (archive.append_data(&mut header, path, text.as_bytes())).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn downloads_need_no_unpacking() {
    let suite_sparse = tar(&[("a.1/a.1_b.mtx", VECTOR), ("a.1/a.1.mtx", MATRIX)]);
    for packed in [gzip(MATRIX), gzip(&suite_sparse), suite_sparse] {
        assert_eq!(matrix(&packed).unwrap(), matrix(MATRIX).unwrap());
        assert_eq!(edges(&packed).unwrap().edges, [[1, 0]]);
    }
    let joined = [gzip("1 2\n"), gzip("2 3\n")].concat();
    assert_eq!(edges(joined).unwrap().ids, [1, 2, 3]);
}

#[test]
fn other_archives_and_broken_downloads_are_refused() {
    for packed in [
        b"PK\x03\x04\0".to_vec(),
        b"BZh91AY".to_vec(),
        gzip(tar(&[("a/out.a", "1 2\n")])),
    ] {
        assert_refused(edges(packed), "unpack it");
    }
    let packed = gzip("1 2\n");
    assert_refused(edges(&packed[..packed.len() - 3]), "cut short");
    assert_refused(matrix(&tar(&[("a/a.mtx", MATRIX)])[..530]), "cut short");
    assert_refused(matrix(b"\x89PNG\r\n\x1a\n\0\0\0\r"), "no text");
}
