; A static that Rust CUDA marks as shared ends up in shared memory. Any other stays in global memory.
; passes: rust-cuda-shared, shared, emit

@"demo::TILE" = internal global [64 x i8] undef, section ".warpsmith.shared", align 4
@total = internal addrspace(1) global i32 0
; unordered: .shared .align 16 .b8 TILE$$shared[64];
; unordered: .global .align 4 .u32 total;

define ptx_kernel void @fill(i32 %value) {
  store i32 %value, ptr @"demo::TILE"
  store i32 %value, ptr addrspace(1) @total
  ret void
}
; check: st.shared
