#include "driver/fortran/repairs/source_rewrites.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "support/text.h"

namespace ferry::driver {
namespace {

using Words = std::vector<std::string>;

// A list item, with a loop in place of each of its last subscripts that has a stride.
struct Section {
  std::string item;
  Words loops;        // the outermost first
  std::string alias;  // what the name in `item` stands for, if anything
};

// The item's size if it does not end in any.
size_t startOfSubscripts(const std::string& item) {
  size_t open = item.size();
  if (!item.ends_with(')')) return open;
  for (int depth = 0; open-- > 0;) {
    depth += (item[open] == ')') - (item[open] == '(');
    if (depth == 0) break;
  }
  return std::min(open, item.size());
}

Section withLoops(const std::string& item) {
  size_t open = startOfSubscripts(item);
  if (open == item.size()) return {.item = item};

  std::string array = item.substr(0, open);
  Section section{.item = array};
  for (size_t dimension = 1;
       std::string subscript : splitOutside(item.substr(open + 1, item.size() - open - 2), ',')) {
    Words triplet = splitOutside(subscript, ':');
    if (triplet.size() == 3 && triplet[2] != "1") {
      auto bound = [&](const std::string& given, std::string_view function) {
        return given.empty() ? fmt::format("{}({}, {}, 8)", function, array, dimension) : given;
      };
      std::string index = fmt::format("ferry_index{}", dimension);
      section.loops.insert(
          section.loops.begin(),
          fmt::format("block\ninteger(8) :: {0}\ndo {0} = {1}, {2}, {3}\n", index,
                      bound(triplet[0], "lbound"), bound(triplet[1], "ubound"), triplet[2]));
      subscript = fmt::format("{0}:{0}", index);
    }
    section.item += (dimension++ == 1 ? '(' : ',') + subscript;
  }
  section.item += ')';
  return section;
}

Section sectionOf(const std::string& item) {
  std::string variable = item.substr(0, startOfSubscripts(item));
  if (variable.find(")%") == std::string::npos) return withLoops(item);
  Section section = withLoops("ferry_item" + item.substr(variable.size()));
  section.alias = variable;
  return section;
}

std::optional<std::string> updateByElements(std::string_view clauses) {
  std::string others;
  std::vector<std::pair<std::string, Section>> motions;  // "to(present:" and what follows it
  while (!clauses.empty()) {
    std::string clause = takeClause(clauses);
    if (!clause.starts_with("to(") && !clause.starts_with("from(")) {
      others += ' ' + clause;
      continue;
    }
    size_t list = clause.find('(') + 1;
    Words parts = splitOutside(clause.substr(list, clause.size() - list - 1), ':');
    std::string head = clause.substr(0, list) + (parts.size() > 1 ? parts.front() + ':' : "");
    for (const std::string& item : splitOutside(parts.back(), ','))
      motions.emplace_back(head, sectionOf(item));
  }
  auto is_plain = [](const Section& one) { return one.loops.empty() && one.alias.empty(); };
  if (std::ranges::all_of(motions | std::views::values, is_plain)) return std::nullopt;

  std::string code;
  for (const auto& [head, section] : motions) {
    if (!section.alias.empty()) code += fmt::format("associate(ferry_item => {})\n", section.alias);
    for (const std::string& loop : section.loops) code += loop;
    code += fmt::format("!$omp target update {}{}){}\n", head, section.item, others);
    for (size_t count = section.loops.size(); count > 0; count--) code += "end do\nend block\n";
    if (!section.alias.empty()) code += "end associate\n";
  }
  return code;
}

bool startsWithKeyword(std::string_view name) {
  constexpr std::array kKeywords = {"always", "attach", "close",   "delete", "from",    "ompx_hold",
                                    "ref_",   "self",   "present", "alloc",  "release", "storage"};
  return std::ranges::any_of(kKeywords, [&](const char* word) { return name.starts_with(word); });
}

std::optional<std::string> withMapTypes(std::string directive) {
  constexpr std::string_view kMap = "map(";
  const char* type = directive.starts_with("targetenterdata")  ? "to:"
                     : directive.starts_with("targetexitdata") ? "from:"
                                                               : "tofrom:";
  size_t length = directive.size();
  for (size_t at = 0; (at = directive.find(kMap, at)) != std::string::npos; at += kMap.size()) {
    std::string_view rest = std::string_view(directive).substr(at);
    std::string list = takeClause(rest).substr(kMap.size());
    if (startsWithKeyword(list) && splitOutside(list, ':').size() == 1 &&
        !directive.substr(0, at).ends_with("default"))
      directive.insert(at + kMap.size(), type);
  }
  if (directive.size() == length) return std::nullopt;
  return "!$omp " + directive;
}

// Takes the `depend` clauses out of a data directive, and its `nowait` with them.
std::string takeDependences(std::string& directive, const SourceLocation& where, bool quiet) {
  for (std::string_view name : {"targetenterdata", "targetexitdata", "targetupdate"}) {
    if (!directive.starts_with(name)) continue;
    std::string dependences, others(name);
    bool deferred = false;
    for (std::string_view rest = std::string_view(directive).substr(name.size()); !rest.empty();) {
      std::string clause = takeClause(rest);
      deferred |= clause == "nowait";
      if (clause != "nowait") (clause.starts_with("depend(") ? dependences : others) += clause;
    }
    if (dependences.empty()) return {};
    if (deferred && !quiet)
      printDiagnostic("warning", where,
                      "Flang cannot defer a data directive that has 'depend', so this one always "
                      "waits");
    directive = others;
    return dependences;
  }
  return {};
}

std::optional<std::string> rewriteTarget(const Directive& directive, bool quiet) {
  constexpr std::string_view kUpdate = "targetupdate";
  std::string text = directive.text;
  std::string dependences = takeDependences(text, directive.where, quiet);
  std::optional<std::string> code = text.starts_with(kUpdate)
                                        ? updateByElements(text.substr(kUpdate.size()))
                                        : withMapTypes(text);
  if (dependences.empty()) return code;
  return fmt::format("!$omp task if(.false.) {}\n!$omp end task\n{}", dependences,
                     code.value_or("!$omp " + text));
}

bool requiresOnlyMemory(std::string clauses) {
  for (std::string_view clause :
       {"unified_shared_memory", "unified_address", "self_maps", "dynamic_allocators", ","})
    for (size_t at; (at = clauses.find(clause)) != std::string::npos;)
      clauses.erase(at, clause.size());
  return clauses.empty();
}

std::string lineMarker(const SourceLocation& where) {
  return fmt::format("#line \"{}\" {}\n", where.file, where.line);
}

}  // namespace

std::optional<std::string> rewriteSource(std::string_view text, const SourceScan& scan,
                                         bool quiet) {
  constexpr std::string_view kRequires = "requires";
  std::string result;
  size_t copied = 0;
  bool after_device_construct = false;
  for (const Directive& directive : scan.directives) {
    std::optional<std::string> code;
    if (directive.text.starts_with("target") || directive.text.starts_with("declaremapper"))
      code = rewriteTarget(directive, quiet);
    if (after_device_construct && directive.text.starts_with(kRequires) &&
        requiresOnlyMemory(directive.text.substr(kRequires.size())))
      code = "";
    if (!code && directive.respelt) code = "!$omp " + directive.text;
    after_device_construct |= directive.mentions("target");
    if (!code) continue;
    result += text.substr(copied, directive.begin - copied);
    for (const std::string& line : split(*code, '\n'))
      result += lineMarker(directive.where) + line + '\n';
    result += lineMarker({directive.where.file, directive.last_line + 1});
    copied = directive.end;
  }
  if (copied == 0) return std::nullopt;
  return result + std::string(text.substr(copied));
}

}  // namespace ferry::driver
