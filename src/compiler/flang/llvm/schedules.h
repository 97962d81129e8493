// Gives Flang's loops the schedules that fir/loops/schedules.cpp has marked them with. A marked
// loop becomes one that asks the runtime for chunks, as Clang's does:
//
//   for each of this team's chunks            if it has `distribute`
//     for each of this thread's chunks of it  if it has `do`
//       for each iteration: the body
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::flang {

void applyHostSchedules(llvm::Module& host);
void applyDeviceSchedules(llvm::Module& device, bool is_gpu);

}  // namespace ferry::flang
