; No division by a parameter is left, whatever its sign or width. The guard refuses a negative divisor. A
; division by a number from memory stays.
; passes: reciprocals, arguments, fit-finish
; kernel: {"symbol": "divide", "inputs": [["out", "Exclusive", 4, 4], ["out", "Value", 8, 8], ["width", "Value", 4, 4], ["signed", "Value", 4, 4], ["long", "Value", 8, 8]]}

define ptx_kernel void @divide(ptr %out, i64 %length, i32 %width, i32 %signed, i64 %long) {
  %x = load i32, ptr %out
  %y = load i64, ptr %out
  %row = udiv i32 %x, %width
  store volatile i32 %row, ptr %out
  %column = urem i32 %x, %width
  store volatile i32 %column, ptr %out
  %rounded = sdiv i32 %x, %signed
  store volatile i32 %rounded, ptr %out
  %rest = urem i64 %y, %long
  store volatile i64 %rest, ptr %out
  %unknown = udiv i32 1000, %x
  store volatile i32 %unknown, ptr %out
  ret void
}
; check: @divide
; not: $(=[us](div|rem)) $(=i\d+)
; check: %unknown = udiv i32 1000, %x
; launch: {"name": "ordinary divisors", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 2, 640, 7, 1000]}
; check: the guard admits ordinary divisors
; launch: {"name": "a negative divisor", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [0, 2, 640, 4294967289, 1000]}
; check: the guard refuses a negative divisor
