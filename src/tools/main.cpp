#include <CLI/CLI.hpp>
#include <filesystem>

#include "support/error.h"
#include "support/text.h"
#include "tools/commands.h"

namespace ferry::tools {
namespace {

void rejectUnknownSubcommand(CLI::App& app, std::string_view word) {
  if (word.starts_with('-')) return;
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (std::ranges::find(names, word) == names.end())
    fail("unknown command '{}'; did you mean 'ferry {}'?", word, nearest(word, names));
}

void addProfileOptions(CLI::App& command, ProfileOptions& options) {
  command.add_option("--json", options.json, "Write the summary and findings as JSON")
      ->type_name("FILE");
  command.add_option("--trace", options.trace, "Write a Chrome trace, which Perfetto opens")
      ->type_name("FILE");
  command.add_option("--html", options.html, "Write one self-contained page")->type_name("FILE");
  CLI::Option* save = command.add_option("--save", options.save, "Keep the recording in a folder")
                          ->type_name("DIR");
  CLI::Option* program =
      command.add_option("COMMAND", options.command, "The program and its arguments, after --");
  command.add_option("--load", options.load, "Report on a kept recording, and run nothing")
      ->type_name("DIR")
      ->excludes(save, program);
  command.positionals_at_end();
}

int run(int argc, char** argv) {
  CLI::App app("Inspects and profiles OpenMP offload programs built with Ferry.", "ferry");
  app.set_version_flag("--version", "Ferry " FERRY_VERSION);
  app.require_subcommand(1);

  bool devices_as_json = false;
  CLI::App* devices = app.add_subcommand("devices", "List the devices, their modes and limits");
  devices->add_flag("--json", devices_as_json, "Print JSON");

  KernelsOptions kernels_options;
  CLI::App* kernels = app.add_subcommand("kernels", "List the kernels of a program or library");
  kernels->add_flag("--json", kernels_options.json, "Print JSON");
  kernels->add_option("--extract", kernels_options.extract_to, "Write the images into a folder")
      ->type_name("DIR");
  kernels->add_option("FILE", kernels_options.file, "An executable or shared library")->required();

  ProfileOptions profile_options;
  addProfileOptions(*app.add_subcommand("profile", "Show where a program's time and bytes go"),
                    profile_options);

  CLI::App* doctor = app.add_subcommand("doctor", "Check the toolchain and the drivers");

  if (argc > 1) rejectUnknownSubcommand(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    fail("{}; see 'ferry --help'", error.what());
  }
  if (devices->parsed()) return listDevices(devices_as_json);
  if (doctor->parsed()) return runDoctor();
  if (kernels->parsed()) return listKernels(kernels_options);
  return runProfile(profile_options);
}

}  // namespace
}  // namespace ferry::tools

int main(int argc, char** argv) {
  try {
    return ferry::tools::run(argc, argv);
  } catch (const ferry::Error& error) {
    ferry::printError(error);
  } catch (const std::filesystem::filesystem_error& error) {
    ferry::printDiagnostic("error", {},
                           fmt::format("'{}': {}", error.path1().string(), error.code().message()));
  }
  return 1;
}
