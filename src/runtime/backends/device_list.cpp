#include "runtime/backends/device_list.h"

#include <algorithm>
#include <string>

#include "support/error.h"
#include "support/text.h"

namespace ferry::backends {
namespace {

constexpr int64_t kMostDevices = 64;
constexpr std::string_view kSyntax =
    "It takes cuda, hsa, cpu[:N] and sim[:MODEL][:N], with commas between";

Backend backendNamed(const std::string& name) {
  std::vector<std::string> names;
  for (const Backend& backend : all()) {
    if (backend.name == name) return backend;
    names.emplace_back(backend.name);
  }
  fail("FERRY_DEVICES names an unknown back end '{}'; did you mean '{}'? {}", name,
       nearest(name, names), kSyntax);
}

std::string modelNamed(const std::string& name) {
  const std::vector<std::string> models = {"h100", "mi300x", "mi300a", "radeon"};
  if (std::ranges::find(models, name) != models.end()) return name;
  fail(
      "FERRY_DEVICES names an unknown model '{}'; did you mean '{}'? sim has h100, mi300x, "
      "mi300a and radeon",
      name, nearest(name, models));
}

DeviceChoice parseItem(const std::string& item) {
  std::vector<std::string> words = split(item, ':');
  DeviceChoice choice{.backend = backendNamed(words.empty() ? item : words[0])};
  bool simulated = choice.backend.name == "sim";
  size_t next = 1;
  if (simulated && next < words.size() && !parseInteger(words[next]))
    choice.request.model = modelNamed(words[next++]);
  if ((simulated || choice.backend.name == "cpu") && next < words.size()) {
    int64_t count = parseInteger(words[next++]).value_or(0);
    if (count < 1 || count > kMostDevices)
      fail("FERRY_DEVICES has '{}'; the number of devices must be from 1 to {}", item,
           kMostDevices);
    choice.request.count = count;
  }
  if (next < words.size())
    fail("FERRY_DEVICES has '{}', where '{}' is not expected. {}", item, words[next], kSyntax);
  return choice;
}

}  // namespace

std::vector<DeviceChoice> parseDeviceList(std::string_view text) {
  std::vector<DeviceChoice> choices;
  for (const std::string& item : split(text, ',')) choices.push_back(parseItem(item));
  if (choices.empty()) fail("FERRY_DEVICES is '{}', which names no device. {}", text, kSyntax);
  return choices;
}

std::vector<DeviceChoice> requestedDevices() {
  std::optional<std::string> text = setting("FERRY_DEVICES");
  return text ? parseDeviceList(*text) : std::vector<DeviceChoice>();
}

}  // namespace ferry::backends
