; passes: inline-ptx
@text = private constant [29 x i8] c"add.u32 {0}, {}, {n}; {{ $ }}"
@name = private constant [1 x i8] c"n"
; These are `inout(reg32)` and `n = const 7`.
@operands = private constant <{ ptr, [40 x i8], ptr, [40 x i8] }> <{ ptr null, [40 x i8] c"\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\20\00\00\00\01\01\00\00\00\00\00\00\00\00\00\00", ptr @name, [40 x i8] c"\01\00\00\00\00\00\00\00\07\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00" }>
@assembly = private constant <{ ptr, [8 x i8], ptr, [16 x i8] }> <{ ptr @text, [8 x i8] c"\1D\00\00\00\00\00\00\00", ptr @operands, [16 x i8] c"\02\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00" }>
declare void @_ZN16warpsmith_device3abi8assembly3run17h0123456789abcdefE(ptr, ptr)

define void @helper(ptr %registers) {
  call void @_ZN16warpsmith_device3abi8assembly3run17h0123456789abcdefE(ptr @assembly, ptr %registers)
  ret void
}
; check: @helper
; check: trunc i64
; nextln: call i32 asm sideeffect "add.u32 $${0}, $${0}, 7; { $$$$ }", "=&r,0,~{memory}"(i32
; nextln: zext i32
; check: store i64
