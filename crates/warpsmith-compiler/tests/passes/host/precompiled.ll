; passes: precompiled
declare ptr @_ZN16warpsmith_device3sys11write_phase17h0123456789abcdefE(ptr)
declare i32 @_ZN16warpsmith_device3sys8thread_x17h0123456789abcdefE()

define void @waits() "warpsmith.precompiled" {
  call ptr @_ZN16warpsmith_device3sys11write_phase17h0123456789abcdefE(ptr null)
  ret void
}

define void @asks_its_index() "warpsmith.precompiled" {
  call i32 @_ZN16warpsmith_device3sys8thread_x17h0123456789abcdefE()
  ret void
}

define void @is_in_the_users_crate() {
  call ptr @_ZN16warpsmith_device3sys11write_phase17h0123456789abcdefE(ptr null)
  call void @waits()
  call void @asks_its_index()
  ret void
}
; not: asks_its_index
; check: error: `waits` was compiled for the host
; not: error:
