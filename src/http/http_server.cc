#include "http/http_server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <thread>

#include "base/cancellation.h"
#include "base/files.h"
#include "base/log.h"
#include "base/percent.h"
#include "base/process.h"
#include "base/text.h"
#include "http/listener.h"

namespace weir::http {
namespace {

using httplib::ContentReader;
using httplib::Response;

constexpr int kUsualPort = 7447;
constexpr uint64_t kLargestJson = 32U << 20U;
constexpr const char* kPolicy =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' "
    "data:; "
    "worker-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'";

void Fail(Response& response, int status, const std::string& message,
          const std::vector<Diagnostic>& problems = {}) {
  response.status = status;
  if (status == 401) response.set_header("WWW-Authenticate", "Bearer");
  response.set_content(Dump({{"message", message}, {"problems", Encode(problems)}}),
                       "application/json");
}

int StatusOf(const Error& error) {
  const std::string code = error.diagnostics().empty() ? kConflict : error.diagnostics()[0].code;
  if (code == kSignedOut) return 401;
  if (code == kForbidden) return 403;
  if (code == kNotFound) return 404;
  if (code == kConflict) return 409;
  if (code == kTooLarge) return 413;
  if (code == kBusy) return 429;
  if (code == kUnhealthy) return 503;
  return error.kind() == Error::Kind::kRefused ? 400 : 422;
}

bool HasBody(const httplib::Request& request) {
  return request.get_header_value<uint64_t>("Content-Length") > 0 ||
         request.has_header("Transfer-Encoding");
}

// False if the body, if there is one, is left unread.
bool ReadBody(const httplib::Request& request, const ContentReader* reader, uint64_t limit,
              const std::function<void(std::string_view)>& take) {
  const auto refuse = [&] {
    throw Error(
        Error::Kind::kRefused,
        {Diagnose(kTooLarge, {}, fmt::format("the request is larger than {} MB", limit >> 20U))});
  };
  if (request.get_header_value<uint64_t>("Content-Length") > limit) refuse();
  if (request.is_multipart_form_data()) throw Error::Refused("send the content itself, not a form");
  if (reader == nullptr || !HasBody(request)) return false;
  uint64_t size = 0;
  const bool is_whole = (*reader)([&](const char* bytes, size_t count) {
    if ((size += count) > limit) refuse();
    take({bytes, count});
    return true;
  });
  if (is_whole) return true;
  if (Listener::CurrentClient().was_turned_away())
    throw Error::Coded(kBusy, "too many slow requests are under way", "let some of them end first");
  throw Error::Refused("the request broke off");
}

void Send(Answer answer, Response& response) {
  response.status = answer.type.empty() ? 204 : 200;
  for (const std::string& cookie : answer.cookies) response.set_header("Set-Cookie", cookie);
  if (!answer.location.empty()) response.set_redirect(answer.location, 303);
  if (!answer.file_name.empty()) {
    response.set_header("Content-Disposition",
                        "attachment; filename*=UTF-8''" + PercentEncode(answer.file_name));
  }
  if (!answer.stream) {
    if (!answer.type.empty()) response.set_content(answer.body, answer.type);
    return;
  }
  response.set_chunked_content_provider(
      answer.type, [stream = std::move(answer.stream)](size_t /*offset*/, httplib::DataSink& sink) {
        try {
          const Cancellation with_client([] { return Listener::CurrentClient().HasLeft(); });
          stream([&](std::string_view bytes) { return sink.write(bytes.data(), bytes.size()); });
          sink.done();
          return true;
        } catch (const std::exception&) {
          return false;  // The client sees that it is not whole.
        }
      });
}

// A save that has arrived is made whether or not its client waits for the answer, so that a page
// may be left at once. All other work ends with its client.
bool OutlastsItsClient(const Route& route) {
  return route.takes_json && IsOneOf(route.writes, "new version seen");
}

}  // namespace

class HttpServer::Implementation {
 public:
  explicit Implementation(const ServerOptions& options)
      : options_(options),
        server_(options),
        port_(Bind(options.port)),
        users_requests_(options.connections, options.connections / 4) {
    server_.set_default_headers({{"Content-Security-Policy", kPolicy},
                                 {"X-Content-Type-Options", "nosniff"},
                                 {"Referrer-Policy", "same-origin"}});
    server_.set_pre_routing_handler([](const httplib::Request& request, Response& response) {
      // The library would read such a body into memory, whatever its size.
      if (request.method == "PRI") {
        response.status = 400;
        return httplib::Server::HandlerResponse::Handled;
      }
      // The library would compress at its slowest setting, and cut any answer to a range.
      const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
      const_cast<httplib::Request&>(request).ranges.clear();
      return httplib::Server::HandlerResponse::Unhandled;
    });
    const auto with_body = [this](const httplib::Request& request, Response& response,
                                  const ContentReader& reader) {
      Handle(request, response, &reader);
    };
    server_.Get(".*", [this](const httplib::Request& request, Response& response) {
      Handle(request, response, nullptr);
    });
    server_.Post(".*", with_body)
        .Put(".*", with_body)
        .Patch(".*", with_body)
        .Delete(".*", with_body);
  }

