// ferry kernels
#include <nlohmann/json.hpp>
#include <optional>

#include "abi/kernel_name.h"
#include "runtime/hal/grid_shape.h"
#include "support/error.h"
#include "support/files.h"
#include "tools/commands.h"
#include "tools/image_section.h"
#include "tools/output.h"

namespace ferry::tools {
namespace {

namespace fs = std::filesystem;

// The cpu device chooses its threads when it runs.
uint32_t threadsOf(const abi::Arch& arch, const abi::KernelInfo& kernel) {
  return arch.isGpu() ? hal::defaultThreads(arch, kernel) : 0;
}

std::optional<double> occupancyOf(const abi::Arch& arch, const abi::KernelInfo& kernel) {
  if (!arch.isGpu() || kernel.registers == 0) return std::nullopt;
  return hal::occupancy(arch, kernel, threadsOf(arch, kernel));
}

Json bodyOf(const abi::KernelInfo& kernel) {
  if (kernel.body_line == 0) return {};
  return {
      {"function", kernel.body_function}, {"file", kernel.body_file}, {"line", kernel.body_line}};
}

SourceLocation usersPlace(const abi::KernelInfo& kernel) {
  if (kernel.body_line != 0) return {kernel.body_file, kernel.body_line};
  return {kernel.file, kernel.line};
}

std::string asJson(const std::vector<abi::Image>& images) {
  Json list = Json::array();
  for (const abi::Image& image : images)
    for (const abi::KernelInfo& kernel : image.kernels) {
      std::optional<double> occupancy = occupancyOf(image.arch, kernel);
      list.push_back({{"name", kernel.name},
                      {"function", abi::enclosingFunction(kernel.name)},
                      {"file", kernel.file},
                      {"line", kernel.line},
                      {"body", bodyOf(kernel)},
                      {"arch", image.arch.name()},
                      {"mode", abi::modeName(kernel.mode)},
                      {"threads", threadsOf(image.arch, kernel)},
                      {"registers", kernel.registers},
                      {"scalar_registers", kernel.scalar_registers},
                      {"spills", kernel.spills + kernel.scalar_spills},
                      {"shared_bytes", kernel.shared_bytes},
                      {"stack_bytes", kernel.stack_bytes},
                      {"occupancy", occupancy ? Json(*occupancy) : Json()}});
    }
  return jsonText(list);
}

std::string asTable(const std::vector<abi::Image>& images) {
  Table table({"line", "function", "arch", "mode", "threads", "registers", "spills", "shared",
               "stack", "occupancy"},
              4);
  auto known = [](uint32_t value) { return value != 0 ? std::to_string(value) : "-"; };
  for (const abi::Image& image : images)
    for (const abi::KernelInfo& kernel : image.kernels) {
      std::optional<double> occupancy = occupancyOf(image.arch, kernel);
      table.add({usersPlace(kernel).text(), abi::kernelTitle(kernel.name, kernel.body_function),
                 image.arch.name(), std::string(abi::modeName(kernel.mode)),
                 known(threadsOf(image.arch, kernel)), known(kernel.registers),
                 std::to_string(kernel.spills + kernel.scalar_spills),
                 std::to_string(kernel.shared_bytes), std::to_string(kernel.stack_bytes),
                 occupancy ? fmt::format("{:.0f}%", *occupancy * 100) : "-"});
    }
  return table.text();
}

void extract(const std::vector<abi::Image>& images, const fs::path& file, const fs::path& folder) {
  fs::create_directories(folder);
  for (const abi::Image& image : images) {
    std::string arch = image.arch.name();
    std::ranges::replace(arch, ':', '-');
    for (size_t i = 0; i < image.payloads.size(); i++) {
      const abi::Payload& payload = image.payloads[i];
      std::string number = image.payload(payload.kind) == &payload ? "" : fmt::format(".{}", i);
      writeFile(folder / fmt::format("{}.{}{}{}", file.filename().string(), arch, number,
                                     abi::fileExtension(payload.kind)),
                payload.bytes);
    }
  }
}

}  // namespace

int listKernels(const KernelsOptions& options) {
  std::string section = readImageSection(options.file);
  std::vector<abi::Image> images;
  try {
    images = abi::parseImageSection(section);
  } catch (const Error& error) {
    throw Error(error.what(), {options.file});
  }
  // One row for each region.
  for (abi::Image& image : images)
    std::erase_if(image.kernels, [](const abi::KernelInfo& kernel) {
      return kernel.name.ends_with(abi::kStridedSuffix) || kernel.name.ends_with(abi::kWideSuffix);
    });
  if (!options.extract_to.empty()) extract(images, options.file, options.extract_to);
  fmt::print("{}", options.json ? asJson(images) : asTable(images));
  return 0;
}

}  // namespace ferry::tools
