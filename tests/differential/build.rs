//! Compiles each part of the cases into PTX of its own, side by side.

use std::thread;

use warpsmith_build::{Builder, Error};

fn compile(feature: &str) -> Result<(), Error> {
    let (ptx, file) = Builder::new("kernels").features([feature]).compile_for_script()?;
    ptx.write(file.with_file_name(format!("{feature}.ptx")))
}

fn main() -> Result<(), Error> {
    let builds = ["language", "formatting", "crates"].map(|it| thread::spawn(|| compile(it)));
    let results = builds.map(|build| build.join().expect("the builder does not panic"));
    results.into_iter().collect()
}
