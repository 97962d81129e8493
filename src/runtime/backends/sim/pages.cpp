#include "runtime/backends/sim/pages.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "support/error.h"
#include "support/text.h"

namespace ferry::backends::sim {

Pages::Pages(size_t bytes) : size_(bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    fail("the simulator cannot reserve {} of address space ({}); raise 'ulimit -v'",
         byteSize(bytes), std::strerror(errno));
  madvise(memory, bytes, MADV_NOHUGEPAGE);  // it is used sparsely
  data_ = static_cast<char*>(memory);
}

Pages::~Pages() { munmap(data_, size_); }

}  // namespace ferry::backends::sim
