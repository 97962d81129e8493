// What is left of a target region once its kernel is queued. Every region ends here: at once, or
// when its backlog is settled.
#pragma once

#include "runtime/core/directives/operation.h"
#include "runtime/core/directives/private_arguments.h"

namespace ferry::runtime {

struct RegionEnd {
  // Waits for the kernel unless a later region of its chain has, and undoes the maps of
  // operation.work.clauses. `flight` is that of a region which has queued work.foreseen_exit.
  void complete(Operation& operation, Flight* flight = nullptr) const {
    if (operation.stream.hasKernelsQueued()) operation.stream.finish();
    services->kernelCompleted(operation.stream.queue());
    if (has_exit) exit(operation, flight);
  }

  services::ImageServices* services = nullptr;
  PrivateArguments privates;
  bool has_exit = false;

 private:
  void exit(Operation& operation, Flight* flight) const;
};

}  // namespace ferry::runtime
