// The page is fixed text around one block of JSON, which page.js turns into elements. No text of
// the user's is ever parsed as markup.
#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "tools/profile/reports.h"

namespace ferry::tools {
namespace {

constexpr char kBody[] = {
#embed "page/page.html"
    , 0};
constexpr char kStyle[] = {
#embed "page/page.css"
    , 0};
constexpr char kScript[] = {
#embed "page/page.js"
    , 0};

constexpr uint32_t kLinesBefore = 1, kLinesAfter = 2;
constexpr size_t kLongestLine = 300;

// Empty where the source is not at hand.
Json sourceAround(const Finding& finding) {
  Json lines = Json::array();
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(finding.file, ignored)) return lines;
  std::ifstream source(finding.file);
  std::string text;
  for (uint32_t line = 1; line <= finding.line + kLinesAfter && getline(source, text); line++) {
    if (text.ends_with('\r')) text.pop_back();
    if (line + kLinesBefore >= finding.line)
      lines.push_back({{"line", line}, {"text", text.substr(0, kLongestLine)}});
  }
  return lines;
}

Json describe(const Timeline& timeline) {
  Json lanes = Json::array();
  for (const auto& [key, lane] : timeline.lanes()) {
    std::vector<int64_t> bars;
    for (const Timeline::Bar& bar : lane.bars)
      bars.insert(bars.end(),
                  {bar.start, bar.end - bar.start, bar.label, static_cast<int64_t>(bar.count)});
    lanes.push_back({{"process", lane.process}, {"name", lane.name}, {"bars", bars}});
  }
  Json labels = Json::array();
  for (const Timeline::Label& label : timeline.labels())
    labels.push_back({{"text", label.text}, {"activity", label.activity}});
  return {{"lanes", lanes}, {"labels", labels}};
}

// '<' can only be inside a JSON string, where its escape means the same and ends no element.
std::string insideScript(const Json& data) {
  std::string text;
  for (char letter : jsonText(data, -1)) {
    if (letter == '<')
      text += "\\u003c";
    else
      text += letter;
  }
  return text;
}

}  // namespace

std::string htmlReport(const Report& report, const Timeline& timeline) {
  Json data = jsonReport(report);
  for (size_t i = 0; i < report.findings.size(); i++)
    data["findings"][i]["source"] = sourceAround(report.findings[i]);
  data["timeline"] = describe(timeline);
  return fmt::format(
      "{}<style>\n{}</style>\n<script id=\"profile\" type=\"application/json\">{}</script>\n"
      "<script>\n{}</script>\n",
      kBody, kStyle, insideScript(data), kScript);
}

}  // namespace ferry::tools
