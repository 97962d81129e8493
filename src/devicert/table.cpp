// The reduction of an integer array, such as a histogram. A team updates one table in shared memory
// with atomic instructions, and at the end adds it to the original array in the same way.
//
// The table's entries are 32 bits wide, since NVIDIA's shared memory has no wider atomic addition.
// What an update of a 64-bit element does to the upper half, which is rarely anything, goes
// straight to the original. So does everything when the table has no entries.
#include "abi/reduction.h"
#include "devicert/atomic.h"

namespace ferry::devicert {
namespace {

using abi::TableOperation;

// Returns the old value.
template <Scope scope, typename T>
FERRY_INLINE T apply(TableOperation operation, T* address, T value) {
  constexpr int kScope = static_cast<int>(scope);
  switch (operation) {
    case TableOperation::And:
      return __scoped_atomic_fetch_and(address, value, __ATOMIC_RELAXED, kScope);
    case TableOperation::Or:
      return __scoped_atomic_fetch_or(address, value, __ATOMIC_RELAXED, kScope);
    case TableOperation::Xor:
      return __scoped_atomic_fetch_xor(address, value, __ATOMIC_RELAXED, kScope);
    case TableOperation::Add: break;
  }
  return atomicAdd<scope>(address, value);
}

FERRY_INLINE uint32_t identityOf(TableOperation operation) {
  return operation == TableOperation::And ? ~0U : 0;
}

FERRY_INLINE void applyToOriginal(TableOperation operation, char* element, uint32_t element_bytes,
                                  uint32_t high, uint32_t low) {
  if (element_bytes == sizeof(uint32_t))
    apply<Scope::Device>(operation, reinterpret_cast<uint32_t*>(element), low);
  else
    apply<Scope::Device>(operation, reinterpret_cast<uint64_t*>(element),
                         uint64_t{high} << 32 | low);
}

}  // namespace

extern "C" {

void __ferry_table_clear(uint32_t* table, uint32_t entries, char* /*original*/,
                         uint32_t /*element_bytes*/, TableOperation operation) {
  // Backwards, or LLVM shares addresses with the flush and keeps them in registers until then.
  for (int32_t entry = entries - 1 - threadInBlock(); entry >= 0; entry -= blockThreads())
    table[entry] = identityOf(operation);
  blockBarrier();
}

// `offset` is in bytes of the original.
void __ferry_table_update(uint32_t* table, uint32_t entries, char* original, uint32_t element_bytes,
                          TableOperation operation, int64_t offset, uint64_t value,
                          int32_t may_carry) {
  uint32_t low = value, high = value >> 32, identity = identityOf(operation);
  if (entries == 0) return applyToOriginal(operation, original + offset, element_bytes, high, low);
  uint32_t old =
      apply<Scope::Block>(operation, table + (offset >> __builtin_ctz(element_bytes)), low);
  if (element_bytes == sizeof(uint32_t)) return;
  if (operation == TableOperation::Add && may_carry) high += old + low < old;
  if (__builtin_expect(high != identity, false))
    applyToOriginal(operation, original + offset, element_bytes, high, identity);
}

void __ferry_table_flush(uint32_t* table, uint32_t entries, char* original, uint32_t element_bytes,
                         TableOperation operation) {
  blockBarrier();
  uint32_t identity = identityOf(operation);
  for (uint32_t entry = threadInBlock(); entry < entries; entry += blockThreads())
    if (table[entry] != identity)
      applyToOriginal(operation, original + entry * element_bytes, element_bytes, identity,
                      table[entry]);
}

}  // extern "C"

}  // namespace ferry::devicert
