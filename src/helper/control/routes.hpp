#pragma once

#include "helper/control/hub.hpp"
#include "helper/private_server.hpp"

namespace wasmscope::helper {

/// Live control over HTTP, under `control/`: see docs/live-control.md. The hub must outlive the server.
PrivateServer::Routes control_routes(ControlHub& hub);

}  // namespace wasmscope::helper
