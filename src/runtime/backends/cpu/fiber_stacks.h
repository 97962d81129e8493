// The stacks of fibers. A system thread keeps those that it has used, until it ends.
#pragma once

namespace ferry::backends::cpu {

struct FiberStack;

// Stops the program when there is no room for another.
FiberStack& takeFiberStack();
// The caller may still be running on it, until it next takes one.
void releaseFiberStack(FiberStack& stack);

char* topOf(FiberStack& stack);

}  // namespace ferry::backends::cpu
