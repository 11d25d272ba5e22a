//! Kernels whose arrays stay in local memory. The compiler may drop the zeros that it thinks no thread reads,
//! and keep a struct's other fields in registers.

use warpsmith_device::*;

/// Computes one element of a kernel's output on the host, from its `data`, the element's index and `n`.
pub type Native = fn(&[u32], usize, u32) -> u32;

macro_rules! cases {
    (|$data:ident, $i:ident, $n:ident| $($name:ident $body:block)*) => {
        pub const CASES: &[(&str, Native)] = &[$((stringify!($name), $name::native)),*];

        $(pub mod $name {
            use super::*;

            #[inline(always)]
            pub fn native($data: &[u32], $i: usize, $n: u32) -> u32 $body

            #[kernel]
            pub fn run(data: &[u32], n: u32, out: Disjoint<u32>) {
                for (i, out) in out {
                    *out = native(data, i, n);
                }
            }
        })*
    };
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Stack<const N: usize> {
    items: [u32; N],
    len: usize,
}

impl<const N: usize> Stack<N> {
    fn new() -> Self {
        Self { items: [0; N], len: 0 }
    }

    fn push(&mut self, item: u32) {
        self.items[self.len] = item;
        self.len += 1;
    }

    fn pop(&mut self) -> Option<u32> {
        self.len = self.len.checked_sub(1)?;
        Some(self.items[self.len])
    }
}

/// Each array has a plain field on either side.
#[derive(Clone, Copy)]
#[repr(C)]
struct Tables {
    first: u32,
    low: [u32; 12],
    middle: u32,
    high: [u32; 40],
    last: u32,
}

impl Tables {
    /// Borrowing the whole struct keeps rustc from splitting it into its fields.
    fn update(&mut self, bits: u32) {
        self.low[(self.first % 12) as usize] ^= bits;
        self.high[self.last as usize] = self.low[bits as usize % 12] ^ self.high[0];
        self.first = mix(self.first, self.high[bits as usize % 40]);
        self.middle ^= self.low[11] ^ self.high[39];
        self.last += bits & 1;
    }
}

/// The `colour` is read and written as an integer of 24 bits, to which LLVM gives a size of 4 bytes.
#[derive(Clone, Copy)]
#[repr(C)]
struct Pixel<const BEFORE: usize, const AFTER: usize> {
    before: [u8; BEFORE],
    colour: [u8; 3],
    after: [u8; AFTER],
}

fn colour(word: u32) -> [u8; 3] {
    let [red, green, blue, _] = word.to_le_bytes();
    [red, green, blue]
}

fn word([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_le_bytes([red, green, blue, 0])
}

fn mix(hash: u32, item: u32) -> u32 {
    hash.wrapping_mul(31).wrapping_add(item)
}

/// Walks `$n` nodes of a tree whose shape comes from the bits of `$root`, with a stack pointer of type `$ty`. A
/// node's children are `$apart` places apart. With `$peek`, a pop also reads the element that far above it.
macro_rules! walk {
    ($root:expr, $n:expr, $ty:ty, $len:literal, $apart:literal $(, $peek:literal)?) => {{
        let (mut stack, mut top, mut hash): (_, $ty, _) = ([0_u32; $len], 1, 0);
        stack[0] = $root;
        for _ in 0..$n {
            if top == 0 {
                break;
            }
            top -= 1;
            let node = stack[top as usize];
            hash = mix(hash, node);
            $(hash ^= stack[top as usize + $peek];)?
            if node % 8 != 0 {
                stack[top as usize] = node / 3;
                top += $apart;
                stack[top as usize] = node.rotate_right(5) ^ hash;
                top += 1;
            }
        }
        hash
    }};
}

cases! { |data, i, n|
    // These read only what they have pushed, and may overflow.
    walk { walk!(data[i], n, usize, 48, 1) }
    walk_by_byte { walk!(data[i], n, u8, 40, 1) }
    walk_by_signed_word { walk!(data[i], n, i32, 48, 1) }
    empty_at_minus_one {
        let (mut stack, mut top, mut hash) = ([0_u8; 100], -1_i8, 0);
        for k in 0..n {
            let bits = data[i].rotate_right(k);
            if bits & 3 != 0 {
                top += 1;
                stack[top as usize] = bits as u8;
            } else if top >= 0 {
                hash = mix(hash, stack[top as usize].into());
                top -= 1;
            }
        }
        hash
    }
    walk_in_struct {
        let (mut stack, mut hash) = (Stack::<48>::new(), 0);
        stack.push(data[i]);
        for _ in 0..n {
            let Some(node) = stack.pop() else { break };
            hash = mix(hash, node);
            if node % 8 != 0 {
                stack.push(node / 3);
            }
            if node % 5 == 0 {
                stack.push(hash);
                stack.push(node.rotate_right(5) ^ hash);
            }
        }
        mix(hash, stack.len as u32)
    }

    // These read zeros that they have never written.
    push_with_gaps { walk!(data[i], n, usize, 48, 2) }
    peek_above_the_top { walk!(data[i], n, u32, 48, 1, 1) }
    pop_without_push {
        let (mut stack, mut hash) = (Stack::<48> { len: 5, ..Stack::new() }, 0);
        for k in 0..n {
            match data[i].rotate_right(k) & 1 {
                0 => stack.push(data[i] ^ k),
                _ => hash = mix(hash, stack.pop().unwrap_or(7)),
            }
        }
        hash
    }
    wrapping_byte_pointer {
        let (mut ring, mut top, mut hash) = ([0_u16; 256], 0_u8, 0);
        for k in 0..n {
            if data[i].rotate_right(k) & 1 == 0 {
                ring[usize::from(top)] = (data[i] ^ k) as u16;
                top = top.wrapping_add(1);
            } else {
                top = top.wrapping_sub(1);
                hash = mix(hash, ring[usize::from(top)].into());
            }
        }
        hash
    }
    push_half_of_a_pair {
        let (mut stack, mut top, mut hash) = ([[0_u32; 2]; 32], 0, 0);
        for k in 0..n {
            let bits = data[i].rotate_right(k);
            if bits & 1 == 0 {
                stack[top][0] = bits;
                top += 1;
            } else if top > 0 {
                top -= 1;
                hash = mix(hash, stack[top][0] ^ stack[top][1]);
                stack[top][1] = bits;
            }
        }
        hash
    }
    push_three_bytes_of_four {
        let (mut stack, mut top, mut hash) = ([Pixel { before: [], colour: [0; 3], after: [0] }; 48], 0, 0);
        for k in 0..n {
            let bits = data[i].rotate_right(k);
            if bits & 1 == 0 {
                stack[top].colour = colour(bits);
                top += 1;
            } else if top > 0 {
                top -= 1;
                hash = mix(hash, word(stack[top].colour) ^ u32::from(stack[top].after[0]));
                stack[top].after = [bits as u8];
            }
        }
        hash
    }
    fill_from_an_odd_byte {
        let mut bytes = [0_u8; 203];
        bytes[..3].copy_from_slice(&colour(data[i]));
        bytes[n as usize] = 9;
        bytes[37..190].fill(i as u8);
        bytes.iter().skip(i % 3).step_by(1 + n as usize % 2).fold(0, |hash, &it| mix(hash, it.into()))
    }

    // These index one part of a struct, and must leave the rest as it was.
    last_three_bytes_of_a_small_array {
        let mut pixels = [Pixel { before: [1], colour: colour(n), after: [] }; 4];
        pixels[i % 4].colour = colour(data[i]);
        pixels.iter().fold(word(pixels[data[i] as usize % 4].colour), |hash, it| mix(hash, word(it.colour)))
    }
    fields_between_arrays {
        let mut tables = Tables { first: 1, low: [0; 12], middle: 2, high: [0; 40], last: 3 };
        (0..n).for_each(|k| tables.update(data[i].rotate_right(k)));
        mix(tables.first ^ tables.middle, tables.low[i % 12])
    }
    copies_of_a_struct {
        let (mut stack, mut saved, mut hash) = (Stack::<40>::new(), Stack::<40>::new(), 0);
        for k in 0..n {
            match data[i].rotate_right(k) % 8 {
                0 => saved = stack,
                1 => stack = saved,
                2 => saved = Stack::new(),
                3 => hash = mix(hash, stack.pop().unwrap_or(7) ^ saved.items[stack.len]),
                4 => saved.push(hash),
                _ => stack.push(data[i] ^ k),
            }
        }
        mix(hash, (stack.len + 64 * saved.len) as u32)
    }
}
