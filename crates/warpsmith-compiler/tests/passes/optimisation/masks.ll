; A choice of bits by a mask becomes two exclusive ors around one `and`.
; passes: masks

define i32 @choose(i32 %mask, i32 %a, i32 %b) {
  %inverse = xor i32 %mask, -1
  %set = and i32 %mask, %a
  %clear = and i32 %inverse, %b
  %chosen = or i32 %set, %clear
  ret i32 %chosen
}
; regex: VALUE=%\w+
; check: $(b=$VALUE) = freeze i32 %b
; nextln: $(changes=$VALUE) = xor i32 %a, $b
; nextln: $(kept=$VALUE) = and i32 $changes, %mask
; nextln: $(result=$VALUE) = xor i32 $kept, $b
; nextln: ret i32 $result
