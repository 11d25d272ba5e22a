//! An example that prints from a kernel.

warpsmith::compile_kernels!(arch = "sm_80");

fn main() -> warpsmith::Result<()> {
    let half = 0.5;
    app::on_device(1, |i| {
        println!("thread {i} has {half}");
        i
    })?;
    Ok(())
}
