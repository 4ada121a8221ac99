//! The page as a student meets it: loaded in headless Chromium, and clicked on.

use std::fs;
use std::process::Command;

use sim_report::{
    AccessKind, AccessSample, BranchSample, Counters, Finding, Kind, LaunchReport, LineProfile,
    Location, Site, ThreadId,
};
use view_html::{Run, page};

const MARKUP: &str = "</title></style><script>document.body.remove()</script>";
const SOURCE: &str = "let x = input[i];\ntile[j] = x;\nif lane < 8 {\n";

fn location(line: u32) -> Location {
    Location {
        file: Some("kernel.rs".to_owned()),
        line,
    }
}

fn access(kind: AccessKind, stride: u64, cost: u32) -> Vec<AccessSample> {
    let offsets = (0..32).map(|lane| Some(4 * stride * lane)).collect();
    vec![AccessSample {
        kind,
        bytes_per_lane: 4,
        offsets,
        cost,
    }]
}

/// One warp loads floats `stride` apart (at most 8), stores to one bank twice, and branches.
fn run(label: &str, stride: u32) -> Run {
    let line = |number, counters, accesses, branch| LineProfile {
        location: location(number),
        counters,
        accesses,
        branch,
    };
    let none = Counters::default();
    let sectors = 4 * stride;
    let load = Counters {
        global_load_requests: 1,
        global_load_sectors: sectors.into(),
        global_excess_sectors: (sectors - 4).into(),
        ..none
    };
    let store = Counters {
        shared_store_requests: 1,
        shared_store_wavefronts: 2,
        bank_conflicts: 1,
        ..none
    };
    let branch = Counters {
        branches: 1,
        divergent_branches: 1,
        ..none
    };
    let lines = vec![
        line(
            1,
            load,
            access(AccessKind::GlobalLoad, stride.into(), sectors),
            None,
        ),
        line(2, store, access(AccessKind::SharedStore, 2, 2), None),
        line(
            3,
            branch,
            vec![],
            Some(BranchSample {
                active: u32::MAX,
                taken: 0xff,
            }),
        ),
    ];
    let kernel = LaunchReport {
        kernel: label.to_owned(),
        counters: [load, store, branch].into_iter().sum(),
        lines,
        findings: vec![],
        ..LaunchReport::default()
    };
    Run {
        label: label.to_owned(),
        kernels: vec![kernel],
    }
}

fn race(text: &str) -> Finding {
    let site = |line| Site {
        location: location(line),
        thread: ThreadId {
            block: [0; 3],
            thread: [line, 0, 0],
        },
        action: text.to_owned(),
    };
    Finding {
        kind: Kind::Race,
        message: text.to_owned(),
        site: site(2),
        earlier: Some(site(1)),
        help: text.to_owned(),
        count: 1234,
    }
}

/// Loads `page` and runs `steps`, a script. Returns what each of its calls of `say` said.
fn browse(page: &str, steps: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.html");
    let script = format!(
        "<script>
         const shown = query => [...document.querySelectorAll(query)].filter(e => e.checkVisibility());
         const text = query => shown(query).map(e => e.textContent).join('|');
         const said = [], say = value => said.push(value);
         {steps}
         document.documentElement.textContent = ['', ...said, ''].join('¶');
         </script>"
    );
    fs::write(&file, format!("{page}{script}")).unwrap();
    let user = Command::new("id").arg("-u").output().unwrap().stdout;
    // Chromium refuses to start its sandbox as root.
    let no_sandbox = (user.trim_ascii() == b"0").then_some("--no-sandbox");
    let output = Command::new("chromium")
        .args([
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--dump-dom",
        ])
        .args(no_sandbox)
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg(&file)
        .output()
        .expect("this test needs `chromium` on the PATH, which `cargo xtask test --slow` sees to");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let dom = String::from_utf8(output.stdout).unwrap();
    let said: Vec<String> = dom.split('¶').map(str::to_owned).collect();
    said[1..said.len() - 1].to_vec()
}

#[test]
#[ignore = "needs Chromium"]
fn opens_on_the_costliest_access_and_follows_clicks() {
    let runs = [run("packed", 1), run("strided", 8)];
    let said = browse(
        &page("copy", &runs, &|_| Some(SOURCE.to_owned())),
        "const drawing = () => say(`${text('h2')}; ${text('figure h3')}; ${shown('.used').length}`);
         say(text('tbody td:first-of-type'));
         drawing();
         say(shown('.sector').length);
         say(text('.advice').split(',')[0]);
         shown('.line')[2].click();
         drawing();
         shown('tbody label')[0].click();
         drawing();
         say(new Set(shown('.used').map(word => word.getAttribute('x'))).size);
         shown('.line')[0].click();
         say(shown('.sector').length);
         say(text('.line:has(:checked) code'));",
    );
    assert_eq!(
        said,
        [
            "4|32",
            "strided runs strided; Global load: 32 sectors; 32",
            "32",
            "At kernel.rs:1",
            "strided runs strided; Branch: the warp splits 8 to 24; 32",
            "packed runs packed; Shared store: 2 wavefronts; 32",
            "16",
            "4",
            "let x = input[i];",
        ]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn opens_on_a_finding_and_quotes_both_its_lines() {
    let mut runs = [run("strided", 8), run("racy", 1)];
    runs[1].kernels[0].findings.push(race("a race"));
    let said = browse(
        &page("copy", &runs, &|_| Some(SOURCE.replace('\n', "\r\n"))),
        "say(text('.finding h3')); say(text('.finding pre'));",
    );
    assert_eq!(
        said,
        ["a race1,234 times", "let x = input[i];|tile[j] = x;"]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn names_and_source_stay_text() {
    let mut run = run(MARKUP, 8);
    run.kernels[0].findings.push(race(MARKUP));
    for line in &mut run.kernels[0].lines {
        line.location.file = Some(MARKUP.to_owned());
    }
    let page = page(MARKUP, &[run], &|_| Some(MARKUP.to_owned()));
    assert!(!page.contains("<script"));
    let said = browse(
        &page,
        &format!(
            "const markup = '{}';
             say(['h1', 'h2', 'tbody th', '.heading', '.line code', '.finding h3', '.finding pre']
                 .every(query => text(query).includes(markup)));
             say(document.querySelectorAll('[src], [href]').length);",
            MARKUP.replace('<', "\\x3c")
        ),
    );
    assert_eq!(said, ["true", "0"]);
}

#[test]
fn missing_source_and_missing_runs_still_make_a_page() {
    assert!(page("copy", &[run("strided", 8)], &|_| None).contains("Global load: 32 sectors"));
    assert!(page("devices", &[], &|_| None).contains("No kernel was launched."));
}
