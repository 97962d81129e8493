#pragma once

#include <string>
#include <vector>

#include "driver/fortran/fir/ir.h"

namespace ferry::driver::fir {

// The private variables of an omp.target or an omp.parallel.
class Privates {
 public:
  explicit Privates(Op construct);

  // Of their omp.private operations.
  const std::vector<std::string>& names() const { return names_; }

  Value copy(size_t index) const;
  // Null if the body has no way to reach it.
  Value original(size_t index) const;

  // Drops a copy. The indices of the variables before it stay as they are.
  void replace(size_t index, Value instead) const;

 private:
  Op construct_;
  size_t segment_;
  std::vector<std::string> names_;
  std::vector<int64_t> maps_;  // of a target: the map that brings each original to the device
};

}  // namespace ferry::driver::fir
