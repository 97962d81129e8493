#include "compiler/flang/llvm/device_output.h"

#include <llvm/Linker/Linker.h>

#include "abi/host.h"
#include "compiler/flang/llvm/bitcode_file.h"

namespace ferry::flang {

bool callsFortranRuntime(const llvm::Module& device) {
  return llvm::any_of(device, [](const llvm::Function& function) {
    return function.getName().starts_with("_FortranA") && !function.use_empty();
  });
}

void supportDeviceOutput(llvm::Module& host, const std::filesystem::path& resource_dir) {
  abi::Host kind = abi::hostOfTriple(host.getTargetTriple().str()).value_or(abi::kThisHost);
  std::unique_ptr<llvm::Module> replay =
      readBitcode(abi::librariesFor(kind, resource_dir) / "fortranrt-host.bc", host.getContext());
  replay->setTargetTriple(host.getTargetTriple());
  // The user's flags decide the code model and the like.
  if (llvm::NamedMDNode* flags = replay->getModuleFlagsMetadata()) flags->eraseFromParent();
  if (llvm::Linker::linkModules(host, std::move(replay)))
    internalError("cannot link fortranrt-host.bc");
}

}  // namespace ferry::flang
