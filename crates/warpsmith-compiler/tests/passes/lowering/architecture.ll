; A question about the architecture becomes that of the job.
; passes: architecture
; job: {"arch": {"sm": 86, "exact": false}}

declare i32 @warpsmith.architecture()

define i32 @asks() {
  %sm = call i32 @warpsmith.architecture()
  ret i32 %sm
}
; check: define i32 @asks
; nextln: ret i32 86