  int port() const { return port_; }

  void Run(Admission& admission, Operations operations, const std::function<bool()>& should_stop) {
    admission_ = &admission;
    operations_ = std::move(operations);
    operations_["openapi"].serve = [this](const Call& /*call*/) { return description_; };
    for (const Route& route : routes_) {
      if (!operations_.contains(route.operation))
        throw Error::Failed("nothing serves " + route.operation);
    }
    const std::jthread stopper([&](const std::stop_token& ended) {
      while (!ended.stop_requested() && !(should_stop() && server_.is_running()))
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      server_.stop();
    });
    server_.listen_after_bind();
  }

 private:
  int Bind(std::optional<int> wanted) {
    // By default the library would share a port with another server.
    server_.set_tcp_nodelay(true).set_socket_options([this](int socket) {
      const int yes = 1;
      setsockopt(socket_ = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    const int asked = wanted.value_or(kUsualPort);
    int port = asked != 0 && server_.bind_to_port(options_.host, asked) ? asked : -1;
    if (port < 0 && (asked == 0 || (!wanted && options_.kind == "personal")))
      port = server_.bind_to_any_port(options_.host);
    if (port < 0)
      throw Error::Refused(fmt::format("cannot listen on port {} of {}", asked, options_.host),
                           "choose another with --port");
    listen(socket_, SOMAXCONN);  // The library lets only five connections wait.
    return port;
  }

  void Handle(const httplib::Request& request, Response& response, const ContentReader* reader) {
    const Stopwatch stopwatch;
    const std::string method = request.method == "HEAD" ? "get" : Lower(request.method);
    const auto route = std::ranges::find_if(
        routes_, [&](const Route& r) { return r.path == request.path && r.method == method; });
    bool is_read = !HasBody(request);
    Call call{.route = route != routes_.end() ? &*route : nullptr,
              .operation = route != routes_.end() ? &operations_.at(route->operation) : nullptr,
              .query = request.params,
              .header =
                  [&](const char* name) {
                    // Of several, a proxy adds the last.
                    return request.get_header_value(
                        name, std::max<size_t>(request.get_header_value_count(name), 1) - 1);
                  },
              .address = request.remote_addr,
              .read = [&](uint64_t limit,
                          const auto& take) { is_read |= ReadBody(request, reader, limit, take); }};
    Respond(call, request, response);
    // What is left of a body would be taken for the next request.
    if (is_read && response.status < 400) {
      Listener::CurrentClient().KeepAlive();
    } else {
      response.set_header("Connection", "close");
    }
    if (options_.on_answer)
      options_.on_answer(call, request.method, response.status, stopwatch.Milliseconds());
  }

  void Respond(Call& call, const httplib::Request& request, Response& response) {
    const bool is_api = request.path.starts_with("/api/");
    try {
      if (std::optional<Answer> answer = admission_->Admit(call, is_api))
        return Send(std::move(*answer), response);
      if (call.route == nullptr && !is_api && IsOneOf(request.method, "GET HEAD"))
        return SendPage(request, response);
      if (call.route == nullptr) throw Error::NotFound("there is no such route");
      response.set_header("Cache-Control", "no-store");
      Send(Operate(call), response);
    } catch (const Error& error) {
      Fail(response, StatusOf(error), error.what(), error.diagnostics());
    } catch (const Json::exception& error) {
      const std::string_view cause = error.what();
      Fail(response, 400,
           "the request does not fit the API:" + std::string(cause.substr(cause.find(']') + 1)));
    } catch (const std::exception& error) {
      Log("error", "unexpected", {{"path", request.path}, {"message", error.what()}});
      Fail(response, 500, error.what());
    }
  }

  Answer Operate(Call& call) {
    ClientSocket& client = Listener::CurrentClient();
    client.ChargeTo(call.signed_in ? call.signed_in->user.id : call.address);
    const std::shared_ptr<void> place =
        call.signed_in ? users_requests_.Take(call.signed_in->user.id) : nullptr;
    if (call.signed_in && !place)
      throw Error::Coded(kBusy, "too many of your requests are under way", "try again in a moment");
    ReadCall(call);
    std::optional<Cancellation> with_client;
    if (!OutlastsItsClient(*call.route))
      with_client.emplace([&client] { return client.HasLeft(); });
    return call.operation->serve(call);
  }

  static void ReadCall(Call& call) {
    constexpr uint64_t kLargestFromStranger = 1U << 20U;
    const Route& route = *call.route;
    if (route.takes_json) {
      std::string text;
      call.read(route.is_public ? kLargestFromStranger : kLargestJson,
                [&](std::string_view bytes) { text += bytes; });
      call.body = ParseJson(text.empty() ? "{}" : text);
      if (!call.body.is_object()) throw Error::Refused("the request is not a JSON object");
    }
    for (const std::string& name : route.required) {
      if (!call.Find(name))
        throw Error::Refused(fmt::format("the parameter '{}' is missing", name));
    }
  }

  void SendPage(const httplib::Request& request, Response& response) const {
    const bool is_asset = request.path.starts_with("/assets/");
    std::string path = web_folder_ + request.path;
    const bool is_file = !LeavesFolder("." + request.path) &&
                         request.path.find('\0') == std::string::npos &&
                         !StatFile(path).value_or(FileStatus{.is_folder = true}).is_folder;
    if (!is_file && is_asset) throw Error::NotFound("there is no such file");
    if (!is_file) path = web_folder_ + "/index.html";
    static const std::map<std::string, std::string> types = {{"html", "text/html; charset=utf-8"},
                                                             {"js", "text/javascript"},
                                                             {"css", "text/css"},
                                                             {"svg", "image/svg+xml"},
                                                             {"png", "image/png"},
                                                             {"woff2", "font/woff2"},
                                                             {"ttf", "font/ttf"}};
    const auto type = types.find(ExtensionOf(path));
    response.set_content(ReadFile(path),
                         type != types.end() ? type->second : "application/octet-stream");
    response.set_header("Cache-Control", is_asset ? "max-age=31536000, immutable" : "no-cache");
  }

  ServerOptions options_;
  Listener server_;
  int socket_ = -1;
  int port_;
  SlotLimiter users_requests_;
  Json description_ = ApiDescription(options_.kind);
  std::vector<Route> routes_ = ApiRoutes(description_);
  std::string web_folder_ = ProgramFolder() + "/../share/weir/web";
  Admission* admission_ = nullptr;
  Operations operations_;
};

HttpServer::HttpServer(const ServerOptions& options)
    : implementation_(std::make_unique<Implementation>(options)) {}

HttpServer::~HttpServer() = default;

int HttpServer::port() const {
  return implementation_->port();
}

void HttpServer::Run(Admission& admission, Operations operations,
                     const std::function<bool()>& should_stop) {
  implementation_->Run(admission, std::move(operations), should_stop);
}

}  // namespace weir::http
