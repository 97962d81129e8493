#include "driver/fortran/device_output.h"

#include <llvm/Linker/Linker.h>

#include "driver/fortran/bitcode_file.h"

namespace ferry::driver {

void supportDeviceOutput(const std::filesystem::path& host, const std::filesystem::path& device,
                         const std::filesystem::path& resource_dir) {
  llvm::LLVMContext context;
  auto is_runtime = [](const llvm::Function& function) {
    return function.getName().starts_with("_FortranA") && !function.use_empty();
  };
  if (llvm::none_of(*readBitcode(device, context), is_runtime)) return;

  std::unique_ptr<llvm::Module> module = readBitcode(host, context);
  std::unique_ptr<llvm::Module> replay = readBitcode(resource_dir / "fortranrt-host.bc", context);
  replay->setTargetTriple(module->getTargetTriple());
  // The user's flags decide the code model and the like.
  if (llvm::NamedMDNode* flags = replay->getModuleFlagsMetadata()) flags->eraseFromParent();
  if (llvm::Linker::linkModules(*module, std::move(replay)))
    internalError("cannot link fortranrt-host.bc");
  writeBitcode(*module, host);
}

}  // namespace ferry::driver
