#include "runtime/core/tasks/kept_descriptors.h"

#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "runtime/mapping/fortran_array.h"

namespace ferry::runtime {
namespace {

using mapping::Address;
using mapping::FortranArray;

struct Stack {
  Address lowest = 0;
  size_t bytes = 0;
};

Stack threadStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<Address>(lowest), bytes};
}

}  // namespace

// The frame's layout is the compiler's own business, so each word is tried as a pointer. A
// descriptor that is neither a pointer's nor an allocatable's is no variable: nothing can tell that
// it has moved.
void keepDescriptors(Task& task) {
  static thread_local const Stack stack = threadStack();
  auto live = reinterpret_cast<Address>(__builtin_frame_address(0));
  if (live - stack.lowest >= stack.bytes) return;
  Address top = stack.lowest + stack.bytes;
  std::span words(reinterpret_cast<Address*>(task.frame()), task.frame_words);
  size_t kept = 0;
  for (Address original : words) {
    const FortranArray* array =
        original > live && original < top ? FortranArray::at(original, top - original) : nullptr;
    if (!array || array->attribute != abi::fortran::Attribute::Other) continue;
    size_t bytes = std::min(array->bytes(), top - original);
    if (kept == task.descriptors.size()) task.descriptors.emplace_back();
    std::vector<Address>& copy = task.descriptors[kept++];
    copy.resize(bytes / sizeof(Address) + 1);
    std::memcpy(copy.data(), array, bytes);
    // Items name the descriptor, and its fields after the address.
    for (Address& word : words)
      if (word - original < sizeof(FortranArray))
        word += reinterpret_cast<Address>(copy.data()) - original;
  }
}

}  // namespace ferry::runtime
