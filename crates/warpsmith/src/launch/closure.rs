//! Passes a closure: its bytes, and then each value and buffer that the manifest says it refers to.

use std::mem::MaybeUninit;

use smallvec::{SmallVec, smallvec};
use warpsmith_device::abi::{Closure, Kind, Plain, RawCapture};

use super::{Arg, Binder};
use crate::Result;
use crate::memory::Region;
use crate::schedule::Access;

/// Room for copies of closures and of what they refer to. A kernel's parameters have no more bytes.
pub(super) type Room = [MaybeUninit<u8>; 4096];

/// A parameter that takes an `A`, in a kernel that takes a closure.
///
/// This is [`Arg`] the other way round. rustc picks an impl by `Self`, which it knows here before it has
/// looked at the arguments. So it learns the closure's signature in time, and `|x| x.sin()` needs no type.
#[diagnostic::on_unimplemented(message = "`{A}` cannot be passed for this parameter of the kernel")]
pub trait Takes<A> {
    /// Binds `argument`, with copies in the first bytes of `room`.
    #[doc(hidden)]
    fn bind<'a>(
        argument: &'a A,
        binder: &mut Binder<'a>,
        room: &mut &'a mut [MaybeUninit<u8>],
    ) -> Result<()>;
}

impl<P, A: Arg<P>> Takes<A> for Plain<P> {
    #[inline]
    fn bind<'a>(
        argument: &'a A,
        binder: &mut Binder<'a>,
        _: &mut &'a mut [MaybeUninit<u8>],
    ) -> Result<()> {
        argument.bind(binder)
    }
}

// Every thread gets a copy.
impl<F: Copy> Takes<F> for Closure<F> {
    #[inline]
    fn bind<'a>(
        closure: &'a F,
        binder: &mut Binder<'a>,
        room: &mut &'a mut [MaybeUninit<u8>],
    ) -> Result<()> {
        // SAFETY: `Device::get` found the kernel by the id of its instance for `F`, and compared the size.
        unsafe { bind(std::ptr::from_ref(closure).cast(), binder, room) }
    }
}

/// # Safety
/// `closure` must point to the closure that the binder's next parameter describes, and be borrowed for `'a`.
unsafe fn bind<'a>(
    closure: *const u8,
    binder: &mut Binder<'a>,
    room: &mut &'a mut [MaybeUninit<u8>],
) -> Result<()> {
    let (params, first) = (&binder.kernel.spec.params, binder.argument);
    // SAFETY: the caller's promise.
    unsafe { copy(closure, binder, room) }?;
    // Where the host has each parameter, from the closure on.
    let mut places: SmallVec<[_; 16]> = smallvec![closure];
    while let Some(param) = params.get(binder.argument + 1)
        && let Some(capture) = param.captured
    {
        binder.argument += 1;
        let at = places[capture.within - first].wrapping_add(capture.offset);
        // SAFETY: the compiler has seen a shared reference or a handle at this place, and either is borrowed
        // for as long as the closure. Nothing can change what such a reference leads to.
        unsafe {
            places.push(at.cast::<*const u8>().read_unaligned());
            if param.kind == Kind::Value.name() {
                copy(places[places.len() - 1], binder, room)?;
            } else {
                let handle = at.cast::<RawCapture>().read_unaligned();
                let region = Region::captured(handle, param.element.size as usize);
                let access =
                    if param.kind == Kind::Slice.name() { Access::Read } else { Access::Write };
                binder.pointer(region, access)?;
                binder.count(handle.len);
            }
        }
    }
    Ok(())
}

/// Passes the bytes of the binder's current parameter. They may have padding, so they are no `&[u8]`.
///
/// # Safety
/// `from` must point to a value of that parameter's size.
unsafe fn copy<'a>(
    from: *const u8,
    binder: &mut Binder<'a>,
    room: &mut &'a mut [MaybeUninit<u8>],
) -> Result<()> {
    let size = binder.kernel.spec.params[binder.argument].element.size as usize;
    let to =
        room.split_off_mut(..size).ok_or_else(|| binder.refuse(format_args!("is too large")))?;
    // SAFETY: both have `size` bytes. The assembly could write all of the copy, so it has no undefined bytes.
    binder.bytes(unsafe {
        to.as_mut_ptr().copy_from_nonoverlapping(from.cast(), size);
        std::arch::asm!("/* {} */", in(reg) to.as_mut_ptr(), options(nostack, preserves_flags));
        to.assume_init_ref()
    });
    Ok(())
}
