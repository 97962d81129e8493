// A process whose main thread leaves by pthread_exit ends when its last thread does. The threads
// that Ferry keeps for later work, whose names begin with "ferry-", must not count.
#pragma once

namespace ferry::runtime {

void endWithLastThreadOfProgram();

}  // namespace ferry::runtime
