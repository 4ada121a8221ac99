//! The estimate of several launches together.

use sim_driver::{Estimator, Observation, Record, Sampling, card};
use sim_report::estimate_of;

use crate::*;

/// It is one line long, and takes its argument for a number of turns.
fn counter(name: &str) -> String {
    format!(
        ".entry {name}(.param .u64 turns) {{ .reg .u64 n; .reg .pred p; ld.param.u64 n, [turns]; \
         again: sub.u64 n, n, 1; setp.ne.u64 p, n, 0; @p bra again; }}\n"
    )
}

#[test]
fn the_costliest_lines_are_those_of_all_the_launches() {
    let reports = DRIVER.with(|driver| {
        driver.estimate_with(Estimator {
            card: card("h100").unwrap(),
            record: Record::default(),
            is_asked_for: true,
            guesses_registers: true,
            is_presented: true,
            growth: None,
        });
        driver.observe(Observation {
            estimate: Some(Sampling::Never),
            ..Observation::default()
        })
    });
    context(0);
    let text = ptx(&(counter("once") + &counter("often")));
    let [once, often] = [c"once", c"often"].map(|name| kernel(text.as_ptr().cast(), name));
    ok!(launch(once, 32, 0, 20_000));
    for _ in 0..6 {
        ok!(launch(often, 32, 0, 10_000));
    }
    ok!(cuCtxSynchronize());
    let lines = estimate_of(&reports.take()).unwrap().lines;
    let shares = (lines.iter()).map(|it| (it.location.line, (20.0 * it.share).round() / 20.0));
    assert_eq!(Vec::from_iter(shares), [(2, 0.75), (1, 0.25)]);
}
