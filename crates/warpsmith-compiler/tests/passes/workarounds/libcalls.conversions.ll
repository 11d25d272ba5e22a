; A conversion between a float and a 128-bit integer calls a routine. The back end does narrower ones itself.
; passes: libcalls

define void @convert(i128 %long, i64 %short, double %real) {
  %from_signed = sitofp i128 %long to float
  %from_unsigned = uitofp i128 %long to double
  %to_signed = call i128 @llvm.fptosi.sat.i128.f64(double %real)
  %to_unsigned = call i128 @llvm.fptoui.sat.i128.f64(double %real)
  %narrow = sitofp i64 %short to float
  ret void
}
; check: call float @__floattisf(i128 %long)
; nextln: call double @__floatuntidf(i128 %long)
; nextln: call i128 @__fixdfti(double %real)
; nextln: call i128 @__fixunsdfti(double %real)
; nextln: %narrow = sitofp i64 %short to float
