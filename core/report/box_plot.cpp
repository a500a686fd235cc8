#include "core/report/box_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/statistics.h"

namespace rigfit {
namespace {

constexpr double kTop = 44;
constexpr double kBottom = 324;
constexpr double kHeight = 400;
constexpr double kAxisWidth = 76;
constexpr double kMinPlotWidth = 360;
constexpr double kMinGroupWidth = 36;
constexpr double kSmallest = 1e-5;

std::string text(double x, double y, const char* anchor, const std::string& words) {
  std::string escaped;
  for (const char letter : words)
    escaped += letter == '<' ? "&lt;" : (letter == '&' ? "&amp;" : std::string(1, letter));
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor, escaped);
}

std::string line(double x1, double y1, double x2, double y2, const char* colour) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}'/>\n", x1, y1, x2, y2, colour);
}

// Whole powers of ten that span the whiskers and the largest values.
struct Axis {
  int lowest = 0;
  int highest = 0;

  explicit Axis(const BoxPlotPanel& panel) {
    double low = HUGE_VAL;
    double high = kSmallest;
    for (const auto& [label, values] : panel.groups) {
      if (values.empty()) continue;
      low = std::min(low, quantile(values, 0.05));
      high = std::max(high, quantile(values, 1));
    }
    lowest = int(std::floor(std::log10(std::clamp(low, kSmallest, high))));
    highest = int(std::floor(std::log10(high))) + 1;
  }

  double y(double value) const {
    return kBottom - (kBottom - kTop) * std::max(0.0, std::log10(value) - lowest) / (highest - lowest);
  }
};

std::string box(const std::vector<double>& values, const Axis& axis, double x, double half_width) {
  const auto y = [&](double fraction) { return axis.y(quantile(values, fraction)); };
  return line(x, y(0.05), x, y(0.95), "#1f4e79") +
         fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='#cfe2f3' stroke='#1f4e79'/>\n",
                     x - half_width, y(0.75), 2 * half_width, y(0.25) - y(0.75)) +
         line(x - half_width, y(0.5), x + half_width, y(0.5), "#1f4e79") +
         fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='#b3402a'/>\n", x, y(1));
}

}  // namespace

std::string box_plot_svg(const std::vector<BoxPlotPanel>& panels, const std::string& group_caption) {
  std::string body;
  double right = 0;
  for (const BoxPlotPanel& panel : panels) {
    const double left = right + kAxisWidth;
    right = left + std::max(kMinPlotWidth, kMinGroupWidth * double(panel.groups.size()));
    const Axis axis(panel);
    body +=
        text(left, kTop - 18, "start", panel.title) + text((left + right) / 2, kBottom + 42, "middle", group_caption);
    for (int power = axis.lowest; power <= axis.highest; ++power) {
      const double value = std::pow(10, power);
      body += line(left, axis.y(value), right, axis.y(value), "#ddd");
      body += text(left - 8, axis.y(value) + 4, "end", fmt::format("{:.{}f}", value, std::max(0, -power)));
    }
    const double step = (right - left) / double(panel.groups.size());
    for (double x = left + step / 2; const auto& [label, values] : panel.groups) {
      body += text(x, kBottom + 20, "middle", label) +
              (values.empty() ? "" : box(values, axis, x, std::min(step / 3, 30.0)));
      x += step;
    }
  }
  body += text(kAxisWidth, kHeight - 10, "start", "Box: quartiles. Whiskers: 5% to 95%. Dot: the largest.");
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {:.0f} {}' font-family='sans-serif' font-size='13'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
      right + 24, kHeight, body);
}

}  // namespace rigfit
