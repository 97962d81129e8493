; A routine of Flang's runtime gets a definition for the device.
; RUN: -passes=link-fortran-runtime
; CHECK: define internal {{.*}}@_FortranAIsContiguous(

define i1 @ask(ptr %array) {
  %answer = call i1 @_FortranAIsContiguous(ptr %array)
  ret i1 %answer
}

declare i1 @_FortranAIsContiguous(ptr)
