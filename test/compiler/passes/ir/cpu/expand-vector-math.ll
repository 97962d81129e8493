; Eight lanes of pow become two calls of libmvec.
; RUN: -passes=expand-vector-math
; CHECK-COUNT-2: call <4 x double> @_ZGVdN4vv_pow(

define <8 x double> @work(<8 x double> %x) "target-cpu"="x86-64-v3" "ferry-vector-bytes"="32" {
  %y = call <8 x double> @llvm.pow.v8f64(<8 x double> %x, <8 x double> %x)
  ret <8 x double> %y
}
