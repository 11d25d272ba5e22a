//! `cargo warpsmith init`.

use cargo_metadata::MetadataCommand;

use crate::{Scratch, expect};

const PACKAGE: &str = "[package]\nname = 'old'   # Mine.\nedition = '2021'\n";

#[test]
fn it_adds_the_dependency_the_flag_and_the_macro_once_and_keeps_the_rest() {
    let scratch = Scratch::new();
    scratch.write(
        "app/Cargo.toml",
        &format!("{PACKAGE}\n[workspace]\n\n[dependencies]\nitoa = '1'\n"),
    );
    scratch.write("app/src/main.rs", "#![forbid(unsafe_code)]\r\nfn main() {} // The end.");
    let files = ["Cargo.toml", "src/main.rs", ".cargo/config.toml"];
    let [first, second] = [(); 2].map(|()| {
        expect(&mut scratch.command(&["init", "app"]), 0, &["`old`"]);
        files.map(|file| scratch.read(&format!("app/{file}")))
    });
    assert_eq!(first, second);
    let [manifest, source, config] = first;
    assert!(
        manifest.starts_with(PACKAGE) && manifest.contains("[profile.dev.package.warpsmith-emu]")
    );
    assert!(source.ends_with("// The end.\r\n\r\nwarpsmith::compile_kernels!();\r\n"), "{source}");
    assert_eq!(config, "[build]\nrustflags = [\"-Cembed-bitcode=yes\"]\n");

    let workspace =
        MetadataCommand::new().current_dir(scratch.path("app")).no_deps().exec().unwrap();
    let names = workspace.packages[0].dependencies.iter().map(|used| used.name.as_str());
    assert_eq!(Vec::from_iter(names), ["itoa", "warpsmith"]);
}

#[test]
fn a_member_gets_the_dependency_and_its_workspace_the_settings() {
    let scratch = Scratch::new();
    let root =
        "[workspace]\nmembers = ['old']\n[profile.dev.package.warpsmith-emu]\nopt-level = 1\n";
    scratch.write("all/Cargo.toml", root);
    scratch.write("all/old/Cargo.toml", PACKAGE);
    scratch.write("all/old/src/lib.rs", "");
    expect(&mut scratch.command(&["init", "all"]), 1, &["member"]);
    assert_eq!(scratch.read("all/Cargo.toml"), root);

    scratch.write(
        "all/.cargo/config.toml",
        "build.rustflags = '-Dunused'\n[target.'cfg(unix)']\nrustflags = ['-Dwarnings']\n",
    );
    expect(&mut scratch.command(&["init", "all/old"]), 0, &[]);
    assert!(scratch.read("all/Cargo.toml").starts_with(root));
    assert!(!scratch.read("all/old/Cargo.toml").contains("profile"));
    assert_eq!(scratch.read("all/old/src/lib.rs"), "warpsmith::compile_kernels!();\n");
    let config = scratch.read("all/.cargo/config.toml");
    assert!(config.contains("\"-Dunused -Cembed-bitcode=yes\""), "{config}");
    assert!(config.contains("['-Dwarnings', \"-Cembed-bitcode=yes\"]"), "{config}");
}
