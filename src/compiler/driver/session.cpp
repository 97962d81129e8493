#include "compiler/driver/session.h"

#include <fmt/core.h>

#include <atomic>

namespace ferry::driver {

std::filesystem::path Session::temporary(std::string_view suffix) const {
  static std::atomic<unsigned> count;
  return scratch / fmt::format("{}{}", count++, suffix);
}

}  // namespace ferry::driver
