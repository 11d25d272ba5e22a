#!/bin/sh
# Cargo's RUSTC_WRAPPER for kernel crates. A `cdylib` or `staticlib` for the GPU would need a linker,
# an allocator and a panic handler, so this drops those crate types from dependencies. The options
# may come in any order, and each may be joined to its value.
case " $* " in
*" --print"[\ =]*) exec "$@" ;;
*" --target"[\ =]"nvptx64-nvidia-cuda "*) ;;
*) exec "$@" ;;
esac

previous='' name='' folder='' hash='' dropped=''
for argument; do
  shift
  case $previous:$argument in
  --crate-type:cdylib | --crate-type:staticlib) argument=rlib dropped=yes ;;
  *:--crate-type=cdylib | *:--crate-type=staticlib) argument=--crate-type=rlib dropped=yes ;;
  --crate-name:* | *:--crate-name=*) name=${argument#--crate-name=} ;;
  --out-dir:* | *:--out-dir=*) folder=${argument#--out-dir=} ;;
  -C:extra-filename=* | *:-Cextra-filename=*) hash=${argument#*=} ;;
  esac
  set -- "$@" "$argument"
  previous=$argument
done
if [ "$dropped" ]; then
  # Cargo builds the crate again whenever a file that it expects is missing.
  : >"$folder/$name$hash.ptx" && : >"$folder/lib$name$hash.a" || exit
fi
exec "$@"
