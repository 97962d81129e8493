#include "compiler/flang/llvm/launch_places.h"

#include <fmt/core.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace ferry::flang {
namespace {

constexpr unsigned kPlaceArgument = 0, kRegionArgument = 4;  // of __tgt_target_kernel
constexpr unsigned kLengthField = 3, kTextField = 4;         // of ident_t

// The region ".NAME.region_id" has a host version NAME.
const llvm::DISubprogram* regionOf(const llvm::CallInst& launch) {
  llvm::StringRef name = launch.getArgOperand(kRegionArgument)->getName();
  if (!name.consume_front(".") || !name.consume_back(".region_id")) return nullptr;
  const llvm::Function* host_version = launch.getModule()->getFunction(name);
  return host_version ? host_version->getSubprogram() : nullptr;
}

void repair(llvm::CallInst& launch) {
  auto* place = llvm::dyn_cast<llvm::GlobalVariable>(launch.getArgOperand(kPlaceArgument));
  const llvm::DISubprogram* region = regionOf(launch);
  llvm::StringRef old_text;
  if (!place || !region) return;
  auto* ident = llvm::cast<llvm::ConstantStruct>(place->getInitializer());
  llvm::getConstantStringInfo(ident->getOperand(kTextField), old_text);
  if (!old_text.starts_with(";unknown;")) return;

  llvm::Module& module = *launch.getModule();
  std::string text = fmt::format(";{};{};{};1;;", module.getSourceFileName(),
                                 region->getName().str(), region->getLine());
  llvm::IRBuilder<> builder(&launch);
  std::vector<llvm::Constant*> fields(ident->getNumOperands());
  for (unsigned i = 0; i < fields.size(); i++) fields[i] = ident->getOperand(i);
  fields[kLengthField] = builder.getInt32(text.size());
  fields[kTextField] = builder.CreateGlobalString(text);
  launch.setArgOperand(kPlaceArgument, new llvm::GlobalVariable(
                                           module, ident->getType(), /*isConstant=*/true,
                                           llvm::GlobalValue::PrivateLinkage,
                                           llvm::ConstantStruct::get(ident->getType(), fields)));
}

}  // namespace

void repairLaunchPlaces(llvm::Module& host) {
  llvm::Function* entry = host.getFunction("__tgt_target_kernel");
  if (!entry) return;
  for (llvm::User* user : entry->users())
    if (auto* launch = llvm::dyn_cast<llvm::CallInst>(user)) repair(*launch);
}

}  // namespace ferry::flang
