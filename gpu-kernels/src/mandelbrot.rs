use warpsmith_device::{DisjointView, Pod, kernel};

/// The part of the complex plane that [`mandelbrot`] draws.
#[derive(Clone, Copy, Debug, Pod)]
#[repr(C)]
pub struct Viewport {
    /// The real part of the first column.
    pub left: f64,
    /// The imaginary part of the first row.
    pub top: f64,
    /// The distance between pixels.
    pub step: f64,
}

impl Viewport {
    /// How often z ← z² + c runs for a pixel before |z| passes 2, or `limit` if that is less.
    ///
    /// This is an ordinary function, so the host can call it too, and gets the same answer.
    pub fn escape_time(&self, [row, column]: [usize; 2], limit: u32) -> u32 {
        let c = (self.left + column as f64 * self.step, self.top - row as f64 * self.step);
        let (mut re, mut im, mut time) = (0.0, 0.0, 0);
        while time < limit && re * re + im * im <= 4.0 {
            (re, im) = (re * re - im * im + c.0, 2.0 * re * im + c.1);
            time += 1;
        }
        time
    }
}

/// Finds the escape time of every pixel.
#[kernel]
pub fn mandelbrot(viewport: Viewport, limit: u32, times: DisjointView<u32, 2>) {
    for (pixel, time) in times {
        *time = viewport.escape_time(pixel, limit);
    }
}
