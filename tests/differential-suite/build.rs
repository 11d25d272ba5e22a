//! Compiles the crates of cases, side by side.

use std::thread;

use warpsmith_build::{Builder, Error};

fn main() -> Result<(), Error> {
    let crates =
        ["differential-language", "differential-formatting", "differential-crates", "fuzz-seeds"];
    let builds = crates.map(|dir| thread::spawn(move || Builder::new(format!("../{dir}")).embed()));
    let results = builds.map(|build| build.join().expect("the builder does not panic"));
    results.into_iter().collect()
}
