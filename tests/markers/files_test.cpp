#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <opencv2/calib3d.hpp>

#include "core/io/markers/lens_file.h"
#include "core/io/markers/npz_file.h"
#include "core/io/markers/scene_folder.h"
#include "tests/markers/fixtures.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::markers {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("mounts, joints and markers compose as documented, in any units and order") {
  const Robot robot = robot_from(R"({
    "units": {"length": "cm", "rotation": "radian"}, "vision_config": {"MarkerType": "dict_5x5_50", "MarkerSize": 2},
    "links": {
      "Tip": {"parent": "Arm", "jointToParent": {"type": "fixed", "origin": [1, 0, 0]},
              "markers": [{"id": 7, "position": [0, 0, 0], "normal": [0, 0, -3], "spin": 1.5707963267948966, "colour": 1}]},
      "Arm": {"parent": "Root", "mountPosition": [0, 0, 10], "mountRotation": [0, 0, 1.5707963267948966],
              "jointToParent": {"type": "linear", "variable": "s", "axis": [0, 2, 0], "origin": [3, 0, 0],
                                "rotation": [1.5707963267948966, 0, 0], "limits": [0, 5]}},
      "Root": {"parent": null}}})");
  // The mount turns x to y, and the joint's roll turns its y axis up.
  const Marker& marker = robot.markers.at(0);
  const Pose pose = robot.tree.link_poses<double>(std::vector{0.02})[marker.link] * marker.link_from_marker;
  CHECK(pose.translation().isApprox(Vector3(0, 0.04, 0.12)));
  CHECK(pose.linear().col(2).isApprox(Vector3(-1, 0, 0)));
  CHECK((pose * marker.corner(0)).isApprox(Vector3(0, 0.03, 0.13)));
  CHECK(robot.tree.variables[0].upper == 0.05);
  CHECK_THAT(robot.unknown_keys.at(0), ContainsSubstring("\"colour\" of marker 7"));
}

TEST_CASE("robot.json gives the same joints however it is saved and its keys are spelt") {
  const Scene scene = observe(stage_scene(example_arm(), SceneKind::webcam, 1));
  std::string json = example_arm_json();
  const std::vector<std::pair<std::string, std::string>> changes{{"jointToParent", "joint_to_parent"},
                                                                 {"MarkerSize", "marker-size"},
                                                                 {"vision_config", "VisionConfig"},
                                                                 {"\"origin\"", "\"Origin\""},
                                                                 {"\"spin\"", "\"SPIN\""},
                                                                 {"\"size\"", "\"Size\""},
                                                                 {"\"limits\"", "\"Limits\""},
                                                                 {"0]", "0.0]"},
                                                                 {"},", "}, // note\r\n/* more */"}};
  for (const auto& [from, to] : changes) {
    REQUIRE(json.find(from) != std::string::npos);
    for (std::size_t at = json.find(from); at != std::string::npos; at = json.find(from, at + to.size()))
      json.replace(at, from.size(), to);
  }
  const RobotState clean = solve(example_arm(), scene);
  const RobotState untidy = solve(robot_from("\xEF\xBB\xBF" + json), scene);
  CHECK((clean.trusted() && untidy.warnings.empty()));
  CHECK(std::ranges::equal(clean.joints, untidy.joints, {}, &JointState::value, &JointState::value));
}

TEST_CASE("a faulty robot.json is refused with its cause") {
  const std::vector<std::array<std::string, 3>> faults{
      {R"("MarkerSize":30)", R"("MarkerSize":0.03)", "metres given as millimetres"},
      {R"("length":"mm")", R"("length":"m")", "metres given as millimetres"},
      {"[-165,-330,0.2]", "[-329.8,-330,0.2]", "metres given as millimetres"},
      {R"("id":41)", R"("id":40)", "id 40, which appears twice"},
      {R"("parent":"Table")", R"("parent":"Palm")", "does not lead to the root"},
      {R"("parent":"Table")", R"("parent":null)", "has no parent"},
      {R"("variable":"reach")", R"("variable":"pan")", "another type"},
      {"[-170,170]", "[170,-170]", "lower limit first"},
      {R"("axis":[0,0,1])", R"("axis":[0,0,0])", "no direction"},
      {"DICT_4X4_100", "DICT_4X4_101", "such as DICT_4X4_100"},
      {R"("width":1920,"height":1080)", R"("width":16000,"height":9000)", "limit of 120 megapixels"},
      {R"("reprojection")", R"("best")", "sequential_vector"}};
  for (const auto& [from, to, message] : faults)
    CHECK_THROWS_WITH(robot_from(example_arm_json(from, to)), ContainsSubstring(message));
}

