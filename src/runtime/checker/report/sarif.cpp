#include "runtime/checker/report/sarif.h"

#include <cctype>
#include <nlohmann/json.hpp>

#include "support/files.h"
#include "support/launcher.h"

namespace ferry::checker {
namespace {

using nlohmann::json;

std::string uriOf(const std::string& file) {
  std::string uri = file.starts_with('/') ? "file://" : "";
  for (unsigned char letter : file) {
    bool plain = (letter < 0x80 && std::isalnum(letter)) ||
                 std::string_view("/-._~").find(letter) != std::string_view::npos;
    uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

json locationJson(const SourceLocation& where) {
  json physical = {{"artifactLocation", {{"uri", uriOf(where.file)}}}};
  if (where.line != 0) physical["region"]["startLine"] = where.line;
  if (where.line != 0 && where.column != 0) physical["region"]["startColumn"] = where.column;
  return {{"physicalLocation", physical}};
}

json resultJson(const Report& report) {
  json related = json::array();
  for (const Note& note : report.notes) {
    if (!note.where.known()) continue;
    related.push_back(locationJson(note.where));
    related.back()["message"]["text"] = note.text;
  }
  return {{"ruleId", report.kind},
          {"level", report.kind == kLeak ? "warning" : "error"},
          {"message", {{"text", fmt::format("{}. To fix it, {}.", report.message, report.fix)}}},
          {"locations",
           report.where.known() ? json::array({locationJson(report.where)}) : json::array()},
          {"relatedLocations", related}};
}

}  // namespace

void writeSarif(const std::string& file, const std::vector<Report>& reports) {
  json run = {{"tool", {{"driver", {{"name", "Ferry"}, {"version", FERRY_VERSION}}}}},
              {"results", json::array()}};
  for (const Report& report : reports) run["results"].push_back(resultJson(report));
  json log = {{"version", "2.1.0"}, {"runs", json::array({run})}};
  writeFile(pathForThisRank(file), log.dump(2, ' ', false, json::error_handler_t::replace) + '\n');
}

}  // namespace ferry::checker
