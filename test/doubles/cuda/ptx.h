// The little of PTX that the double needs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::doubles {

struct PtxEntry {
  std::vector<size_t> parameter_bytes;
  unsigned max_threads = 1024;
};

std::optional<PtxEntry> findEntry(std::string_view ptx, const std::string& name);

bool declaresVariable(std::string_view ptx, const std::string& name);

// The number after the first `directive`; 0 if there is none.
unsigned numberAfter(std::string_view ptx, std::string_view directive);

}  // namespace ferry::doubles
