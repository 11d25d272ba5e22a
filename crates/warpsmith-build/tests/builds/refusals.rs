//! Kernels that must not compile. In each file of `refused/`, a comment `//~ text` asks for an error
//! that names its line and has that text.

use crate::fixture::{DEVICE, Fixture};

fn check(name: &str, source: &str) {
    let manifest = format!(
        "{DEVICE}spin = {{ version = '0.10', default-features = false, features = ['spin_mutex'] }}"
    );
    let report = Fixture::new(&format!("refused {name}"), &manifest, source).error();
    let mut missing = Vec::new();
    for (index, line) in source.lines().enumerate() {
        let Some((_, text)) = line.split_once("//~ ") else { continue };
        let places = [format!("src/lib.rs:{}:", index + 1), format!("\n{:>4} |", index + 1)];
        let is_it = |error: &str| {
            // Errors quote the source, comment and all.
            let said: Vec<_> =
                error.lines().map(|line| line.split("//~").next().unwrap_or(line)).collect();
            places.iter().any(|place| error.contains(place)) && said.concat().contains(text)
        };
        if !report.split("\nerror").any(is_it) {
            missing.push(line);
        }
    }
    assert!(missing.is_empty(), "{report}\nno error for:\n{}", missing.join("\n"));
}

macro_rules! files {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), include_str!(concat!("../refused/", stringify!($name), ".rs")));
        }
    )*};
}
files!(attributes, types, borrows, privacy, constants, divergence, call_trees, statics, impossible);
