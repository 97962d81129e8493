#include "compiler/driver/link/as_linker.h"

#include "compiler/driver/link/inputs.h"
#include "compiler/driver/link/link.h"
#include "compiler/driver/run_job.h"

namespace ferry::driver {

void actAsLinker(const std::string& name, std::span<const std::string> arguments,
                 const Session& session) {
  Job job{expandResponseFiles(arguments)};
  job.words.insert(job.words.begin(), name);
  job.words[0] = session.toolchain.linker(name, hostOfLink(job).value_or(abi::kThisHost));
  if (!isLink(job) || job.has("--version") || job.has("--help")) return runJob(job, name, session);
  if (!job.has("-o")) job.words.insert(job.words.begin() + 1, {"-o", "a.out"});
  link(hostLinkJob(std::move(job), session), session);
}

}  // namespace ferry::driver
