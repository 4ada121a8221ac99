//! Which element a name means, when launches pass buffers round.

use sim_driver::{Focus, Observation, Target};
use sim_report::story::{Author, Story};

use crate::rig::{Rig, zeros};
use crate::*;

/// Launch `k` stores `k + 1`. It reads `from`, which is buffer `path[k]`, and writes the next of the
/// path as `to`. The host copies back the last.
fn story(path: &[usize], name: &str) -> (String, String) {
    let rig = Rig::on(0);
    let observation = Observation {
        recording: Some(Focus::new()),
        ..Observation::default()
    };
    let reports = DRIVER.with(|driver| driver.observe(observation));
    let buffers = [zeros(), zeros(), zeros()];
    for pair in path.windows(2) {
        ok!(rig.add_one(Handle::default(), buffers[pair[1]], buffers[pair[0]]));
    }
    let (mut word, output) = (0_u32, buffers[path[path.len() - 1]]);
    ok!(cuMemcpyDtoH_v2((&raw mut word).cast(), output, 4));
    let target = Target::Named {
        buffer: name.to_owned(),
        index: 0,
        field: String::new(),
    };
    let Story { author, note, .. } = reports.take_recording().tell(&target).unwrap().story;
    let Author::Kernel { value, .. } = author else {
        panic!("{author:?} wrote it");
    };
    (value, note.unwrap_or_default())
}

#[test]
fn a_buffer_is_followed_to_its_end_under_another_name() {
    let (value, note) = story(&[0, 1, 0], "from");
    assert_eq!(value, "2");
    assert!(note.contains("ends up as `to`"), "{note}");
}

#[test]
fn of_buffers_that_swap_a_name_means_the_one_that_is_copied_back() {
    let (value, note) = story(&[0, 1, 0, 1], "from");
    assert_eq!(value, "3");
    assert!(note.contains("2 buffers have been called `from`"), "{note}");
}

#[test]
fn an_intermediate_buffer_does_not_pass_for_the_output() {
    let (value, note) = story(&[0, 1, 2], "from");
    assert_eq!(value, "1");
    assert!(note.contains("--why '[0]'"), "{note}");
}

#[test]
fn a_name_that_leaves_no_doubt_gets_no_note() {
    assert_eq!(story(&[0, 1], "to"), ("1".to_owned(), String::new()));
}
