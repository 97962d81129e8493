#include "runtime/core/devices/device.h"

#include <algorithm>
#include "runtime/core/devices/stream.h"
#include "support/error.h"

namespace ferry::runtime {

Device::Device(std::unique_ptr<hal::Device> device, const DeviceSetup& setup)
    : hal_(std::move(device)),
      info_(hal_->info()),
      setup_(setup),
      limits_(readTeamLimits(setup.number)),
      data_(*hal_, setup.mode),
      images_(*this) {}

Device::~Device() = default;

std::string Device::description() const {
  return fmt::format("device {} ({})", number(), info_.name);
}

Stream& Device::borrowStream() {
  std::scoped_lock lock(streams_mutex_);
  if (idle_streams_.empty()) {
    streams_.push_back(std::make_unique<Stream>(*this, streams_.size()));
    stream_count_ = streams_.size();
    return *streams_.back();
  }
  Stream& stream = *idle_streams_.back();
  idle_streams_.pop_back();
  return stream;
}

void Device::returnStream(Stream& stream) {
  std::scoped_lock lock(streams_mutex_);
  idle_streams_.push_back(&stream);
}

bool Device::othersAreInDirectives() {
  std::scoped_lock lock(streams_mutex_);
  return std::ranges::any_of(streams_, [](const auto& stream) {
    return stream->directives_under_way != 0 && !stream->isOfThisThread();
  });
}

void Device::lockForFork() {
  images_.lockForFork();
  streams_mutex_.lock();
  std::unique_lock lock(mutex_);
  data_.landed.wait(lock, [&] { return data_.in_flight.empty(); });
  lock.release();
}

void Device::unlockAfterFork(bool in_child) {
  if (in_child) {
    std::construct_at(&data_.landed);  // it may count waiters that are gone
    for (const auto& stream : streams_)
      if (!stream->isOfThisThread()) stream->directives_under_way = 0;
  }
  mutex_.unlock();
  streams_mutex_.unlock();
  images_.unlockAfterFork();
}

}  // namespace ferry::runtime
