#include "driver/fortran/compile.h"

#include "driver/run_job.h"

namespace ferry::driver {

void compileFortran(Job job, const Session& session) { runJob(job, job.input(), session); }

}  // namespace ferry::driver
