//! Picks out the races in which every write stores one value, as with a "changed" flag or the levels
//! of a breadth-first search. They are still races, but atomic loads and stores alone cure them.

use std::collections::{BTreeMap, BTreeSet};

use sim_events::Intent;

use super::sites::{Sites, Stored};

/// `reported` gives the finding for each pair of sites that has raced.
#[cold]
pub fn among(reported: &BTreeMap<[u32; 2], usize>, sites: &Sites<'_>) -> BTreeSet<usize> {
    let pairs = || reported.keys().map(|pair| pair.map(|site| sites.get(site)));
    let has_one_value = |stored| matches!(stored, Stored::Always(_));
    // Were each element written just once, a read that races with that would need a barrier.
    let may_be_repeated = |store| {
        let mut rivals = pairs().flat_map(|[a, b]| [(a, b), (b, a)]);
        rivals.any(|(site, rival)| {
            let guarded = || sites.usage(rival).guarded_store;
            site.place == store
                && match rival.intent {
                    Intent::Read => guarded().is_some_and(|pc| (rival.place.0, pc) == store),
                    _ => rival.stored == site.stored,
                }
        })
    };
    let is_same_value = |pair: [u32; 2]| {
        let mut pair = pair.map(|site| sites.get(site));
        pair.sort_by_key(|site| site.intent);
        let [other, store] = pair;
        has_one_value(store.stored)
            && !sites.stores_a_result(store)
            && match other.intent {
                Intent::Read => sites.usage(other).decides && may_be_repeated(store.place),
                _ => other.stored == store.stored,
            }
    };

    // `*total += 1` can store 1 in every thread, but its read is in a race of the common kind.
    let (same, common): (Vec<_>, Vec<_>) =
        reported.iter().partition(|(pair, _)| is_same_value(**pair));
    let is_tainted = |finding: usize| {
        let own_sites = same.iter().filter(|(_, it)| **it == finding);
        let own_sites: Vec<u32> = own_sites.flat_map(|(pair, _)| **pair).collect();
        let mut common = common.iter();
        common.any(|(pair, it)| **it == finding || pair.iter().any(|site| own_sites.contains(site)))
    };
    let findings = same.iter().map(|(_, finding)| **finding);
    findings.filter(|&finding| !is_tainted(finding)).collect()
}
