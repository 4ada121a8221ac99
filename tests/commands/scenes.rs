//! The options and the pictures of `raytrace` and `crowd`.

use std::fs::{self, File};
use std::io::BufReader;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

use crate::support::warplab;

#[test]
fn only_reflections_change_the_traced_picture() {
    let draw = |variant: &str| {
        let outcome = warplab(&format!("raytrace --size 67x19 --variant {variant}")).exits(0);
        image::open(outcome.file("raytrace.png"))
            .unwrap()
            .into_rgb8()
    };
    let expected = draw("global");
    assert_eq!(expected.dimensions(), (67, 19));
    assert!(draw("constant") == expected);
    assert!(draw("scattered") == expected);
    assert!(draw("reflections") != expected);
}

#[test]
fn any_number_of_spheres_up_to_the_limit_verifies() {
    for spheres in [1, 5, 33, 1024] {
        let outcome =
            warplab(&format!("raytrace --size 40x27 --spheres {spheres} --json")).exits(0);
        assert_eq!(outcome.verified_runs().len(), 6);
    }
    warplab("raytrace --spheres 1025")
        .exits(2)
        .complains(&["1,024"]);
}

#[test]
fn the_crowd_moves_in_each_frame() {
    let outcome = warplab("crowd --size 129 --frames 3").exits(0);
    let file = BufReader::new(File::open(outcome.file("crowd.gif")).unwrap());
    let frames = GifDecoder::new(file)
        .unwrap()
        .into_frames()
        .collect_frames()
        .unwrap();
    assert_eq!(frames.len(), 3);
    assert!(
        frames
            .windows(2)
            .all(|pair| pair[0].buffer() != pair[1].buffer())
    );
}

#[test]
fn too_big_a_crowd_is_refused_and_the_old_animation_kept() {
    let outcome = warplab("crowd --size 65537")
        .with_file("crowd.gif", b"old")
        .exits(2)
        .complains(&["65,536"]);
    assert_eq!(fs::read(outcome.file("crowd.gif")).unwrap(), b"old");
}
