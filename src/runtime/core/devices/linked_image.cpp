#include "runtime/core/devices/linked_image.h"

#include <algorithm>
#include <unordered_set>

#include "support/error.h"

namespace ferry::runtime {
namespace {

using LinkedImages = std::span<LinkedImage* const>;

// Of all the definitions of one host variable, the one that the device uses. In rising order:
enum class Claim {
  Tentative,
  Defined,
  AsOnHost,  // the definition that the dynamic linker chose, and so its initial value
  Settled,   // code already uses it, or has no pointer to redirect
};

struct Home {
  Claim claim;
  const LinkedImage* image = nullptr;
  const char* name = nullptr;
};

Claim claimOf(const abi::SharedVariable& variable, const Library& library) {
  if (variable.is_tentative) return Claim::Tentative;
  return library.contains(variable.host) ? Claim::AsOnHost : Claim::Defined;
}

void mergeDefinitions(LinkedImages images, size_t first_new) {
  std::unordered_map<const void*, Home> homes;
  for (const LinkedImage* linked : images.subspan(first_new))
    for (const abi::SharedVariable& variable : linked->library->sharedVariables())
      if (variable.host) homes[variable.host] = {};
  if (homes.empty()) return;

  for (size_t index = 0; index < images.size(); index++) {
    const LinkedImage& linked = *images[index];
    auto offer = [&](const void* host, const char* name, Claim claim) {
      auto home = homes.find(host);
      if (home != homes.end() && (!home->second.image || claim > home->second.claim) &&
          linked.variable(name))
        home->second = {claim, &linked, name};
    };
    std::unordered_set<const void*> redirected;
    for (const abi::SharedVariable& variable : linked.library->sharedVariables()) {
      redirected.insert(variable.host);
      offer(variable.host, variable.name,
            index < first_new ? Claim::Settled : claimOf(variable, *linked.library));
    }
    for (const abi::OffloadEntry& entry : linked.library->entries())
      if (entry.isVariable() && !redirected.contains(entry.address))
        offer(entry.address, entry.name, Claim::Settled);
  }

  for (LinkedImage* linked : images.subspan(first_new))
    for (const abi::SharedVariable& variable : linked->library->sharedVariables())
      if (const Home* home = variable.host ? &homes[variable.host] : nullptr; home && home->image)
        if (std::optional<LinkedImage::Variable> chosen = home->image->variable(home->name))
          linked->merged.emplace(variable.name, *chosen);
}

const LinkedImage& findLender(const abi::Lender& lender, const LinkedImage& borrower,
                              LinkedImages images) {
  for (const LinkedImage* linked : images)
    if (linked->library->fingerprint() == lender.fingerprint) return *linked;
  fail(
      "{0} uses device code of {1}, and that library has changed since, or is not loaded; link {0} "
      "again",
      borrower.library->path(), lender.name);
}

using Lenders = std::unordered_map<uint64_t, const LinkedImage*>;

// By fingerprint. The image itself has 0.
Lenders findLenders(LinkedImage& linked, LinkedImages images) {
  Lenders found = {{0, &linked}};
  for (const abi::Lender& wanted : linked.library->lenders()) {
    const LinkedImage& lender = findLender(wanted, linked, images);
    found[wanted.fingerprint] = &lender;
    for (const abi::OffloadEntry& entry : lender.library->entries())
      if (entry.flags == abi::OffloadEntry::kIndirect) linked.entries.push_back(entry);
  }
  return found;
}

void fillPointers(LinkedImage& linked, const Lenders& lenders, hal::Queue& queue) {
  std::vector<void*> pointers, addresses;
  for (const abi::SharedVariable& variable : linked.library->sharedVariables()) {
    auto pointer = linked.module->variable(abi::pointerToShared(variable.name, variable.lender));
    if (!pointer) continue;
    const LinkedImage& lender = *lenders.at(variable.lender);
    std::optional<LinkedImage::Variable> found = lender.variable(variable.name);
    if (!found)
      fail("{} uses the variable '{}' of {}, which has none on this device; build that for {} too",
           linked.library->path(), variable.name, lender.library->path(),
           linked.image->arch.name());
    if (variable.lender != 0) linked.lenders.push_back(found->home);
    pointers.push_back(pointer->address);
    addresses.push_back(found->symbol.address);
  }
  for (size_t index = 0; index < pointers.size(); index++)
    queue.copy(pointers[index], &addresses[index], sizeof(void*), hal::Direction::HostToDevice);
  if (!pointers.empty()) queue.synchronize();
}

}  // namespace

std::optional<LinkedImage::Variable> LinkedImage::variable(const std::string& name) const {
  if (auto found = merged.find(name); found != merged.end()) return found->second;
  std::optional<hal::Symbol> own = module ? module->variable(name) : std::nullopt;
  if (!own) return std::nullopt;
  return Variable{*own, module};
}

void linkImages(LinkedImages images, size_t first_new, hal::Queue& queue) {
  mergeDefinitions(images, first_new);
  for (LinkedImage* linked : images.subspan(first_new)) {
    if (!linked->image) continue;
    linked->entries.assign(linked->library->entries().begin(), linked->library->entries().end());
    fillPointers(*linked, findLenders(*linked, images), queue);
  }
}

}  // namespace ferry::runtime
