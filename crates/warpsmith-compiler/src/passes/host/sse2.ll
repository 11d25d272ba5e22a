; The instructions of SSE and SSE2 that LLVM has no portable form for, and that libraries use.

; If either operand is a NaN, or both are zeros, these give the second.
define linkonce_odr <4 x float> @x86.sse.min.ps(<4 x float> %a, <4 x float> %b) alwaysinline nounwind {
  %first = fcmp olt <4 x float> %a, %b
  %result = select <4 x i1> %first, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

define linkonce_odr <4 x float> @x86.sse.max.ps(<4 x float> %a, <4 x float> %b) alwaysinline nounwind {
  %first = fcmp ogt <4 x float> %a, %b
  %result = select <4 x i1> %first, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

define linkonce_odr <2 x double> @x86.sse2.min.pd(<2 x double> %a, <2 x double> %b) alwaysinline nounwind {
  %first = fcmp olt <2 x double> %a, %b
  %result = select <2 x i1> %first, <2 x double> %a, <2 x double> %b
  ret <2 x double> %result
}

define linkonce_odr <2 x double> @x86.sse2.max.pd(<2 x double> %a, <2 x double> %b) alwaysinline nounwind {
  %first = fcmp ogt <2 x double> %a, %b
  %result = select <2 x i1> %first, <2 x double> %a, <2 x double> %b
  ret <2 x double> %result
}

; Bit 2 of the predicate negates the test that its low bits choose: equal, less, at most or unordered.
define linkonce_odr <4 x float> @x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 %predicate) alwaysinline nounwind {
  %oeq = fcmp oeq <4 x float> %a, %b
  %olt = fcmp olt <4 x float> %a, %b
  %ole = fcmp ole <4 x float> %a, %b
  %uno = fcmp uno <4 x float> %a, %b
  %bit0 = trunc i8 %predicate to i1
  %shifted1 = lshr i8 %predicate, 1
  %bit1 = trunc i8 %shifted1 to i1
  %shifted2 = lshr i8 %predicate, 2
  %bit2 = trunc i8 %shifted2 to i1
  %low = select i1 %bit0, <4 x i1> %olt, <4 x i1> %oeq
  %high = select i1 %bit0, <4 x i1> %uno, <4 x i1> %ole
  %test = select i1 %bit1, <4 x i1> %high, <4 x i1> %low
  %negated = xor <4 x i1> %test, splat (i1 true)
  %flags = select i1 %bit2, <4 x i1> %negated, <4 x i1> %test
  %mask = sext <4 x i1> %flags to <4 x i32>
  %result = bitcast <4 x i32> %mask to <4 x float>
  ret <4 x float> %result
}

define linkonce_odr <2 x double> @x86.sse2.cmp.pd(<2 x double> %a, <2 x double> %b, i8 %predicate) alwaysinline nounwind {
  %oeq = fcmp oeq <2 x double> %a, %b
  %olt = fcmp olt <2 x double> %a, %b
  %ole = fcmp ole <2 x double> %a, %b
  %uno = fcmp uno <2 x double> %a, %b
  %bit0 = trunc i8 %predicate to i1
  %shifted1 = lshr i8 %predicate, 1
  %bit1 = trunc i8 %shifted1 to i1
  %shifted2 = lshr i8 %predicate, 2
  %bit2 = trunc i8 %shifted2 to i1
  %low = select i1 %bit0, <2 x i1> %olt, <2 x i1> %oeq
  %high = select i1 %bit0, <2 x i1> %uno, <2 x i1> %ole
  %test = select i1 %bit1, <2 x i1> %high, <2 x i1> %low
  %negated = xor <2 x i1> %test, splat (i1 true)
  %flags = select i1 %bit2, <2 x i1> %negated, <2 x i1> %test
  %mask = sext <2 x i1> %flags to <2 x i64>
  %result = bitcast <2 x i64> %mask to <2 x double>
  ret <2 x double> %result
}

; A NaN, or a value out of range, becomes the least integer.
define linkonce_odr <4 x i32> @x86.sse2.cvttps2dq(<4 x float> %a) alwaysinline nounwind {
  %fits = fcmp olt <4 x float> %a, splat (float 0x41E0000000000000)
  %whole = call <4 x i32> @llvm.fptosi.sat.v4i32.v4f32(<4 x float> %a)
  %result = select <4 x i1> %fits, <4 x i32> %whole, <4 x i32> splat (i32 -2147483648)
  ret <4 x i32> %result
}

define linkonce_odr <4 x i32> @x86.sse2.cvtps2dq(<4 x float> %a) alwaysinline nounwind {
  %nearest = call <4 x float> @llvm.roundeven.v4f32(<4 x float> %a)
  %result = call <4 x i32> @x86.sse2.cvttps2dq(<4 x float> %nearest)
  ret <4 x i32> %result
}

define linkonce_odr <16 x i8> @x86.sse2.packuswb.128(<8 x i16> %a, <8 x i16> %b) alwaysinline nounwind {
  %both = shufflevector <8 x i16> %a, <8 x i16> %b, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %floored = call <16 x i16> @llvm.smax.v16i16(<16 x i16> %both, <16 x i16> zeroinitializer)
  %capped = call <16 x i16> @llvm.umin.v16i16(<16 x i16> %floored, <16 x i16> splat (i16 255))
  %result = trunc <16 x i16> %capped to <16 x i8>
  ret <16 x i8> %result
}

; This is `spin_loop`.
define linkonce_odr void @x86.sse2.pause() alwaysinline nounwind {
  ret void
}
