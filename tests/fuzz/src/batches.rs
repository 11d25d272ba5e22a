//! Builds and checks a range of seeds in batches, several at a time.

use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use anyhow::Result;

use crate::Options;
use crate::build::Workshop;
use crate::tally::Tally;

/// Fails only if no program can be built. A batch that fails is printed and counted.
pub(crate) fn run(options: &Options) -> Result<Tally> {
    let (count, size) = options.kind.usual_sizes();
    let (start, size) = (u64::from(options.seed), options.batch.map_or(size, usize::from));
    let end = start + u64::from(options.count.unwrap_or(count));
    let batches = (start..end).step_by(size);
    let batches: Vec<_> =
        batches.map(|first| first..end.min(first.saturating_add(size as u64))).collect();
    let jobs = options.jobs.or(thread::available_parallelism().ok()).map_or(1, usize::from);
    let workshops = (0..jobs.min(batches.len())).map(|_| Workshop::open());
    let workshops = workshops.collect::<Result<Vec<_>>>()?;

    let (batches, total) = (Mutex::new(batches.into_iter()), Mutex::new(Tally::default()));
    let next = || batches.lock().expect("taking a batch does not panic").next();
    thread::scope(|scope| {
        for workshop in &workshops {
            scope.spawn(|| {
                while let Some(seeds) = next() {
                    let tally = run_one(options, workshop, seeds);
                    total.lock().expect("adding does not panic").add(tally);
                }
            });
        }
    });
    Ok(total.into_inner().expect("adding does not panic"))
}

fn run_one(options: &Options, workshop: &Workshop, seeds: Range<u64>) -> Tally {
    let (first, last) = (seeds.start, seeds.end - 1);
    eprintln!("seeds {first} to {last}");
    Tally::of_batch(format!("seeds {first} to {last}"), seeds.clone().count(), || {
        let bundle = workshop.build(options.kind, seeds)?;
        if let Some(folder) = &options.save {
            bundle.write(folder, &format!("{}-{first}-{last}.json", options.kind.prefix()))?;
        }
        bundle.check()
    })
}
