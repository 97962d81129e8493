#include "driver/fortran/repairs/self_maps.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

using fir::Op;
using Words = std::vector<std::string>;

// Splits at each separator outside parentheses, and ends at an unmatched ')'.
Words splitOutsideParentheses(std::string_view text, char separator) {
  Words pieces(1);
  int depth = 0;
  for (char c : text) {
    if (c == '(') depth++;
    if (c == ')' && depth-- == 0) break;
    if (c == separator && depth == 0)
      pieces.emplace_back();
    else
      pieces.back() += c;
  }
  return pieces;
}

// "a%b" for "a(2)%b(1:n)".
std::string withoutSubscripts(std::string_view item) {
  std::string name;
  for (const std::string& part : splitOutsideParentheses(item, '%'))
    name += (name.empty() ? "" : "%") + part.substr(0, part.find('('));
  return name;
}

Words selfMappedItems(std::string_view directive) {
  constexpr std::string_view kClause = "map(";
  Words items;
  for (size_t at = 0; (at = directive.find(kClause, at)) != std::string_view::npos;) {
    at += kClause.size();
    Words halves = splitOutsideParentheses(directive.substr(at), ':');
    Words modifiers = splitOutsideParentheses(halves.front(), ',');
    if (halves.size() < 2 || std::ranges::find(modifiers, "self") == modifiers.end()) continue;
    for (const std::string& item : splitOutsideParentheses(halves[1], ','))
      items.push_back(withoutSubscripts(item));
  }
  return items;
}

// Of an array with a descriptor, the data is what must not be copied.
void mark(Op map) {
  fir::Values members = map.segment(fir::kMapMembers);
  if (members.empty()) fir::addMapFlag(map, "priv");
  for (fir::Value member : members) mark(member.definition());
}

bool isAt(Op op, const SourceLocation& where) {
  SourceLocation place = op.location();
  return place.line == where.line && std::filesystem::path(place.file).filename() ==
                                         std::filesystem::path(where.file).filename();
}

}  // namespace

bool hasSelfMapClause(const SourceScan& scan) {
  return std::ranges::any_of(scan.directives, [](const Directive& directive) {
    return !selfMappedItems(directive.text).empty();
  });
}

void markSelfMaps(const fir::Module& module, const SourceScan& scan) {
  for (const Directive& directive : scan.directives) {
    for (const std::string& item : selfMappedItems(directive.text)) {
      bool found = false;
      for (Op map : module.root().nested("omp.map.info")) {
        if (withoutSubscripts(map.stringAttribute("name")) != item) continue;
        auto is_directive = [&](Op user) { return isAt(user, directive.where); };
        if (std::ranges::none_of(map.result().users(), is_directive)) continue;
        mark(map);
        found = true;
      }
      if (!found)
        failAt(directive.where,
               "cannot give '{}' a self map here; use '!$omp requires self_maps' instead", item);
    }
  }
}

}  // namespace ferry::driver
