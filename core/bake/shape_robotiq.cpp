// A step of the build: writes the Robotiq 2F-85's links as OBJ files, from its dimensions in millimetres.
// In each link's frame the fingers open along x, the joints' axes lie along y, and z points away from the flange.
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "core/bake/extrusion.h"

namespace rigfit {
namespace {

using Eigen::Vector2d;

constexpr double kBarRadius = 6;  // of the linkage's bars, which are twice as thick
constexpr int kBarSides = 16;

Pose turned(double angle, const Vector3& axis) { return Pose(Eigen::AngleAxisd(angle, axis)); }

// Adds a profile in (x, z). Its levels run along -y.
void add_across(Mesh& link, const Profile& profile, const std::vector<Level>& levels) {
  link.add(extruded(profile, levels), turned(radians(90), Vector3::UnitX()));
}

// Adds a profile in (y, s), where s runs from `start` in the direction `way`, both in (x, z).
void add_along(Mesh& link, const Profile& profile, const Vector2d& start, const Vector2d& way, double thickness) {
  link.add(extruded(profile, {{-thickness / 2}, {thickness / 2}}),
           Eigen::Translation3d(start.x(), 0, start.y()) * turned(std::atan2(way.x(), way.y()), Vector3::UnitY()) *
               turned(radians(90), Vector3::UnitZ()) * turned(radians(90), Vector3::UnitX()));
}

void add_pin(Mesh& link, const Vector2d& centre, double half_length) {
  add_across(link, circle_profile(centre, 2.4, 6), {{-half_length}, {half_length}});
}

// The half round that ends a bar at `centre`, on the side `outwards`.
void add_end(Mesh& link, const Vector2d& centre, const Vector2d& outwards, double from, double to) {
  Profile half;
  for (int side = 0; side <= kBarSides / 2; ++side) {
    const Eigen::Rotation2Dd turn(radians(360) * side / kBarSides - radians(90));
    half.emplace_back(centre + turn * outwards.normalized() * kBarRadius);
  }
  add_across(link, half, {{from}, {to}});
}

// Both bars hold the fingertip in a fork.
void add_fork_ends(Mesh& link, const Vector2d& pivot, const Vector2d& way) {
  add_end(link, pivot, way, 7.5, 12);
  add_end(link, pivot, way, -12, -7.5);
  add_pin(link, pivot, 13.5);
}

Mesh palm() {
  Mesh link = extruded(circle_profile({0, 0}, 37.4, 32), {{0}, {41.5}, {45.3, 1.9}, {47, 6}});
  const Profile cheek = symmetric_profile({{37.2, 42}, {37.2, 49.5}, {43.7, 67.8, 12}, {20.9, 99.2, 12}});
  add_across(link, cheek, {{4.75}, {8.6, 1.3}, {11, 4.8}});
  add_across(link, cheek, {{-11, 4.8}, {-8.6, 1.3}, {-4.75}});
  add_across(link, symmetric_profile({{37.2, 42}, {37.2, 60}, {28.6, 60}, {28.6, 88.6}, {20.9, 99.2, 12}}),
             {{-4.75}, {4.75}});
  add_across(link, symmetric_profile({{15.5, 96}, {15.5, 100.8}, {7, 100.8}, {0, 99.2}}), {{-10}, {10}});
  add_along(link, symmetric_profile({{16.5, 47}, {12.5, 48.6}, {10.9, 52.5}}), {0, 0}, {0, 1}, 52);
  return link;
}

// The driven knuckle and the outer bar, which move as one in a parallel grip.
Mesh outer_finger() {
  const Vector2d elbow(31.5, -4.1);
  const Vector2d pivot(37.6, 43);
  const double length = (pivot - elbow).norm();
  Mesh link;
  add_across(link, circle_profile({0, 0}, 7.5, 12), {{-5.5}, {5.5}});
  add_across(link, profile_through({{5, -5.3}, {28, -8.1}, {29, 12.6}, {21.2, 12.9, 5.5}, {17, 2.4, 5}, {5, 3.9}}),
             {{-4.5}, {4.5}});
  add_pin(link, {24.8, 6.9}, 12);
  add_pin(link, elbow, 13.5);
  add_end(link, elbow, elbow - pivot, -12, 12);
  add_along(link, symmetric_profile({{12, 0}, {12, length}, {7.5, length}, {7.5, 28.5, 3}}), elbow, pivot - elbow,
            2 * kBarRadius);
  add_fork_ends(link, pivot, pivot - elbow);
  return link;
}

Mesh inner_knuckle() {
  const Vector2d pivot(37.1, 43.4);
  const double length = pivot.norm();
  const Profile plan = symmetric_profile({{12, 32, 4.5},
                                          {12, 0},
                                          {19.5, 0},
                                          {19.5, 8},
                                          {17, 12},
                                          {17, 37},
                                          {15, 39.3},
                                          {12, 40.7},
                                          {12, length},
                                          {7.5, length},
                                          {7.5, 39.2, 2.5}});
  Mesh link;
  add_along(link, plan, {0, 0}, pivot, 2 * kBarRadius);
  add_end(link, {0, 0}, -pivot, 12, 19.5);
  add_end(link, {0, 0}, -pivot, -19.5, -12);
  add_fork_ends(link, pivot, pivot);
  return link;
}

Mesh fingertip() {
  const Profile side = profile_through(
      {{-5.9, -4.2, 5.9}, {21.5, -14.1, 5.8}, {25.5, -2.9, 5.8}, {6.1, 4.1, 7.5}, {6.1, 33}, {4.1, 38}, {-5.9, 38}});
  Mesh link;
  add_across(link, side, {{-7}, {7}});
  add_along(link, symmetric_profile({{11, 7}, {11, 44.5, 5}}), {-4.2, 0}, {0, 1}, 6.6);
  return link;
}

void write_obj(const std::filesystem::path& file, const Mesh& mesh) {
  std::ofstream out;
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out.open(file);
  for (const Eigen::Vector3f& at : mesh.vertices) out << "v " << at.x() << ' ' << at.y() << ' ' << at.z() << '\n';
  for (const auto& [a, b, c] : mesh.triangles) out << "f " << a + 1 << ' ' << b + 1 << ' ' << c + 1 << '\n';
  out.close();
}

}  // namespace
}  // namespace rigfit

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::invalid_argument("usage: shape_robotiq FOLDER");
    const std::filesystem::path folder = argv[1];
    std::filesystem::create_directories(folder);
    rigfit::write_obj(folder / "palm.obj", rigfit::palm());
    rigfit::write_obj(folder / "outer_finger.obj", rigfit::outer_finger());
    rigfit::write_obj(folder / "inner_knuckle.obj", rigfit::inner_knuckle());
    rigfit::write_obj(folder / "fingertip.obj", rigfit::fingertip());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
