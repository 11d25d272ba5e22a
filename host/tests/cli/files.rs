//! `.npy` files in and out. NumPy wrote those in `tests/data`, the expected results included.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use npyz::{NpyHeader, Order};

use crate::{Scratch, host, refuse, succeed};

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/{name}.npy"))
}

/// The dtype, shape, order and bytes of an array.
fn contents(path: &Path) -> (String, Vec<u64>, Order, Vec<u8>) {
    let file = fs::read(path).unwrap();
    let mut rest = file.as_slice();
    let header = NpyHeader::from_reader(&mut rest).unwrap();
    (header.dtype().descr(), header.shape().to_vec(), header.order(), rest.to_vec())
}

/// A file of `f32` with any text for its shape.
fn forge(shape: &str, fortran_order: &str, elements: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '<f4', 'fortran_order': {fortran_order}, 'shape': {shape}}}\n");
    let length = u16::try_from(header.len()).unwrap().to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), elements].concat()
}

impl Scratch {
    fn output(&self) -> PathBuf {
        self.outputs.path().join("the result.npy")
    }

    fn host(&self, program: &str, a: &Path, b: &Path) -> Command {
        let mut host = host(&[program]);
        host.args([a, b]).arg("-o").arg(self.output());
        host
    }
}

#[test]
fn results_equal_numpys_bit_for_bit() {
    let scratch = Scratch::new();
    for [program, a, b, expected] in [
        ["vec-add", "a_f32", "b_f32", "sum_f32"],
        ["vec-add", "a_f32", "b_f32_big_fortran", "sum_f32"],
        ["vec-add", "a_f32_fortran", "b_f32_big_fortran", "sum_f32_fortran"],
        ["vec-add", "a_f64_big", "b_f64_fortran", "sum_f64"],
        ["vec-add", "b_f32_big_fortran", "a_f64_big", "sum_mixed"],
        ["vec-add", "scalar", "scalar", "sum_scalar"],
        ["vec-add", "empty", "empty", "empty"],
        ["matmul", "left_f32_fortran", "right_f32", "product_f32"],
        ["matmul", "left_f32_fortran", "right_f64_big", "product_f64"],
        ["matmul", "no_columns", "empty", "product_zeros"],
    ] {
        succeed(&mut scratch.host(program, &data(a), &data(b)));
        assert_eq!(contents(&scratch.output()), contents(&data(expected)), "{program} {a} {b}");
    }
}

#[test]
fn a_large_product_goes_to_the_library() {
    // Small integers make the sums exact. Each row of `a` is a multiple of its first.
    let (m, k, n) = (257, 259, 255);
    let (scale, first, b) = (|row| row % 11 + 1, |i| i % 7 + 1, |at| at % 13);
    let bytes = |len, element: &dyn Fn(usize) -> usize| -> Vec<u8> {
        (0..len).flat_map(|at| (element(at) as f32).to_le_bytes()).collect()
    };
    let scratch = Scratch::new();
    let left = bytes(m * k, &|at| scale(at / k) * first(at % k));
    let left = scratch.input("a", &forge(&format!("({m}, {k})"), "False", &left));
    let right = scratch.input("b", &forge(&format!("({k}, {n})"), "False", &bytes(k * n, &b)));
    assert!(succeed(&mut scratch.host("matmul", &left, &right)).contains("with warpsmith-ops"));

    let sums: Vec<usize> = (0..n).map(|j| (0..k).map(|i| first(i) * b(i * n + j)).sum()).collect();
    let (_, shape, order, product) = contents(&scratch.output());
    assert_eq!((shape, order), (vec![m as u64, n as u64], Order::C));
    assert!(product == bytes(m * n, &|at| scale(at / n) * sums[at % n]));
}

#[test]
fn a_long_fortran_file_keeps_every_element_in_place() {
    // Longer than one read, and more than a tile each way.
    let (rows, columns) = (601, 443);
    let bytes = |element: &dyn Fn(usize) -> usize| -> Vec<u8> {
        (0..rows * columns).flat_map(|at| (element(at) as f32).to_le_bytes()).collect()
    };
    let scratch = Scratch::new();
    let shape = format!("({rows}, {columns})");
    let a =
        scratch.input("a", &forge(&shape, "True", &bytes(&|at| at % rows * columns + at / rows)));
    let b = scratch.input("b", &forge(&shape, "False", &bytes(&|at| at)));
    succeed(&mut scratch.host("vec-add", &a, &b));
    assert!(contents(&scratch.output()).3 == bytes(&|at| 2 * at));
}

