; The guard refuses a buffer of records of four floats that is not aligned to 16 bytes. It asks nothing of
; records of three.
; passes: aligned-records
; kernel: {"symbol": "sum", "inputs": [["quads", "ReadOnly", 16, 4], ["quads", "Value", 8, 8], ["triples", "ReadOnly", 12, 4], ["triples", "Value", 8, 8]]}

define ptx_kernel void @sum(ptr %quads, i64 %n, ptr %triples, i64 %m) {
  ret void
}
; launch: {"name": "aligned records", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [4096, 10, 8196, 10]}
; check: the guard admits aligned records
; launch: {"name": "misaligned records", "grid": [1, 1, 1], "block": [128, 1, 1], "params": [4104, 10, 8192, 10]}
; check: the guard refuses misaligned records
