#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "compiler/flang/facts.h"
#include "compiler/flang/step/front_end.h"

namespace mlir {
class Operation;
}

namespace ferry::flang {

// A source's HLFIR for one side, after Flang's passes for OpenMP and Ferry's own.
class LoweredSource {
 public:
  // The devices need the host's bitcode, to number their kernels as it does.
  LoweredSource(FrontEnd& flang, Facts& facts, Side side, bool is_checked,
                std::span<const std::filesystem::path> module_folders,
                const std::filesystem::path& host_bitcode = {});

  bool hasTargetRegion() const;
  // The devices' can be translated twice: for the cpu device, and for all GPUs.
  std::unique_ptr<llvm::Module> translate(llvm::LLVMContext& context, bool for_gpu);

 private:
  FrontEnd& flang_;
  Facts& facts_;
  Side side_;
  mlir::Operation* module_;  // never freed, since the program is about to end
};

}  // namespace ferry::flang
