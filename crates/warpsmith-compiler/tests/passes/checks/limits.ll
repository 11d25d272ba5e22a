; Too much constant, parameter or shared memory is an error. A kernel that is exactly at a limit is not.
; passes: limits
; kernel: {"symbol": "full", "inputs": [["table", "Value", 4096, 4]]}
; kernel: {"symbol": "over", "inputs": [["table", "Value", 4096, 4], ["out", "Pointer", 1, 1]]}

@table = addrspace(4) global [65537 x i8] zeroinitializer
; check: error: this crate needs 65537 bytes of constant memory, but the limit is 65536

@tile = addrspace(3) global [49152 x i8] undef
@extra = addrspace(3) global i8 undef

define ptx_kernel void @full() {
  store i8 0, ptr addrspace(3) @tile
  ret void
}
; not: test::full

define ptx_kernel void @over() {
  store i8 0, ptr addrspace(3) @tile
  store i8 0, ptr addrspace(3) @extra
  ret void
}
; check: error: kernel `test::over` needs 4104 bytes of parameters, but the limit is 4096
; check: error: kernel `test::over` needs 49153 bytes of static shared memory, but the limit is 49152
