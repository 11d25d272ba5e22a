//! Arguments, shapes, statics and textures.

use warpsmith::{AddressMode, Device, Error, Filter, RawArg, Result, Sampler, SharedLen};
use warpsmith_manifest::Manifest;

use crate::fixture::{self, STEP, THREADS, load_edited, open};
use crate::{assert_fails, numbers};

#[test]
fn cover_reaches_every_element() -> Result<()> {
    let (device, module) = open()?;
    let add = module.get(fixture::add)?;
    for len in [0, 1, 511, 10_003] {
        let (from, mut to) = (device.upload(&numbers(len))?, device.zeros(len as usize)?);
        add.cover(len).launch(&from, &mut to)?;
        assert_eq!(to.to_vec()?, numbers(len + 1)[1..]);
    }
    Ok(())
}

#[test]
fn each_kind_of_argument_becomes_its_parts() -> Result<()> {
    let (device, module) = open()?;
    let grid = device.upload(&(100..120).collect::<Vec<u64>>())?;
    let (mut out, mut bytes) = (device.zeros(1)?, device.zeros::<u8>(10)?);
    let offsets = device.offsets(&[0, 7, 7, 20])?;
    module.get(fixture::echo)?.grid(1).block(1).launch(
        &mut out,
        true,
        grid.view([4, 5])?.window([1..3, 1..4])?,
        bytes.as_slice_mut().step_by_mut(3)?,
        grid.segments(&offsets)?,
    )?;
    assert_eq!(out.to_vec()?, [[1, 106, 2, 3, 5, 4, 3, 7, 3]]);
    Ok(())
}

#[test]
fn shared_arrays_are_aligned_and_may_pass_48_kb() -> Result<()> {
    let (device, module) = open()?;
    let (kernel, mut out) = (module.get(fixture::shared_end)?, device.zeros(1)?);
    let launch = kernel.grid(1).block(1);
    launch.launch(SharedLen(17), SharedLen(15_000), &mut out)?;
    assert_eq!(out.to_vec()?, [32]);
    for len in [1 << 20, usize::MAX] {
        assert_fails(launch.launch(SharedLen(1), SharedLen(len), &mut out), "shared memory");
    }
    assert!(kernel.resident_blocks(32, 60_000)? < kernel.resident_blocks(32, 0)?);
    Ok(())
}

#[test]
fn statics_are_set_and_read_by_type() -> Result<()> {
    let (device, module) = open()?;
    let (from, mut to, stream) = (device.upload(&[5])?, device.zeros(1)?, device.new_stream()?);
    assert_eq!(module.read(&STEP)?, 1);
    module.set(&STEP, &10)?;
    module.set(&THREADS, &1000)?;
    module.get(fixture::add)?.cover(1).stream(&stream).launch(&from, &mut to)?;
    module.get(fixture::count)?.grid((2, 3)).block([4, 2, 2]).stream(&stream).launch()?;
    module.set(&STEP, &20)?;
    assert_eq!((module.read(&THREADS)?, to.to_vec()?), (1096, vec![15]));
    Ok(())
}

#[test]
fn a_cooperative_grid_must_be_resident() -> Result<()> {
    let (device, module) = open()?;
    let kernel = module.get(fixture::count_together)?;
    let threads = kernel.best_block_size(0)?;
    let blocks = kernel.resident_blocks(threads, 0)?;
    assert!(blocks >= device.info().multiprocessors);
    assert_fails(kernel.grid(blocks + 1).block(threads).launch(), "resident");
    let launch = kernel.grid(blocks).block(threads);
    launch.launch()?;
    device.default_stream().replay(&device.capture(|stream| launch.stream(stream).launch())?)?;
    assert_eq!(module.read(&THREADS)?, 2 * blocks * threads);
    Ok(())
}

#[test]
fn textures_filter_and_address() -> Result<()> {
    let (device, module) = open()?;
    let texels: [[u8; 2]; 6] = [[0, 255], [255, 255], [0, 0], [255, 0], [0, 0], [255, 255]];
    let (kernel, mut out) = (module.get(fixture::sample)?, device.zeros(1)?);
    let plain = Sampler::default();
    for (sampler, x, y, expected) in [
        (plain, 0.5, 1.5, [1.0, 0.0]),
        (plain, -3.0, 0.5, [0.0, 1.0]),
        (plain.filter(Filter::Linear), 1.0, 0.5, [0.5, 1.0]),
        (plain.address(AddressMode::Border), -3.0, 0.5, [0.0, 0.0]),
        (plain.address(AddressMode::Wrap).normalized(), 1.5, 1.25, [1.0, 1.0]),
        (plain.address(AddressMode::Mirror).normalized(), 1.9, 1.25, [1.0, 0.0]),
    ] {
        kernel.grid(1).block(1).launch(
            &device.texture(&texels, [3, 2], sampler)?,
            x,
            y,
            &mut out,
        )?;
        let got = out.to_vec()?[0];
        assert!((0..2).all(|c| (got[c] - expected[c]).abs() < 0.004), "{sampler:?}: {got:?}");
    }
    assert_eq!(device.texture(&[0f32; 6], [6], plain)?.size(), [6]);
    assert_eq!(device.texture(&[[0u16; 4]; 6], [1, 2, 3], plain)?.size(), [1, 2, 3]);
    assert_fails(device.texture(&texels, [3, 2], plain.address(AddressMode::Wrap)), "normalized");
    assert_fails(device.texture(&texels, [3, 3], plain), "has 9 texels, not 6");
    assert_fails(device.texture(&texels, [0, 3], plain), "from 1 to");
    Ok(())
}

