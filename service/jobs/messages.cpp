#include "service/jobs/messages.h"

#include <fmt/chrono.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>

namespace rigfit::batch {
namespace {

constexpr std::size_t kMaxCauseBytes = 400;

// Serials, rows, sizes and uuids are; "h5" and "exo1" are not.
bool is_figure(std::string_view word) {
  const auto digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  return !word.empty() && (digit(word.front()) || std::ranges::count_if(word, digit) > 1);
}

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return (letter < ' ' && letter != '\n') || letter == 127; }, '?');
  return text;
}

void inform(const std::string& text) { spdlog::default_logger_raw()->log(spdlog::level::info, printable(text)); }

void warn(const std::string& text) { spdlog::default_logger_raw()->log(spdlog::level::warn, printable(text)); }

void start_progress_log(bool on_terminal) {
  spdlog::set_pattern(on_terminal ? "\033[K%^%l%$: %v" : "%Y-%m-%d %H:%M:%S %l: %v");
}

std::string cause_of(std::string error, const std::string& input) {
  constexpr std::string_view kPlaceholder = "<input>";
  for (std::size_t at = 0; (at = error.find(input, at)) != std::string::npos; at += kPlaceholder.size()) {
    error.replace(at, input.size(), kPlaceholder);
  }
  // An error's last sentence is its remedy, whose figures are meant as they stand.
  const std::size_t remedy = std::min(error.rfind(". "), error.size());
  std::string cause;
  for (std::string_view rest(error.data(), remedy); !rest.empty() && cause.size() < kMaxCauseBytes;) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" /.,()\"\n"));
    cause += is_figure(word) ? "#" : word;
    cause += rest.substr(word.size(), 1);
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  }
  return cause + error.substr(remedy, kMaxCauseBytes);
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

double wall_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string time_text(double seconds) { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time_t(seconds))); }

}  // namespace rigfit::batch
