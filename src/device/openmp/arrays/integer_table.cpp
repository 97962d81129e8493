#include "device/openmp/arrays/integer_table.h"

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
    default: return atomicAdd<scope>(address, value);
  }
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

void IntegerTable::clear(const Group& group) const {
  // Backwards, or LLVM shares addresses with the flush and keeps them in registers until then.
  for (int32_t entry = entries - 1 - group.rank; entry >= 0; entry -= group.size)
    table[entry] = identityOf(operation);
  group.barrier();
}

void IntegerTable::update(int64_t offset, uint64_t value, bool may_carry) const {
  uint32_t low = value, high = value >> 32, identity = identityOf(operation);
  if (entries == 0) return applyToOriginal(operation, original + offset, element_bytes, high, low);
  uint32_t old =
      apply<Scope::Block>(operation, table + (offset >> __builtin_ctz(element_bytes)), low);
  if (element_bytes == sizeof(uint32_t)) return;
  if (operation == TableOperation::Add && may_carry) high += old + low < old;
  if (__builtin_expect(high != identity, false))
    applyToOriginal(operation, original + offset, element_bytes, high, identity);
}

void IntegerTable::flush(const Group& group) const {
  group.barrier();
  uint32_t identity = identityOf(operation);
  for (uint32_t entry = group.rank; entry < entries; entry += group.size)
    if (table[entry] != identity)
      applyToOriginal(operation, original + entry * element_bytes, element_bytes, identity,
                      table[entry]);
}

#define FERRY_TABLE_PARAMETERS                                               \
  uint32_t *table, uint32_t entries, char *original, uint32_t element_bytes, \
      TableOperation operation
#define FERRY_TABLE \
  IntegerTable { table, entries, original, element_bytes, operation }

// For compiler/passes/gpu/shapes/arrays/integer_tables.h.
extern "C" {

void __ferry_teams_array_clear_table(FERRY_TABLE_PARAMETERS) { FERRY_TABLE.clear(wholeBlock()); }

void __ferry_table_update(FERRY_TABLE_PARAMETERS, int64_t offset, uint64_t value,
                          int32_t may_carry) {
  FERRY_TABLE.update(offset, value, may_carry != 0);
}

void __ferry_teams_array_flush_table(FERRY_TABLE_PARAMETERS) { FERRY_TABLE.flush(wholeBlock()); }

}  // extern "C"

}  // namespace ferry::devicert
