; A static array becomes a variable in shared memory under its own name. The array whose size the launch
; gives stays external.
; passes: shared, emit

@__warpsmith_shared.tile. = external global [64 x i8], align 16
@__warpsmith_shared_dynamic = external global [0 x i8], align 16
; unordered: .shared .align 16 .b8 tile$$shared[64];
; unordered: .extern .shared .align 16 .b8 __warpsmith_shared_dynamic[];

define ptx_kernel void @fill(i32 %value) {
  store i32 %value, ptr @__warpsmith_shared.tile.
  store i32 %value, ptr @__warpsmith_shared_dynamic
  ret void
}
; check: st.shared.b32 $(=\s*)[tile$$shared]
; check: st.shared.b32 $(=\s*)[__warpsmith_shared_dynamic]
