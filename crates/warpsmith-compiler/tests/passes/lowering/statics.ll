; The statics that the host can set move to their address spaces, and the optimiser no longer takes
; their initial values for their only ones.
; passes: statics, o3
; static: {"path": "test::SCALE", "symbol": "SCALE", "constant": true, "element": {"name": "u32", "size": 4, "align": 4}}
; static: {"path": "test::EMPTY", "symbol": "EMPTY", "constant": false, "element": {"name": "()", "size": 0, "align": 1}}

@SCALE.original = constant i32 7, align 4
; check: @SCALE = $(=.*)addrspace(4) externally_initialized global i32 7

; PTX has no empty variables, so this one gets a byte.
@EMPTY.original = global {} zeroinitializer, align 1
; check: @EMPTY = $(=.*)addrspace(1) externally_initialized global [1 x i8]

define i32 @scale() {
  %scale = load i32, ptr @SCALE.original
  ret i32 %scale
}
; check: %scale = load i32, $(=.*)ptr addrspace(4) @SCALE
; nextln: ret i32 %scale
