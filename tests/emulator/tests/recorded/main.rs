//! Runs every form on the emulator, and expects what the GPU gave.

mod mutants;

use recorded::{Driver, Form, Recording, batches};

/// To see the values behind a digest, record them again on a GPU and run `recorded compare`.
fn expect_the_recording(forms: &[Form]) {
    let recording = Recording::read(env!("CARGO_MANIFEST_DIR").as_ref()).unwrap();
    let (driver, mut wrong) = (Driver::emulator().unwrap(), Vec::new());
    for batch in batches(forms) {
        for (form, packed) in batch.iter().zip(driver.run(batch).expect(&batch[0].name)) {
            wrong.extend(
                recording.check(form, &packed).err().map(|e| format!("{}: {e}", form.name)),
            );
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {} forms differ:\n{}",
        wrong.len(),
        forms.len(),
        wrong.join("\n")
    );
}

#[test]
fn the_emulator_gives_what_the_gpu_gave() {
    // This is about values. Two of the kernels have lanes write one value to the same place.
    // SAFETY: the other tests read the environment only through `std`, which takes a lock.
    unsafe { std::env::set_var("WARPSMITH_CHECK", "none") };
    let forms = recorded::all();
    let (first, second) = forms.split_at(forms.len() / 2);
    std::thread::scope(|scope| {
        scope.spawn(|| expect_the_recording(first));
        expect_the_recording(second);
    });
}

#[test]
fn printf_prints_what_the_gpu_printed() {
    let mut config = warpsmith_emu::Config::default();
    config.capture_output = true;
    let device = warpsmith_emu::Device::new(config);
    let module = device.load(include_str!("../../cuda/language-sm_75.ptx")).unwrap();
    let (kernel, buffer) =
        (module.function("printing__s32__s32").unwrap(), device.alloc(32).unwrap());
    let launch = warpsmith_emu::Launch::new([1; 3], [1; 3]);
    device.launch(&kernel, &launch, &[&buffer.to_le_bytes()[..]; 2]).unwrap();
    assert_eq!(device.take_output(), "   -7|ff  |lane|2.500|-1099511627776|x|1.000000e-03|%\n");
}
