; A kernel that is one long loop over shared memory may use 64 registers, which is four blocks of 256 threads.
; passes: registers
; kernel: {"symbol": "sums", "block": [256, 1, 1]}

@tile = external addrspace(3) global i32

define ptx_kernel void @sums() {
  br label %loop
loop:
  %v0 = load volatile i32, ptr addrspace(3) @tile
  %v1 = load volatile i32, ptr addrspace(3) @tile
  %v2 = load volatile i32, ptr addrspace(3) @tile
  %v3 = load volatile i32, ptr addrspace(3) @tile
  %v4 = load volatile i32, ptr addrspace(3) @tile
  %v5 = load volatile i32, ptr addrspace(3) @tile
  %v6 = load volatile i32, ptr addrspace(3) @tile
  %v7 = load volatile i32, ptr addrspace(3) @tile
  %v8 = load volatile i32, ptr addrspace(3) @tile
  %v9 = load volatile i32, ptr addrspace(3) @tile
  %v10 = load volatile i32, ptr addrspace(3) @tile
  %v11 = load volatile i32, ptr addrspace(3) @tile
  %v12 = load volatile i32, ptr addrspace(3) @tile
  %v13 = load volatile i32, ptr addrspace(3) @tile
  %v14 = load volatile i32, ptr addrspace(3) @tile
  %v15 = load volatile i32, ptr addrspace(3) @tile
  %v16 = load volatile i32, ptr addrspace(3) @tile
  %v17 = load volatile i32, ptr addrspace(3) @tile
  %v18 = load volatile i32, ptr addrspace(3) @tile
  %v19 = load volatile i32, ptr addrspace(3) @tile
  %v20 = load volatile i32, ptr addrspace(3) @tile
  %v21 = load volatile i32, ptr addrspace(3) @tile
  %v22 = load volatile i32, ptr addrspace(3) @tile
  %v23 = load volatile i32, ptr addrspace(3) @tile
  %v24 = load volatile i32, ptr addrspace(3) @tile
  %v25 = load volatile i32, ptr addrspace(3) @tile
  %v26 = load volatile i32, ptr addrspace(3) @tile
  %v27 = load volatile i32, ptr addrspace(3) @tile
  %v28 = load volatile i32, ptr addrspace(3) @tile
  %v29 = load volatile i32, ptr addrspace(3) @tile
  %v30 = load volatile i32, ptr addrspace(3) @tile
  %v31 = load volatile i32, ptr addrspace(3) @tile
  %v32 = load volatile i32, ptr addrspace(3) @tile
  %v33 = load volatile i32, ptr addrspace(3) @tile
  %v34 = load volatile i32, ptr addrspace(3) @tile
  %v35 = load volatile i32, ptr addrspace(3) @tile
  %v36 = load volatile i32, ptr addrspace(3) @tile
  %v37 = load volatile i32, ptr addrspace(3) @tile
  %v38 = load volatile i32, ptr addrspace(3) @tile
  %v39 = load volatile i32, ptr addrspace(3) @tile
  %v40 = load volatile i32, ptr addrspace(3) @tile
  %v41 = load volatile i32, ptr addrspace(3) @tile
  %v42 = load volatile i32, ptr addrspace(3) @tile
  %v43 = load volatile i32, ptr addrspace(3) @tile
  %v44 = load volatile i32, ptr addrspace(3) @tile
  %v45 = load volatile i32, ptr addrspace(3) @tile
  %v46 = load volatile i32, ptr addrspace(3) @tile
  %v47 = load volatile i32, ptr addrspace(3) @tile
  %v48 = load volatile i32, ptr addrspace(3) @tile
  %v49 = load volatile i32, ptr addrspace(3) @tile
  %v50 = load volatile i32, ptr addrspace(3) @tile
  %v51 = load volatile i32, ptr addrspace(3) @tile
  %v52 = load volatile i32, ptr addrspace(3) @tile
  %v53 = load volatile i32, ptr addrspace(3) @tile
  %v54 = load volatile i32, ptr addrspace(3) @tile
  %v55 = load volatile i32, ptr addrspace(3) @tile
  %v56 = load volatile i32, ptr addrspace(3) @tile
  %v57 = load volatile i32, ptr addrspace(3) @tile
  %v58 = load volatile i32, ptr addrspace(3) @tile
  %v59 = load volatile i32, ptr addrspace(3) @tile
  %v60 = load volatile i32, ptr addrspace(3) @tile
  %v61 = load volatile i32, ptr addrspace(3) @tile
  %v62 = load volatile i32, ptr addrspace(3) @tile
  %v63 = load volatile i32, ptr addrspace(3) @tile
  %is_done = icmp eq i32 %v63, 0
  br i1 %is_done, label %end, label %loop
end:
  ret void
}
; check: "nvvm.minctasm"="4"
