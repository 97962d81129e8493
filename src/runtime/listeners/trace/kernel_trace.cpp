#include "runtime/listeners/trace/kernel_trace.h"

#include "runtime/events/stream.h"
#include "runtime/listeners/trace/wording.h"
#include "support/text.h"

namespace ferry::listeners {
namespace {

class KernelTrace : public events::Listener {
 public:
  explicit KernelTrace(bool with_times) : with_times_(with_times) {}

 private:
  // The fields and their order are those of AMD's toolchain, which people's scripts read.
  void launchBegins(const events::Directive& directive, const events::Launch& launch) override {
    const abi::KernelInfo& kernel = *launch.kernel;
    printLine(fmt::format(
        "DEVID: {} SGN:{} ConstWGSize:{} args: {} teamsXthrds:({}X {}) reqd:({}X {}) lds_usage:{}B "
        "sgpr_count:{} vgpr_count:{} sgpr_spill_count:{} vgpr_spill_count:{} tripcount:{} rpc:0 "
        "n:{}",
        directive.device, static_cast<uint32_t>(kernel.mode),
        kernel.max_threads != 0 ? kernel.max_threads : launch.shape.threads, kernel.parameters - 1,
        launch.shape.teams, launch.shape.threads, launch.request.teams, launch.request.threads,
        kernel.shared_bytes + launch.shape.dynamic_shared_bytes, kernel.scalar_registers,
        kernel.registers, kernel.scalar_spills, kernel.spills, launch.request.trip_count,
        kernel.name));
  }

  void launchDone(const events::Directive& directive, const events::Launch& launch) override {
    report(directive, launch.time, "kernel " + launch.kernel->name);
  }

  void copyDone(const events::Directive& directive, const events::Copy& copy) override {
    report(directive, copy.time,
           fmt::format("copy {}, {} bytes of {}", directionText(copy.direction), copy.bytes,
                       variableText(copy.variable)));
  }

  void report(const events::Directive& directive, hal::Interval time, std::string_view what) const {
    if (with_times_)
      printLine(fmt::format("device {}: {:.3f} us: {} at {}", directive.device,
                            (time.end - time.start) / 1e3, what, placeText(directive.place)));
  }

  bool with_times_;
};

}  // namespace

void installKernelTrace() {
  int64_t level = integerSetting("LIBOMPTARGET_KERNEL_TRACE").value_or(0);
  if (level > 0) events::subscribe(*new KernelTrace(level > 1));
}

}  // namespace ferry::listeners
