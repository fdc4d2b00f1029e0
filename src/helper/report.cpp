#include "formats/summary.hpp"
#include "helper/commands.hpp"
#include "helper/hottest_table.hpp"
#include "helper/profile_files.hpp"
#include "helper/terminal.hpp"

namespace wasmscope::helper {

int execute(const ReportCommand& command) {
  const Profile profile = load_profile(command.profile);
  prepare_outputs(command.outputs);
  const bool all_saved = save_outputs(profile, command.outputs).size() == command.outputs.size();
  if (command.json) {
    print(formats::write_summary(profile));
  } else if (command.outputs.empty()) {
    print(hottest_table(profile) + warning_lines(profile));
  }
  return all_saved ? 0 : exit_status::error;
}

}  // namespace wasmscope::helper
