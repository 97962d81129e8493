// Small things that reach a kernel with no transfer, which would cost as much as the launch. Their
// clauses become literals, so the table never hears of them.
#pragma once

#include "runtime/core/directives/operation.h"

namespace ferry::runtime {

// Fortran descriptors that the kernel takes as arguments: see abi::KernelInfo::descriptors.
// This comes before the region's entry is planned. Only the arrays' data is then mapped.
void takeOutDescriptors(const abi::KernelInfo& kernel, std::span<mapping::Clause> clauses,
                        mapping::Table& table);
// And this after it.
void appendDescriptors(const abi::KernelInfo& kernel, std::span<const mapping::Clause> clauses,
                       std::vector<uint64_t>& arguments);

// Variables that the kernel touches only to merge a reduction into them. Unless they are present,
// they stay in pinned host memory.
class Results {
 public:
  void takeOut(const abi::KernelInfo& kernel, std::span<mapping::Clause> clauses,
               mapping::Table& table);
  bool empty() const { return count_ == 0; }
  // Just before the launch. They come back in Stream::finish().
  void lend(Stream& stream);

 private:
  static constexpr size_t kMost = 8;

  std::array<mapping::Clause*, kMost> clauses_;
  size_t count_ = 0;
};

}  // namespace ferry::runtime