TEST_CASE("a lens reads the same from every format") {
  const test::ScratchFolder folder;
  const std::vector<double> distortion{-0.1, 0.02, 0, 0.001, 0};
  const auto check = [&](const std::filesystem::path& file) {
    const Lens lens = read_lens(file);
    CHECK((lens.focal() == Vector2(900, 901) && lens.centre() == Vector2(640, 350)));
    CHECK(lens.distortion == distortion);
  };
  for (const auto& [matrix, coefficients] : {std::pair("camera_matrix", "dist_coeffs"),
                                             {"mtx", "dist"},
                                             {"K", "D"},
                                             {"cameraMatrix", "distCoeffs"},
                                             {"camMatrix", "distCoef"},
                                             {"color_K", "color_D"}}) {
    write_small_npz(
        folder / "lens.npz",
        {{matrix, {900, 0, 640, 0, 901, 350, 0, 0, 1}}, {coefficients, distortion}, {"rvecs", std::vector(9000, 1.0)}});
    check(folder / "lens.npz");
  }
  check(folder.write("opencv.yml",
                     "%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n"
                     "   data: [ 9.0e+02, 0., 640., 0.,\n       901., 350., 0., 0., 1. ]\n"
                     "distortion_coefficients: !!opencv-matrix\n   data: [ -0.1, 0.02, 0., 1.0e-03, 0. ]\n"));
  const std::string ros =
      "\xEF\xBB\xBFimage_width: 1280\r\nimage_height: 720\r\ncamera_matrix:\r\n  data: [900, 0, 640, 0, 901, 350, 0, "
      "0, 1]\r\n"
      "distortion_coefficients:\r\n  data: [-0.1, 0.02, 0, 0.001, 0]\r\ndistortion_model: ";
  check(folder.write("ros.YAML", ros + "plumb_bob\r\n"));
  CHECK(read_lens(folder / "ros.YAML").calibrated_size == Vector2(1280, 720));
  CHECK_THROWS_WITH(read_lens(folder.write("omni.yaml", ros + "omni")), ContainsSubstring("\"omni\""));
  CHECK_THROWS_WITH(read_lens(folder.write("text.npz", "text")), ContainsSubstring("not a readable ZIP archive"));
}

TEST_CASE("the lens files of Kalibr, OpenCV, RealSense and caliscope are read, each camera's its own") {
  const std::string terms = "[-0.1, 0.02, 0, 0.001, 0]";
  const std::vector<std::pair<std::string, std::string>> files{
      {"camchain.yaml",
       "cam0:\n  intrinsics: [1, 1, 1, 1]\ncam1:\n  camera_model: pinhole\n  intrinsics: [900, 901, 640, 350]\n  "
       "distortion_model: radtan\n  distortion_coeffs: " +
           terms + "\n  resolution: [1280, 720]\n"},
      {"cam1.XML",
       "<?xml version=\"1.0\"?>\n<opencv_storage><image_width>1280</image_width><image_height>720</image_height><K "
       "type_id=\"opencv-matrix\"><rows>3</rows><data>\n900. 0. 640. 0.\n901. 350. 0. 0. 1.</data></K><D><data>-0.1 "
       "2.e-02 0. 1.e-03 0.</data></D></opencv_storage>"},
      {"lens.json",
       "{\n\t\"image_size\": [1280, 720], \"K\": {\"rows\": 3, \"data\": [900, 0, 640, 0, 901, 350, 0, 0, 1]}, \"D\": "
       "{\"data\": " +
           terms + "}}"},
      {"cam1.json",
       R"({"width": 1280, "height": 720, "fx": 900, "fy": 901, "ppx": 640, "ppy": 350, "model": "distortion.brown_conrady", "coeffs": )" +
           terms + "}"},
      {"config.toml",
       "\xEF\xBB\xBF# rig\r\nfps = 30\r\n[cam_0]\r\nmatrix = [1]\r\n\r\n[cam_1]\r\nsize = [ 1280, 720,]\r\nmatrix = "
       "[\r\n[900, 0, 640],\r\n[0, 901, 350],\r\n[0, 0, 1],\r\n]\r\ndistortions = " +
           terms + "\r\n"}};
  for (const auto& [name, text] : files) {
    CAPTURE(name);
    const test::ScratchFolder folder;
    folder.write("cam1.png", "");
    folder.write("robot.json", example_arm_json());
    folder.write(name, text);
    const Lens lens = read_lens(list_cameras(folder.path()).at(0).lens, "cam1");
    CHECK((lens.focal() == Vector2(900, 901) && lens.centre() == Vector2(640, 350) && !lens.fisheye));
    CHECK((lens.distortion == std::vector{-0.1, 0.02, 0.0, 0.001, 0.0} && lens.calibrated_size == Vector2(1280, 720)));
  }
  const test::ScratchFolder folder;
  const auto lens_of = [&](const std::string& text) { return read_lens(folder.write("lens.yaml", text), "z"); };
  const std::string pinhole = "fx: 900\nfy: 901\nppx: 640\nppy: 350\n";
  CHECK(lens_of(pinhole + "D: []").project({1, 1}) == Vector2(1540, 1251));
  CHECK_THROWS_WITH(lens_of(pinhole), ContainsSubstring("no list of distortion"));
  CHECK_THROWS_WITH(lens_of(files[0].second), ContainsSubstring("cam0, cam1, but none for camera z"));
  CHECK_THROWS_WITH(lens_of("camera_model: omni\nintrinsics: [1, 9, 9, 6, 3]"), ContainsSubstring("\"omni\""));
  CHECK_THROWS_WITH(lens_of(pinhole + "model: inverse_brown_conrady\ncoeffs: " + terms),
                    ContainsSubstring("inverse_brown"));
}

