//! A benchmark that launches a kernel.

warpsmith::compile_kernels!();

fn main() -> warpsmith::Result<()> {
    let start = std::time::Instant::now();
    let squares = app::on_device(1000, |i| i * i)?;
    println!("the last square is {}, after {:?}", squares[999], start.elapsed());
    Ok(())
}