#[test]
fn headers_from_python_2_are_read() {
    let scratch = Scratch::new();
    // The elements hold what would be changed in a header.
    let elements = b"3L@@".repeat(12);
    let doubled = (2.0 * f32::from_le_bytes(*b"3L@@")).to_le_bytes().repeat(12);
    for (text, shape) in [("(3L, 4L)", vec![3, 4]), ("(12L,)", vec![12]), ("(3L, 4)", vec![3, 4])] {
        let plain = forge(text, "False", &elements);
        let mut unicode = plain.clone();
        let space = plain.windows(3).position(|bytes| bytes == b" '<").unwrap();
        unicode[space] = b'u';
        for bytes in [plain, unicode] {
            let old = scratch.input("old.npy", &bytes);
            succeed(&mut scratch.host("vec-add", &old, &old));
            let (_, found, _, sum) = contents(&scratch.output());
            assert_eq!((&found, &sum), (&shape, &doubled), "{text}");
        }
    }
}

#[test]
fn unsuitable_arrays_are_refused() {
    let scratch = Scratch::new();
    for [program, a, b, reason] in [
        ["vec-add", "right_f32", "left_f32_fortran", "is (19, 6) and"],
        ["vec-add", "int32", "int32", "'<i4', not float32 or float64"],
        ["vec-add", "a_f32", "float16", "'<f2', not float32 or float64"],
        ["vec-add", "records", "records", "plain array of float32 or float64"],
        ["vec-add", "a_f32", "absent", "absent.npy: No such file"],
        ["matmul", "right_f32", "right_f32", "has 6 columns"],
        ["matmul", "a_f32", "right_f32", "shape (2, 3, 4, 5), but a matrix has two"],
    ] {
        scratch.refuse(&mut scratch.host(program, &data(a), &data(b)), reason);
    }
    let tall = scratch.input("tall", &forge("(4294967296, 0)", "False", &[]));
    let wide = scratch.input("wide", &forge("(0, 4294967296)", "False", &[]));
    scratch.refuse(&mut scratch.host("matmul", &tall, &wide), "too large");
}

#[test]
fn damaged_files_are_refused() {
    let scratch = Scratch::new();
    let good = fs::read(data("a_f32")).unwrap();
    let nested = "(".repeat(4000) + &")".repeat(4000);
    for (bytes, reason) in [
        (Vec::new(), "not a .npy file"),
        (b"1.0, 2.0\n".to_vec(), "not a .npy file"),
        (good[..9].to_vec(), "header is truncated"),
        (good[..40].to_vec(), "header is truncated"),
        (good[..good.len() - 1].to_vec(), "truncated: shape (2, 3, 4, 5) needs 480 bytes"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "header is truncated"),
        (forge("(1,)", "False", &[0; 8]), "too long"),
        (forge("(1000000000000,)", "False", &[0; 8]), "truncated"),
        (forge("(4611686018427387904,)", "False", &[]), "truncated"),
        (forge("(4294967296, 4294967296)", "False", &[]), "impossible shape"),
        (forge("(-1,)", "False", &[]), "impossible shape"),
        (forge(&nested, "False", &[]), "plain array"),
        (forge("(1,)", "2", &[0; 4]), "header is not valid"),
    ] {
        let bad = scratch.input("bad.npy", &bytes);
        scratch.refuse(&mut scratch.host("vec-add", &bad, &bad), reason);
    }
}

#[test]
fn a_pipe_is_read_and_checked_as_a_file_is() {
    let scratch = Scratch::new();
    let piping = |bytes: &[u8]| {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(bytes).unwrap();
        let mut host = scratch.host("vec-add", Path::new("/dev/stdin"), &data("b_f32"));
        host.stdin(reader);
        host
    };
    let good = fs::read(data("a_f32")).unwrap();
    scratch.refuse(&mut piping(&good[..good.len() - 1]), "truncated");
    scratch.refuse(&mut piping(&[&good[..], &[0]].concat()), "too long");
    succeed(&mut piping(&good));
    assert_eq!(contents(&scratch.output()), contents(&data("sum_f32")));
}

#[test]
fn a_failure_leaves_an_older_output_alone() {
    let scratch = Scratch::new();
    fs::write(scratch.output(), "older").unwrap();
    let a = data("a_f32");
    refuse(scratch.host("vec-add", &a, &a).args(["--block", "1025"]), "1025");
    assert_eq!(fs::read(scratch.output()).unwrap(), b"older");
}

#[test]
fn the_file_arguments_come_together() {
    let (scratch, a) = (Scratch::new(), data("a_f32"));
    refuse(host(&["vec-add"]).arg(&a), "<B.npy>");
    refuse(host(&["matmul"]).args([&a, &a]), "--output");
    refuse(&mut host(&["matmul", "-o", "c.npy"]), "<A.npy>");
    scratch.refuse(scratch.host("vec-add", &a, &a).args(["--len", "5"]), "--len");
    let nowhere = scratch.outputs.path().join("absent/c.npy");
    scratch.refuse(host(&["vec-add"]).args([&a, &a]).arg("-o").arg(nowhere), "cannot write");
}
