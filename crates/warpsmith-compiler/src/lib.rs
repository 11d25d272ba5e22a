//! Warpsmith's compiler: LLVM bitcode in, PTX out.
