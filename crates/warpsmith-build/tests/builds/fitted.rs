//! What fitted entries leave out, and which launches get them.

use warpsmith_manifest::Manifest;

use crate::quality::{PTX, count, entry, findings};

fn admits(kernel: &str, grid: [u32; 3], block: [u32; 3], params: &[u64]) -> bool {
    let kernels = Manifest::from_ptx(&PTX).unwrap().unwrap().kernels;
    let kernel = kernels.into_iter().find(|other| other.symbol == kernel).unwrap();
    kernel.fitted.unwrap().admits(grid, block, params)
}

#[test]
fn they_have_no_check_no_wide_comparison_and_no_loop_over_the_view() {
    for kernel in ["vec_add$fitted", "stencil$fitted", "naive_matmul$fitted"] {
        let found = findings(kernel);
        assert!(found.contains(&"  no checks and no local memory"), "{kernel}: {found:?}");
        let wide = |line: &&str| line.contains("setp.") && line.contains("64 ");
        assert_eq!(entry(&PTX, kernel).lines().find(wide), None, "{kernel}");
        assert_eq!(count(kernel, "%nctaid"), 0, "{kernel}");
    }
    assert_eq!([count("vec_add$fitted", "bra"), count("stencil$fitted", "bra")], [1, 1]);
}

#[test]
fn a_launch_passes_if_it_covers_the_view_and_nothing_is_out_of_bounds_or_huge() {
    let vec_add = |grid, a, b, c| admits("vec_add", grid, [256, 1, 1], &[0, a, 0, b, 0, c]);
    assert!(vec_add([4, 1, 1], 1024, 1024, 1024) && vec_add([9, 1, 1], 1000, 2000, 1000));
    assert!(vec_add([1 << 22, 1, 1], 1 << 30, 1 << 30, 1 << 30));
    assert!(!vec_add([4, 1, 1], 1025, 1025, 1025) && !vec_add([4, 2, 1], 1024, 1024, 1024));
    assert!(!vec_add([4, 1, 1], 999, 1000, 1000) && !vec_add([4, 1, 1], 1000, 999, 1000));
    assert!(!vec_add([1 << 23, 1, 1], 1 << 31, 1 << 31, 1 << 31));

    let stencil = |rows, columns, stride| {
        admits("stencil", [2, 2, 1], [32, 8, 1], &[0, rows, columns, stride, 0, 16, 50, 50])
    };
    assert!(stencil(18, 52, 52));
    assert!(!stencil(17, 52, 52) && !stencil(18, 51, 52) && !stencil(18, 52, 1 << 27));

    let matmul = |a, b| admits("naive_matmul", [1, 2, 1], [32, 8, 1], &[9, 0, a, 0, b, 0, 9, 9, 9]);
    assert!(matmul(81, 81) && !matmul(80, 81) && !matmul(81, 80));
    assert!(admits("saxpy", [1, 1, 1], [256, 1, 1], &[0, 0, 1024, 0, 1024]));
}

#[test]
fn an_unrolled_grid_stride_loop_has_its_loads_together() {
    let blocks = entry(&PTX, "total$fitted").split("bra");
    assert_eq!(blocks.map(|block| block.matches("ld.global.nc.v4").count()).max(), Some(4));
}

#[test]
fn a_load_stays_above_a_check_that_waits_for_another() {
    let (before, _) = entry(&PTX, "gather$fitted").rsplit_once("setp.").unwrap();
    assert_eq!([before.matches("ld.global").count(), count("gather$fitted", "nanosleep")], [2, 1]);
}
