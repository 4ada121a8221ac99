//! `--trace`, and the stepper in a browser.

use std::fs;
use std::process::Command;

use crate::support::{Invocation, Outcome, warplab};

const PLANTED: &str = include_str!(concat!(env!("OUT_DIR"), "/planted.ptx"));
const REVERSE: &str = "tile_off_by_one --grid 2 --block 32 --arg ramp:64 --arg out:64";

/// Blocks 2 and 3 write their numbers to one word, after `trips` round a loop.
const LATE_WRITERS: &str = r#".version 7.0
.target sm_70
.address_size 64
.file 1 "k.cu"
.visible .entry late(.param .u64 out, .param .u32 trips) {
    .reg .pred %p; .reg .b32 %r<2>; .reg .b64 %rd;
    .loc 1 1 0
    ld.param.u64 %rd, [out];
    ld.param.u32 %r1, [trips];
again:
    sub.s32 %r1, %r1, 1;
    setp.gt.s32 %p, %r1, 0;
    @%p bra again;
    .loc 1 2 0
    mov.u32 %r0, %ctaid.x;
    setp.ge.u32 %p, %r0, 2;
    @%p st.global.u32 [%rd], %r0; // </script><img src=x>
    ret;
}
"#;
const MARKUP: &str = "</script><!--<script><img src=x>";

fn planted(line: &str) -> Invocation {
    warplab(&format!("run k.ptx --device sim --kernel {line}"))
        .with_file("k.ptx", PLANTED.as_bytes())
}

fn late_writers(options: &str) -> Invocation {
    warplab(&format!(
        "run k.ptx --device sim --block 1 --arg u32:zeros:1 {options}"
    ))
    .with_file("k.ptx", LATE_WRITERS.as_bytes())
    .with_file("k.cu", format!("wait();\r\n{MARKUP}\r\n").as_bytes())
}

fn page(outcome: &Outcome, name: &str) -> String {
    fs::read_to_string(outcome.file(name)).unwrap()
}

