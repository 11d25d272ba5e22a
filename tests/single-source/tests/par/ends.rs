//! Sources, element types and ends that the random chains lack, and the forms that stay on the device.

use warpsmith::prelude::*;

use crate::{long, on_each_path, random};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
enum Kind {
    Dust,
    Rock(u8),
}

/// It has padding, and not all bytes are a value of it.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Body {
    position: [f32; 3],
    kind: Kind,
    age: u64,
}

fn body(rng: &mut fastrand::Rng) -> Body {
    let kind = if rng.bool() { Kind::Dust } else { Kind::Rock(rng.u8(..)) };
    Body { position: [rng.f32(), 1.0, 2.0], kind, age: rng.u64(..100) }
}

#[test]
fn writes_only_its_own_part() {
    on_each_path(|device| {
        let len = long(device);
        let (mut expected, factors) =
            (random(len + 8, |rng| [rng.f32(); 3]), random(len, fastrand::Rng::f32));
        let (mut points, on_device) = (device.upload(&expected)?, device.upload(&factors)?);
        for start in [4, 3] {
            let scale = |(point, factor): (&mut [f32; 3], &f32)| point[1] *= factor;
            points.slice_mut(start..start + len)?.par_iter_mut().zip(&on_device).for_each(scale)?;
            expected[start..].iter_mut().zip(&factors).for_each(scale);
            assert!(points.to_vec()? == expected);
        }
        Ok(())
    });
}

#[test]
fn moves_types_that_are_not_pod() {
    on_each_path(|device| {
        let (bodies, limit) = (random(long(device), body), 60);
        let on_device = device.upload(&bodies)?;
        let young: Vec<_> =
            on_device.par_iter().filter(|body| body.age < limit).copied().collect()?;
        assert!(young.iter().eq(bodies.iter().filter(|body| body.age < limit)));
        // Of equals, the greatest is the last.
        let oldest = on_device.par_iter().enumerate().max_by_key(|&(_, body)| &body.age)?;
        assert_eq!(oldest, bodies.iter().copied().enumerate().max_by_key(|(_, body)| body.age));
        Ok(())
    });
}

#[test]
fn large_elements_stay_where_they_are() {
    on_each_path(|device| {
        let mut rows = device.upload(&random(300, |rng| [rng.u16(..1000); 50]))?;
        let mut expected = rows.to_vec()?;
        let mark = |row: &mut [u16; 50]| {
            row[usize::from(row[0] % 50)] += 1;
            (row[0] < 500).then_some(*row)
        };
        let kept: Vec<_> = rows.par_iter_mut().filter_map(mark).collect()?;
        assert_eq!(kept, Vec::from_iter(expected.iter_mut().filter_map(mark)));
        assert_eq!(rows.to_vec()?, expected);
        Ok(())
    });
}

#[test]
fn large_totals_are_combined() {
    on_each_path(|device| {
        let one_hot =
            |n: u32| std::array::from_fn::<u32, 20, _>(|bin| u32::from(n as usize % 20 == bin));
        let add =
            |a: [u32; 20], b: [u32; 20]| std::array::from_fn(|bin| a[bin].wrapping_add(b[bin]));
        let counts = device.par_range(0..1003).map(one_hot).reduce(|| [0; 20], add)?;
        assert_eq!(counts, (0..1003).map(one_hot).fold([0; 20], add));
        Ok(())
    });
}

#[test]
fn chunks_ranges_and_indices_count_as_the_loops_would() {
    on_each_path(|device| {
        let values = random(1003, |rng| rng.i32(-9..9));
        let (input, mut reversed) = (device.upload(&values)?, device.zeros::<i32>(1003)?);
        let pairs =
            reversed.par_chunks_mut(10).zip(input.par_chunks(10)).zip(device.par_range(-50..51));
        pairs.for_each(|((to, from), n)| {
            to.iter_mut().zip(from.iter().rev()).for_each(|(to, from)| *to = from + n)
        })?;
        let expected = values
            .chunks(10)
            .zip(-50..)
            .flat_map(|(chunk, n)| chunk.iter().rev().map(move |x| x + n));
        assert!(reversed.to_vec()?.into_iter().eq(expected));

        for [depth, rows, columns] in [[3, 5, 7], [4, 0, 2]] {
            let found: Vec<_> = device.par_indices([depth, rows, columns]).collect()?;
            let plane = |z| (0..rows).flat_map(move |y| (0..columns).map(move |x| [z, y, x]));
            assert_eq!(found, Vec::from_iter((0..depth).flat_map(plane)));
        }
        Ok(())
    });
}

#[constant]
static WIDTH: u32 = 1;

