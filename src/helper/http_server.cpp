#include "helper/http_server.hpp"

#define CPPHTTPLIB_LISTEN_BACKLOG 128
#include <httplib.h>

#include <future>
#include <list>

#include "profiler/error.hpp"

namespace wasmscope::helper {
namespace {

/// Chrome connects, and then says nothing while it asks the user whether a public page may reach this machine.
constexpr time_t patience_seconds = 30 * 60;

/// httplib's pool would queue a request behind silent connections.
class ThreadPerConnection : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    tasks_.remove_if([](const std::future<void>& task) {
      return task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    try {
      tasks_.push_back(std::async(std::launch::async, std::move(serve)));
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }
  void shutdown() override { tasks_.clear(); }

 private:
  std::list<std::future<void>> tasks_;
};

/// A small body fits in the socket's buffer whether or not the client reads it. One that hangs up with bytes unread
/// resets the connection, where one that has read them all closes it in order.
bool client_took_everything(socket_t socket) {
  ::shutdown(socket, SHUT_WR);
  // A client may also keep its end open. The system then finishes the delivery without us.
  constexpr time_t close_seconds = 2;
  httplib::detail::select_read(socket, close_seconds, 0);
  int error = 0;
  socklen_t size = sizeof error;
  return getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) == 0 && error == 0;
}

/// Of the response that this thread is sending.
thread_local std::function<void()> on_delivered;

}  // namespace

class HttpServer::Engine : public httplib::Server {
 public:
  explicit Engine(std::size_t body_limit) : body_limit_(body_limit) {
    new_task_queue = [] { return new ThreadPerConnection; };
    set_socket_options([](socket_t) {});  // the default lets other processes share the port
    set_payload_max_length(body_limit);
    set_read_timeout(patience_seconds);
    set_write_timeout(patience_seconds);
    port_ = bind_to_any_port("127.0.0.1");
    if (port_ < 0) throw wasmscope::Error("cannot listen on 127.0.0.1: ", std::strerror(errno));
  }

  ~Engine() override {
    stop();
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
      for (const socket_t socket : open_sockets_) ::shutdown(socket, SHUT_RDWR);
    }
    if (listener_.joinable()) listener_.join();
  }

  int port() const { return port_; }

  void start(HttpServer::Handler handler) {
    handler_ = std::move(handler);
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (request.method == "POST") return HandlerResponse::Unhandled;
      respond(request, response, nullptr);
      return HandlerResponse::Handled;
    });
    Post(".*", [this](const httplib::Request& request, httplib::Response& response,
                      const httplib::ContentReader& read) { respond(request, response, &read); });
    listener_ = std::thread([this] { listen_after_bind(); });
    wait_until_ready();
  }

 private:
  /// One request for each connection, so that its end tells whether the response arrived.
  bool process_and_close_socket(socket_t socket) override {
    if (track(socket)) {
      httplib::detail::SocketStream stream(socket, patience_seconds, 0, patience_seconds, 0);
      bool closed = false;
      on_delivered = nullptr;
      const bool written = process_request(stream, "", 0, "", 0, true, closed, nullptr);
      if (written && on_delivered && client_took_everything(socket)) on_delivered();
    }
    const std::scoped_lock lock(mutex_);
    open_sockets_.erase(socket);
    return httplib::detail::close_socket(socket) == 0;
  }

  bool track(socket_t socket) {
    const std::scoped_lock lock(mutex_);
    open_sockets_.insert(socket);
    return !closing_;
  }

  void respond(const httplib::Request& request, httplib::Response& response, const httplib::ContentReader* read) const {
    HttpRequest ours{.method = request.method, .path = request.path, .host = request.get_header_value("Host")};
    if (request.has_header("Origin")) ours.origin = request.get_header_value("Origin");
    bool too_large = false;
    if (read) {
      ours.read_body = [&]() -> std::optional<std::string> {
        too_large = request.get_header_value_u64("Content-Length") > body_limit_;
        std::string body;
        const auto append = [&](const char* data, std::size_t size) {
          body.append(data, size);
          return true;
        };
        if (too_large || request.is_multipart_form_data() || !(*read)(append)) return std::nullopt;
        return body;
      };
    }

    const HttpResponse answer = handler_(ours);
    if (too_large) {
      response.status = httplib::PayloadTooLarge_413;
      response.set_content(concat("The upload is larger than ", body_limit_ >> 20, " MiB.\n"), "text/plain");
      return;
    }
    // httplib chooses between 200 and 206 itself.
    if (answer.status != httplib::OK_200) response.status = answer.status;
    for (const auto& [name, value] : answer.headers) response.set_header(name, value);
    if (!answer.body) return;
    if (answer.status != httplib::OK_200 || answer.body->empty()) {
      response.set_content(*answer.body, answer.content_type);
      return;
    }
    response.set_content_provider(answer.body->size(), answer.content_type,
                                  [body = answer.body](std::size_t offset, std::size_t size, httplib::DataSink& sink) {
                                    return sink.write(body->data() + offset, size);
                                  });
    const bool is_whole = request.ranges.empty() || request.ranges == httplib::Ranges{{0, -1}};
    if (request.method == "GET" && is_whole) on_delivered = answer.on_delivered;
  }

  std::size_t body_limit_;
  int port_ = -1;
  HttpServer::Handler handler_;
  std::thread listener_;
  std::mutex mutex_;
  std::set<socket_t> open_sockets_;
  bool closing_ = false;
};

HttpServer::HttpServer(std::size_t body_limit) : engine_(std::make_unique<Engine>(body_limit)) {}
HttpServer::~HttpServer() = default;
int HttpServer::port() const { return engine_->port(); }
void HttpServer::start(Handler handler) { engine_->start(std::move(handler)); }

}  // namespace wasmscope::helper
