#include "runtime/backends/hsa/api.h"

#include "support/error.h"

namespace ferry::backends::hsa {

Api::Api(const VendorLibrary& library) {
#define FERRY_BIND(name) library.bind(name, "hsa_" #name);
  FERRY_HSA_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
}

std::string Api::describe(hsa_status_t status) const {
  const char* text = nullptr;
  if (status_string(status, &text) != HSA_STATUS_SUCCESS)
    return fmt::format("status {:#x}", static_cast<unsigned>(status));
  std::string_view sentence = text;
  if (sentence.ends_with('.')) sentence.remove_suffix(1);
  return std::string(sentence);
}

void Api::check(hsa_status_t status, const char* action) const {
  if (status != HSA_STATUS_SUCCESS) fail("the HSA runtime cannot {}: {}", action, describe(status));
}

}  // namespace ferry::backends::hsa
