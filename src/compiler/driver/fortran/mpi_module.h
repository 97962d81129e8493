#pragma once

#include "compiler/driver/job.h"
#include "compiler/driver/session.h"

namespace ferry::driver {

// Lets a `flang -fc1` job say `use mpi`, or include mpif.h, with an MPI that gfortran built.
void provideMpiModule(Job& job, const Session& session);

}  // namespace ferry::driver
