; The text of `panic!("bad index {index}")` goes in the list of messages. The kernel keeps only a call that
; takes the number in a register, and neither the formatter nor anything on the stack.
; passes: panics

@template = private constant [13 x i8] c"\0Abad index \C0\00"
@location = private constant [24 x i8] zeroinitializer

declare void @"core::panicking::panic_fmt"(ptr, ptr, ptr) noreturn
declare i1 @"<u32 as core::fmt::Display>::fmt"(ptr, ptr)

define ptx_kernel void @fail(i32 %index) {
  %operand = alloca i32
  %argument = alloca [2 x ptr]
  store i32 %index, ptr %operand
  store ptr %operand, ptr %argument
  %formatter = getelementptr i8, ptr %argument, i64 8
  store ptr @"<u32 as core::fmt::Display>::fmt", ptr %formatter
  call void @"core::panicking::panic_fmt"(ptr @template, ptr %argument, ptr @location)
  unreachable
}
; not: core::
; check: @fail
; not: alloca
; check: call void @__warpsmith_panic_0_(ptr @location, i32 $(=%\w+))
; not: core::
; check: messages:
; sameln: "bad index "
; sameln: "scalar":"u32"
