#include "runtime/mapping/table.h"

#include <algorithm>
#include <iterator>

namespace ferry::mapping {
namespace {

constexpr size_t kFewestEntriesPerChunk = 64;
constexpr size_t kMostEntriesPerChunk = 32 << 10;  // one huge page

}  // namespace

Entry* Table::search(Address begin, size_t bytes) {
  auto above = ordered_.upper_bound(begin);
  if (above != ordered_.begin()) {
    Entry* below = std::prev(above)->second;
    if (below->contains(begin)) return hinted(begin, *below);
  }
  return above != ordered_.end() && above->first - begin < bytes ? above->second : nullptr;
}

Entry* Table::searchExtended(Address pointer) {
  auto above = ordered_.upper_bound(pointer);
  if (above != ordered_.begin()) {
    Entry* below = std::prev(above)->second;
    if (below->contains(pointer)) return hinted(pointer, *below);
    if (pointer <= below->base) return below;
  }
  return above != ordered_.end() && pointer >= above->second->base ? above->second : nullptr;
}

Entry& Table::insert(const Entry& entry) {
  Entry* slot = nullptr;
  if (!spare_.empty()) {
    slot = spare_.back();
    spare_.pop_back();
    *slot = entry;
  } else {
    if (storage_.empty() || storage_.back().size() == storage_.back().capacity())
      storage_.emplace_back().reserve(
          std::clamp(size(), kFewestEntriesPerChunk, kMostEntriesPerChunk));
    slot = &storage_.back().emplace_back(entry).entry;
  }
  ordered_.emplace(entry.begin, slot);
  if (size() > hints_.capacity()) {
    hints_.grow();
    for (auto& [begin, other] : ordered_) hints_.remember(begin, *other);
  }
  return *hinted(entry.begin, *slot);
}

void Table::erase(Entry& entry) {
  if (entry.has_attachments)
    attachments_.erase(attachments_.lower_bound(entry.begin), attachments_.lower_bound(entry.end));
  ordered_.erase(entry.begin);
  hints_.forget(entry.begin);
  entry = {};
  spare_.push_back(&entry);
}

bool Table::attach(Entry& holder, Address pointer, Address value, size_t bytes) {
  holder.has_attachments = true;
  auto [attachment, is_new] = attachments_.try_emplace(pointer, Attachment{value, bytes});
  if (!is_new && attachment->second.value == value) return false;
  attachment->second = {value, bytes};
  return true;
}

Entry* Table::hinted(Address host, Entry& entry) {
  hints_.remember(host, entry);
  return &entry;
}

}  // namespace ferry::mapping
