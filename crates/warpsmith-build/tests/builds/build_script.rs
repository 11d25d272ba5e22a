//! `Builder::embed`, under a real cargo.

use std::process::{self, Command};
use std::{env, fs};

use warpsmith_build::Builder;

use crate::fixture::{DEVICE, Fixture, assert_has, shared_target_dir, storing};

const TEST: &str = "build_script::the_script_reruns_exactly_when_an_input_changes";

#[test]
fn the_script_reruns_exactly_when_an_input_changes() {
    if env::var("CARGO_PKG_NAME").is_ok_and(|name| name == "app") {
        Builder::new("..").target_dir(shared_target_dir()).embed().unwrap();
        fs::write("../script ran", "").unwrap();
        process::exit(0);
    }

    let sum = "helper::VALUE + include!(\"a number.txt\") + cfg!(host_only) as u32 \
               + if option_env!(\"KERNEL_FLAG\").is_some() { 4000 } else { 0 }";
    let manifest = format!("{DEVICE}helper = {{ path = 'helper' }}");
    let fixture = Fixture::new("embed", &manifest, &storing(sum));
    fixture.write("src/a number.txt", "700000");
    let helper = "#![no_std]\npub const VALUE: u32 = include!(concat!(env!(\"OUT_DIR\"), \"/n\"));";
    fixture.package("helper", "helper", "", helper);
    fixture.write("helper/n.txt", "11");
    fixture.write(
        "helper/build.rs",
        r#"fn main() {
            println!("cargo::rerun-if-changed=n.txt");
            std::fs::copy("n.txt", std::env::var("OUT_DIR").unwrap() + "/n").unwrap();
        }"#,
    );
    fixture.app_that_prints_its_ptx(TEST);
    // This settles the lock file, which is an input.
    fixture.ptx();

    let check = |variables: &[(&str, &str)], reruns: bool, value: &str| {
        let output = Command::new(env!("CARGO"))
            .current_dir(fixture.0.join("app"))
            .args(["run", "--target-dir", "target"])
            .env("RUSTFLAGS", "--cfg host_only -Copt-level=0")
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{log}");
        assert_has(&String::from_utf8_lossy(&output.stdout), &[value]);
        assert_eq!(fs::remove_file(fixture.0.join("script ran")).is_ok(), reruns, "{value}: {log}");
        log.into_owned()
    };
    check(&[], true, "700011");
    fixture.write("src/unused.rs", "");
    fixture.write("helper/README.md", "");
    check(&[], false, "700011");

    fixture.write("src/a number.txt", "800000");
    check(&[], true, "800011");
    fixture.write("helper/n.txt", "22");
    check(&[], true, "800022");
    fixture.package("helper", "helper", "build = false", "#![no_std]\npub const VALUE: u32 = 33;");
    check(&[], true, "800033");
    check(&[("KERNEL_FLAG", "1")], true, "804033");
    check(&[("KERNEL_FLAG", "1")], false, "804033");

    fixture.write("src/lib.rs", &storing("{ let idle = 1; 909090 }"));
    assert_has(&check(&[], true, "909090"), &["src/lib.rs:6:", "unused variable: `idle`"]);
}
