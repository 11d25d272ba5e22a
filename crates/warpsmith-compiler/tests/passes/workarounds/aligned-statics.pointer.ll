; No address in another static could name the aligned copy.
; passes: aligned-statics

@page = internal constant i8 7, align 512
@link = global ptr @page
; check: error: a static or constant is aligned to 512 bytes, and the driver gives only 256
