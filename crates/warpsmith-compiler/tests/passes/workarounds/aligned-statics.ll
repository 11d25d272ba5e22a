; A table that needs 512 bytes of alignment gets two copies 768 bytes apart, one of which has it. Zeros need only
; room to spare. A static with the alignment that the driver gives stays as it is.
; passes: aligned-statics

@table = internal constant i8 7, align 512
@zeros = internal global [8 x i8] zeroinitializer, align 1024
@plain = internal constant i8 9, align 256

define void @read() {
  %a = load volatile i8, ptr @table
  %b = load volatile i8, ptr getelementptr (i8, ptr @zeros, i64 3)
  %c = load volatile i8, ptr @plain
  ret void
}
; regex: VALUE=%\w+
; check: @table = internal global <{ <{ i8, [767 x i8] }>, <{ i8, [767 x i8] }> }>
; sameln: align 256
; check: @zeros = internal global [1032 x i8] zeroinitializer, align 256
; check: $(short=$VALUE) = and i64 $VALUE, 511
; nextln: $(distance=$VALUE) = mul i64 $short, 3
; nextln: $(copy=$VALUE) = getelementptr i8, ptr @table, i64 $distance
; nextln: load volatile i8, ptr $copy
; check: and i64 $VALUE, 1023
; check: load volatile i8, ptr @plain
