; A pointer into shared memory is compared with null as a generic address. As a shared one, the start of
; the first array would be 0, and so look like `None`.
; passes: nulls, emit

@tile = internal addrspace(3) global [64 x i32] undef

define i1 @is_none(i1 %is_some, i64 %index) {
  %element = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %index
  %option = select i1 %is_some, ptr %element, ptr null
  %is_none = icmp eq ptr %option, null
  ret i1 %is_none
}
; not: cvta.to.shared
; check: cvta.shared.u64
; not: cvta.to.shared
; check: setp.eq
