//! The programs that check themselves, and the choice of device.

use std::io;

use crate::{host, refuse, succeed};

#[test]
fn with_no_command_every_program_passes_under_all_checks() {
    let output = succeed(host(&[]).env("WARPSMITH_CHECK", "all"));
    let passed: Vec<_> = output.lines().filter_map(|line| line.strip_suffix(": PASSED")).collect();
    assert_eq!(passed, ["add", "block-add", "vec-add", "copy", "pi", "matmul"]);
    assert!(output.starts_with("Using ") && output.contains("Compute capability"), "{output}");
}

#[test]
fn add_takes_any_two_integers() {
    assert!(succeed(&mut host(&["add", "2", "7"])).contains("\n2 + 7 = 9\n"));
    assert!(succeed(&mut host(&["add", "-2147483648", "-1"])).contains("= -2147483649\n"));
    refuse(&mut host(&["add", "2"]), "<B>");
    refuse(&mut host(&["add", "2", "2147483648"]), "2147483648");
}

#[test]
fn each_block_prints_one_whole_line_before_the_verdict() {
    let output = succeed(&mut host(&["block-add"]));
    let mut lines: Vec<_> = output.lines().skip(1).collect();
    assert_eq!(lines.pop(), Some("block-add: PASSED"));
    lines.sort_unstable();
    let expected = (0..10).map(|i| format!("block {i}: {} + {} = {}", -i, i * i, i * i - i));
    assert_eq!(lines, expected.collect::<Vec<_>>());
}

#[test]
fn vec_add_works_at_awkward_lengths_and_shapes() {
    for len in ["0", "1", "511", "1000003"] {
        for block in ["256", "8,8,8"] {
            let output = succeed(&mut host(&["vec-add", "--len", len, "--block", block]));
            assert!(output.contains(&format!("Added {len} ")) && output.ends_with(": PASSED\n"));
        }
    }
}

#[test]
fn impossible_launches_are_refused() {
    let block = |block| host(&["vec-add", "--len", "5", "--block", block]);
    refuse(&mut block("1025"), "1025 threads a block");
    refuse(&mut block("32,32,2"), "2048 threads a block");
    refuse(&mut block("0"), "no threads");
    refuse(&mut block("1,1,1,1"), "at most three dimensions");
    refuse(&mut block("8,,8"), "--block");
    refuse(&mut host(&["vec-add", "--len", "1000000000000000"]), "out of device memory");
    refuse(&mut host(&["pi", "--steps", "0"]), "--steps");
}

#[test]
fn pi_follows_the_midpoint_rule() {
    // One step is 4/(1 + 0.5²).
    assert!(succeed(&mut host(&["pi", "--steps", "1"])).contains("pi = 3.200000000000000,"));
    assert!(succeed(&mut host(&["pi", "--steps", "100001"])).contains("pi = 3.14159265359"));
}

#[test]
fn the_option_outranks_the_variable() {
    let with_variable = |args, value| {
        let mut host = host(args);
        host.env("WARPSMITH_DEVICE", value);
        host
    };
    assert!(succeed(&mut with_variable(&["add"], "emu")).starts_with("Using emu"));
    assert!(
        succeed(&mut with_variable(&["--device", "emu", "add"], "abacus")).starts_with("Using emu")
    );
    refuse(&mut with_variable(&["add"], "abacus"), "WARPSMITH_DEVICE");
    refuse(&mut host(&["--device", "abacus"]), "does not name a device");
}

#[test]
fn without_a_gpu_cuda_is_an_error_and_auto_is_the_emulator() {
    let no_gpu = ("CUDA_VISIBLE_DEVICES", "");
    refuse(host(&["--device", "cuda"]).envs([no_gpu]), "no CUDA device");
    assert!(
        succeed(host(&["add"]).envs([no_gpu]).env_remove("WARPSMITH_DEVICE"))
            .starts_with("Using emu")
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    assert_eq!(succeed(host(&[]).stdout(writer)), "");
}
