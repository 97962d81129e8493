#include "runtime/checker/report/explain_race.h"

#include <array>

#include "runtime/checker/report/explain.h"

namespace ferry::checker {
namespace {

using abi::check::Update;
using Between = Race::Between;

std::string_view rivalOf(const Race& race) {
  switch (race.between) {
    case Between::Teams: return "another team";
    case Between::Threads: return "another thread";
    case Between::Iterations: return "another iteration";
    case Between::Tasks: return "another task";
    case Between::TaskAndCreator: return "a task or its creator";
  }
  return {};
}

// As in `x += y`: both accesses belong to one such statement.
bool isUpdate(const Race& race) {
  const Site& site = *race.access.site;
  return site.update() != Update::None && site.update() == race.other.update();
}

// A pointer and a member of a structure cannot be in a reduction.
bool canReduce(const Site& site) {
  return !(site.flags & (Site::kPointer | Site::kBulk)) &&
         std::string_view(site.variable).find('.') == std::string_view::npos;
}

std::string fixForUpdate(const Site& site, const Naming& naming) {
  constexpr std::array kOperators = {"", "+", "*", "&", "|", "^", "max", "min"};
  const char* symbol = kOperators[static_cast<size_t>(site.update())];
  if (site.flags & Site::kPointer)
    return "use `atomic capture`, or work out each thread's pointer from its number";
  std::string_view atomic = site.update() >= Update::Max ? "`atomic compare`" : "`atomic`";
  if (!canReduce(site)) return fmt::format("use {}", atomic);
  if (naming.list_item.empty())
    return fmt::format("list the variable in a `reduction` clause with `{}`, or use {}", symbol,
                       atomic);
  return fmt::format("add `reduction({}: {})`, or use {}", symbol, naming.list_item, atomic);
}

std::string makePrivate(const Naming& naming) {
  return naming.list_item.empty()
             ? "list the variable in a `private` clause if it is a temporary"
             : fmt::format("add `private({})` if it is a temporary", naming.list_item);
}

std::string fixForTasks(const Race& race, const Naming& naming) {
  if (race.between == Between::TaskAndCreator)
    return "wait for the task before the access: with `taskwait`, or with `taskgroup` if a task "
           "made it";
  return fmt::format("order the tasks with {}, or with `taskwait`{}",
                     naming.is_whole && !naming.list_item.empty()
                         ? fmt::format("`depend(inout: {})`", naming.list_item)
                         : "`depend`",
                     isUpdate(race) ? "; or use `atomic`" : "");
}

std::string fixWithBarrier(const Race& race, const Naming& naming) {
  if (race.access.site->line == race.other.line)
    return "read into a local variable, then add a `barrier`, then write";
  return "add a `barrier` between the two accesses, or drop the `nowait` between them" +
         (naming.is_whole ? "; or " + makePrivate(naming) : "");
}

std::string fixFor(const Race& race, const Naming& naming) {
  const Site& site = *race.access.site;
  if (race.locked && race.other_locked && race.across_teams)
    return (isUpdate(race) ? fixForUpdate(site, naming) : "use `atomic`, or a single team") +
           ": a `critical` or a lock holds only within one team";
  if ((race.locked || race.other_locked) && !race.across_teams)
    return "make both accesses under the same lock, or in `critical` sections of the same name";
  if ((site.flags ^ race.other.flags) & Site::kAtomic)
    return race.in_one_loop || race.across_teams
               ? "make both accesses `atomic`"
               : "make both accesses `atomic`, or add a `barrier` between them";
  if (race.between == Between::Tasks || race.between == Between::TaskAndCreator)
    return fixForTasks(race, naming);
  if (isUpdate(race) && site.line == race.other.line) return fixForUpdate(site, naming);
  bool both_write = site.writes() && race.other_wrote;
  if (!race.across_teams && !race.in_one_loop && !(both_write && site.line == race.other.line))
    return fixWithBarrier(race, naming);
  if (naming.is_whole)
    return makePrivate(naming) +
           (canReduce(site) ? ", a `reduction` if it is a total or an extreme" : "") +
           ", or use `atomic`";
  if (both_write) return "give each iteration or thread elements of its own, or use `atomic`";
  return "write to another array than the one that is read, or move one access to a loop or a "
         "kernel that comes later";
}

}  // namespace

Report explainRace(const Race& race) {
  const Site& site = *race.access.site;
  Naming naming = race.on_copied_scalar
                      ? Naming{site.variable, site.variable, std::nullopt, site.variable, true}
                      : nameAccess(race.access);
  Report report = reportAt(kDataRace, site);
  report.variable = naming.variable;
  report.message = fmt::format(
      "this {}{} is not ordered with a {} by {}{}", site.writes() ? "write" : "read",
      naming.variable.empty() ? "" : " of " + naming.part, race.other_wrote ? "write" : "read",
      rivalOf(race),
      race.locked && race.other_locked && !race.across_teams ? ", under a different lock" : "");
  report.notes.push_back({locationOf(race.other), "the other access is here"});
  if (naming.origin) report.notes.push_back(*naming.origin);
  report.fix = fixFor(race, naming);
  return report;
}

}  // namespace ferry::checker