TEST_CASE("a lens keeps its skew, its model and its size") {
  const test::ScratchFolder folder;
  const auto lens_with = [&](const std::string& line) {
    return read_lens(folder.write("lens.yaml", "K: [500, 8, 640, 0, 400, 360, 0, 0, 1]\nD: [0, 0, 0, 0]\n" + line));
  };
  const Vector2 ray(0, 1);
  CHECK(lens_with("fisheye_model: false").project(ray).isApprox(Vector2(648, 760)));
  CHECK(lens_with("").fitted_to(2560, 1440)->project(ray).isApprox(Vector2(1296.5, 1520.5)));
  for (const char* line : {"fisheye_model: 1", "fisheye_model: true", "fisheye: True", "distortion_model: equidistant"})
    CHECK(lens_with(line).project(ray).isApprox(Vector2(640, 360) + radians(45) * Vector2(8, 400)));
  CHECK_THROWS_WITH(lens_with("fisheye_model: kannala"), ContainsSubstring("Set fisheye_model to the number 1"));
  CHECK(lens_with("cameraResolution: [ 1280, 720 ]").calibrated_size == Vector2(1280, 720));
}

TEST_CASE("a lens is scaled to a photo of its shape, and refused for another") {
  const Lens lens{{900, 900, 660, 345}, {0, 0, 0, 0}};
  CHECK(lens.fitted_to(1280, 720)->pinhole.fx == 900);
  CHECK(lens.fitted_to(1920, 1080)->pinhole.fx == 1350);
  CHECK(lens.fitted_to(640, 360)->centre() == Vector2(329.75, 172.25));
  CHECK_FALSE(lens.fitted_to(720, 1280));
  CHECK_FALSE(lens.fitted_to(640, 480));
}

TEST_CASE("every model of lens projects as OpenCV's does") {
  const std::vector<double> terms{-0.2, 0.07,  0.004,  -0.003, 0.02,  0.1,  -0.03,
                                  0.01, 0.005, -0.002, 0.003,  0.001, 0.05, -0.08};
  const cv::Matx33d k(900, 0, 640, 0, 870, 350, 0, 0, 1);
  const std::vector<cv::Point3d> points{{0, 0, 1}, {0.7, -0.4, 1}, {-0.2, 0.5, 1}};
  for (const auto& [count, fisheye] :
       {std::pair(4, true), {4, false}, {5, false}, {8, false}, {12, false}, {14, false}}) {
    const Lens lens = lens_from({k.val, k.val + 9}, {terms.begin(), terms.begin() + count}, fisheye, "lens");
    std::vector<cv::Point2d> pixels;
    if (fisheye) cv::fisheye::projectPoints(points, pixels, cv::Vec3d(), cv::Vec3d(), k, lens.distortion);
    if (!fisheye) cv::projectPoints(points, cv::Vec3d(), cv::Vec3d(), k, lens.distortion, pixels);
    CAPTURE(count, fisheye);
    for (std::size_t i = 0; i < points.size(); ++i)
      CHECK((lens.project({points[i].x, points[i].y}) - Vector2(pixels[i].x, pixels[i].y)).norm() < 1e-9);
  }
}

TEST_CASE("undoing a strong distortion gives back the ray") {
  for (const Lens& lens : {Lens{{600, 600, 640, 360}, {-0.38, 0.09, 0.002, -0.001, 0.08}},
                           Lens{{400, 400, 640, 360}, {0.1, -0.05, 0, 0}, true}}) {
    const Vector2 ray(0.9, -0.5);
    CHECK(lens.unproject(lens.project(ray)).value().direction.isApprox(ray, 1e-7));
  }
}

TEST_CASE("a scene's files are matched to their cameras") {
  const test::ScratchFolder folder;
  for (const char* name :
       {"render_a.PNG", "left cam.jpeg", "._b.png", "Thumbs.db", "c_aruco_detection.json", "shared.npz"})
    folder.write(name, "");
  const std::vector<CameraFiles> cameras = list_cameras(folder.path());
  REQUIRE(cameras.size() == 3);
  CHECK((cameras[0].name == "a" && cameras[0].stem == "render_a" && cameras[2].name == "left cam"));
  CHECK(cameras[1].lens == folder / "shared.npz");
  CHECK_THROWS_WITH(list_cameras(folder.path(), {"b"}), ContainsSubstring("Choose among a, c, left cam"));
  folder.write("render_a.yaml", "");
  CHECK(list_cameras(folder.path(), {"a"}).at(0).lens == folder / "render_a.yaml");
  CHECK_THROWS_WITH(list_cameras(folder.path()), ContainsSubstring("no lens for camera c"));
  folder.write("a.jpg", "");
  CHECK_THROWS_WITH(list_cameras(folder.path()), ContainsSubstring("both belong to camera a"));
}

}  // namespace rigfit::markers
