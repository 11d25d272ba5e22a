; job: {"host": {"bitcode": "", "support": ""}}
; passes: host-statics, undefined
; static: {"path": "app::GAIN", "symbol": "GAIN", "constant": true, "element": {"name": "u32", "size": 4, "align": 4}}
@COUNT = internal global i32 0
@LOCAL = internal thread_local global i32 0
@TABLE = internal constant i32 7
@GAIN.original = global i32 1

define ptx_kernel void @counts() {
  store i32 1, ptr @COUNT
  ret void
}

define ptx_kernel void @keeps() {
  %address = call ptr @llvm.threadlocal.address.p0(ptr @LOCAL)
  store i32 1, ptr %address
  ret void
}

define ptx_kernel void @reads() {
  %entry = load i32, ptr @TABLE
  %gain = load i32, ptr @GAIN.original
  ret void
}
; check: a kernel uses `COUNT`, a static of the host that can change
; check: a kernel uses the thread-local `LOCAL`
; not: error
