// Flang lowers no directive or clause that names an allocator.
//
// The predefined allocators all give ordinary memory, so a variable that asks for one stays where
// it would be anyway. One from `uses_allocators` with traits is made when the region starts.
// An ALLOCATE statement is followed by a move to memory with the alignment that it asks for. In a
// region, that is also all that an allocator stands for.
#include "compiler/flang/markers.h"
#include "compiler/flang/tree/directives/directives.h"
#include "compiler/flang/tree/directives/externals.h"

namespace ferry::flang {
namespace {

bool isPredefined(const parser::Name* allocator) {
  static const std::set<std::string> names = {
      "omp_null_allocator",   "omp_default_mem_alloc", "omp_large_cap_mem_alloc",
      "omp_const_mem_alloc",  "omp_high_bw_mem_alloc", "omp_low_lat_mem_alloc",
      "omp_cgroup_mem_alloc", "omp_pteam_mem_alloc",   "omp_thread_mem_alloc"};
  return allocator && names.contains(allocator->ToString());
}

// Whether a clause asks for more than ordinary memory.
bool isDemanding(Clause& clause) {
  if (auto* allocator = std::get_if<Clause::Allocator>(&clause.u))
    return !isPredefined(nameOf(unwrap(allocator->v)));
  auto* allocate = std::get_if<Clause::Allocate>(&clause.u);
  if (!allocate) return std::holds_alternative<Clause::Align>(clause.u);
  const auto& modifiers = std::get<0>(allocate->v.t);
  const auto* simple = findModifier<parser::OmpAllocatorSimpleModifier>(modifiers);
  const auto* complex = findModifier<parser::OmpAllocatorComplexModifier>(modifiers);
  return findModifier<parser::OmpAlignModifier>(modifiers) ||
         (simple && !isPredefined(nameOf(unwrap(*simple)))) ||
         (complex && !isPredefined(nameOf(unwrap(*complex))));
}

[[noreturn]] void refuse(Specification& directive, Tree& tree) {
  failAt(tree.locate(directive.source),
         "this variable can have only the ordinary memory of a predefined allocator; take the "
         "memory from omp_aligned_alloc, and give it to a pointer with c_f_pointer");
}

void requireOrdinaryMemory(Specification& directive, Tree& tree) {
  if (llvm::any_of(clausesOf(directive), isDemanding)) refuse(directive, tree);
}

struct Allocator {
  parser::Name handle;
  Expr space = make::integer(0);
  std::optional<Expr> traits;
};

// The list has been through disguises.cpp, and so has entries such as `handle`, `handle(traits)`,
// and `traits(array)` or `memspace(space)` for the handle that follows.
std::list<Allocator> madeAllocators(const parser::OmpObjectList& list) {
  std::list<Allocator> made;
  Allocator next;
  for (const parser::OmpObject& item : list.v) {
    parser::Name name = rootOf(item);
    std::optional<Expr> inner;
    Expr whole = expressionOf(item);
    visit(whole, {.expression = [&](Expr& part) {
            if (&part != &whole) inner = copy(part);
          }});
    if (inner && name.ToString() == "memspace")
      next.space = std::move(*inner);
    else if (inner)
      next.traits = std::move(*inner);
    if (inner && (name.ToString() == "memspace" || name.ToString() == "traits")) continue;
    next.handle = name;
    if (!isPredefined(&name)) made.push_back(std::move(next));
    next = Allocator();
  }
  return made;
}

void makeAllocator(Allocator& allocator, Specification& directive, Block& body) {
  CharBlock at = directive.source;
  auto private_item = listOf<parser::OmpObject>(make::item(allocator.handle));
  clausesOf(directive).emplace_back(Clause::Private(std::move(private_item)));

  Externals externals(at);
  parser::Name space = externals.variable(8, std::move(allocator.space));
  parser::Name count =
      externals.variable(4, allocator.traits ? externals.intrinsic("size", copy(*allocator.traits))
                                             : make::integer(0));
  parser::Name create = make::uniqueName("create"), destroy = make::uniqueName("destroy");
  Expr handle = make::variable(allocator.handle);
  if (allocator.traits) {
    body.push_front(make::assignment(
        at, copy(handle),
        make::reference(create, listOf<Expr>(make::variable(space), make::variable(count),
                                             std::move(*allocator.traits)))));
    body.push_back(make::call(at, destroy, listOf<Expr>(std::move(handle))));
  } else {
    body.push_front(make::assignment(at, std::move(handle), make::integer(1)));  // the default one
  }
  Statement block = externals.around(std::move(body));
  make::use(block, "omp_lib", create, "omp_init_allocator");
  make::use(block, "omp_lib", destroy, "omp_destroy_allocator");
  body = listOf<Statement>(std::move(block));
}

void lowerUsesAllocators(Statement& statement, Specification& directive, Tree& tree) {
  std::list<Clause>& clauses = clausesOf(directive);
  auto is_marked = [](Clause& clause) {
    return std::holds_alternative<Clause::UsesAllocators>(clause.u);
  };
  for (auto mark = llvm::find_if(clauses, is_marked); mark != clauses.end();
       mark = llvm::find_if(clauses, is_marked)) {
    auto list = clauses.erase(mark);
    std::list<Allocator> made = madeAllocators(std::get<Clause::Private>(list->u).v);
    clauses.erase(list);
    if (made.empty()) continue;
    Block& body = *blocksOf(statement).front();
    Specification* inner = body.empty() ? nullptr : anyDirectiveOf(body.front());
    if (directive.DirId() != Directive::OMPD_target ||
        (inner && hasLeaf(*inner, Directive::OMPD_teams)))
      failAt(
          tree.locate(directive.source),
          "'uses_allocators' can make an allocator only on a 'target' that is not combined and has "
          "no teams; call omp_init_allocator in the region");
    for (Allocator& allocator : made) makeAllocator(allocator, directive, body);
  }
}

bool isAllocateConstruct(Statement& statement) {
  return constructIn<parser::OmpAllocateDirective>(statement) ||
         constructIn<parser::OpenMPAllocatorsConstruct>(statement);
}

// What a directive asks of some of the variables of an ALLOCATE statement.
struct Request {
  llvm::SmallVector<const parser::OmpObject*> items;
  const Expr* alignment = nullptr;
  const Expr* allocator = nullptr;
};

std::vector<Request> requestsOf(Specification& directive) {
  std::vector<Request> requests(1);
  for (const parser::OmpArgument& argument : directive.Arguments().v)
    if (const auto* place = std::get_if<parser::OmpLocator>(&argument.u);
        place && place->u.index() == 0)
      requests[0].items.push_back(&std::get<parser::OmpObject>(place->u));
  for (Clause& clause : clausesOf(directive)) {
    if (!isDemanding(clause)) continue;
    if (auto* align = std::get_if<Clause::Align>(&clause.u))
      requests[0].alignment = &unwrap(*align);
    if (auto* allocator = std::get_if<Clause::Allocator>(&clause.u))
      requests[0].allocator = &unwrap(*allocator);
    auto* allocate = std::get_if<Clause::Allocate>(&clause.u);
    if (!allocate) continue;
    auto& [modifiers, list] = allocate->v.t;
    auto value_of = [](const auto* modifier) { return modifier ? &unwrap(*modifier) : nullptr; };
    const Expr* allocator = value_of(findModifier<parser::OmpAllocatorSimpleModifier>(modifiers));
    if (!allocator)
      allocator = value_of(findModifier<parser::OmpAllocatorComplexModifier>(modifiers));
    requests.push_back(
        {llvm::to_vector_of<const parser::OmpObject*>(llvm::make_pointer_range(list.v)),
         value_of(findModifier<parser::OmpAlignModifier>(modifiers)),
         allocator && !isPredefined(nameOf(*allocator)) ? allocator : nullptr});
  }
  std::erase_if(requests,
                [](Request& request) { return !request.alignment && !request.allocator; });
  return requests;
}

void lowerAllocate(Statement& statement, bool is_in_region, Tree& tree) {
  Specification& directive = *anyDirectiveOf(statement);
  Block body = std::move(*blocksOf(statement).front());
  for (const Request& request : requestsOf(directive)) {
    if (request.allocator && !is_in_region) refuse(directive, tree);
    if (request.items.empty())
      failAt(tree.locate(directive.source), "name the variables that this directive is for");
    for (const parser::OmpObject* item : request.items) {
      Externals externals(directive.source);
      auto read = [&](const Expr* value) {
        return make::variable(externals.variable(8, value ? copy(*value) : make::integer(0)));
      };
      Statement marker =
          externals.marker(markers::kAlign,
                           listOf<Expr>(externals.intrinsic("allocated", expressionOf(*item)),
                                        read(request.alignment), read(request.allocator)),
                           {});
      body.push_back(externals.around(listOf<Statement>(std::move(marker))));
    }
  }
  statement = make::sequence(directive.source, std::move(body));
}

bool takeDeclarative(parser::OpenMPDeclarativeConstruct& construct, Tree& tree) {
  auto* allocate = std::get_if<parser::OmpAllocateDirective>(&construct.u);
  if (!allocate || !std::get<Block>(allocate->t).empty()) return false;
  requireOrdinaryMemory(std::get<0>(allocate->t), tree);
  return true;
}

}  // namespace

void lowerAllocators(Tree& tree) {
  forEachStatement(tree, [&](Statement& region) {
    Specification* directive = directiveOf(region);
    if (!directive || !hasLeaf(*directive, Directive::OMPD_target)) return;
    visit(region, {.block = [&](Block& block) {
            for (Statement& statement : block)
              if (isAllocateConstruct(statement)) lowerAllocate(statement, true, tree);
          }});
  });
  forEachStatement(tree, [&](Statement& statement) {
    Specification* directive = anyDirectiveOf(statement);
    if (!directive) return;
    if (isAllocateConstruct(statement)) return lowerAllocate(statement, false, tree);
    lowerUsesAllocators(statement, *directive, tree);
    if (findClause<Clause::Allocate>(*directive)) requireOrdinaryMemory(*directive, tree);
    removeClauses<Clause::Allocate>(*directive);
  });
  visit(tree.program, {.declarations = [&](SpecificationPart& part) {
          takeDirectives(part, [&](auto& construct) { return takeDeclarative(construct, tree); });
        }});
}

}  // namespace ferry::flang
