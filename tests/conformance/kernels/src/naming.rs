use warpsmith_device::{Slot, kernel};

macro_rules! answering {
    ($name:ident, $answer:literal) => {
        #[warpsmith_device::kernel]
        pub fn $name(out: warpsmith_device::Slot<u32>) {
            out.set($answer);
        }
    };
}

pub mod left {
    answering!(twin, 1);
}

pub mod right {
    answering!(twin, 2);
}

answering!(größe, 3);
answering!(malloc, 4);
answering!(r#loop, 5);

#[kernel(instances(<u8, 3>, <u64, 3>, <u8, 5>))]
pub fn sized<T, const N: usize>(out: Slot<u32>) {
    out.set(size_of::<[T; N]>() as u32);
}
