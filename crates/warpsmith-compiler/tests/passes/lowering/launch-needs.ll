; Each kernel gets the needs of the markers that it reaches, even through a call, and no others.
; passes: launch-needs

declare void @warpsmith.require_whole_warps()
declare ptr @warpsmith.grid_counter()

define void @helper() {
  call void @warpsmith.require_whole_warps()
  ret void
}

define ptx_kernel void @warps() {
  call void @helper()
  ret void
}
; check: findings of warps:
; sameln: "whole_warps":true,"cooperative":false

define ptx_kernel void @grid() {
  %counter = call ptr @warpsmith.grid_counter()
  ret void
}
; check: findings of grid:
; sameln: "whole_warps":false,"cooperative":true
