// The error directive with at(execution).
#include "abi/device_services.h"
#include "device/openmp/failure.h"

namespace ferry::devicert {

extern "C" {

int32_t __ferry_print(const void* stream, const char* format, const void* packed);

void __kmpc_error(void* /*place*/, int32_t severity, const char* message) {
  constexpr int32_t kWarning = 1;
  if (!message) message = "no message was given";
  if (severity != kWarning) fail("an error directive was reached: ", message);
  __ferry_print(reinterpret_cast<const void*>(abi::kStandardError), "ferry: warning: %s\n",
                static_cast<const void*>(&message));
}

}  // extern "C"

}  // namespace ferry::devicert
