use test_kernels::tensor::targets::{far_ahead, look_up};
use warpsmith::Result;
use warpsmith_manifest::Manifest;

use super::{assert_refused, open};

#[test]
fn the_file_is_plain_ptx_for_the_base_target() {
    let code = || conformance::ptx().lines().filter(|line| !line.starts_with("//"));
    assert_eq!(
        code().filter(|line| line.starts_with(".target")).collect::<Vec<_>>(),
        [".target sm_75"]
    );
    assert!(!code().any(|line| line.contains("wgmma")));

    let manifest = Manifest::from_ptx(conformance::ptx()).unwrap().unwrap();
    let in_the_base_module = manifest.kernels.iter().filter(|it| it.path.contains("::tensor::"));
    assert_eq!(
        in_the_base_module.map(|it| &it.symbol).collect::<Vec<_>>(),
        ["load_from", "turing"]
    );
    for carried in &manifest.carried {
        let ptx = carried.unpack(conformance::ptx());
        assert!(ptx.contains(&format!("\n.target {}\n", carried.target())));
        assert_eq!(Manifest::from_ptx(&ptx).unwrap().unwrap().kernels.len(), carried.paths.len());
    }
}

#[test]
fn a_kernel_for_another_gpu_is_refused_by_name() -> Result<()> {
    let (_, kernels) = open()?;
    assert_refused(kernels.get(far_ahead), "far_ahead`: it needs sm_120 or later, but ");
    assert_refused(kernels.get_raw("far_ahead"), " is sm_90");
    Ok(())
}

#[test]
fn a_carried_kernel_outlives_its_module_and_reports_panics() -> Result<()> {
    let (device, kernels) = open()?;
    let kernel = kernels.get(look_up)?;
    drop(kernels);
    let (table, mut indices) = (device.upload(&[1, 7])?, device.upload(&[0, 1, 0])?);
    kernel.cover(3).launch(&table, &mut indices)?;
    assert_eq!(indices.to_vec()?, [1, 7, 1]);
    kernel.cover(3).launch(&table, &mut indices)?;
    assert_refused(indices.to_vec(), "the len is 2 but the index is 7");
    Ok(())
}