#[test]
fn closures_reach_other_buffers_and_constants() {
    on_each_path(|device| {
        let values = random(5000, |rng| rng.i32(-80..80));
        let (input, mut sums, mut least) =
            (device.upload(&values)?, device.zeros::<f32>(4)?, device.zeros::<i32>(1)?);
        let mut mirrored = device.zeros::<i32>(5000)?;
        let (read, add, lower, cells) = (
            input.capture(),
            sums.capture_atomics(),
            least.capture_atomics(),
            mirrored.capture_cells(),
        );
        device.par_range(0..values.len()).for_each(|i| {
            add[i % 4].fetch_add(read[i] as f32, Ordering::Relaxed);
            lower[0].fetch_min(read[i], Ordering::Relaxed);
            cells[cells.len() - 1 - i].set(read[i]);
        })?;
        assert_eq!(
            sums.to_vec()?,
            [0, 1, 2, 3].map(|first| values[first..].iter().step_by(4).sum::<i32>() as f32)
        );
        assert_eq!(least.to_vec()?.first(), values.iter().min());
        assert!(mirrored.to_vec()?.iter().eq(values.iter().rev()));

        device.set(&WIDTH, &7)?;
        assert_eq!(device.par_range(0..100).filter(|i| i % *WIDTH == 0).count()?, 15);
        Ok(())
    });
}

/// To go through this range would take years.
#[test]
fn a_search_stops_early() {
    on_each_path(|device| {
        let numbers = || device.par_range(2..1_u64 << 62);
        assert_eq!(numbers().position_first(|n| n % 9001 == 0)?, Some(8999));
        assert!(!numbers().all(|n| n < 5000)?);
        for (wanted, expected) in [(99, true), (100, false)] {
            assert_eq!(device.par_range(0..100).any(|n| n == wanted)?, expected);
        }
        Ok(())
    });
}

#[test]
fn a_graph_replays_chains_on_new_data() {
    on_each_path(|device| {
        let len = 3000;
        let [mut input, mut squares, mut running, mut odd] =
            [(); 4].map(|()| device.zeros::<u32>(len).unwrap());
        let (mut total, mut count, mut greatest) =
            (device.zeros::<u32>(1)?, device.zeros(1)?, device.filled(None, 1)?);
        let graph = {
            // The graph keeps a copy of what a closure refers to.
            let offset = std::hint::black_box(3);
            device.capture(|stream| {
                input.par_sort_on(stream)?;
                input.par_iter().map(|x| x * x + offset).collect_on(stream, &mut squares)?;
                squares.par_iter().cloned().inclusive_scan_on(
                    stream,
                    &mut running,
                    || 0,
                    |a, b| a + b,
                )?;
                squares
                    .par_iter()
                    .copied()
                    .filter(|x| x % 2 == 1)
                    .compact_on(stream, &mut odd, &mut count)?;
                squares.par_iter().sum_on(stream, &mut total)?;
                squares.par_iter().max_on(stream, &mut greatest)
            })?
        };
        for limit in [10, 1000] {
            let mut values = random(len, |rng| rng.u32(..limit));
            input.copy_from_host(&values)?;
            device.new_stream()?.replay(&graph)?;
            values.sort();
            let expected = Vec::from_iter(values.iter().map(|x| x * x + 3));
            let sums = Vec::from_iter((1..=len).map(|end| expected[..end].iter().sum::<u32>()));
            assert_eq!(
                (total.to_vec()?[0], greatest.to_vec()?[0]),
                (sums[len - 1], Some(expected[len - 1]))
            );
            assert!(running.to_vec()? == sums);
            assert!(
                odd.to_vec()?[..count.to_vec()?[0]]
                    .iter()
                    .eq(expected.iter().filter(|&x| x % 2 == 1))
            );
        }
        Ok(())
    });
}

#[test]
fn floats_give_the_same_bits_in_every_run() {
    on_each_path(|device| {
        let values = random(2 * long(device), |rng| rng.f32() * 1e3 - 499.0);
        let input = device.upload(&values)?;
        let run = || -> warpsmith::Result<_> {
            let running = input.par_iter().copied().inclusive_scan(|| 0.0, |a, b| a + b)?;
            Ok((input.par_iter().sum::<f32>()?, running.to_vec()?))
        };
        let (first, exact) = (run()?, values.iter().copied().map(f64::from).sum::<f64>());
        for found in [first.0, first.1[values.len() - 1]] {
            assert!((f64::from(found) / exact - 1.0).abs() < 1e-4, "{found} is not {exact}");
        }
        for _ in 0..2 {
            assert!(run()? == first);
        }
        Ok(())
    });
}

/// `thread::rank` is the one thing that tells the two paths apart: native code has no GPU thread.
#[test]
fn only_an_unchecked_emulator_runs_native_code() {
    let ranks = |checks| {
        let device = Device::emulator(checks)?;
        device.par_range(0..3).map(|_| thread::rank()).collect::<Vec<_>>()
    };
    assert_eq!(ranks(warpsmith::Checks::ALL).unwrap(), [0, 1, 2]);
    assert!(ranks(warpsmith::Checks::NONE).unwrap_err().to_string().contains("needs a GPU thread"));
}
