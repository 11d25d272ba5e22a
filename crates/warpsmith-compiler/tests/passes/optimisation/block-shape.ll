; With a declared block shape, its extents are constants, a check of a thread's index against one folds
; away, and the lane comes from that index.
; passes: block-shape, o3
; kernel: {"symbol": "extent", "block": [64, 1, 1]}

define i32 @extent() {
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  ret i32 %threads
}
; check: @extent
; nextln: ret i32 64

define i32 @row() {
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  ret i32 %y
}
; check: @row
; nextln: ret i32 0

define i1 @is_inside() {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_inside = icmp ult i32 %x, 64
  ret i1 %is_inside
}
; check: @is_inside
; nextln: ret i1 true

define i32 @lane() {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  ret i32 %lane
}
; check: @lane
; nextln: $(x=%\w+) = $(=.*)@llvm.nvvm.read.ptx.sreg.tid.x()
; nextln: and i32 $x, 31
