#include "runtime/checker/memory/shadow.h"

#include <sys/mman.h>

#include <bitset>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <vector>

ferry::abi::check::State __ferry_check_state;

namespace ferry::checker::shadow {
namespace {

constexpr uint32_t kMostChunks = 1 << 24;  // a tebibyte of memory in mixed states

struct Chunks {
  ForkSafe<> mutex;
  std::bitset<kUniformEntries> filled = 1;
  uint32_t used = kUniformEntries;
  std::vector<uint32_t> unused;
};

size_t leftInChunk(Address address) { return kChunkBytes - address % kChunkBytes; }

void makeUniform(Address address, uint8_t state) {
  auto& chunks = lasting<Chunks>();
  std::scoped_lock lock(chunks.mutex);
  if (!chunks.filled[state]) std::memset(bytesAt(state, 0), state, kChunkBytes);
  chunks.filled[state] = true;
  if (uint32_t old = tableEntry(address).exchange(state); old >= kUniformEntries)
    chunks.unused.push_back(old);
}

[[gnu::noinline]] uint32_t makeOwn(Address address) {
  auto& chunks = lasting<Chunks>();
  std::scoped_lock lock(chunks.mutex);
  uint32_t old = tableEntry(address), own = chunks.used * kUniformEntries;
  if (old >= kUniformEntries) return old;
  if (chunks.unused.empty()) {
    if (++chunks.used > kMostChunks) fail("the checker follows at most 1 TiB of mapped memory");
  } else {
    own = chunks.unused.back();
    chunks.unused.pop_back();
  }
  std::memset(bytesAt(own, 0), static_cast<int>(old), kChunkBytes);
  tableEntry(address) = own;
  return own;
}

size_t equalPrefix(const uint8_t* bytes, size_t size, uint8_t state) {
  size_t done = 0;
  for (uint64_t word, wanted = state * 0x0101010101010101; done + sizeof word <= size;
       done += sizeof word) {
    std::memcpy(&word, bytes + done, sizeof word);
    if (word != wanted) break;
  }
  while (done < size && bytes[done] == state) done++;
  return done;
}

}  // namespace

void* reserve(size_t bytes) {
  void* space = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (space == MAP_FAILED)
    fail("the checker cannot reserve address space: {}; lift `ulimit -v`, or allow overcommit",
         std::strerror(errno));
  madvise(space, bytes, MADV_DONTDUMP);
  return space;
}

void start(bool checks_races) {
  __ferry_check_state.table = static_cast<uint32_t*>(reserve(kChunkCount * sizeof(uint32_t)));
  __ferry_check_state.chunks = static_cast<uint8_t*>(reserve(kMostChunks * kChunkBytes));
  __ferry_check_state.checks_races = checks_races;
  madvise(__ferry_check_state.table, kChunkCount * sizeof(uint32_t), MADV_NOHUGEPAGE);
  madvise(__ferry_check_state.chunks, kUniformEntries * kChunkBytes, MADV_NOHUGEPAGE);
}

size_t runLength(Range range) {
  uint8_t state = at(range.begin);
  size_t done = 0;
  while (done < range.bytes) {
    Address address = range.begin + done;
    size_t size = std::min(range.bytes - done, leftInChunk(address));
    uint32_t entry = tableEntry(address).load(std::memory_order_acquire);
    size_t equal = entry >= kUniformEntries ? equalPrefix(bytesAt(entry, address), size, state)
                   : entry == state         ? size
                                            : 0;
    done += equal;
    if (equal < size) break;
  }
  return std::max<size_t>(done, 1);  // another thread may have changed the first byte
}

void compact(Range range) {
  for (Range chunk{range.begin + leftInChunk(range.begin - 1) - 1, kChunkBytes};
       chunk.end() <= range.end(); chunk.begin += kChunkBytes)
    if (tableEntry(chunk.begin) >= kUniformEntries && runLength(chunk) == kChunkBytes)
      makeUniform(chunk.begin, at(chunk.begin));
}

void fill(Range range, uint8_t state) {
  for (Address address = range.begin; address != range.end();) {
    size_t size = std::min(range.end() - address, leftInChunk(address));
    uint32_t entry = tableEntry(address).load(std::memory_order_acquire);
    if (entry != state && size == kChunkBytes)
      makeUniform(address, state);
    else if (entry != state)
      std::memset(bytesAt(entry >= kUniformEntries ? entry : makeOwn(address), address), state,
                  size);
    address += size;
  }
}

}  // namespace ferry::checker::shadow