#[test]
fn bad_launches_are_refused() -> Result<()> {
    let ((device, module), other) = (open()?, Device::auto()?);
    let (from, mut to) = (device.upload(&numbers(8))?, device.zeros(8)?);
    let add = module.get(fixture::add)?;
    assert_fails(add.cover(8).block(1025).launch(&from, &mut to), "1025 threads a block");
    assert_fails(add.block(8).launch(&from, &mut to), "call `cover` or `grid`");
    assert_fails(add.cover(8).launch(&from, &mut other.zeros(8)?), "the argument for `to` belongs");
    assert_fails(add.cover(8).stream(other.default_stream()).launch(&from, &mut to), "the stream");
    let chunks = module.get(fixture::add_chunks)?;
    assert_fails(chunks.cover(8).launch(from.slice(1..)?, &mut to), "multiple of 16 bytes");
    let shared = module.get(fixture::shared_end)?;
    assert_fails(shared.cover(1).launch(SharedLen(1), SharedLen(1), &mut to), "exactly 1 element");
    assert_eq!(to.to_vec()?, [0; 8]);
    Ok(())
}

#[test]
fn a_manifest_must_match_the_hosts_types() -> Result<()> {
    let (device, module) = open()?;
    module.get(fixture::add_any::<i32>)?;
    assert_fails(module.get(fixture::add_any::<u32>), "has no kernel");
    assert_fails(module.get(fixture::add_any::<f32>), "add_any<u32>, ");

    let get = |edit: fn(&mut Manifest)| load_edited(&device, edit)?.get(fixture::add);
    assert_fails(get(|m| m.kernels[0].is_unsafe = true), "safe on the host, but unsafe");
    assert_fails(get(|m| m.kernels[0].params.truncate(1)), "number of parameters");
    assert_fails(get(|m| m.kernels[0].params[0].kind = "disjoint".into()), "kind of `from`");
    assert_fails(get(|m| m.kernels[0].params[1].rank = 2), "rank of `to`");
    assert_fails(get(|m| m.kernels[0].params[1].element.name = "f32".into()), "`f32`");
    assert_fails(get(|m| m.kernels[0].params[1].element.size = 8), "size 8");
    assert_fails(get(|m| m.kernels[0].symbol = "gone".into()), "no entry `gone`");
    assert_fails(get(|m| m.sm = 990), "sm_990");

    let read = |edit: fn(&mut Manifest)| load_edited(&device, edit)?.read(&STEP);
    assert_fails(read(|m| m.statics[0].element.size = 2), "size 2");
    assert_fails(read(|m| m.statics[0].constant = false), "a constant on the host");
    assert_fails(read(|m| m.statics.clear()), "has no static");
    Ok(())
}

#[test]
fn unsafe_and_foreign_kernels_launch() -> Result<()> {
    let (device, module) = open()?;
    let mut out = device.zeros::<u32>(2)?;
    // SAFETY: the PTX has no manifest, and one thread stores one `u32` through each pointer.
    unsafe {
        module.get(fixture::store)?.grid(1).block(1).launch(&mut out, 7)?;
        let foreign = device.load_ptx(fixture::PTX)?;
        let args = [RawArg::output(out.slice_mut(1..)?), RawArg::value(&8u32)];
        foreign.get_raw("store")?.grid(1).block(1).launch(&args, 0)?;
        assert_fails(foreign.get_raw("absent"), "no entry `absent`");
    }
    assert_eq!(out.to_vec()?, [7, 8]);
    Ok(())
}

#[test]
fn rejected_ptx_shows_the_reason() -> Result<()> {
    let device = Device::auto()?;
    // SAFETY: there is no manifest.
    let result = unsafe { device.load_ptx(&fixture::PTX.replace("min.u64", "least.u64")) };
    assert!(matches!(result, Err(Error::ModuleRejected { .. })));
    assert_fails(result, "least");
    // SAFETY: the manifest lists nothing.
    assert_fails(unsafe { device.load_ptx("// warpsmith-manifest 1 {") }, "bad manifest");
    Ok(())
}

#[test]
fn ptx_that_a_windows_editor_saved_loads_or_names_its_encoding() -> Result<()> {
    let device = Device::auto()?;
    let plain = fixture::with_manifest(|_| {});
    let marked = format!("\u{FEFF}{}", plain.replace('\n', "\r\n"));
    // SAFETY: the manifest describes the PTX.
    let module = unsafe { device.load_ptx(&marked) }?;
    let (from, mut to) = (device.upload(&[1])?, device.zeros(1)?);
    module.get(fixture::add)?.cover(1).launch(&from, &mut to)?;
    assert_eq!(to.to_vec()?, [2]);
    for text in [plain, marked] {
        for encode in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<_> = text.encode_utf16().flat_map(encode).collect();
            // SAFETY: the text is refused.
            assert_fails(unsafe { device.load_ptx(&String::from_utf8_lossy(&bytes)) }, "UTF-16");
        }
    }
    Ok(())
}
