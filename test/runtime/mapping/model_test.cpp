// Random directives through the planner, beside a model that follows the specification's words.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <list>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "runtime/mapping/planner.h"

namespace ferry::mapping {
namespace {

using namespace abi::map;
using Reason = Refusal::Reason;

constexpr size_t kBytes = 48;
using Memory = std::array<uint8_t, kBytes>;

struct Item {
  size_t begin;
  size_t end;
  uint64_t type;
};
enum class Kind { Enter, Exit, Update };

// The device's copy of host[i] is device[i].
struct Model {
  struct Mapped {
    size_t begin;
    size_t end;
    int count = 0;
    int held = 0;
    bool counted = false;
    bool created = false;
  };

  Memory host{};
  Memory device{};
  std::list<Mapped> mapped;

  Mapped* find(const Item& item) {
    Mapped* lowest = nullptr;
    for (Mapped& other : mapped)
      if (other.begin < item.end && item.begin < other.end &&
          (!lowest || other.begin < lowest->begin))
        lowest = &other;
    return lowest;
  }

  static void copy(Memory& to, const Memory& from, const Item& item, const Mapped& in) {
    for (size_t at = std::max(item.begin, in.begin); at < std::min(item.end, in.end); at++)
      to[at] = from[at];
  }

  std::optional<Reason> apply(Kind kind, const std::vector<Item>& items) {
    for (Mapped& other : mapped) other.counted = other.created = false;
    std::vector<std::pair<Item, Mapped*>> found;
    for (const Item& item : items) {
      Mapped* in = find(item);
      if (in && (item.begin < in->begin || item.end > in->end) && !(item.type & kImplicit)) {
        if (kind == Kind::Enter || (item.type & (kTo | kFrom))) return Reason::Overlaps;
        in = nullptr;
      }
      if (!in && (item.type & kPresent)) return Reason::NotPresent;
      if (!in && kind != Kind::Enter) continue;
      if (!in) {
        in = &mapped.emplace_back(Mapped{.begin = item.begin, .end = item.end, .created = true});
        std::fill(&device[item.begin], device.data() + item.end, 0);
      }
      int& count = item.type & kHold ? in->held : in->count;
      if (kind != Kind::Update && !std::exchange(in->counted, true))
        count = kind == Kind::Enter ? count + 1 : std::max(count - 1, 0);
      if (item.type & kDelete) count = 0;
      found.emplace_back(item, in);
    }
    for (auto& [item, in] : found) {
      bool always = kind == Kind::Update || (item.type & kAlways);
      if ((item.type & kTo) && (always || in->created)) copy(device, host, item, *in);
      if ((item.type & kFrom) && (always || in->count + in->held == 0))
        copy(host, device, item, *in);
    }
    mapped.remove_if([](const Mapped& other) { return other.count + other.held == 0; });
    return std::nullopt;
  }
};

// The planner, with its plans carried out on ordinary memory.
struct Machine : Storage {
  struct alignas(kBlockAlignment) Block {
    Memory bytes{};
  };

  Memory host{};
  std::list<Block> blocks;
  Table table;
  Planner planner{table, *this, MemoryMode::Copy, false};
  Plan plan;

  Address allocate(size_t /*bytes*/) override {
    return reinterpret_cast<Address>(&blocks.emplace_back());
  }
  Address address(size_t offset) { return reinterpret_cast<Address>(host.data() + offset); }

  std::optional<Reason> apply(Kind kind, const std::vector<Item>& items) {
    std::vector<Clause> clauses;
    clauses.reserve(items.size());
    for (const Item& item : items)
      clauses.push_back(
          {address(item.begin), address(item.begin), item.end - item.begin, item.type});
    try {
      if (kind == Kind::Enter) planner.enter(clauses, Construct::Data, plan);
      if (kind == Kind::Exit) planner.exit(clauses, Construct::Data, plan);
      if (kind == Kind::Update) planner.update(clauses, plan);
    } catch (const Refusal& refusal) {
      return refusal.reason;
    }
    for (const Copy& copy : plan.to_device)
      std::memcpy(pointer(copy.device), pointer(copy.host), copy.bytes);
    for (const Copy& copy : plan.to_host)
      std::memcpy(pointer(copy.host), pointer(copy.device), copy.bytes);
    for (const Entry& entry : plan.removed)
      blocks.remove_if([&](const Block& block) { return &block == pointer(blockAddress(entry)); });
    return std::nullopt;
  }
};

std::vector<Item> randomItems(Kind kind, std::mt19937& random) {
  auto sometimes = [&](unsigned one_in, uint64_t bits) {
    return random() % one_in == 0 ? bits : 0;
  };
  std::vector<Item> items(1 + random() % 3);
  uint64_t direction = kind == Kind::Enter || (kind == Kind::Update && random() % 2) ? kTo : kFrom;
  for (Item& item : items) {
    // Mostly whole cells of eight bytes and parts of them, so that overlaps are the exception.
    item.begin = random() % (kBytes / 8) * 8;
    item.end = item.begin + 8;
    item.type = sometimes(3, kImplicit) | sometimes(60, kPresent);
    if (random() % 30 == 0 || ((item.type & kImplicit) && random() % 4 == 0)) {
      item.begin += random() % 8;
      item.end = std::min(kBytes, item.begin + 1 + random() % 10);
    }
    item.type |= kind == Kind::Update ? direction : sometimes(2, direction);
    if (kind != Kind::Update) item.type |= sometimes(5, kAlways) | sometimes(8, kHold);
    if (kind == Kind::Exit) item.type |= sometimes(6, kDelete);
  }
  return items;
}

// Also changes a byte of each mapping on the device, as a kernel would.
void expectSameState(Model& model, Machine& machine, uint8_t written) {
  ASSERT_EQ(machine.host, model.host);
  ASSERT_EQ(machine.table.size(), model.mapped.size());
  ASSERT_EQ(machine.blocks.size(), model.mapped.size());
  for (const Model::Mapped& mapped : model.mapped) {
    const Entry* entry = machine.table.overlapping(machine.address(mapped.begin), 1);
    ASSERT_TRUE(entry && entry->bytes() == mapped.end - mapped.begin);
    ASSERT_EQ(entry->count, mapped.count);
    ASSERT_EQ(entry->hold_count, mapped.held);
    auto* device = static_cast<uint8_t*>(pointer(entry->device));
    ASSERT_EQ(std::memcmp(device, &model.device[mapped.begin], entry->bytes()), 0);
    size_t offset = written % entry->bytes();
    device[offset] = model.device[mapped.begin + offset] = written;
  }
}

TEST(Planner, AgreesWithTheModelOnRandomSequences) {
  size_t completed = 0;
  size_t refused = 0;
  for (unsigned seed = 1; seed <= 1500; seed++) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Model model;
    Machine machine;
    for (int step = 0; step < 200; step++) {
      size_t offset = random() % kBytes;
      machine.host[offset] = model.host[offset] = random();
      auto kind = static_cast<Kind>(random() % 3);
      std::vector<Item> items = randomItems(kind, random);
      std::optional<Reason> refusal = model.apply(kind, items);
      ASSERT_EQ(machine.apply(kind, items), refusal);
      (refusal ? refused : completed)++;
      if (refusal) break;  // the program would end
      ASSERT_NO_FATAL_FAILURE(expectSameState(model, machine, random()));
    }
  }
  EXPECT_GT(completed, 10000U);
  EXPECT_GT(refused, 100U);
}

}  // namespace
}  // namespace ferry::mapping
