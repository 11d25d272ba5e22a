//! Shapes of code in which an optimiser gains by copying a call. To rustc, a barrier is such a call.
//! Each function below is called once, and must still be called once in rustc's output.
#![no_std]

unsafe extern "C" {
    safe fn between_two_tests_of_a_flag();
    safe fn between_two_matches();
    safe fn in_a_short_loop();
    safe fn beside_an_invariant_test();
    safe fn before_a_return();
}

#[unsafe(no_mangle)]
pub fn flag(x: u32, out: &mut [u32; 2]) {
    let mut stored = false;
    if x < 5 {
        out[0] = 1;
        stored = true;
    }
    between_two_tests_of_a_flag();
    if stored {
        out[1] = 2;
    }
}

#[unsafe(no_mangle)]
pub fn option(x: u32, out: &mut u32) {
    let found = if x < 5 { Some(x) } else { None };
    between_two_matches();
    if let Some(value) = found {
        *out = value;
    }
}

#[unsafe(no_mangle)]
pub fn unrolled() {
    let mut step = 0;
    while step < 2 {
        in_a_short_loop();
        step += 1;
    }
}

#[unsafe(no_mangle)]
pub fn unswitched(stores: bool, mut steps: u32, out: &mut u32) {
    while steps > 0 {
        if stores {
            *out = steps;
        }
        beside_an_invariant_test();
        steps -= 1;
    }
}

#[unsafe(no_mangle)]
pub fn tail(x: u32, out: &mut [u32; 2]) {
    if x < 5 {
        out[0] = 1;
    } else {
        out[1] = 2;
    }
    before_a_return();
}
