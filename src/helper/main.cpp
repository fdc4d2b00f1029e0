#include <new>

#include "helper/command_line.hpp"
#include "helper/text/terminal.hpp"

namespace wasmscope::helper {

int execute(const PrintCommand& command) {
  print(command.text);
  return 0;
}

}  // namespace wasmscope::helper

int main(int argc, char** argv) {
  using namespace wasmscope::helper;
  try {
    return std::visit([](const auto& command) { return execute(command); },
                      parse_command_line({argv + 1, argv + argc}));
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return exit_status::error;
}
