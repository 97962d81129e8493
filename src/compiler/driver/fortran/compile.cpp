// A Fortran source is compiled in two steps, both made from the `flang -fc1` command that Flang's
// own driver made of the user's flags:
//
//   source --ferry-flang--> bitcode for the host and for each device
//   the host's, with the devices' inside --flang--> the output that the user asked for
#include "compiler/driver/fortran/compile.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <array>
#include <set>

#include "compiler/driver/architectures.h"
#include "compiler/driver/embed.h"
#include "compiler/driver/run_job.h"
#include "compiler/flang/arguments.h"

namespace ferry::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::array kCodeActions = {"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"};

bool readsSource(const Job& job) {
  fs::path extension = fs::path(job.input()).extension();
  return job.valueAfter("-x") != "ir" && extension != ".fir" && extension != ".mlir";
}

Job sourceToBitcode(Job job, const Embedding& outputs, const Session& session) {
  for (const char* action : kCodeActions) job.remove(action);
  job.add({"-emit-llvm-bc"});
  job.set("-o", outputs.host_bitcode);
  std::set<std::string_view> triples;
  for (const auto& [arch, file] : outputs.devices) {
    triples.insert(arch.triple(session.command_line.host));
    job.add({fmt::format("{}{}={}", flang::kDeviceFlag, arch.name(), file.string())});
  }
  job.add({fmt::format("--offload-targets={}", fmt::join(triples, ","))});
  if (session.command_line.sanitize) job.add({std::string(flang::kCheckedFlag)});
  return withOurFrontEnd(std::move(job), session);
}

bool requiresSelfMaps(const fs::path& bitcode) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  auto host = llvm::getLazyIRFileModule(bitcode.string(), problem, context);
  return host && host->getModuleFlag(flang::kSelfMapsFlag);
}

}  // namespace

Job withOurFrontEnd(Job job, const Session& session) {
  // Flang looks for its own modules and omp_lib.h beside the program that is running. They describe
  // the kinds that the host has.
  abi::Host host = session.command_line.host;
  fs::path headers = host == abi::kThisHost
                         ? fs::canonical(job.words[0]).parent_path().parent_path() / "include/flang"
                         : session.toolchain.librariesFor(host) / "flang";
  job.add({"-fintrinsic-modules-path", headers, "-I", headers});
  job.words[0] = session.toolchain.resource_dir / "ferry-flang";
  return job;
}

void compileFortran(Job job, const Session& session) {
  std::string source = job.input();
  Job stock = job;
  stock.removeStartingWith(flang::kMissingModuleFlag);
  if (!readsSource(job) || !job.has("-fopenmp")) return runJob(stock, source, session);
  if (job.has("-fsyntax-only")) return runJob(withOurFrontEnd(job, session), source, session);
  if (std::ranges::none_of(kCodeActions, [&](const char* action) { return job.has(action); }))
    return runJob(stock, source, session);

  Embedding embedding{.source = source,
                      .opt_level = job.optimizationLevel(),
                      .host_bitcode = session.temporary(".bc")};
  for (const abi::Arch& arch : frontEndArchs(session.command_line.archs))
    embedding.devices.push_back({arch, session.temporary(".bc")});
  runJob(sourceToBitcode(job, embedding, session), source, session);

  stock.set("-x", "ir");
  stock.words.back() = embedding.host_bitcode;
  if (exists(embedding.devices.front().file)) {
    embedding.self_maps = requiresSelfMaps(embedding.host_bitcode);
    stock.words.back() = embedDeviceCode(embedding, session);
  }
  runJob(stock, source, session);
}

}  // namespace ferry::driver
