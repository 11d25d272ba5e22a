//! Allocations, copies and fills.

use crate::harness::*;
use cudarc::driver::sys::CUpointer_attribute::*;
use cudarc::driver::sys::*;
use std::ptr::null_mut;

#[test]
fn kernels_reach_host_memory_at_its_own_address() {
    let session = Session::new();
    let mut own = vec![0u32; 4];
    unsafe {
        let managed = get!(cuMemAllocManaged(16, 1));
        let pinned = get!(cuMemHostAlloc(16, CU_MEMHOSTALLOC_DEVICEMAP));
        let own = own.as_mut_ptr().cast();
        ok!(cuMemHostRegister_v2(own, 16, 0));
        assert_eq!(cuMemHostRegister_v2(own, 16, 0), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
        assert_eq!(get!(cuMemHostGetDevicePointer_v2(pinned, 0)), pinned as u64);
        for address in [managed, pinned as u64, own as u64] {
            (address as *mut [u32; 4]).write([1, 2, 3, 4]);
            ok!(session.advance(address, 4, null_mut()));
            ok!(cuCtxSynchronize());
            assert_eq!((address as *const [u32; 4]).read(), [2, 3, 4, 5]);
        }
        ok!(cuMemHostUnregister(own));
        assert_eq!(cuMemHostUnregister(own), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
        ok!(cuMemFreeHost(pinned));
        ok!(cuMemFree_v2(managed));
    }
}

#[test]
fn bad_sizes_and_addresses_are_refused() {
    let _session = Session::new();
    let (words, mut host) = (upload(&[1, 2]), [0u32; 4]);
    let host = host.as_mut_ptr().cast();
    unsafe {
        assert_eq!(cuMemAlloc_v2(&mut 0, 0), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(cuMemAlloc_v2(&mut 0, 1 << 46), CUDA_ERROR_OUT_OF_MEMORY);
        assert_eq!(cuMemcpyDtoH_v2(host, words, 9), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(cuMemcpyDtoH_v2(null_mut(), words, 4), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(cuMemcpyHtoD_v2(0, host, 4), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(cuMemsetD32_v2(words + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(cuMemsetD32_v2(words, 0, 3), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(cuMemFree_v2(words + 4), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(download(words), [1, 2]);
        ok!(cuMemFree_v2(words));
        assert_eq!(cuMemFree_v2(words), CUDA_ERROR_INVALID_VALUE);
    }
}

#[test]
fn fills_and_copies_of_rows_leave_the_gaps() {
    let _session = Session::new();
    let words = upload(&[9; 8]);
    unsafe {
        ok!(cuMemsetD2D16_v2(words, 16, 0x0102, 2, 2));
        ok!(cuMemsetD8_v2(words + 12, 7, 1));
        let from = [1u32, 2, 3, 4, 5, 6];
        ok!(cuMemcpy2DUnaligned_v2(&CUDA_MEMCPY2D {
            srcXInBytes: 4,
            srcY: 0,
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
            srcHost: from.as_ptr().cast(),
            srcDevice: 0,
            srcArray: null_mut(),
            srcPitch: 12,
            dstXInBytes: 4,
            dstY: 0,
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
            dstHost: null_mut(),
            dstDevice: words,
            dstArray: null_mut(),
            dstPitch: 16,
            WidthInBytes: 8,
            Height: 2,
        }));
    }
    assert_eq!(download(words), [0x0102_0102, 2, 3, 7, 0x0102_0102, 5, 6, 9]);
}

#[test]
fn a_pointer_leads_to_its_allocation() {
    let session = Session::new();
    let words = upload(&[0; 100]);
    let describe = |address| unsafe {
        let mut attributes = [
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_IS_MANAGED,
            CU_POINTER_ATTRIBUTE_CONTEXT,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let mut values = [0u64; 5];
        let mut places = values.each_mut().map(|value| std::ptr::from_mut(value).cast());
        ok!(cuPointerGetAttributes(5, attributes.as_mut_ptr(), places.as_mut_ptr(), address));
        values
    };
    assert_eq!(describe(words + 40), [2, 0, session.context as u64, words, 400]);
    assert_eq!(describe(PTX.as_ptr() as u64), [0; 5]);
}

#[test]
fn a_texture_sees_later_writes_to_its_memory() {
    let session = Session::new();
    let out = upload(&[0]);
    unsafe {
        let mut pitch = 0;
        let texels = get!(cuMemAllocPitch_v2(&mut pitch, 8, 2, 4));
        let mut resource: CUDA_RESOURCE_DESC = std::mem::zeroed();
        resource.resType = CUresourcetype::CU_RESOURCE_TYPE_PITCH2D;
        let rows = &mut resource.res.pitch2D;
        (rows.devPtr, rows.format) = (texels, CUarray_format::CU_AD_FORMAT_UNSIGNED_INT32);
        (rows.numChannels, rows.width, rows.height, rows.pitchInBytes) = (1, 2, 2, pitch);
        let texture = get!(cuTexObjectCreate(&resource, &std::mem::zeroed(), std::ptr::null()));
        for value in [5, u32::MAX] {
            ok!(cuMemsetD32_v2(texels + pitch as u64 + 4, value, 1));
            ok!(launch(session.kernel(c"texel"), 1, 0, null_mut(), &[texture, out]));
            assert_eq!(download(out), [value]);
        }
        ok!(cuTexObjectDestroy(texture));
    }
}

#[test]
fn a_surface_writes_to_its_array() {
    let session = Session::new();
    let (out, mut texels) = (upload(&[0]), [7u32, 8, 9, 0, 0, 0]);
    unsafe {
        let array = get!(cuArray3DCreate_v2(&CUDA_ARRAY3D_DESCRIPTOR {
            Width: 3,
            Height: 2,
            Depth: 0,
            Format: CUarray_format::CU_AD_FORMAT_UNSIGNED_INT32,
            NumChannels: 1,
            Flags: CUDA_ARRAY3D_SURFACE_LDST,
        }));
        let host = texels.as_mut_ptr().cast();
        assert_eq!(cuMemcpyHtoA_v2(array, 0, host, 24), CUDA_ERROR_INVALID_VALUE);
        ok!(cuMemcpyHtoA_v2(array, 0, host, 12));
        let mut resource: CUDA_RESOURCE_DESC = std::mem::zeroed();
        resource.res.array.hArray = array;
        let surface = get!(cuSurfObjectCreate(&resource));
        let texture = get!(cuTexObjectCreate(&resource, &std::mem::zeroed(), std::ptr::null()));
        ok!(launch(session.kernel(c"paint"), 5, 0, null_mut(), &[surface]));
        ok!(launch(session.kernel(c"texel"), 1, 0, null_mut(), &[texture, out]));
        ok!(cuMemcpyAtoH_v2(texels[3..].as_mut_ptr().cast(), array, 0, 12));
    }
    assert_eq!((texels, download(out)), ([7, 8, 9, 7, 8, 9], [1]));
}

#[test]
fn a_pool_allocates_in_a_streams_order() {
    let session = Session::new();
    unsafe {
        let mut properties = std::mem::MaybeUninit::<CUmemPoolProps>::zeroed();
        let fields = properties.as_mut_ptr();
        (*fields).allocType = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
        (*fields).location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
        let pool = get!(cuMemPoolCreate(fields));
        let threshold = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        let mut all = u64::MAX;
        ok!(cuMemPoolSetAttribute(pool, threshold, (&raw mut all).cast()));

        let words = get!(cuMemAllocFromPoolAsync(8, pool, null_mut()));
        ok!(cuMemsetD32Async(words, 6, 2, null_mut()));
        ok!(session.advance(words, 2, null_mut()));
        assert_eq!(download(words), [7, 7]);
        ok!(cuMemFreeAsync(words, null_mut()));
        ok!(cuCtxSynchronize());
        ok!(cuMemPoolTrimTo(pool, 0));
        ok!(cuMemPoolDestroy(pool));
    }
}
