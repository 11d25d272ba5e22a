//! What doctests cannot show: that no page is left out, and that the GPU compiler takes the kernels.

use std::fs;
use std::path::Path;

use manual::PAGES;
use warpsmith_build::Builder;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Its examples are parts of one file, so they are compiled as that file.
const TUTORIAL: &str = "docs/tutorial.md";

mod tutorial {
    include!("../tutorial/main.rs");

    #[test]
    fn runs_without_an_error() -> Result<()> {
        main()
    }
}

/// The Rust examples of a page that should compile, each with its line and with hidden lines shown.
fn examples(page: &str) -> Vec<(usize, String)> {
    let (mut lines, mut examples) = (page.lines().zip(1..), Vec::new());
    while let Some((fence, number)) = lines.find(|(line, _)| line.starts_with("```")) {
        let code = lines.by_ref().map(|(line, _)| line).take_while(|line| *line != "```");
        let code: Vec<_> = code.map(|line| line.strip_prefix("# ").unwrap_or(line)).collect();
        if fence.starts_with("```rust") && !fence.contains("compile_fail") {
            examples.push((number, code.join("\n")));
        }
    }
    examples
}

#[test]
fn every_page_with_rust_examples_is_listed() {
    let root = Path::new(ROOT);
    let files = [root.to_owned(), root.join("docs")].into_iter().flat_map(fs::read_dir).flatten();
    for path in files.map(|file| file.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "md") {
            let has_rust = fs::read_to_string(&path).unwrap().contains("```rust");
            let mut listed = PAGES.iter().map(|(path, _)| *path).chain([TUTORIAL]);
            let is_listed = listed.any(|listed| root.join(listed) == path);
            assert!(is_listed || !has_rust, "add {} to tests/manual/src/lib.rs", path.display());
        }
    }
}

#[test]
fn the_tutorial_shows_the_file_that_is_tested() {
    let page = fs::read_to_string(Path::new(ROOT).join(TUTORIAL)).unwrap();
    let parts = Vec::from_iter(examples(&page).into_iter().map(|(_, code)| code));
    assert_eq!(parts.join("\n\n") + "\n", include_str!("../tutorial/main.rs"));
}

#[test]
fn the_kernel_examples_compile_for_the_gpu() {
    let (mut source, mut modules) = ("#![no_std]\n".to_owned(), 0);
    for (path, page) in PAGES {
        let name = path.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        // A crate that depends on `cuda_std` is built with other flags, and a whole program is a doctest.
        let is_kernel = |code: &str| {
            code.contains("#[kernel")
                && !code.contains("cuda_std")
                && !code.contains("compile_kernels!")
        };
        for (line, code) in examples(page).iter().filter(|(_, code)| is_kernel(code)) {
            assert!(
                !code.contains("warpsmith::"),
                "{path}:{line}: put the host's code in its own example"
            );
            // The module's name leads from an error back to the page.
            source +=
                &format!("pub mod {name}_line_{line} {{\n{}\n}}\n", code.replace("#![no_std]", ""));
            modules += 1;
        }
    }
    assert!(modules > 0);

    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let dir = scratch.join("manual-kernels");
    let manifest = format!(
        "[package]\nname = 'manual-kernels'\nedition = '2024'\n[workspace]\n\
         [dependencies]\nwarpsmith-device.path = '{ROOT}/crates/warpsmith-device'\n\
         rand = {{ version = '0.9', default-features = false, features = ['small_rng'] }}\n"
    );
    fs::create_dir_all(dir.join("src")).unwrap();
    fs::write(dir.join("Cargo.toml"), manifest).unwrap();
    fs::write(dir.join("src/lib.rs"), &source).unwrap();
    // The versions that this workspace uses are already downloaded, and built.
    fs::copy(Path::new(ROOT).join("Cargo.lock"), dir.join("Cargo.lock")).unwrap();

    let builder = Builder::new(&dir).target_dir(scratch.with_file_name("warpsmith"));
    let ptx = builder.compile().unwrap_or_else(|error| panic!("in {}: {error}", dir.display()));
    assert!(!ptx.warnings().contains("--> src/lib.rs"), "{}", ptx.warnings());
    // A generic kernel has an entry for each instance.
    assert!(ptx.as_str().matches(".entry ").count() >= source.matches("#[kernel").count());
}
