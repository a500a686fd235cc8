// Calibrates one session through the library, and prints each camera's verdict and position in metres.
#include <rigfit/calibrate.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: calibrate_session SESSION\n";
    return 2;
  }
  try {
    const rigfit::Result result = rigfit::calibrate(argv[1]);
    for (const rigfit::FittedCamera& camera : result.cameras) {
      std::cout << camera.name << ' ' << camera.verdict;
      for (int axis = 0; camera.pose && axis < 3; ++axis) std::cout << ' ' << (*camera.pose)[axis][3];
      std::cout << '\n';
    }
    return result.trusted ? 0 : 3;
  } catch (const rigfit::InputError& error) {
    std::cerr << rigfit::name_of(error.code()) << ": " << error.what() << '\n';
    return 2;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
