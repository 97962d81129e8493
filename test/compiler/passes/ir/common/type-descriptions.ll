; The device's description of a type is looked up in the table of indirect functions.
; RUN: --offload-arch=sm_90 -passes=type-descriptions
; CHECK: call ptr @__ferry_device_function(ptr %description)
; CHECK: !{i32 1, !"shapeXon_device", i32 8,

@shapeXon_device = global ptr null

define ptr @find(ptr %description) {
  %own = call ptr @__ferry_own_description(ptr %description)
  ret ptr %own
}

declare ptr @__ferry_own_description(ptr)
