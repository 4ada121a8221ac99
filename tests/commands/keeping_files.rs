//! No command replaces one of its inputs, or a file of another kind than it writes.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Invocation, warplab};

const PHOTO: &[u8] = include_bytes!("photos/palette.png");
const FILES: [(&str, &[u8]); 9] = [
    ("add", include_bytes!("../../kernels/ptx/matrix_add.ptx")),
    ("data.csv", b"1\n2\n3\n4\n"),
    ("data.bin", &[0; 16]),
    ("blur.png", PHOTO),
    ("photo.bin", PHOTO),
    ("Makefile", b"all:\n\tcargo build\n"),
    ("CMakeLists.txt", b"project(kernels)\n"),
    ("julia.png", b"\xff\xd8\xff\xe0 a JPEG picture"),
    ("old.txt", b"1.5 -2\nNaN inf\n"),
];
const ADD: &str = "run add --kernel matrix_add_flat --grid 1 --block 4 \
                   --arg file:data.csv --arg raw:data.bin --arg out:4 --arg 4 --arg 1";

fn among_files(arguments: &str) -> Invocation {
    let invocation = (FILES.iter()).fold(warplab(arguments), |invocation, (name, contents)| {
        invocation.with_file(name, contents)
    });
    let folder = invocation.command.get_current_dir().unwrap();
    for (link, target) in [
        ("link.csv", "data.csv"),
        ("make.bin", "Makefile"),
        ("make.csv", "Makefile"),
        ("make.html", "Makefile"),
        ("dangling.txt", "new.txt"),
        ("here", "."),
    ] {
        symlink(target, folder.join(link)).unwrap();
    }
    fs::hard_link(folder.join("data.csv"), folder.join("hard.csv")).unwrap();
    invocation
}

#[track_caller]
fn is_refused(arguments: &str, cause: &str) {
    let outcome = among_files(arguments).exits(2).complains(&[cause]);
    assert_eq!(outcome.stdout, "", "{arguments}");
    for (name, contents) in FILES {
        assert_eq!(fs::read(outcome.file(name)).unwrap(), contents);
    }
}

#[test]
fn an_input_stays_whole_under_any_name() {
    for name in [
        "data.csv",
        "./data.csv",
        "here/data.csv",
        "link.csv",
        "hard.csv",
        "data.bin",
        "add",
    ] {
        is_refused(&format!("{ADD} --output {name}"), "this command's input");
    }
    is_refused(&format!("{ADD} --report add"), "this command's input");
    is_refused("blur --input blur.png", "this command's input");
    is_refused("histogram --input add --report add", "this command's input");
}

#[test]
fn two_outputs_cannot_share_a_file() {
    for name in ["new.txt", "here/new.txt", "dangling.txt"] {
        let line = format!("{ADD} --output c=new.txt --output a={name}");
        is_refused(&line, "another output");
    }
    is_refused("julia --output both --report both", "another output");
}

#[test]
fn a_file_of_another_kind_stays_whole() {
    for name in [
        "Makefile",
        "CMakeLists.txt",
        "make.bin",
        "make.csv",
        "photo.bin",
    ] {
        is_refused(&format!("{ADD} --output {name}"), "it exists, and is not");
    }
    is_refused("julia", "not a PNG");
    is_refused("julia --output Makefile", "not a PNG");
    is_refused("heat --output Makefile", "not a GIF");
    is_refused("square --report Makefile", "not an HTML");
    is_refused("square --report make.html", "not an HTML");
}

#[test]
fn an_earlier_result_is_replaced_and_a_link_stays_a_link() {
    for (name, file) in [("old.txt", "old.txt"), ("dangling.txt", "new.txt")] {
        let outcome = among_files(&format!("{ADD} --output {name}")).exits(0);
        assert_eq!(fs::read(outcome.file(file)).unwrap(), b"1\n2\n3\n4\n");
    }
    let outcome = among_files("julia --size 20 --output blur.png").exits(0);
    assert_eq!(image::open(outcome.file("blur.png")).unwrap().width(), 20);

    let line = "square --size 9 --device sim --report page";
    let page = fs::read(warplab(line).exits(0).file("page")).unwrap();
    warplab(line).with_file("page", &page).exits(0);
}
