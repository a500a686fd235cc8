#include "service/page/status_page.h"

#include <httplib.h>

#include <condition_variable>

#include "core/base/text.h"
#include "rigfit/error.h"
#include "service/jobs/messages.h"
#include "service/queue/status.h"

namespace rigfit {
std::string_view status_page_html();  // service/page/, compiled in
std::string_view status_page_script();
}  // namespace rigfit

namespace rigfit::batch {
namespace {

using namespace std::chrono_literals;

constexpr int kThreads = 16;  // each open page holds one
constexpr auto kBetweenUpdates = 2s;
constexpr auto kLastCall = 500ms;  // for a page that is between two requests
constexpr int kForbidden = 403;
constexpr int kMethodNotAllowed = 405;

std::string as_in_url(const std::string& host) {
  return host.find(':') != std::string::npos && !host.starts_with('[') ? "[" + host + "]" : host;
}

std::string without_port(const std::string& host) {
  return host.substr(0, host.find(':', host.starts_with('[') ? host.find(']') : 0));
}

// Any web page can point a name of its own at loopback, so only known names are answered.
httplib::Server::HandlerWithResponse guard(const PageOptions& options) {
  std::set<std::string> hosts{"localhost", "127.0.0.1", "[::1]", lower_case(as_in_url(options.bind))};
  for (const std::string& host : options.hosts) {
    hosts.insert(lower_case(std::ranges::count(host, ':') > 1 ? without_port(as_in_url(host)) : without_port(host)));
  }
  return [hosts](const httplib::Request& request, httplib::Response& response) {
    if (!hosts.contains(lower_case(without_port(request.get_header_value("Host"))))) {
      response.status = kForbidden;
      response.set_content("This host name is not allowed. Add it with rigfit serve --allow-host.\n", "text/plain");
    } else if (request.method != "GET" && request.method != "HEAD") {
      response.status = kMethodNotAllowed;
      response.set_header("Allow", "GET, HEAD");
    } else {
      return httplib::Server::HandlerResponse::Unhandled;
    }
    return httplib::Server::HandlerResponse::Handled;
  };
}

}  // namespace

struct StatusPage::Server {
  void route(const std::string& path, const std::string& type, const std::function<std::string()>& content) {
    http.Get(path, [=](const httplib::Request&, httplib::Response& response) {
      response.set_content(content(), type + "; charset=utf-8");
    });
  }

  Status status() {
    const std::scoped_lock lock(mutex);
    Status now = read_status(queue);
    if (is_ending) now = unserved(now);
    return now;
  }

  // A page that asked by its own timer would miss the end, so it always has this request waiting.
  void await_update() {
    std::unique_lock lock(mutex);
    is_watched = true;
    ending.wait_for(lock, kBetweenUpdates, [&] { return is_ending; });
  }

  void announce_end() {
    std::unique_lock lock(mutex);
    is_ending = true;
    const bool lingers = is_watched;
    lock.unlock();
    ending.notify_all();
    if (lingers) std::this_thread::sleep_for(kLastCall);
  }

  Queue queue;
  std::mutex mutex;
  std::condition_variable ending;
  bool is_ending = false;
  bool is_watched = false;
  httplib::Server http;
  std::thread listener;
};

StatusPage::StatusPage(const std::filesystem::path& queue, const PageOptions& options)
    : server_(new Server{Queue(queue, Queue::Missing::refuse)}) {
  Server* server = server_.get();
  httplib::Server& http = server->http;
  http.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  http.set_keep_alive_max_count(1);  // an idle connection then holds no thread
  // The library's default would let a second server share the port unnoticed.
  http.set_socket_options([](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  http.set_default_headers({{"Content-Security-Policy",
                             "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'"},
                            {"X-Content-Type-Options", "nosniff"},
                            {"Cache-Control", "no-store"}});
  http.set_pre_routing_handler(guard(options));
  server->route("/", "text/html", [] { return std::string(status_page_html()); });
  server->route("/page.js", "text/javascript", [] { return std::string(status_page_script()); });
  server->route("/status.json", "application/json", [server] { return status_json(server->status()); });
  server->route("/next.json", "application/json", [server] {
    server->await_update();
    return status_json(server->status());
  });
  server->route("/metrics", "text/plain; version=0.0.4", [server] { return status_metrics(server->status()); });

  const int port = options.port == 0 ? http.bind_to_any_port(options.bind) : options.port;
  if (port < 0 || (options.port != 0 && !http.bind_to_port(options.bind, port))) {
    throw InputError("cannot listen on port " + std::to_string(options.port) + " of " + options.bind,
                     "Give a free --port, and with --bind an address of this machine");
  }
  server->listener = std::thread([&http] { http.listen_after_bind(); });
  http.wait_until_ready();
  inform("the status page is at http://" + as_in_url(options.bind) + ":" + std::to_string(port) + "/");
}

StatusPage::~StatusPage() {
  server_->announce_end();
  server_->http.stop();
  server_->listener.join();
}

}  // namespace rigfit::batch
