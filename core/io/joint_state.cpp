#include "core/io/joint_state.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rigfit::markers {
namespace {

struct KnownUnit {
  JointType type;
  double size;
  std::vector<std::string> spellings;  // ours first
};

}  // namespace

Unit read_unit(const JsonInput& name, std::optional<JointType> type) {
  static const std::vector<KnownUnit> kUnits{{JointType::linear, kMillimetre, {"mm", "millimetre", "millimeter"}},
                                             {JointType::linear, 10 * kMillimetre, {"cm", "centimetre", "centimeter"}},
                                             {JointType::linear, 1, {"m", "metre", "meter"}},
                                             {JointType::revolute, radians(1), {"deg", "degree"}},
                                             {JointType::revolute, 1, {"rad", "radian"}}};
  std::vector<std::string> choices;
  for (const KnownUnit& unit : kUnits) {
    if (type && unit.type != type) continue;
    for (const std::string& spelling : unit.spellings) {
      if (same_key(spelling, name.text()) || same_key(spelling + "s", name.text()))
        return {unit.spellings[0], unit.size};
      choices.push_back(spelling);
    }
  }
  name.fail(fmt::format("is \"{}\"", name.text()), fmt::format("Give one of {}", fmt::join(choices, ", ")));
}

JointState read_joint_state(const JsonInput& joint, std::optional<JointType> type) {
  const JsonInput confidence = joint["confidence"];
  const auto known = std::ranges::find(kConfidenceNames, confidence.text());
  if (known == kConfidenceNames.end())
    confidence.fail("is not known", fmt::format("Give one of {}", fmt::join(kConfidenceNames, ", ")));
  JointState state{.sigma = NAN, .confidence = Confidence(known - kConfidenceNames.begin()), .name = joint.key()};
  if (const auto reason = joint.find("reason")) state.reason = reason->text();
  if (!joint.find("value")) return state;
  state.unit = read_unit(joint["unit"], type);
  state.value = joint["value"].number() * state.unit.size;
  if (const auto sigma = joint.find("sigma")) state.sigma = sigma->number() * state.unit.size;
  return state;
}

}  // namespace rigfit::markers
