; A small array that is indexed by a variable is not in local memory. A large one still is.
; passes: small-arrays

define float @small(<4 x float> %values, i64 %axis) {
  %array = alloca [4 x float]
  store <4 x float> %values, ptr %array, align 4
  %element = getelementptr inbounds float, ptr %array, i64 %axis
  %chosen = load float, ptr %element
  ret float %chosen
}
; check: @small
; not: alloca
; not: load
; check: ret float

define float @large(<16 x float> %values, i64 %axis) {
  %array = alloca [16 x float]
  store <16 x float> %values, ptr %array, align 4
  %element = getelementptr inbounds float, ptr %array, i64 %axis
  %chosen = load float, ptr %element
  ret float %chosen
}
; check: @large
; nextln: alloca
