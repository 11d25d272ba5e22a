//! Uncoalesced accesses, bank conflicts and divergent branches, counted for each source line.

use super::report::Launched;
use super::source::Spot;
use crate::program::SiteId;
use crate::registers::{Mask, each};
use foldhash::HashMap;
use std::collections::BTreeMap;

const SECTOR_BYTES: u64 = 32;
const BANKS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Topic {
    Global,
    Shared,
    Branch,
}

/// The total cost of the warps' memory requests, and the least that they could have cost.
#[derive(Clone, Copy, Default)]
struct Tally {
    requests: u64,
    cost: u64,
    least: u64,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.cost += other.cost;
        self.least += other.least;
    }
}

#[derive(Default)]
pub(crate) struct Profile {
    tallies: HashMap<(SiteId, Topic), Tally>,
    /// PTX instructions, counted for each warp and for each thread that ran them.
    instructions: [u64; 2],
}

/// The different values of `f` over `lanes`.
fn distinct(lanes: Mask, f: impl Fn(usize) -> u64) -> Vec<u64> {
    let mut values: Vec<_> = each(lanes).map(f).collect();
    values.sort_unstable_by_key(|&value| value);
    values.dedup();
    values
}

impl Profile {
    fn count(&mut self, site: SiteId, topic: Topic, cost: u64, least: u64) {
        self.tallies.entry((site, topic)).or_default().add(Tally { requests: 1, cost, least });
    }

    pub(super) fn global(&mut self, site: SiteId, addresses: &[u64; 32], size: usize, lanes: Mask) {
        let bytes = distinct(lanes, |lane| addresses[lane]).len() * size;
        let sectors = distinct(lanes, |lane| addresses[lane] / SECTOR_BYTES).len();
        self.count(site, Topic::Global, sectors as u64, (bytes as u64).div_ceil(SECTOR_BYTES));
    }

    /// Banks are 4 bytes wide, so wider accesses go by halves or quarters of the warp.
    pub(super) fn shared(&mut self, site: SiteId, addresses: &[u64; 32], size: usize, lanes: Mask) {
        let (width, mut passes, mut parts) = (32 / size.div_ceil(4), 0, 0);
        for start in (0..32).step_by(width) {
            let mut banks = [0; BANKS];
            for word in
                distinct(lanes & Mask::MAX >> (32 - width) << start, |lane| addresses[lane] / 4)
            {
                banks[word as usize % BANKS] += 1;
            }
            let deepest = banks.into_iter().max().unwrap_or(0);
            (passes, parts) = (passes + deepest, parts + deepest.min(1));
        }
        self.count(site, Topic::Shared, passes, parts);
    }

    pub(crate) fn ran(&mut self, lanes: Mask) {
        self.instructions[0] += 1;
        self.instructions[1] += u64::from(lanes.count_ones());
    }

    pub(crate) fn branch(&mut self, site: SiteId, divergent: bool) {
        self.count(site, Topic::Branch, divergent.into(), 0);
    }

    /// Returns a warning for each line and topic in source order, then the totals. Each is paired
    /// with a key that leaves out its figures, by which repeats are recognised.
    pub(super) fn warnings(&self, launched: &Launched) -> Vec<(String, String)> {
        let mut sites: Vec<_> = self.tallies.iter().collect();
        sites.sort_unstable_by_key(|&(key, _)| key);
        let mut lines = BTreeMap::<_, (Spot, Tally)>::new();
        for (&(site, topic), &tally) in sites {
            // Allow for contiguous accesses that merely start inside a sector, and so touch five
            // sectors in place of four.
            let slack = if topic == Topic::Global { tally.least / 2 } else { 0 };
            if tally.cost > tally.least + slack {
                let spot = Spot::new(&launched.program, site);
                lines.entry((spot.line(), topic)).or_insert((spot, Tally::default())).1.add(tally);
            }
        }
        let kernel = launched.name();
        let warn = |((line, topic), (spot, Tally { requests, cost, least })): (_, (Spot, _))| {
            let [average, enough] = [cost, least].map(|total| total as f64 / requests as f64);
            let (title, label) = match topic {
                Topic::Global => (
                    "uncoalesced access",
                    format!(
                        "{requests} requests of {average:.1} sectors each, where {enough:.1} would do"
                    ),
                ),
                Topic::Shared => (
                    "bank conflict",
                    format!(
                        "{requests} requests of {average:.1} passes each, where {enough:.1} would do"
                    ),
                ),
                Topic::Branch => {
                    ("divergent branch", format!("the warp split in {cost} of {requests} visits"))
                }
            };
            let (title, width) = (format!("warning: {title} in kernel `{kernel}`"), spot.margin());
            (
                format!("{title} {line:?}"),
                format!("{title}\n{}\n\n", spot.render("-->", width, &label)),
            )
        };
        let [warps, threads] = self.instructions;
        let total = format!(
            "note: kernel `{kernel}` ran {warps} warp instructions, {threads} thread instructions\n\n"
        );
        lines.into_iter().map(warn).chain([(kernel.into(), total)]).collect()
    }
}
