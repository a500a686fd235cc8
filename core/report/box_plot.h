#pragma once

#include <string>
#include <vector>

namespace rigfit {

struct BoxPlotPanel {
  std::string title;
  std::vector<std::pair<std::string, std::vector<double>>> groups;  // a label and its values
};

// Panels side by side, each on a logarithmic axis: quartiles as a box, whiskers from 5% to 95%, and the largest value.
std::string box_plot_svg(const std::vector<BoxPlotPanel>& panels, const std::string& group_caption);

}  // namespace rigfit
