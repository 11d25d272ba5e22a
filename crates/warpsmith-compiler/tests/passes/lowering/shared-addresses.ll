; The 32-bit address of a shared array folds to a constant, with no detour through a generic address.
; passes: shared-addresses, o3

@tile = addrspace(3) global [64 x i32] undef

declare i32 @warpsmith.shared_address(ptr)

define i32 @start() {
  %address = call i32 @warpsmith.shared_address(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  ret i32 %address
}
; check: @start
; nextln: ret i32 ptrtoint (ptr addrspace(3) @tile to i32)
