//! Programs of several crates, and rustc's other ways of running.

use std::fs;
use std::process::Stdio;

use crate::scratch::{Scratch, succeed};

const PRELUDE: &str = "use warpsmith::prelude::*; use warpsmith::Result;";

#[test]
fn the_copies_of_a_barrier_in_an_optimised_dependency_are_one_again() {
    let scratch = Scratch::new();
    let library = "#[kernel(block = 64)]
        pub fn rotate<T: Pod>(values: &[T], out: Disjoint<T>, mut tile: Shared<[T; 64]>) {
            let (rank, mut is_low) = (thread::rank() as usize, false);
            tile.cells()[rank].set(values[rank]);
            if rank < 7 { std::hint::black_box(rank); is_low = true }
            block::sync();
            let step = if is_low { std::hint::black_box(1) } else { 2 };
            let tile = tile.read();
            for (i, out) in out { *out = tile[(i + step) % 64] }
        }";
    scratch.library(&format!("{PRELUDE}{library}"), &["-O", "--emit=link,mir"]);
    let mir = fs::read_to_string(scratch.path("other.mir")).unwrap();
    assert_eq!(
        mir.matches("sys::barrier(").count() + mir.matches("block::sync(").count(),
        2,
        "{mir}"
    );
    let program = "warpsmith::compile_kernels!();
        fn main() -> Result<()> {
            let device = Device::auto()?;
            let (values, mut out) = (device.upload(&Vec::from_iter(0..64_u8))?, device.zeros(64)?);
            device.get(other::rotate)?.grid(1).launch(&values, &mut out)?;
            Ok(print!(\"{:?}\", &out.to_vec()?[5..9]))
        }";
    assert_eq!(scratch.run(&format!("{PRELUDE}{program}")), "[6, 7, 9, 10]");
}

#[test]
fn a_precompiled_function_runs_at_any_level_of_optimisation() {
    let library = "pub static PRIMES: [u32; 4] = [2, 3, 5, 7];
        #[inline(never)] pub fn count(bins: &[Atomic<u32>], values: &[f32]) {
            let total: f32 = values.iter().map(|x| x.exp2()).sum();
            bins[thread::rank() as usize % 2].fetch_add(total as u32, Ordering::Relaxed);
            bins[2].fetch_add(PRIMES[thread::rank() as usize], Ordering::Relaxed);
        }";
    let program = "warpsmith::compile_kernels!();
        #[kernel] fn k(bins: &[Atomic<u32>], values: &[f32]) { other::count(bins, values) }
        fn main() -> Result<()> {
            let device = Device::auto()?;
            let (values, mut bins) = (device.upload(&[1.0; 9])?, device.zeros(3)?);
            device.get(k)?.grid(1).block(3).launch(&mut bins, &values)?;
            Ok(print!(\"{:?}\", bins.to_vec()?))
        }";
    for level in ["-Copt-level=0", "-Copt-level=3"] {
        let scratch = Scratch::new();
        scratch.library(&format!("{PRELUDE}{library}"), &[level, "-Cembed-bitcode=yes"]);
        assert_eq!(scratch.run(&format!("{PRELUDE}{program}")), "[36, 18, 10]");
    }
}

#[test]
fn a_library_has_its_own_kernels_and_shares_its_constants_but_not_its_globals() {
    let library = "warpsmith::compile_kernels!();
        #[constant] pub static GAIN: u32 = 1;
        #[global] pub static CALLS: Atomic<u32> = 0;
        #[kernel] pub fn gain<T: Pod + From<u32>>(out: Slot<T>) { out.set(T::from(*GAIN)) }
        #[kernel] pub fn count<const N: u32>() { CALLS.fetch_add(N, Ordering::Relaxed); }
        pub fn run(device: &Device) -> Result<u32> {
            let mut out = device.zeros(1)?;
            device.get(gain::<u32>)?.cover(1).launch(&mut out)?;
            device.get(count::<1>)?.grid(1).block(1).launch()?;
            device.get(count::<2>)?.grid(1).block(1).launch()?;
            Ok(out.to_vec()?[0])
        }";
    let program = "fn main() -> Result<()> {
            let device = Device::auto()?;
            device.set(&other::GAIN, &7)?;
            println!(\"{} {}\", other::run(&device)?, device.read(&other::CALLS)?);
            let mut out = device.zeros::<u64>(1)?;
            let result = device.get(other::gain).and_then(|it| it.cover(1).launch(&mut out));
            println!(\"{:?}\", result.and_then(|()| out.to_vec()));
            Ok(println!(\"{:?}\", device.get(other::count::<3>)))
        }";
    let scratch = Scratch::new();
    scratch.library(&format!("{PRELUDE}{library}"), &["-Cembed-bitcode=yes"]);
    let without = scratch.run(&format!("{PRELUDE}{program}"));
    assert!(without.starts_with("7 3\nErr(`other::gain<u64"), "{without}");
    assert!(without.contains("write `warpsmith::compile_kernels!();` in the crate"), "{without}");
    let with = scratch.run(&format!("{PRELUDE}{program} warpsmith::compile_kernels!();"));
    assert!(
        with.starts_with("7 3\nOk([7])\nErr(") && with.contains("it uses `other::CALLS`"),
        "{with}"
    );
}

const DIVERGENT: &str = "warpsmith::compile_kernels!();
    #[kernel] fn k() { if thread::rank() < 5 { block::sync() } }
    fn main() { print!(\"{:?}\", Device::auto().unwrap().get(k)) }";

#[test]
fn a_check_does_no_work_for_the_gpu() {
    let scratch = Scratch::new();
    succeed(scratch.rustc("app", &format!("{PRELUDE}{DIVERGENT}")).arg("--emit=dep-info,metadata"));
    assert!(!scratch.path(".warpsmith").exists());
}

#[test]
fn arguments_may_come_from_a_file_and_a_source_from_standard_input_is_explained() {
    let scratch = Scratch::new();
    let direct = scratch.rustc("app", &format!("{PRELUDE}{DIVERGENT}"));
    let arguments = Vec::from_iter(direct.get_args().map(|it| it.to_str().unwrap())).join("\n");
    let rustc = |arguments: &str| {
        fs::write(scratch.path("arguments"), arguments).unwrap();
        let source = Stdio::from(fs::File::open(scratch.path("app.rs")).unwrap());
        let mut rustc = std::process::Command::new("rustc");
        rustc.current_dir(scratch.path("")).arg("@arguments").stdin(source).output().unwrap()
    };
    let error = String::from_utf8(rustc(&arguments).stderr).unwrap();
    assert!(error.contains("barrier") && error.contains("--> app.rs:2:"), "{error}");

    assert!(rustc(&arguments.replace("app.rs", "-")).status.success());
    let printed = succeed(&mut std::process::Command::new(scratch.path("app"))).stdout;
    assert!(String::from_utf8(printed).unwrap().contains("from standard input"));
}

#[test]
fn an_untested_release_of_rust_first_passes_the_canary() {
    let scratch = Scratch::new();
    let mut rustc =
        scratch.rustc("app", "warpsmith::compile_kernels!(); #[warpsmith::kernel] fn k() {}");
    rustc.arg("--crate-type=rlib").env("XDG_CACHE_HOME", scratch.path("cache"));
    rustc.env("RUSTC_OVERRIDE_VERSION_STRING", "1.200.0");
    let [first, second] = [(); 2].map(|()| String::from_utf8(succeed(&mut rustc).stderr).unwrap());
    assert!(first.contains("Checking Rust 1.200.0") && second.is_empty(), "{first}{second}");
}

#[test]
fn an_edit_compiles_only_the_kernel_that_it_changes() {
    let scratch = Scratch::new();
    let build = |host: &str, second: u32| {
        let source = format!(
            "{PRELUDE} warpsmith::compile_kernels!(); pub fn host() {{ {host} }}
            #[kernel] fn first(xs: &[u32], out: Slot<u32>) {{ out.set(xs[1]) }}
            #[kernel] fn second(out: Slot<u32>) {{ out.set({second}) }}"
        );
        succeed(scratch.rustc("app", &source).arg("--crate-type=rlib"));
        let files =
            fs::read_dir(scratch.path(".warpsmith/app/kernels")).unwrap().map(|it| it.unwrap());
        // A unit that is compiled gets a new file.
        let mut files = Vec::from_iter(
            files.map(|it| (it.file_name(), it.metadata().unwrap().modified().unwrap())),
        );
        files.sort();
        files
    };
    let before = build("", 1);
    assert_eq!(build("println!(\"{}\", [1, 2].map(|x| x + 1)[0]);\n\n", 1), before);
    assert_eq!(
        build("", 2).iter().zip(&before).filter(|(after, before)| after != before).count(),
        1
    );
}