/// Opens `page` at `fragment` and runs `steps`, a script. Gives what each of its calls of `say` said.
fn browse(page: &str, fragment: &str, steps: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    let script = format!(
        "<script>
         const all = query => [...document.querySelectorAll('.stepper ' + query)];
         const text = query => all(query).map(it => it.textContent).join('|');
         const cells = query => all('.cells ' + query).map(it => it.title).join('|');
         const cell = name => all('.cells .cell').find(it => it.title.startsWith(name));
         const press = (key, on = document.body) =>
             on.dispatchEvent(new KeyboardEvent('keydown', {{key, bubbles: true}}));
         const until = (key, test) => {{ for (let i = 0; i < 99 && !test(); i++) press(key); }};
         const said = [], say = value => said.push(value);
         try {{ {steps} }} catch (error) {{ say(error.stack); }}
         document.documentElement.textContent = ['', ...said, ''].join('¶');
         </script>"
    );
    fs::write(&file, format!("{page}{script}")).unwrap();
    let user = Command::new("id").arg("-u").output().unwrap().stdout;
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--window-size=1400,900"])
        .args(["--disable-background-networking", "--dump-dom"])
        // Chromium refuses to start its sandbox as root.
        .args((user.trim_ascii() == b"0").then_some("--no-sandbox"))
        .arg(format!(
            "--user-data-dir={}/profile",
            folder.path().display()
        ))
        .arg(format!("file://{}{fragment}", file.display()))
        .output()
        .expect("this test needs `chromium` on the PATH, which `cargo xtask test --slow` sees to");
    let dom = String::from_utf8(output.stdout).unwrap();
    let said = Vec::from_iter(dom.split('¶').map(str::to_owned));
    assert!(
        said.len() > 2,
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    said[1..said.len() - 1].to_vec()
}

#[test]
fn a_block_is_read_as_people_type_it() {
    let traced = |block| {
        let outcome = planted(&format!("{REVERSE} --trace {block}")).exits(0);
        page(&outcome, "trace.html").contains("tile_off_by_one, block (1, 0, 0)")
    };
    assert!(["1", "1,0", "1x0x0", "(1,0,0)"].into_iter().all(traced));
    assert!(!traced("0"));
}

#[test]
fn a_block_outside_the_grid_is_refused() {
    for block in ["2", "0,1", "0,0,1"] {
        let outcome = planted(&format!("{REVERSE} --trace {block}")).exits(2);
        let outcome = outcome.complains(&["there is no block", "last block is 1,0,0"]);
        assert_eq!(outcome.files(), ["k.ptx"]);
    }
    for block in ["-1", "a", "1,2,3,4", "1,", "99999999999"] {
        (planted(&format!("{REVERSE} --trace {block}")).exits(2)).complains(&["--trace"]);
    }
    let lesson = warplab("transpose --device sim --size 64 --variant tiled --trace 2,0").exits(2);
    assert!(
        lesson
            .complains(&["last block is 1,1,0"])
            .files()
            .is_empty()
    );
}

#[test]
fn a_report_has_a_stepper_only_for_a_trace_or_a_race() {
    let clean = late_writers("--grid 3 --arg 1 --report r.html").exits(0);
    assert!(!page(&clean, "r.html").contains("class=\"stepper\""));
    let racy = late_writers("--grid 4 --arg 1 --report r.html").exits(1);
    assert!(page(&racy, "r.html").contains("block (2, 0, 0) and block (3, 0, 0)"));
    let lesson = warplab("histogram --device sim --variant racy --size 2000 --report r.html");
    assert!(page(&lesson.exits(1), "r.html").contains(" data-race>"));
}

#[test]
#[ignore = "needs Chromium"]
fn steps_by_line_warp_and_barrier_and_back() {
    let outcome = warplab("reduce --device sim --variant sequential --size 256 --trace 0").exits(0);
    let said = browse(
        &page(&outcome, "trace.html"),
        "",
        "const counts = () => say(['.cells .read', '.cells .write', '.strip .active', '.strip .masked',
             '.arrows .shaft'].map(query => all(query).length));
         press('b');
         counts();
         until('ArrowRight', () => cells('.write') && all('.strip').length);
         const first = location.hash + cells('.cell');
         say(cells('.write').match(/\\d+/)[0]);
         press('w');
         say(cells('.write').match(/\\d+/)[0]);
         press('W');
         say(first === location.hash + cells('.cell'));
         for (let round = 0; round < 4; round++) press('b');
         until('ArrowRight', () => cells('.write') && all('.strip').length);
         counts();
         say(text('.ptx .ran').includes('st.shared') && text('.source .current').includes('cache.write'));
         const t = all('.variables tbody tr').find(row => row.textContent.startsWith('t:'));
         say([...t.children].slice(2).map(it => it.textContent).join(' ').trim());
         until('ArrowLeft', () => first === location.hash + cells('.cell'));
         say(first === location.hash + cells('.cell'));",
    );
    assert_eq!(
        said,
        [
            "256,256,0,0,0",
            "0",
            "32",
            "true",
            "16,8,8,24,24",
            "true",
            "0 1 2 3 4 5 6 7",
            "true"
        ]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_story_leads_through_shared_memory_and_the_fragment_keeps_it() {
    let page = page(
        &planted(&format!("{REVERSE} --trace 1")).exits(0),
        "trace.html",
    );
    let story = "say(text('.cell-story .heading code')); say(text('.inputs code'));";
    let said = browse(
        &page,
        "",
        &format!(
            "press('b'); press('b');
             const out = all('.cells').at(-1);
             press('ArrowRight', out); press('ArrowRight', out); press('Enter', out);
             {story}
             all('.cell-story summary')[0].click();
             say(text('.cell-story summary code').replace(text('.below .caption code').split('|')[0], 'tile'));
             say(text('.cell-story b'));
             say(location.hash.replaceAll('&', ';'));"
        ),
    );
    let expected = [
        "out[34] = 62.0",
        "x[62]",
        "tile[30] = 62.0|x[62] = 62.0",
        "thread 2|thread 30",
    ];
    assert_eq!(said[..4], expected);
    assert_eq!(browse(&page, &said[4].replace(';', "&"), story), said[..2]);
    let nonsense = "#trace=9&step=99999&lane=x&cell=y";
    let said = browse(&page, nonsense, "say(text('.status'))");
    assert_eq!(said, ["All the warps have finished."]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_story_leads_through_shuffles_and_atomics() {
    let inputs = |line: &str, cell: &str| {
        let outcome = planted(&format!("{line} --grid 1 --block 32 --trace 0")).exits(0);
        let steps = format!(
            "press('b'); cell('{cell}').click();
             say(text('.cell-story .heading code')); say(text('.inputs code'));"
        );
        browse(&page(&outcome, "trace.html"), "", &steps)
    };
    assert_eq!(
        inputs("short_tree --arg ramp:32 --arg out:1", "out[0]"),
        ["out[0] = 120.0", "x[0..16]"]
    );
    assert_eq!(
        inputs("wrong_bin --arg ramp:32 --arg zeros:4", "out[1]"),
        ["out[1] = 16", "out[1]"]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_race_of_two_blocks_opens_at_its_accesses_and_source_stays_text() {
    let outcome = late_writers("--grid 4 --arg 1 --report r.html").exits(1);
    let said = browse(
        &page(&outcome, "r.html"),
        "",
        "say(text('.strip-label'));
         say(all('.arrows .shaft.racing').length);
         say(text('.source .current code').replace(/[<>]/g, '_'));
         say(document.querySelectorAll('img').length);
         say(text('.cells .racing'));
         all('.notice button')[0].click();
         say(text('.cells .racing'));",
    );
    let both = "thread 0 of block (2, 0, 0) at k.cu:2|thread 0 of block (3, 0, 0) at k.cu:2";
    let markup = MARKUP.replace(['<', '>'], "_");
    assert_eq!(said, [both, "2", &markup, "0", "3", "2"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_trace_says_that_it_was_cut() {
    let outcome = late_writers("--grid 1 --arg 100000 --trace 0").exits(0);
    let said = browse(&page(&outcome, "trace.html"), "", "say(text('.notice'))");
    assert!(
        said[0].contains("cut at its limit, after 50,000 steps"),
        "{said:?}"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_block_of_1024_threads_opens_with_all_its_warps() {
    let outcome = warplab("matmul --device sim --variant tiles --size 128 --trace 1,2").exits(0);
    let page = page(&outcome, "trace.html");
    let said = browse(&page, "", "say(all('.warps button').length)");
    assert_eq!(said, ["32"]);
}
