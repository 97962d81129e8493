#include "runtime/backends/cuda/api.h"

#include "support/error.h"

namespace ferry::backends::cuda {

Api::Api(const VendorLibrary& library) {
#define FERRY_BIND(member, symbol, ...) library.bind(member, #symbol);
  FERRY_CUDA_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
}

std::string Api::describe(Result result) const {
  const char *name = nullptr, *text = nullptr;
  if (getErrorName(result, &name) != Result::Success ||
      getErrorString(result, &text) != Result::Success)
    return fmt::format("error {}", static_cast<int>(result));
  return fmt::format("{} ({})", text, name);
}

void Api::check(Result result, const char* action) const {
  if (result != Result::Success) fail("the CUDA driver cannot {}: {}", action, describe(result));
}

}  // namespace ferry::backends::cuda
