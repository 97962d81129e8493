#pragma once

#include <cstddef>

namespace ferry::backends::sim {

// The simulated GPU's, whatever the host has.
inline constexpr size_t kPageBytes = 4096;

constexpr size_t roundUp(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

// Zeroed memory for the simulator's own use, which costs nothing until it is touched.
class Pages {
 public:
  explicit Pages(size_t bytes);
  ~Pages();
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;

  char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  char* data_;
  size_t size_;
};

}  // namespace ferry::backends::sim
