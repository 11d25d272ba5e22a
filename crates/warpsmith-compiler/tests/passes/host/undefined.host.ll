; job: {"host": {"bitcode": "", "support": ""}}
; passes: undefined
declare void @_ZN3std7process4exit17h0123456789abcdefE()
declare void @_ZN5other6helper17h0123456789abcdefE()
declare void @open64()

define ptx_kernel void @exits() {
  call void @_ZN3std7process4exit17h0123456789abcdefE()
  call void @open64()
  ret void
}

define ptx_kernel void @calls_a_dependency() {
  call void @_ZN5other6helper17h0123456789abcdefE()
  ret void
}
; check: `std::process::exit`, which needs the operating system
; not: open64
; check: `other::helper`, whose crate was built without bitcode
