//! Each test checks a launch's results against native Rust's, and that it took the entry in question.

use std::process::Command;

use conformance::open;
use test_kernels::entries::{self, Sizes, seen};
use warpsmith::{Device, EntryTaken, Error, RawArg, Result};

use crate::{random, random_values};

/// Small numbers, and those at and next to each power of two, of either sign.
fn awkward() -> impl Iterator<Item = i128> {
    let powers = [0, 1, 2, 3, 8, 16, 30, 31, 32, 33, 62, 63, 64].map(|power| 1_i128 << power);
    let near = powers.into_iter().flat_map(|it| [it - 1, it, it + 1]);
    near.chain([6, 10, 641, 1_000_000_007, 3 << 30, 3 << 62]).flat_map(|it| [it, -it])
}

macro_rules! divisions {
    ($($test:ident: $kernel:ident, $ty:ty, $shift:literal;)*) => {$(
        #[test]
        fn $test() -> Result<()> {
            let (device, kernels) = open()?;
            let kernel = kernels.get(entries::$kernel)?;
            let numbers: Vec<_> = awkward().filter_map(|it| <$ty>::try_from(it).ok()).collect();
            for &divisor in numbers.iter().filter(|&&it| it != 0) {
                let mut dividends = [&numbers[..], &random_values(32)].concat();
                // An error in the multiplier shows first on either side of the greatest multiple.
                let multiple = <$ty>::MAX / divisor * divisor;
                dividends.extend([multiple, multiple.wrapping_sub(1)]);
                dividends.retain(|it| it.checked_div(divisor).is_some());
                let (input, mut out) = (device.upload(&dividends)?, device.zeros(dividends.len())?);
                kernel.cover(dividends.len()).launch(&input, divisor, &mut out)?;
                let divide = |it: &$ty| [(it >> $shift) / divisor, (it >> $shift) % divisor];
                assert_eq!(out.to_vec()?, Vec::from_iter(dividends.iter().map(divide)), "by {divisor}");
                assert!(!(1..1 << 30).contains(&divisor) || is_fitted(kernel.last_entry()), "by {divisor}");
            }
            kernel.cover(1).launch(&device.upload(&[1])?, 0, &mut device.zeros(1)?)?;
            assert_eq!(panic_of(&device), "attempt to divide by zero");
            Ok(())
        }
    )*};
}

divisions! {
    u32_is_divided_by_an_argument: divide_u32, u32, 0;
    i32_is_divided_by_an_argument: divide_i32, i32, 0;
    u64_is_divided_by_an_argument: divide_u64, u64, 0;
    i64_is_divided_by_an_argument: divide_i64, i64, 0;
    a_small_number_is_divided_by_an_argument: divide_small, u32, 1;
}

fn is_fitted(entry: Option<EntryTaken>) -> bool {
    matches!(entry, Some(EntryTaken::Fitted | EntryTaken::Wide))
}

fn panic_of(device: &Device) -> String {
    match device.synchronize() {
        Err(Error::Panic(panic)) => panic.message.clone(),
        other => panic!("not a panic: {other:?}"),
    }
}

/// A multiple of 4, which is enough blocks of 64 threads for an entry that merges four of them.
fn many_blocks(device: &Device) -> usize {
    device.info().multiprocessors as usize * 4 * 3 * 2048 / 64
}

#[test]
fn a_wide_launch_covers_a_ragged_line_and_sees_its_own_grid() -> Result<()> {
    let (device, kernels) = open()?;
    let kernel = kernels.get(entries::wide_line)?;
    for blocks in [1, 3].map(|more| many_blocks(&device) + more) {
        // The last block is partly idle, and what follows the output must stay as it is.
        let (len, input) = (blocks * 64 - 5, random(blocks * 64));
        let mut out = device.zeros(len + 256)?;
        kernel.grid(blocks).launch(&device.upload(&input)?, out.slice_mut(..len)?)?;
        assert_eq!(kernel.last_entry(), Some(EntryTaken::Wide));
        let expected = (0..len).map(|i| input[i] ^ seen((i / 64) as u32, blocks as u32));
        assert!(out.to_vec()?.into_iter().eq(expected.chain([0; 256])), "with {blocks} blocks");
    }
    Ok(())
}

#[test]
fn a_wide_launch_covers_a_ragged_plane_and_sees_its_own_grid() -> Result<()> {
    let (device, kernels) = open()?;
    let (kernel, rows) = (kernels.get(entries::wide_plane)?, many_blocks(&device) / 8 + 2);
    let (height, width) = (2 * rows - 1, 250);
    let mut out = device.zeros(height * width)?;
    kernel.grid([8, rows]).launch(out.view_mut([height, width])?)?;
    assert_eq!(kernel.last_entry(), Some(EntryTaken::Wide));
    let expected = |i| (i % width) as u32 ^ seen((i / width / 2) as u32, rows as u32) ^ 8 << 16;
    assert!(out.to_vec()?.into_iter().eq((0..height * width).map(expected)));
    Ok(())
}

#[test]
fn records_may_be_at_any_address_that_their_type_allows() -> Result<()> {
    let (device, kernels) = open()?;
    // A typed slice of records starts at a whole record, so this launch passes words.
    let (kernel, words) = (kernels.get_raw("misaligned_records")?, random(168));
    let input = device.upload(&words)?;
    for (from, to) in [(0, 0), (1, 0), (0, 2), (3, 3), (4, 4)] {
        let mut out = device.zeros::<u32>(to + 160)?;
        let (records, len) = (RawArg::input(input.slice(from..)?), RawArg::value(&40_usize));
        let arguments =
            [records, len, RawArg::output(out.slice_mut(to..)?), RawArg::value(&40_usize)];
        // SAFETY: these are the kernel's parameters, and each slice holds 40 records.
        unsafe { kernel.grid(1).block(64).launch(&arguments, 0) }?;
        let expected =
            words[from..][..160].chunks(4).flat_map(|it| [it[3], it[0] ^ it[1], it[1], it[2]]);
        assert_eq!(out.to_vec()?[to..], Vec::from_iter(expected), "from {from} to {to}");
        assert_eq!(is_fitted(kernel.last_entry()), from % 4 == 0 && to % 4 == 0);
    }
    Ok(())
}

