//! Both sorts are rayon's stable one, and are the native forms of their first launches.

use std::cmp::Ordering;

use rayon::prelude::*;
use warpsmith_algorithms::RadixKey;
use warpsmith_device::DeviceCopy;

use super::{Anywhere, OnCpu, each_leaf};
use crate::backend::emu_native::panics::{for_element, located};
use crate::par_engine::merge::Stage;
use crate::par_engine::radix::Histogram;
use crate::par_engine::raw::Handle;

impl<T: DeviceCopy, K: RadixKey, F: Fn(&T) -> K> OnCpu for Histogram<'_, T, F> {
    unsafe fn run_on_cpu(&self, len: usize) {
        // A key that panics does so here, where its element is known. Otherwise the optimiser drops the loop.
        each_leaf(self, len, |job, leaf| {
            for index in leaf {
                // SAFETY: the data have `len` elements, and nothing writes them yet.
                let element = unsafe { &*job.data.start().add(index) };
                for_element(index, || (job.key)(element));
            }
        });
        let key = self.key;
        // SAFETY: the caller's promise.
        unsafe { sort(self.data, len, move |a, b| key(a).order(key(b)).is_lt()) }
    }
}

impl<T: DeviceCopy, F: Fn(&T, &T) -> bool> OnCpu for Stage<'_, T, F, true> {
    unsafe fn run_on_cpu(&self, len: usize) {
        // SAFETY: the caller's promise.
        unsafe { sort(self.arrays[0], len, self.less) }
    }
}

/// # Safety
/// The data must have `len` elements, which no one else uses.
unsafe fn sort<T>(data: Handle<'_, T>, len: usize, less: impl Fn(&T, &T) -> bool) {
    // SAFETY: the caller's promise, and the wrapper is transparent.
    let data = unsafe { std::slice::from_raw_parts_mut(data.start().cast::<Anywhere<T>>(), len) };
    let less = Anywhere(less);
    // The sort only ever asks whether the result is `Less`.
    data.par_sort_by(|a, b| {
        if located(|| less.get()(&a.0, &b.0)) { Ordering::Less } else { Ordering::Greater }
    });
}
