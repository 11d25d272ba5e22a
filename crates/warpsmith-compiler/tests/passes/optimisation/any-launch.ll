; An entry for any launch can assume nothing, so the answer to each question about the launch is no.
; passes: any-launch

declare i1 @warpsmith.known_at_most(i64, i64)

define i1 @fits(i64 %length, i64 %threads) {
  %fits = call i1 @warpsmith.known_at_most(i64 %length, i64 %threads)
  ret i1 %fits
}
; check: ret i1 false
