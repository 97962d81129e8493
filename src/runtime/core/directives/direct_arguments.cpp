#include "runtime/core/directives/direct_arguments.h"

#include <algorithm>

namespace ferry::runtime {
namespace {

using namespace abi::map;
using mapping::Clause;

// The kernel reads and writes it across the link, a word at a time.
constexpr size_t kLargestResult = 64;

// The clause of a kernel's parameter, with its members.
template <typename AnyClause>
std::span<AnyClause> clausesOf(uint32_t parameter, std::span<AnyClause> clauses) {
  auto first = std::ranges::find_if(clauses, [&](const Clause& clause) {
    return clause.has(kKernelParameter) && --parameter == 0;
  });
  if (first == clauses.end()) return {};
  return {first, std::find_if(first + 1, clauses.end(), [](const Clause& clause) {
            return !clause.has(kMemberOf) || clause.has(kKernelParameter);
          })};
}

// Device code can find the descriptor of a `declare target` variable, or of a component, by itself.
bool deviceNeedsDescriptor(const mapping::Entry& entry, size_t bytes) {
  return entry.permanent() || entry.bytes() != bytes;
}

bool isPlainVariable(const Clause& clause) {
  constexpr uint64_t kPlain = kTo | kFrom | kKernelParameter;
  return (clause.type & ~(kImplicit | kAlways)) == kPlain && clause.base == clause.begin &&
         clause.begin != 0 && clause.bytes != 0 && clause.bytes <= kLargestResult;
}

}  // namespace

void takeOutDescriptors(const abi::KernelInfo& kernel, std::span<Clause> clauses,
                        mapping::Table& table) {
  for (const abi::DescriptorArgument& descriptor : kernel.descriptors) {
    std::span<Clause> parts = clausesOf(descriptor.parameter, clauses);
    if (parts.empty()) continue;
    if (parts.front().has(mapping::kDescriptor)) {
      parts.front().type |= kLiteral;
      continue;
    }
    size_t bytes = descriptor.words * sizeof(uint64_t);
    const mapping::Entry* entry =
        parts.front().has(kPrivate) ? nullptr : table.overlapping(parts.front().base, bytes);
    if (entry && deviceNeedsDescriptor(*entry, bytes)) continue;
    for (Clause& part : parts)
      if (!part.has(kPointerAndObject)) part.makeLiteral();
  }
}

void appendDescriptors(const abi::KernelInfo& kernel, std::span<const Clause> clauses,
                       std::vector<uint64_t>& arguments) {
  for (const abi::DescriptorArgument& descriptor : kernel.descriptors) {
    std::span<const Clause> parts = clausesOf(descriptor.parameter, clauses);
    if (parts.empty()) return;
    const auto* words = static_cast<const uint64_t*>(mapping::pointer(parts.front().base));
    // With has_device_addr there is no clause for the data, whose address is the device's already.
    arguments.push_back(parts.back().has(kPointerAndObject | kAttach) ? parts.back().translated
                                                                      : words[0]);
    arguments.insert(arguments.end(), words + 1, words + descriptor.words);
  }
}

void Results::takeOut(const abi::KernelInfo& kernel, std::span<Clause> clauses,
                      mapping::Table& table) {
  for (uint32_t parameter : kernel.results) {
    std::span<Clause> parts = clausesOf(parameter, clauses);
    if (count_ == kMost || parts.size() != 1 || !isPlainVariable(parts.front())) continue;
    Clause& result = parts.front();
    auto names_it = [&](const Clause& clause) {
      return clause.touches(result.begin, result.begin + result.bytes);
    };
    if (table.overlapping(result.begin, result.bytes) ||
        std::ranges::count_if(clauses, names_it) != 1)
      continue;
    result.makeLiteral();
    clauses_[count_++] = &result;
  }
}

void Results::lend(Stream& stream) {
  if (empty()) return;
  std::byte* room = stream.staging().reserve(count_ * kLargestResult);
  for (Clause* result : std::span(clauses_).first(count_)) {
    stream.staging().lend(mapping::pointer(result->begin), room, result->bytes);
    result->translated = reinterpret_cast<mapping::Address>(room);
    room += kLargestResult;
  }
}

}  // namespace ferry::runtime
