#include "driver/fortran/repairs/retarget.h"

namespace ferry::driver {

// Flang sets the data layout itself when it reads the module.
void retarget(const fir::Module& module, const abi::Arch& gpu) {
  fir::Op root = module.root();
  root.setStringAttribute("llvm.target_triple", gpu.triple());
  root.setStringAttribute("fir.target_cpu", gpu.processor);
  root.setAttribute("omp.is_gpu", "true");
  root.removeAttribute("fir.target_features");
  root.removeAttribute("fir.tune_cpu");
}

}  // namespace ferry::driver
