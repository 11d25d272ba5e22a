; A cell's store names its address space where that is certain, and stays generic where it is not.
; passes: operations, spaces, emit

@tile = internal addrspace(3) global [64 x i32] undef

declare void @"warpsmith_device::sys::cell_store::<u32>"(ptr, i32)

define ptx_kernel void @store(ptr %buffer, i32 %value, i1 %is_shared) {
  %tile = addrspacecast ptr addrspace(3) @tile to ptr
  call void @"warpsmith_device::sys::cell_store::<u32>"(ptr %tile, i32 %value)
  call void @"warpsmith_device::sys::cell_store::<u32>"(ptr %buffer, i32 %value)
  %either = select i1 %is_shared, ptr %tile, ptr %buffer
  call void @"warpsmith_device::sys::cell_store::<u32>"(ptr %either, i32 %value)
  ret void
}
; check: st.shared.u32
; check: st.global.u32
; check: st.u32
