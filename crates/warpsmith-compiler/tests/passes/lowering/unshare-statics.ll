; Once the copies of a module are linked, a merged static is an ordinary variable of the PTX, and a merged
; constant is private again.
; passes: unshare-statics, emit

@counter = weak_odr addrspace(1) global i32 0
@table = linkonce_odr addrspace(1) constant i32 7
; not: .weak
; check: .visible .global .align 4 .u32 counter;
; check: $(=(?m)^).global .align 4 .u32 table = 7;
