use warpsmith_device::{print, println, *};

#[derive(Debug)]
pub enum Shape {
    Point { x: f32, y: i8 },
}

/// Has `$print` format the line of thread `$i`.
#[macro_export]
macro_rules! line_of {
    ($print:ident, $i:expr) => {
        $print!(
            "line {:03} 100%s {{größe}} {:.3} {:?} {:->width$}",
            $i,
            $i as f64 / 7.0,
            $crate::printing::Shape::Point { x: $i as f32 * 1e20, y: -1 },
            "end",
            width = $i * 9
        )
    };
}

#[kernel]
pub fn lines() {
    line_of!(println, thread::global_rank());
}

#[kernel]
pub fn pieces() {
    print!("line a\0");
    print!("b");
    println!();
}

/// Has `$print` format a float of each size with each trait.
#[macro_export]
macro_rules! floats_of {
    ($print:ident, $i:expr, $x:expr, $y:expr) => {
        $print!(
            "line {0:03} {1} {1:?} {1:+e} {1:é^12.2} {1:.3E} {2} {2:?} {2:012.3$e} {2:E} {4:.1?}",
            $i,
            $x,
            $y,
            $i % 20,
            [$x, -$x]
        )
    };
}

#[kernel]
pub fn floats(singles: &[f32], doubles: &[f64]) {
    let i = thread::global_rank();
    floats_of!(println, i, singles[i], doubles[i]);
}
