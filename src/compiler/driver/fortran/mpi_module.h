#pragma once

#include <functional>

#include "compiler/driver/job.h"
#include "compiler/driver/session.h"

namespace ferry::driver {

// Has `run` do a `flang -fc1` job so that its source can say `use mpi` or `use mpi_f08`, or include
// mpif.h, with an MPI that gfortran built.
void runWithMpiModules(Job job, const Session& session, const std::function<void(Job)>& run);

}  // namespace ferry::driver
