#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace wasmscope::helper {

struct HttpRequest {
  std::string method;
  std::string path;
  std::string host;
  std::optional<std::string> origin;
  /// Set for a POST. Gives nothing if the body broke off or is over the server's limit, which the server answers
  /// itself.
  std::function<std::optional<std::string>()> read_body;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::shared_ptr<const std::string> body;
  std::vector<std::pair<std::string, std::string>> headers;
  /// Called once a client has taken the whole body: not for a HEAD, a range or a broken download.
  std::function<void()> on_delivered;
};

/// An HTTP server on an ephemeral port of 127.0.0.1. Each connection has its own thread, so none can hold up another.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  /// Throws Error if it cannot listen. Requests wait until start().
  explicit HttpServer(std::size_t body_limit);
  /// Cuts the connections that are still open.
  ~HttpServer();

  int port() const;
  void start(Handler handler);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace wasmscope::helper
