// What a kernel does that limits its shape. Calls through pointers might do anything.
#pragma once

#include <string>

#include "compiler/passes/common/call_graph.h"

namespace ferry::passes {

struct KernelFacts {
  bool forks = false;        // it starts a parallel region
  bool distributes = false;  // it has a distribute loop
  bool has_ordered_loop = false;
  bool has_num_teams = false;
  bool sees_thread_limit = false;
  // The functions that lead from its sequential code to a parallel region, and to malloc or free.
  FunctionSet forking;
  FunctionSet allocating;

  // Each of these says, as a remark would, how the program does it; or is empty.
  std::string sees_launch_shape;
  std::string needs_real_teams;   // a thread could not stand for a team
  std::string needs_main_thread;  // its sequential code cannot run on all threads
};

KernelFacts findKernelFacts(llvm::Function& kernel, const CallGraph& graph);

}  // namespace ferry::passes
