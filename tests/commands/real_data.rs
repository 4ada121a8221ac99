//! What `run` takes and gives besides text: NumPy's arrays, narrow and wide numbers, constant
//! memory, pictures and textures.

use std::fs;

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::support::{Invocation, warplab};

/// As nvcc writes them: `copy` moves a byte a thread, `scale` multiplies by two constants, and
/// `sample` and `fetch` read a texture at (`%tid.x + 1`, 0.5) and at `%tid.x`.
const PTX: &str = "
.version 7.0
.target sm_60
.address_size 64
.const .align 4 .b8 weights[8];
.const .align 4 .f32 gain;
.visible .entry copy(.param .u64 from, .param .u64 to) {
    .reg .b32 %r<2>; .reg .b64 %rd<3>;
    ld.param.u64 %rd0, [from]; ld.param.u64 %rd1, [to];
    mov.u32 %r0, %tid.x; cvt.u64.u32 %rd2, %r0;
    add.s64 %rd0, %rd0, %rd2; add.s64 %rd1, %rd1, %rd2;
    ld.global.u8 %r1, [%rd0]; st.global.u8 [%rd1], %r1;
    ret;
}
.visible .entry scale(.param .u64 to) {
    .reg .f32 %f<2>; .reg .b64 %rd0;
    ld.param.u64 %rd0, [to];
    ld.const.f32 %f0, [weights+4]; ld.const.f32 %f1, [gain];
    mul.f32 %f0, %f0, %f1; st.global.f32 [%rd0], %f0;
    ret;
}
.visible .entry sample(.param .u64 texels, .param .u64 to) {
    .reg .f32 %f<6>; .reg .b32 %r0; .reg .b64 %rd<2>;
    ld.param.u64 %rd0, [texels]; ld.param.u64 %rd1, [to];
    mov.u32 %r0, %tid.x; mad.wide.u32 %rd1, %r0, 4, %rd1;
    cvt.rn.f32.u32 %f4, %r0; add.f32 %f4, %f4, 1.0; mov.f32 %f5, 0.5;
    tex.2d.v4.f32.f32 {%f0, %f1, %f2, %f3}, [%rd0, {%f4, %f5}];
    st.global.f32 [%rd1], %f0;
    ret;
}
.visible .entry fetch(.param .u64 texels, .param .u64 to) {
    .reg .f32 %f<4>; .reg .b32 %r0; .reg .b64 %rd<2>;
    ld.param.u64 %rd0, [texels]; ld.param.u64 %rd1, [to];
    mov.u32 %r0, %tid.x; mad.wide.u32 %rd1, %r0, 4, %rd1;
    tex.1d.v4.f32.s32 {%f0, %f1, %f2, %f3}, [%rd0, {%r0}];
    st.global.f32 [%rd1], %f0;
    ret;
}
";

fn run(line: &str) -> Invocation {
    warplab(&format!("run k.ptx --json --grid 1 --kernel {line}"))
        .with_file("k.ptx", PTX.as_bytes())
}

fn copy(from: &str, to: &str, bytes: usize) -> Invocation {
    run(&format!("copy --block {bytes} --arg {from} --arg {to}"))
}

fn values(invocation: Invocation) -> Value {
    invocation.exits(0).json()["outputs"][0]["values"].clone()
}

fn npy(descr: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    let length = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), data].concat()
}

#[test]
fn an_array_is_read_in_either_order_and_saved_with_its_shape() {
    let by_columns = [1_i64, 4, 2, 5, 3, -6].map(i64::to_be_bytes).concat();
    let outcome = copy("i16:x.npy", "i16:out:6", 12)
        .with_file("x.npy", &npy("'>i8'", "True", "(2, 3)", &by_columns));
    assert_eq!(values(outcome), json!([1, 2, 3, 4, 5, -6]));

    let outcome = copy("i16:ramp:6", "i16:out:3x2 --output y.npy", 12).exits(0);
    let saved = fs::read(outcome.file("y.npy")).unwrap();
    let header = String::from_utf8_lossy(&saved).replace(' ', "");
    assert!(
        header.contains("'<i2'") && header.contains("(2,3"),
        "{header}"
    );
    assert!(saved.ends_with(&[0_i16, 1, 2, 3, 4, 5].map(i16::to_le_bytes).concat()));
    let again = |to| copy("i16:ramp:6", to, 12).with_file("y.npy", &saved);
    again("i16:out:6 --expect y.npy").exits(0);
    again("i16:out:2x3 --expect y.npy").exits(2);
}

#[test]
fn a_conversion_loses_nothing_in_silence() {
    let given = |to: &str, value: f64| {
        copy(&format!("{to}:x.npy"), "u8:out:1", 1).with_file(
            "x.npy",
            &npy("'<f8'", "False", "(1,)", &value.to_le_bytes()),
        )
    };
    assert!(!given("f32", 0.5).exits(0).stderr.contains("rounded"));
    given("f32", 0.1)
        .exits(0)
        .complains(&["1 of its 1 numbers are rounded to f32"]);
    given("f16", 1e5).exits(2).complains(&["too large for f16"]);
    given("u32", 0.5)
        .exits(2)
        .complains(&["not a whole number"]);
    given("u32", -1.0)
        .exits(2)
        .complains(&["does not fit in u32"]);
}

#[test]
fn a_damaged_array_is_refused() {
    let deep = "[".repeat(200) + &"]".repeat(200);
    for (file, cause) in [
        (
            npy("'<f4'", "False", "(2,)", &[0; 7]),
            "8 bytes of numbers, and 7",
        ),
        (
            npy("'<f4'", "False", "(4294967296, 4294967296)", &[]),
            "too large",
        ),
        (npy("'<f4'", "False", "(-1,)", &[]), "damaged"),
        (npy("'<U1'", "False", "(1,)", &[0; 4]), "dtype is '<U1'"),
        (npy(&deep, "False", "(1,)", &[]), "nests too deeply"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "too long"),
        (b"1 2 3".to_vec(), "numpy.save"),
    ] {
        let invocation = copy("f32:x.npy", "u8:out:1", 1).with_file("x.npy", &file);
        invocation.exits(2).complains(&[cause]);
    }
}

