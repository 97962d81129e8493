#include "doubles/hsa/metadata.h"

#include <nlohmann/json.hpp>

namespace ferry::doubles {

std::map<std::string, KernelMetadata> readKernelMetadata(const ElfFile& code_object) {
  constexpr uint32_t kMetadataNote = 32;
  std::map<std::string, KernelMetadata> kernels;
  const auto metadata = nlohmann::json::from_msgpack(code_object.notes.at(kMetadataNote));
  for (const nlohmann::json& fields : metadata.at("amdhsa.kernels")) {
    KernelMetadata& kernel = kernels[fields.at(".name")];
    kernel.max_threads = fields.at(".max_flat_workgroup_size");
    for (const nlohmann::json& item : fields.at(".args"))
      kernel.arguments.push_back({item.at(".value_kind"), item.at(".offset"), item.at(".size")});
  }
  return kernels;
}

}  // namespace ferry::doubles
