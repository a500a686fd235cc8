#include "core/io/baked_robot.h"

#include <cstring>
#include <stdexcept>

#include "core/base/module.h"
#include "core/io/files.h"

namespace rigfit {
namespace {

constexpr std::size_t kMaxBakedBytes = 256 << 20;

struct Writer {
  void bytes(const void* data, std::size_t size) { content.append(static_cast<const char*>(data), size); }
  void count(const auto& list) {
    const std::size_t size = list.size();
    bytes(&size, sizeof size);
  }
  std::string content;
};

struct Reader {
  void bytes(void* data, std::size_t size) {
    expect(size);
    if (size > 0) std::memcpy(data, content.data(), size);
    content.remove_prefix(size);
  }
  void count(auto& list) {
    std::size_t size = 0;
    bytes(&size, sizeof size);
    expect(size);
    list.resize(size);
  }
  void expect(std::size_t size) const {
    if (size > content.size()) throw std::runtime_error("the built-in robot model is damaged; build rigfit again");
  }
  std::string_view content;
};

// The one description of the layout, for both directions.
void transfer(auto& archive, auto& robot) {
  const auto values = [&](auto&... value) { (archive.bytes(&value, sizeof value), ...); };
  const auto list = [&](auto& items) {
    archive.count(items);
    archive.bytes(items.data(), items.size() * sizeof *items.data());
  };
  archive.count(robot.tree.variables);
  for (auto& variable : robot.tree.variables) {
    list(variable.name);
    values(variable.type, variable.lower, variable.upper);
  }
  archive.count(robot.tree.links);
  for (auto& link : robot.tree.links) {
    list(link.name);
    values(link.parent, link.parent_from_joint, link.joint, link.axis, link.variable, link.multiplier, link.offset);
  }
  archive.count(robot.surfaces);
  for (auto& surface : robot.surfaces) {
    list(surface.mesh.vertices);
    list(surface.mesh.triangles);
    list(surface.drawn.vertices);
    list(surface.drawn.triangles);
    list(surface.surfels);
    values(surface.area, surface.bounds);
  }
}

}  // namespace

void write_baked_robot(const std::filesystem::path& file, const RobotModel& robot) {
  Writer writer;
  transfer(writer, robot);
  write_file_atomically(file, writer.content);
}

RobotModel read_baked_robot(const std::filesystem::path& file) {
  const std::string content = read_file(file, kMaxBakedBytes);
  Reader reader{content};
  RobotModel robot;
  transfer(reader, robot);
  return robot;
}

std::shared_ptr<const RobotModel> droid_robot() {
  static const auto robot = std::make_shared<const RobotModel>(read_baked_robot(shared_file("droid.robot")));
  return robot;
}

}  // namespace rigfit
