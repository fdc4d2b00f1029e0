#include "runtime/interp/compile.hpp"

#include <memory>
#include <utility>

#include "runtime/interp/encoder.hpp"
#include "runtime/interp/line_tallies.hpp"
#include "runtime/interp/translator.hpp"

namespace wasmscope::interp {

void compile(Function& function, Context& context) {
  ir::Body body = translate(function);
  Tallies tallies = function.instance->counts_lines ? add_tallies(function, body) : Tallies();
  if (tallies.lines && tallies.lines->blocks > context.unread_counts.size()) {
    context.unread_counts.resize(tallies.lines->blocks);
  }
  const std::uint32_t frame_bytes = body.frame_bytes;
  function.locals_begin = body.locals_begin;
  function.locals_end = body.locals_end;
  function.code = std::make_unique<Code>(encode(std::move(body)));
  function.code->tallies = std::move(tallies);
  // Last, since it is what lets the handlers make the call.
  function.entry = function.code->words.data();
  function.frame_bytes = frame_bytes;
}

}  // namespace wasmscope::interp
