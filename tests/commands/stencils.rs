//! The animation that `heat` makes, and the photos that `blur` takes.

use std::fs::File;
use std::io::{BufReader, Cursor};

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, DynamicImage, GrayImage, ImageFormat, Luma, Rgba, RgbaImage};

use crate::support::warplab;

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Black on the left, and white on the right.
fn halves() -> GrayImage {
    GrayImage::from_fn(48, 16, |x, _| Luma([if x < 24 { 0 } else { 255 }]))
}

fn blurred(name: &str, file: &[u8]) -> RgbaImage {
    let outcome = warplab(&format!("blur --input {name} --radius 3 --json"))
        .with_file(name, file)
        .exits(0);
    assert_eq!(outcome.verified_runs().len(), 4);
    image::open(outcome.file("blur.png")).unwrap().into_rgba8()
}

#[test]
fn every_heat_variant_makes_the_same_moving_picture() {
    let film = |variant| {
        let outcome = warplab(&format!(
            "heat --size 67x40 --frames 3 --steps 5 --variant {variant}"
        ))
        .exits(0);
        let file = BufReader::new(File::open(outcome.file("heat.gif")).unwrap());
        let frames = GifDecoder::new(file).unwrap().into_frames();
        frames
            .map(|frame| frame.unwrap().into_buffer())
            .collect::<Vec<_>>()
    };
    let frames = film("global");
    assert_eq!(frames.len(), 3);
    assert!(frames[0] != frames[1] && frames[1] != frames[2]);
    assert!(film("texture-1d") == frames && film("texture-2d") == frames);
}

#[test]
fn any_radius_verifies_on_any_shape() {
    for options in [
        "67x19 --radius 0",
        "19x67 --radius 1",
        "67x19 --radius 32",
        "1x40",
    ] {
        warplab(&format!("blur --json --size {options}"))
            .exits(0)
            .verified_runs();
    }
    warplab("blur --radius 33").exits(2).complains(&["32"]);
}

#[test]
fn a_photo_blurs_alike_however_it_was_saved() {
    let grey = DynamicImage::from(halves());
    let expected = blurred("rgb.png", &encoded(grey.to_rgb8(), ImageFormat::Png));
    assert_eq!(expected.dimensions(), (48, 16));
    assert_eq!((expected[(20, 0)][0], expected[(27, 0)][0]), (0, 255));
    assert!((64..128).contains(&expected[(23, 0)][0]));
    for (name, file) in [
        ("grey.png", encoded(halves(), ImageFormat::Png)),
        (
            "grey-alpha.png",
            encoded(grey.to_luma_alpha8(), ImageFormat::Png),
        ),
        ("grey-16.png", encoded(grey.to_luma16(), ImageFormat::Png)),
        ("rgba-16.png", encoded(grey.to_rgba16(), ImageFormat::Png)),
        ("palette.png", include_bytes!("photos/palette.png").to_vec()),
        ("really-a-png.jpg", encoded(halves(), ImageFormat::Png)),
        ("no-extension", encoded(halves(), ImageFormat::Png)),
    ] {
        assert!(blurred(name, &file) == expected, "{name}");
    }
}

#[test]
fn clear_pixels_leave_no_dark_fringe() {
    let logo = RgbaImage::from_fn(48, 16, |x, _| {
        Rgba(if x < 24 { [0; 4] } else { [255, 200, 0, 255] })
    });
    let picture = blurred("logo.png", &encoded(logo, ImageFormat::Png));
    assert!((64..128).contains(&picture[(23, 0)][3]));
    for pixel in picture.pixels().filter(|pixel| pixel[3] > 0) {
        assert_eq!(pixel.0[..3], [255, 200, 0]);
    }
}

#[test]
fn a_jpeg_is_turned_as_its_orientation_tag_says() {
    // One Exif entry: tag 0x112 has the value 6, a quarter turn clockwise.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let segment = [
        b"\xff\xe1\0",
        &[8 + exif.len() as u8][..],
        b"Exif\0\0",
        exif,
    ]
    .concat();
    let mut file = encoded(halves(), ImageFormat::Jpeg);
    file.splice(2..2, segment);
    file.extend(b"some phones append a video");
    let picture = blurred("phone.JPG", &file);
    assert_eq!(picture.dimensions(), (16, 48));
    assert!(picture[(8, 2)][0] < 10 && picture[(8, 45)][0] > 245);
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_the_cause() {
    let (png, jpeg) = (
        encoded(halves(), ImageFormat::Png),
        encoded(halves(), ImageFormat::Jpeg),
    );
    // The frame header gives the height and the width, five bytes in.
    let mut huge = jpeg.clone();
    let header = huge
        .windows(2)
        .position(|pair| pair == [0xff, 0xc0])
        .unwrap();
    huge[header + 5..header + 9].copy_from_slice(&[0x75, 0x30, 0x75, 0x30]);
    let files: [(&[u8], &str); 5] = [
        (b"", "empty"),
        (b"a shopping list", "not a PNG or JPEG"),
        (&png[..png.len() / 2], "damaged"),
        (&jpeg[..jpeg.len() - 8], "damaged"),
        (&huge, "30000x30000"),
    ];
    for (file, cause) in files {
        let outcome = warplab("blur --input photo.png")
            .with_file("photo.png", file)
            .exits(2)
            .complains(&["photo.png", cause]);
        assert!(!outcome.file("blur.png").exists());
    }
    warplab("blur --input missing.png")
        .exits(2)
        .complains(&["cannot read missing.png"]);
    warplab("blur --input a.png --size 9")
        .exits(2)
        .complains(&["--size"]);
}
