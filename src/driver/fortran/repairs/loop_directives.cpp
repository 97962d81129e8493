#include "driver/fortran/repairs/loop_directives.h"

#include <algorithm>
#include <optional>
#include <span>

namespace ferry::driver {
namespace {

constexpr std::string_view kLoop = "loop", kReduction = "reduction(";

// The directive's text after `teams` or `target teams`; nothing for another directive.
std::optional<std::string_view> afterTeams(std::string_view text) {
  for (std::string_view name : {"teams", "targetteams"})
    if (text.starts_with(name)) return text.substr(name.size());
  return std::nullopt;
}

std::string reductionsOf(std::string_view clauses) {
  std::string found;
  while (!clauses.empty())
    if (std::string clause = takeClause(clauses); clause.starts_with(kReduction)) found += clause;
  return found;
}

bool holdsParallelRegion(const Directive& loop, std::span<const Directive> following) {
  return std::ranges::any_of(following, [&](const Directive& directive) {
    return directive.begin < loop.loop_end && directive.text.starts_with("parallel");
  });
}

// Errs on the safe side, by counting what follows the loop too.
bool mayBindToParallel(std::span<const Directive> following) {
  for (const Directive& directive : following) {
    if (directive.mentions("target") || directive.mentions("teams")) return false;
    if (directive.mentions("bind(parallel)")) return true;
  }
  return false;
}

void replaceFirst(Directive& directive, std::string_view old, std::string_view replacement) {
  size_t at = directive.text.find(old);
  if (at == std::string::npos) return;
  directive.text.replace(at, old.size(), replacement);
  directive.respelt = true;
}

void removeClause(Directive& directive, const std::string& clause) {
  replaceFirst(directive, ',' + clause, "");
  replaceFirst(directive, clause + ',', "");
  replaceFirst(directive, clause, "");
}

void respellTeamsLoop(Directive& directive, std::span<Directive> following, std::string_view name) {
  replaceFirst(directive, kLoop, name);
  removeClause(directive, "bind(teams)");
  auto end = std::ranges::find_if(following, [](auto& next) { return next.mentions("teamsloop"); });
  if (end != following.end() && end->text.starts_with("end")) replaceFirst(*end, kLoop, name);
}

}  // namespace

void respellLoops(std::vector<Directive>& directives) {
  for (auto at = directives.begin(); at != directives.end(); ++at) {
    Directive& directive = *at;
    std::span following(at + 1, directives.end());
    if (afterTeams(directive.text).value_or("").starts_with(kLoop) &&
        holdsParallelRegion(directive, following))
      respellTeamsLoop(directive, following, "distribute");
    std::string name = directive.text.substr(0, directive.text.find('('));
    if (name.find(kLoop) != std::string::npos || name.find("distribute") != std::string::npos)
      for (const char* modifier : {"", "reproducible:", "unconstrained:"})
        removeClause(directive, fmt::format("order({}concurrent)", modifier));
    if ((name.starts_with("parallelloop") && !directive.mentions("bind(thread)")) ||
        name == "endparallelloop") {
      replaceFirst(directive, kLoop, "do");
      removeClause(directive, "bind(parallel)");
    }
  }
}

bool respellTeamsLoops(std::vector<Directive>& directives) {
  std::vector<Directive> before = directives;
  for (auto at = directives.begin(); at != directives.end(); ++at) {
    std::optional<std::string_view> rest = afterTeams(at->text);
    if (!rest) continue;
    std::span following(at + 1, directives.end());
    if (at->mentions(kReduction)) {
      if (rest->starts_with(kLoop))
        respellTeamsLoop(*at, following,
                         mayBindToParallel(following) ? "distribute" : "distributeparalleldo");
    } else if (!rest->starts_with(kLoop) && !rest->starts_with("distribute") &&
               !following.empty() && following[0].text.starts_with(kLoop) &&
               following[0].mentions(kReduction)) {
      at->text += reductionsOf(std::string_view(following[0].text).substr(kLoop.size()));
      at->respelt = true;
    }
  }
  return !std::ranges::equal(directives, before, {}, &Directive::text, &Directive::text);
}

bool leftDescriptorBehind(std::string_view messages) {
  return messages.find("does not dominate this use") != std::string_view::npos;
}

}  // namespace ferry::driver