#[test]
fn narrow_floats_and_wide_integers_are_numbers() {
    let bits = |from| values(copy(from, "u16:out:3", 6));
    // The last lies just past a tie.
    assert_eq!(
        bits("f16:list:1,-0.1,2049.0000001"),
        json!([0x3c00, 0xae66, 0x6801])
    );
    assert_eq!(
        bits("bf16:list:1,-0.1,1024"),
        json!([0x3f80, 0xbdcd, 0x4480])
    );
    assert_eq!(
        values(copy("u16:list:0xbdcd,0x4480", "bf16:out:2", 4)),
        json!([-0.1, 1024])
    );
    let (least, most) = (i128::MIN.to_string(), u128::MAX.to_string());
    let wide = copy(&format!("i128:list:{least},-1,1e30"), "u128:out:3", 48);
    assert_eq!(
        values(wide),
        json!([&least[1..], most, 10_u128.pow(30).to_string()])
    );
    copy("i128:list:2^127", "u8:out:1", 1)
        .exits(2)
        .complains(&["does not fit in i128"]);
    copy(
        "u128:list:2^100",
        "u128:out:1 --expect list:1267650600228229401496703205377",
        16,
    )
    .exits(1);
}

#[test]
fn constants_are_filled_by_name() {
    let scale = |options: &str| run(&format!("scale --block 1 --arg f32:out:1 {options}"));
    for weights in ["f32:list:1,3", "f32:1,3", "f32:fill:2:3"] {
        let options = format!("--const weights={weights} --const gain=0.5");
        assert_eq!(values(scale(&options)), json!([1.5]));
    }
    scale("--device sim").exits(1).complains(&["--const"]);
    for (options, cause) in [
        ("--const weight=1", "Did you mean `weights`"),
        ("--const weights=list:1,2", "`f32:list:1,2`"),
        ("--const weights=f32:ramp:3", "holds 2 of f32"),
        ("--const gain=1 --const gain=2", "twice"),
    ] {
        scale(options).exits(2).complains(&[cause]);
    }
}

#[test]
fn a_picture_goes_in_and_comes_out() {
    let picture = RgbaImage::from_fn(3, 2, |x, y| Rgba([51 * x as u8, y as u8, 7, 100]));
    let mut file = std::io::Cursor::new(Vec::new());
    picture
        .write_to(&mut file, image::ImageFormat::Png)
        .unwrap();
    for (texel, bytes) in [("u8x4", 24), ("f32x4", 96)] {
        let (from, to) = (
            format!("{texel}:x.png"),
            format!("{texel}:out:3x2 --output y.png"),
        );
        let outcome = copy(&from, &to, bytes)
            .with_file("x.png", file.get_ref())
            .exits(0);
        assert_eq!(
            image::open(outcome.file("y.png")).unwrap().into_rgba8(),
            picture
        );
    }
    let line = "sample --block 3 --arg f32x4:image:x.png --arg f32:out:3 --expect list:0.2,0.4,0.4";
    run(line).with_file("x.png", file.get_ref()).exits(0);
}

#[test]
fn a_texture_takes_any_buffer() {
    let read = |kernel, texels| {
        run(&format!(
            "{kernel} --block 3 --arg {texels} --arg f32:out:3"
        ))
    };
    assert_eq!(values(read("sample", "f32:ramp:3x2")), json!([1, 2, 2]));
    assert_eq!(
        values(read("sample", "linear:f32:ramp:3x2")),
        json!([0.5, 1.5, 2])
    );
    assert_eq!(values(read("fetch", "f32:list:4,5")), json!([4, 5, 0]));
    read("sample", "f32:ramp:6")
        .exits(2)
        .complains(&["needs rows"]);
    read("sample", "ramp:3x2")
        .exits(2)
        .complains(&["what a texel is"]);
}

const RUST: &str = "
use cuda_ext::{Out, Texture1D, constant};
use cuda_std::kernel;
use half::{bf16, f16};

constant! { static OFFSETS: [i64; 2] = [0; 2]; }

#[kernel]
pub unsafe fn mix(x: &[f16], k: bf16, t: Texture1D, wide: &[i128], y: Out<f16>, z: Out<i128>) {
    y.write(0, f16::from_f32(x[0].to_f32() * k.to_f32() + t.fetch(1)));
    z.write(0, wide[0] + i128::from(OFFSETS[1]));
}
";

#[test]
fn a_rust_signature_gives_the_types_and_stories_show_them() {
    let line = "run k.rs --device sim --grid 1 --block 1 --arg list:0.1 --arg 2 --arg ramp:2 \
                --arg list:-2^100 --arg out:1 --arg out:1 --const OFFSETS=0,-5 --expect y=list:1.2";
    let story = |options: &str| {
        let invocation = warplab(&format!("{line} {options}"));
        invocation
            .with_file("k.rs", RUST.as_bytes())
            .exits(0)
            .stdout
    };
    let (narrow, wide) = (story("--why y[0]"), story("--why z[0]"));
    assert!(narrow.contains("x[0] = 0.1, read"), "{narrow}");
    let (given, got) = (-(1_i128 << 100), -(1_i128 << 100) - 5);
    assert!(
        wide.contains(&format!("Why is z[0] = {got}?"))
            && wide.contains(&format!("wide[0] = {given}, read")),
        "{wide}"
    );
}
