// Calibrates one depth session through the library, and prints each camera's verdict and position in metres.
#include <core/depth/calibration.h>
#include <core/io/depth/calibration_file.h>
#include <core/io/depth/session_reader.h>
#include <core/io/settings_file.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: calibrate_session SESSION\n";
    return 2;
  }
  try {
    const rigfit::Session session = rigfit::read_session(argv[1]);
    const rigfit::Calibration calibration = rigfit::find_method("surface").calibrate(
        session, rigfit::load_settings().values, rigfit::choose_device("auto"));
    for (const rigfit::CameraResult& result : calibration.cameras) {
      std::cout << result.camera.name << ' ' << rigfit::name_of(result.verdict);
      if (result.pose) std::cout << ' ' << result.pose->translation().transpose();
      std::cout << '\n';
    }
    return rigfit::is_trusted(calibration) ? 0 : 3;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