#[test]
fn the_fields_of_a_struct_serve_as_sizes() -> Result<()> {
    let (device, kernels) = open()?;
    let (kernel, words) = (kernels.get(entries::sized_by_fields)?, random(52));
    let (input, mut out) = (device.upload(&words)?, device.zeros(10)?);
    // Each launch differs from the one before in a single field, and must be judged anew.
    for (count, shift, stride) in
        [(5, 2, 5), (6, 2, 5), (6, 1, 5), (6, -1, 5), (6, 0, 5), (6, 0, 1 << 31)]
    {
        let sizes = Sizes { count, shift, stride };
        let row = |i| (0..count).try_fold(0, |all, k| Some(all ^ words.get(sizes.index(i, k))?));
        let expected: Option<Vec<_>> = (0..10).map(row).collect();
        kernel.cover(10).launch(&input, sizes, &mut out)?;
        assert_eq!(is_fitted(kernel.last_entry()), expected.is_some(), "{sizes:?}");
        match expected {
            Some(expected) => assert_eq!(out.to_vec()?, expected, "{sizes:?}"),
            None => assert!(panic_of(&device).starts_with("index out of bounds: the len is 52")),
        }
    }
    Ok(())
}

#[test]
fn a_parameter_that_the_kernel_changes_is_not_taken_from_the_host() -> Result<()> {
    let (device, kernels) = open()?;
    let (kernel, words) = (kernels.get(entries::changed_field)?, random(9));
    let (input, mut out) = (device.upload(&words)?, device.zeros(1)?);
    kernel.cover(1).launch(&input, [1; 16], 2, &mut out)?;
    assert_eq!(out.to_vec()?, [words[1]]);
    kernel.cover(1).launch(&input, [1; 16], 3, &mut out)?;
    assert_eq!(panic_of(&device), "index out of bounds: the len is 9 but the index is 9");
    Ok(())
}

#[test]
fn what_no_thread_has_written_of_a_shared_array_is_zero() -> Result<()> {
    let (device, kernels) = open()?;
    // Later blocks get the memory that earlier ones have dirtied.
    let blocks = device.info().multiprocessors as usize * 40;
    macro_rules! check {
        ($kernel:ident, $is_written:expr) => {
            let (kernel, mut out) = (kernels.get(entries::$kernel)?, device.zeros(blocks * 64)?);
            kernel.grid(blocks).launch(40, &mut out)?;
            assert!(is_fitted(kernel.last_entry()));
            let block = (0..64_u32).rev().map(|rank| if $is_written(rank) { rank + 1 } else { 0 });
            assert!(
                out.to_vec()?.into_iter().eq(block.cycle().take(blocks * 64)),
                stringify!($kernel)
            );
        };
    }
    check!(all_written, |_| true);
    check!(all_but_last_written, |rank| rank < 63);
    check!(even_written, |rank| rank % 2 == 0);
    check!(first_written, |rank| rank < 40);
    Ok(())
}

#[test]
fn a_kernel_tells_which_entry_it_took_and_why() -> Result<()> {
    let (device, kernels) = open()?;
    let (kernel, words) = (kernels.get(entries::flagged)?, random(164));
    let flags = device.upload(&Vec::from_iter((0..64).map(|i| u32::from(i < 2))))?;
    assert_eq!(kernel.last_entry(), None);
    let taken = |len: usize, threads: u32| -> Result<_> {
        let mut out = device.zeros(64)?;
        kernel.grid(1).block(threads).launch(&flags, &device.upload(&words[..len])?, &mut out)?;
        assert_eq!(out.to_vec()?, [&words[100..102], &[0; 62]].concat());
        Ok(kernel.last_entry().expect("it has been launched"))
    };
    assert_eq!([taken(164, 64)?, taken(164, 128)?], [EntryTaken::Fitted, EntryTaken::Fitted]);
    let (short, few) = (taken(163, 64)?, taken(164, 32)?);
    assert!(
        matches!(&short, EntryTaken::Cautious { reason } if reason.contains("input.len()")),
        "{short}"
    );
    assert!(
        matches!(&few, EntryTaken::General { reason } if reason.contains("block.x") && reason.contains("out.len()")),
        "{few}"
    );
    Ok(())
}

#[test]
fn each_entry_is_explained_once_if_the_user_asks() {
    let lines = |value| {
        let mut test = Command::new(std::env::current_exe().unwrap());
        test.args(["entries::a_kernel_tells_which_entry_it_took_and_why", "--nocapture"]);
        let output = test.env("WARPSMITH_EXPLAIN", value).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
        let text = String::from_utf8_lossy(&output.stderr).into_owned();
        let takes = text.lines().filter_map(|it| {
            Some(
                it.strip_prefix("warpsmith: `")?.split_once("kernels::entries::flagged` takes ")?.1,
            )
        });
        Vec::from_iter(takes.map(|it| it.split(" because ").next().unwrap().to_owned()))
    };
    assert_eq!(lines("1"), ["the fitted entry", "the cautious entry,", "the general entry,"]);
    assert_eq!(lines("0"), [""; 0]);
}
