; The device would see only the initial value of this module variable.
; RUN: -passes=undeclared-variables
; CHECK: error: device code uses 'gravity' of module 'physics'

@_QMphysicsEgravity = internal global float 0.0

define float @weight() {
  %g = load float, ptr @_QMphysicsEgravity
  ret float %g
}
