#include "runtime/core/devices/staging.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/core/devices/pool.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::runtime {
namespace {

using hal::Direction;
using mapping::Address;
using mapping::Copy;
using mapping::pointer;

constexpr size_t kBufferBytes = 1 << 20;
constexpr size_t kLongestRun = kBufferBytes / 4;
// Reading this much that nobody wants costs less than another transfer.
constexpr size_t kWidestGap = 4 << 10;
// Fewer may be members of a structure, with others to send between them.
constexpr size_t kFewestRows = 4;

// Whether `next` starts a small block that directly follows the one that `last` lies in.
bool inNextBlock(const Copy& last, const Copy& next) {
  if (last.entry_device % mapping::kBlockAlignment != 0 || !last.pooled || !next.pooled)
    return false;
  return last.entry_bytes <= Pool::kLargestSmallBlock &&
         next.entry_device == last.entry_device + Pool::roundedSize(last.entry_bytes);
}

// A transfer to the device may cover only the bytes named and the unused tails of blocks.
bool canSendTogether(const Copy& last, Address end, const Copy& next) {
  if (next.entry_device == last.entry_device) return next.device <= end;
  return end == last.entry_device + last.entry_bytes && next.device == next.entry_device &&
         inNextBlock(last, next);
}

bool canFetchTogether(const Copy& last, Address end, const Copy& next) {
  return next.device <= end + kWidestGap &&
         (next.entry_device == last.entry_device || inNextBlock(last, next));
}

// Sorts the pieces by device address and calls transfer(run, bytes) for each run that `joins`.
template <typename Piece, typename Joins, typename Transfer>
void forEachRun(std::vector<Piece>& pieces, Joins joins, Transfer transfer) {
  std::ranges::sort(pieces, {},
                    [](auto& piece) { return std::pair(piece.copy.device, piece.order); });
  for (size_t first = 0, next = 0; first < pieces.size(); first = next) {
    Address begin = pieces[first].copy.device;
    Address end = begin + pieces[first].copy.bytes;
    for (next = first + 1; next < pieces.size(); next++) {
      const Copy& copy = pieces[next].copy;
      // Overlapping pieces must share a run, which puts them back in order.
      bool overlaps = copy.device < end && copy.device + copy.bytes - begin <= kBufferBytes;
      if (!overlaps && (end - begin > kLongestRun || !joins(pieces[next - 1].copy, end, copy)))
        break;
      end = std::max(end, copy.device + copy.bytes);
    }
    transfer(std::span(pieces).subspan(first, next - first), end - begin);
  }
  pieces.clear();
}

}  // namespace

Staging::~Staging() {
  if (buffer_) device_.allocator().release(buffer_, kBufferBytes, hal::MemoryKind::Pinned);
}

size_t Staging::countRows(std::span<const Copy> copies) {
  const Copy& first = copies.front();
  if (copies.size() < 2 || !Staging::batches(first)) return 1;
  auto step = static_cast<ptrdiff_t>(copies[1].device - first.device);
  if (std::cmp_less_equal(std::abs(step), first.bytes)) return 1;
  size_t count = 1;
  while (count < copies.size() && (count + 1) * first.bytes <= kLongestRun &&
         copies[count].entry_device == first.entry_device && copies[count].name == first.name &&
         copies[count].bytes == first.bytes && copies[count].device == first.device + count * step)
    count++;
  return count < kFewestRows ? 1 : count;
}

void Staging::enqueue(const mapping::Plan& plan) {
  for (std::span<const Copy> left = plan.to_device; !left.empty();) {
    const Copy& copy = left.front();
    size_t rows = countRows(left);
    if (rows > 1)
      sendRows(left.first(rows));
    else if (batches(copy))
      pieces_.push_back({copy, pieces_.size()});
    else
      queue_.copy(pointer(copy.device), pointer(copy.host), copy.bytes, Direction::HostToDevice);
    left = left.subspan(rows);
  }
  for (const mapping::PointerWrite& write : plan.pointers) {
    pieces_.push_back({write.where, pieces_.size()});
    pieces_.back().copy.host = reinterpret_cast<Address>(&write.value);
  }
  sendPieces();

  for (const Copy& copy : plan.to_host)
    if (batches(copy)) pieces_.push_back({copy});
  fetchPieces();
  for (const Copy& copy : plan.to_host)
    if (!batches(copy))
      queue_.copy(pointer(copy.host), pointer(copy.device), copy.bytes, Direction::DeviceToHost);
}

void Staging::send(Address device, const void* from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kLongestRun) {
    size_t part = std::min(bytes - done, kLongestRun);
    std::byte* staged = reserve(part);
    std::memcpy(staged, static_cast<const std::byte*>(from) + done, part);
    queue_.copy(pointer(device + done), staged, part, Direction::HostToDevice);
  }
}

void Staging::lend(void* host, std::byte* staged, size_t bytes) {
  std::memcpy(staged, host, bytes);
  deliveries_.push_back({host, staged, bytes});
}

void Staging::finish() {
  queue_.synchronize();
  deliver();
}

void Staging::deliver() {
  for (const Delivery& delivery : deliveries_)
    std::memcpy(delivery.host, delivery.staged, delivery.bytes);
  deliveries_.clear();
  used_ = 0;
}

void Staging::sendRows(std::span<const Copy> rows) {
  size_t bytes = rows.front().bytes;
  auto [lowest, highest] = std::minmax(rows.front().device, rows.back().device);
  size_t pitch = (highest - lowest) / (rows.size() - 1);
  std::byte* staged = reserve(rows.size() * bytes);
  for (const Copy& row : rows)
    std::memcpy(staged + (row.device - lowest) / pitch * bytes, pointer(row.host), bytes);
  queue_.scatter(pointer(lowest), staged, {rows.size(), bytes, pitch});
}

void Staging::sendPieces() {
  forEachRun(pieces_, canSendTogether, [&](auto run, size_t bytes) { sendRun(run, bytes); });
}

void Staging::fetchPieces() {
  forEachRun(pieces_, canFetchTogether, [&](auto run, size_t bytes) { fetchRun(run, bytes); });
}

void Staging::sendRun(std::span<Piece> run, size_t bytes) {
  Address begin = run.front().copy.device;
  std::byte* staged = reserve(bytes);
  std::ranges::sort(run, {}, &Piece::order);
  for (const auto& [copy, order] : run)
    std::memcpy(staged + (copy.device - begin), pointer(copy.host), copy.bytes);
  queue_.copy(pointer(begin), staged, bytes, Direction::HostToDevice);
}

void Staging::fetchRun(std::span<const Piece> run, size_t bytes) {
  Address begin = run.front().copy.device;
  std::byte* staged = reserve(bytes);
  queue_.copy(staged, pointer(begin), bytes, Direction::DeviceToHost);
  for (const auto& [copy, order] : run)
    deliveries_.push_back({pointer(copy.host), staged + (copy.device - begin), copy.bytes});
}

std::byte* Staging::reserve(size_t bytes) {
  if (!buffer_) {
    buffer_ = static_cast<std::byte*>(
        device_.allocator().allocate(kBufferBytes, hal::MemoryKind::Pinned));
    if (!buffer_)
      fail("cannot pin {} of host memory for copies; free some, or raise `ulimit -l`",
           byteSize(kBufferBytes));
  }
  if (used_ + bytes > kBufferBytes) finish();
  std::byte* staged = buffer_ + used_;
  used_ += (bytes + 63) / 64 * 64;
  return staged;
}

}  // namespace ferry::runtime
