use warpsmith_device::*;

#[kernel]
pub unsafe fn add(a: *const f32, b: *const f32, c: *mut f32, n: usize) {
    let i = thread::global_index().x;
    if i < n {
        // SAFETY: the caller passes `n` elements in each.
        unsafe { *c.add(i) = *a.add(i) + *b.add(i) };
    }
}

/// Write, barrier, read a neighbour, barrier, write: `noalias` would delete the first write.
#[inline(never)]
unsafe fn exchange(mine: &mut u32, next: *const u32, value: u32) -> u32 {
    *mine = value;
    block::sync();
    // SAFETY: the neighbour wrote it before the barrier.
    let received = unsafe { *next };
    block::sync();
    *mine = 0;
    received
}

#[kernel]
pub unsafe fn neighbours(out: *mut u32, mut tile: Shared<[u32; 64]>) {
    let (tile, i) = (tile.raw(), thread::rank() as usize);
    // SAFETY: the caller launches one block of 64, with as many elements.
    unsafe { *out.add(i) = exchange(&mut *tile.add(i), tile.add((i + 1) % 64), i as u32 + 1) };
}

#[kernel]
pub fn assembly(out: Disjoint<u32>) {
    for (i, out) in out {
        *out = i as u32;
        // SAFETY: it only changes its operand.
        unsafe {
            asm!("brev.b32 {0}, {0};", inout(reg32) * out, options(pure, nomem, nostack));
        }
    }
}

type Operation = fn(u32) -> u32;

#[kernel]
pub fn choose_operation(index: usize, out: Slot<usize>) {
    let operations: [Operation; 3] = [|x| x + 1, |x| x * x, u32::reverse_bits];
    out.set(operations[index] as usize);
}

#[kernel]
pub unsafe fn apply_operation(operation: &usize, x: u32, out: Slot<u32>) {
    // SAFETY: the caller passes what `choose_operation` wrote.
    out.set(unsafe { core::mem::transmute::<usize, Operation>(*operation) }(x));
}
