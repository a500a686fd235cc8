#include "core/io/urdf/mesh_file.h"

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <span>
#include <sstream>

#include "core/base/error.h"
#include "core/base/module.h"
#include "core/io/arrays/bytes.h"
#include "core/io/files.h"
#include "core/io/input_log.h"
#include "core/io/urdf/collada_nodes.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPackageScheme = "package://";
constexpr std::string_view kFileScheme = "file://";
constexpr std::uintmax_t kMaxMeshBytes = 128 << 20;
constexpr float kMaxLinkSize = 20;  // metres; more than that is a mesh in millimetres

std::vector<fs::path> candidates(const std::string& name, const fs::path& urdf, std::vector<fs::path> package_roots) {
  const fs::path beside = fs::absolute(urdf).lexically_normal().parent_path();
  if (name.starts_with(kFileScheme)) return {beside / name.substr(kFileScheme.size())};
  if (!name.starts_with(kPackageScheme)) return {beside / name};
  const std::string with_package = name.substr(kPackageScheme.size());
  const std::string inside_package = with_package.substr(with_package.find('/') + 1);
  std::vector<fs::path> paths;
  for (fs::path folder = beside; folder.has_relative_path(); folder = folder.parent_path()) {
    paths.insert(paths.end(), {folder / with_package, folder / inside_package});
  }
  for (fs::path& root : package_roots) paths.push_back(root /= with_package);
  return paths;
}

// Assimp believes a PLY header, and makes up the elements that the file lacks.
void expect_whole_ply(std::string_view text, const fs::path& file) {
  const std::size_t end = text.find("end_header");
  if (end == text.npos) throw InputError(file, "is cut short in its header", "Copy or export it again");
  std::istringstream header{std::string(text.substr(0, end))};
  double elements = 0;
  bool is_text = false;
  for (std::string line; std::getline(header, line);) {
    std::string keyword, name;
    double count = 0;
    std::istringstream(line) >> keyword >> name >> count;
    is_text = is_text || (keyword == "format" && name == "ascii");
    if (keyword == "element") elements += std::abs(count);
  }
  const std::string_view data = text.substr(end);
  if (elements <= double(is_text ? std::ranges::count(data, '\n') : std::ssize(data))) return;
  throw InputError(file, "is cut short: it holds less than its header says", "Copy or export it again");
}

void announce_faces(const aiScene& scene, const AnnounceTriangles& announce) {
  for (std::vector<const aiNode*> waiting{scene.mRootNode}; !waiting.empty();) {
    const aiNode* node = waiting.back();
    waiting.pop_back();
    for (const unsigned part : std::span(node->mMeshes, node->mNumMeshes)) announce(scene.mMeshes[part]->mNumFaces);
    waiting.insert(waiting.end(), node->mChildren, node->mChildren + node->mNumChildren);
  }
}

}  // namespace

fs::path find_mesh(const std::string& name, const fs::path& urdf, const std::vector<fs::path>& package_roots) {
  for (const fs::path& path : candidates(name, urdf, package_roots)) {
    note_input(path);
    if (std::error_code error; fs::is_regular_file(path, error)) return path;
  }
  throw InputError(urdf, fmt::format("the mesh {} is not found", name),
                   "Put it, or its package's folder, beside the URDF or in a folder above");
}

std::size_t size_of_mesh(const fs::path& file) {
  std::size_t size = size_of_input(file);
  if (extension_of(file) == ".3mf" || extension_of(file) == ".zae") {
    for (const auto& [name, entry] : load_module<ZipModule>("zip").entries(file)) size += entry->size();
  }
  if (size <= kMaxMeshBytes) return size;
  throw InputError(file, fmt::format("is larger than the limit of {} MiB", kMaxMeshBytes >> 20), "Simplify the mesh");
}

Mesh read_mesh(const fs::path& file, const Vector3& scale, const AnnounceTriangles& announce) {
  if (extension_of(file) == ".dae") expect_few_collada_nodes(read_file(file, kMaxMeshBytes), file);
  if (extension_of(file) == ".ply") expect_whole_ply(read_file(file, kMaxMeshBytes), file);
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);  // as ROS does
  const aiScene* scene = importer.ReadFile(file, aiProcess_ValidateDataStructure | aiProcess_Triangulate);
  if (scene) {
    announce_faces(*scene, announce);
    scene = importer.ApplyPostProcessing(aiProcess_PreTransformVertices);
  }
  if (!scene)
    throw InputError(file, fmt::format("is not a readable mesh: {}", importer.GetErrorString()), "Export it again");
  Mesh mesh;
  Eigen::AlignedBox3f bounds;
  for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) {
    const auto first = std::uint32_t(mesh.vertices.size());
    for (const aiVector3D& vertex : std::span(part->mVertices, part->mNumVertices)) {
      bounds.extend(mesh.vertices.emplace_back(vertex.x * scale.x(), vertex.y * scale.y(), vertex.z * scale.z()));
      if (!mesh.vertices.back().allFinite())
        throw InputError(file, "has a vertex that is not finite", "Export it again");
    }
    for (const aiFace& face : std::span(part->mFaces, part->mNumFaces)) {
      const unsigned* corner = face.mIndices;
      if (face.mNumIndices == 3) mesh.triangles.push_back({first + corner[0], first + corner[1], first + corner[2]});
    }
  }
  if (bounds.sizes().maxCoeff() > kMaxLinkSize) {
    throw InputError(file, fmt::format("is {:.0f} m across", bounds.sizes().maxCoeff()),
                     R"(If it is in millimetres, give it scale="0.001 0.001 0.001" in the URDF)");
  }
  return mesh;
}

}  // namespace rigfit
