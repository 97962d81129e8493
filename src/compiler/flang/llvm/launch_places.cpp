#include "compiler/flang/llvm/launch_places.h"

#include <fmt/core.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::flang {
namespace {

constexpr unsigned kPlaceArgument = 0, kRegionArgument = 4;  // of __tgt_target_kernel

// The region ".NAME.region_id" has a host version NAME.
const llvm::DISubprogram* regionOf(const llvm::CallInst& launch) {
  llvm::StringRef name = launch.getArgOperand(kRegionArgument)->getName();
  if (!name.consume_front(".") || !name.consume_back(".region_id")) return nullptr;
  const llvm::Function* host_version = launch.getModule()->getFunction(name);
  return host_version ? host_version->getSubprogram() : nullptr;
}

void repair(llvm::CallInst& launch) {
  const llvm::DISubprogram* region = regionOf(launch);
  std::string_view file = passes::openmp::readPlace(*launch.getArgOperand(kPlaceArgument)).file;
  if (!region || (!file.empty() && file != "unknown")) return;
  llvm::IRBuilder<> builder(&launch);
  abi::Place place{launch.getModule()->getSourceFileName(), region->getName(), region->getLine(),
                   1};
  launch.setArgOperand(kPlaceArgument, passes::openmp::createPlace(builder, place));
}

}  // namespace

void repairLaunchPlaces(llvm::Module& host) {
  llvm::Function* entry = host.getFunction("__tgt_target_kernel");
  if (!entry) return;
  for (llvm::User* user : entry->users())
    if (auto* launch = llvm::dyn_cast<llvm::CallInst>(user)) repair(*launch);
}

}  // namespace ferry::flang
