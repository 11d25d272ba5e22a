; A function that takes an array of pointers becomes an entry with a parameter for each part that the
; host passes. A shared array is no parameter, and the declared block shape is in the PTX.
; passes: entries, o3, shared, emit
; kernel: {"symbol": "copy", "block": [64, 2, 1], "inputs": [["from", "ReadOnly", 4, 4], ["tile", "StaticShared", 32, 4], ["index", "Value", 4, 4]]}

define void @copy.original(ptr %parts) {
  %from = load ptr, ptr %parts
  %tile_part = getelementptr ptr, ptr %parts, i64 1
  %tile = load ptr, ptr %tile_part
  %index_part = getelementptr ptr, ptr %parts, i64 2
  %index_address = load ptr, ptr %index_part
  %index = load i32, ptr %index_address
  %element = getelementptr i32, ptr %from, i32 %index
  %value = load i32, ptr %element
  store i32 %value, ptr %tile
  ret void
}
; check: .entry copy(
; nextln: .param .u64 .ptr .align 4 copy_param_0,
; nextln: .param .u32 copy_param_1
; nextln: )
; nextln: .reqntid 64, 2, 1

; Nothing writes `from` during the launch, so it is read through the read-only cache.
; check: ld.global.nc
; check: st.shared.b32 $(=\s*)[tile$$shared]
