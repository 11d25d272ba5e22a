; An instruction with several results stores each in its element of the marker's array.
; passes: operations, emit

define internal void @"warpsmith_device::sys::load_matrix_2"(ptr, i32, i32) {
  unreachable
}

define void @load(ptr %fragments, i32 %row) {
  ; The last operand is `Layout::Transposed`.
  call void @"warpsmith_device::sys::load_matrix_2"(ptr %fragments, i32 %row, i32 1)
  ret void
}
; regex: WORD=%r\d+
; check: ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {$(first=$WORD), $(second=$WORD)}, [$WORD];
; unordered: [$(=%rd\d+)], $first;
; unordered: [$(=%rd\d+)+4], $second;
