//! Drivers and GPUs that the tests' machine does not have, played by `mock_driver.rs`.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use warpsmith::{Device, Error, Result, Selector};

use crate::{assert_fails, fixture, in_child};

/// Runs `body` in a child process whose driver is the mock, and gives what it printed. The child
/// runs the whole test again, so a test passes the same `body` each time.
fn with_mock(vars: &[(&str, &str)], body: fn() -> Result<()>) -> Option<String> {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        env::var("MOCK_FOLDER").unwrap_or_else(|_| {
            let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/mock-driver");
            fs::create_dir_all(folder).unwrap();
            let scratch = tempfile::tempdir_in(folder).unwrap();
            let (source, built) = (scratch.path().join("mock.rs"), scratch.path().join("mock.so"));
            fs::write(&source, include_str!("mock_driver.rs")).unwrap();
            let mut rustc = Command::new("rustc");
            rustc.args(["--edition=2024", "--crate-type=cdylib", "-o"]).args([&built, &source]);
            assert!(rustc.status().unwrap().success());
            fs::rename(built, Path::new(folder).join("libcuda.so.1")).unwrap();
            folder.into()
        })
    });
    let folder = FOLDER.as_str();
    let mock = [("MOCK_FOLDER", folder), ("LD_LIBRARY_PATH", folder), ("LD_PRELOAD", "")];
    in_child(&[&mock[..], &[("WARPSMITH_DEVICE", "auto")], vars].concat(), body).map(|(out, _)| out)
}

#[test]
fn an_old_driver_or_gpu_gets_advice_and_never_the_emulator() {
    for (variable, value, advice) in [
        ("MOCK_VERSION", "11080", "CUDA 11.8, and 12.0 is needed\nhelp: install NVIDIA's driver"),
        ("MOCK_SM", "70", "cuda:0 is Mock, sm_70, and sm_75 is needed\nhelp: set WARPSMITH_DEVICE"),
    ] {
        with_mock(&[(variable, value), ("ADVICE", advice)], || {
            let advice = env::var("ADVICE").unwrap();
            assert_fails(Device::auto(), &advice);
            assert_fails(Device::open(Selector::Cuda(0)), &advice);
            assert_fails(Device::all(Selector::Auto), &advice);
            Ok(())
        });
    }
}

#[test]
fn the_oldest_supported_driver_and_gpu_open() {
    with_mock(&[("MOCK_VERSION", "12000"), ("MOCK_SM", "75")], || {
        assert_eq!(Device::auto()?.info().compute_capability, (7, 5));
        Ok(())
    });
}

#[test]
fn an_old_gpu_does_not_hide_a_newer_one() {
    with_mock(&[("MOCK_GPUS", "2"), ("MOCK_SM", "61")], || {
        let ordinals = Device::all(Selector::Auto)?.into_iter().map(|it| it.info().ordinal);
        assert_eq!(ordinals.collect::<Vec<_>>(), [1]);
        Ok(())
    });
}

#[test]
fn the_codes_that_last_lose_the_device() {
    let fatal = [214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911];
    for code in fatal.into_iter().chain([1, 701, 720]) {
        let output = with_mock(&[("MOCK_WAIT", &code.to_string())], || {
            let device = Device::auto()?;
            let is_fault = matches!(device.synchronize().unwrap_err(), Error::Fault { .. });
            let is_lost = matches!(device.new_stream(), Err(Error::DeviceLost { .. }));
            println!("fault: {is_fault}, lost: {is_lost}");
            Ok(())
        });
        let expected = format!("fault: {0}, lost: {0}", fatal.contains(&code));
        assert!(output.is_none_or(|output| output.contains(&expected)), "{code}");
    }
}

#[test]
fn only_small_sparse_tensor_maps_on_blackwell_lose_bit_85() {
    for (sm, cleared) in [("90", "[]"), ("100", "[85]"), ("110", "[85]"), ("121", "[85]")] {
        let output = with_mock(&[("MOCK_SM", sm)], || {
            let device = Device::auto()?;
            let module = fixture::load_edited(&device, |manifest| manifest.messages.clear())?;
            let (tiles, matrix) = (module.get(fixture::tiles)?, device.zeros::<u32>(1 << 16)?);
            // Two are sparse and end below 128 KiB. Then one ends just there, and one is dense.
            for (shape, stride) in [([4, 8], 16), ([2, 7], 32_760), ([2, 8], 32_760), ([4, 8], 8)] {
                let view = matrix.as_slice().view_strided(shape, [stride, 1])?;
                tiles.grid(1).block(1).launch(view)?;
            }
            Ok(())
        });
        let Some(output) = output else { return };
        let found = output.lines().filter_map(|line| Some(line.split_once("clear bits: ")?.1));
        assert_eq!(found.collect::<Vec<_>>(), [cleared, cleared, "[]", "[]"], "sm_{sm}");
    }
}
