#include <catch2/catch_test_macros.hpp>

#include "core/io/input_log.h"
#include "core/io/urdf/urdf.h"
#include "tests/layouts/fixtures.h"

namespace rigfit::test {
namespace {

LinkSurface surface_of(const ScratchFolder& folder, const std::string& mesh, InputLog& files) {
  const std::string urdf = R"(<robot name="r"><link name="a"><visual><geometry><mesh filename=")" + mesh +
                           R"("/></geometry></visual></link></robot>)";
  return read_urdf(folder.write("arm.urdf", urdf), files).surfaces[0];
}

LinkSurface surface_of(const ScratchFolder& folder, const std::string& mesh) {
  InputLog files;
  return surface_of(folder, mesh, files);
}

TEST_CASE("a mesh's nodes move it by millimetres too, and the files that it names are inputs") {
  const ScratchFolder folder;
  const auto buffer = folder.write("corners.bin", raw_bytes(std::vector<float>{0, 0, 0, 0.1F, 0, 0, 0, 0.1F, 0}));
  folder.write("part.gltf", R"({"asset": {"version": "2.0"},
    "buffers": [{"uri": "corners.bin", "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "nodes": [{"children": [1], "translation": [0.002, 0, 0], "rotation": [1, 0, 0, 0]},
              {"mesh": 0, "translation": [0, 0.003, 0], "rotation": [1, 0, 0, 0]}],
    "scenes": [{"nodes": [0]}], "scene": 0})");
  InputLog log;
  const Eigen::AlignedBox3f bounds = surface_of(folder, "part.gltf", log).bounds;
  CHECK((bounds.min() - Eigen::Vector3f(0.002F, -0.003F, 0)).norm() < 1e-6);
  CHECK((bounds.max() - Eigen::Vector3f(0.102F, 0.097F, 0)).norm() < 1e-6);
  CHECK(log.stamps().contains(buffer));
}

TEST_CASE("a COLLADA file with no geometry has no surface, packed or not") {
  const ScratchFolder folder;
  const std::string text = R"(<COLLADA version="1.4.1"><library_visual_scenes><visual_scene id="s">
    <node name="a"><node name="b"><translate>0 0 1</translate></node></node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#s"/></scene></COLLADA>)";
  folder.write("empty.dae", text);
  write_zip(folder / "empty.zae", {{"empty.dae", text}, {"notes.txt", "{ no glTF"}}, true);
  for (const char* name : {"empty.dae", "empty.zae"}) CHECK(surface_of(folder, name).mesh.triangles.empty());
}

}  // namespace
}  // namespace rigfit::test
