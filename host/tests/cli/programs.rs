//! The programs that check themselves, and the choice of device.

use std::io;

use crate::{Scratch, host, refuse, succeed};

#[test]
fn with_no_command_every_program_passes() {
    let output = succeed(&mut host(&[]));
    let passed: Vec<_> = output.lines().filter_map(|line| line.strip_suffix(": PASSED")).collect();
    let all = "add block-add vec-add copy pi matmul blur histogram mandelbrot trace nbody jacobi bfs streams";
    assert_eq!(passed.join(" "), all);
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

/// Runs a command line, which must pass its own check.
#[track_caller]
fn pass(line: &str) -> String {
    let output = succeed(&mut host(&line.split(' ').collect::<Vec<_>>()));
    assert!(output.ends_with(": PASSED\n"), "{output}");
    output
}

#[test]
fn histogram_counts_files_of_any_length() {
    let scratch = Scratch::new();
    let counts = |bytes: &[u8]| {
        let output = succeed(host(&["histogram"]).arg(scratch.input("some bytes", bytes)));
        output.split_once('\n').unwrap().1.strip_suffix("histogram: PASSED\n").unwrap().to_owned()
    };
    assert_eq!(counts(b""), "Counted 0 bytes\n");
    assert_eq!(counts(b"aa\xff\0a"), "Counted 5 bytes\n  0x00   1\n  0x61 a 3\n  0xff   1\n");
    // More than goes to the device at once.
    let large = [vec![b'x'; 1 << 23], b"yyy".to_vec()].concat();
    assert_eq!(counts(&large), "Counted 8388611 bytes\n  0x78 x 8388608\n  0x79 y 3\n");

    refuse(&mut host(&["histogram", "no such file"]), "cannot read no such file");
    refuse(host(&["histogram"]).arg(scratch.inputs.path()), "Is a directory");
}

#[test]
fn simulations_work_at_awkward_sizes() {
    for bodies in [1, 128, 129] {
        pass(&format!("nbody --bodies {bodies} --steps 1"));
    }
    pass("jacobi --size 1");
    // More than one block along every axis.
    pass("jacobi --size 17 --tolerance 1 --max-sweeps 3");
    refuse(&mut host(&["jacobi", "--max-sweeps", "3"]), "no convergence: sweep 3 ");
    assert!(pass("bfs --vertices 1").contains("Reached 1 of 1 vertices in 1 levels"));
    assert!(pass("bfs --degree 0").contains("Reached 1 of 3000 "));
    assert!(pass("bfs --vertices 200 --degree 100").contains("Reached 200 of 200 "));
}

#[test]
fn streams_use_every_device() {
    pass("streams --len 1");
    pass("streams --len 1000 --streams 1");
    let output = succeed(host(&["--device", "emu", "streams"]).env("WARPSMITH_EMU_DEVICES", "3"));
    assert!(output.ends_with(": emu:0, emu:1, emu:2\nstreams: PASSED\n"), "{output}");
}

#[test]
fn absurd_sizes_are_refused() {
    for (line, reason) in [
        ("blur --sigma NaN", "from 0.1 to 32"),
        ("mandelbrot --width 0", "from 1 to 65535"),
        ("mandelbrot --width 60000", "60000 x 45000 pixels is too large"),
        ("nbody --bodies 99999999999999999999999", "from 1 to 1000000"),
        ("jacobi --size 100000", "from 1 to 512"),
        ("jacobi --tolerance 0", "--tolerance"),
        ("bfs --vertices 100000000 --degree 1000", "too many edges"),
        ("streams --streams 0", "from 1 to 64"),
    ] {
        refuse(&mut host(&line.split(' ').collect::<Vec<_>>()), reason);
    }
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

#[test]
fn the_tracer_writes_a_picture_that_is_darker_at_night() {
    let scratch = Scratch::new();
    let file = scratch.outputs.path().join("scene.png");
    let [day, night] = [&[][..], &["--night"]].map(|more| {
        let mut trace = host(&["trace", "--width", "33", "--samples", "3", "-o"]);
        assert!(succeed(trace.arg(&file).args(more)).contains("trace: PASSED"));
        image::open(&file).unwrap().into_rgb8()
    });
    assert_eq!(day.dimensions(), (33, 25));
    let [red, _, blue] = day[(32, 0)].0;
    assert!(red < blue && night[(32, 0)].0 == [0; 3], "the corner shows the sky");
    let sum = |channel: usize| (5..10).map(|x| u32::from(day[(x, 14)][channel])).sum::<u32>();
    assert!(2 * sum(0) > 3 * sum(2), "the left sphere is red");
    refuse(&mut host(&["trace", "--samples", "0"]), "--samples");
}
