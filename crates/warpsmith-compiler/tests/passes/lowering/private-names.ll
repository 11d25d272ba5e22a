; A private symbol gets another name if PTX reserves its own, or does not allow it.
; passes: private-names

@WARP_SZ = internal global i32 0
; check: @"WARP_SZ$$" =

@main_param_0 = internal global i32 0
; check: @"main_param_0$$" =

@"2nd" = internal global i32 0
; check: @"_$$2nd" =

@ordinary = internal global i32 0
; check: @ordinary =
