// Run by the build: writes OpenCV's dictionaries as C++ tables. The library that holds them brings a neural-network
// runtime along, and loading it would take as long as finding the markers in six photos.
#include <fstream>
#include <opencv2/objdetect/aruco_dictionary.hpp>
#include <sstream>
#include <string>

#define NAMED(name) std::pair(#name, cv::aruco::name)
#define FAMILY(name) NAMED(name##_50), NAMED(name##_100), NAMED(name##_250), NAMED(name##_1000)

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ofstream out(argv[1]);
  std::ostringstream table;
  out << "#include \"core/markers/detect/dictionary.h\"\nnamespace rigfit::markers {\n";
  for (const auto& [name, number] :
       {FAMILY(DICT_4X4), FAMILY(DICT_5X5), FAMILY(DICT_6X6), FAMILY(DICT_7X7), NAMED(DICT_ARUCO_ORIGINAL),
        NAMED(DICT_APRILTAG_16h5), NAMED(DICT_APRILTAG_25h9), NAMED(DICT_APRILTAG_36h10), NAMED(DICT_APRILTAG_36h11),
        NAMED(DICT_ARUCO_MIP_36h12)}) {
    const cv::aruco::Dictionary dictionary = cv::aruco::getPredefinedDictionary(number);
    out << "constexpr Code " << name << "[] = {";
    for (int id = 0; id < dictionary.bytesList.rows; ++id) {
      const cv::Mat bits =
          cv::aruco::Dictionary::getBitsFromByteList(dictionary.bytesList.row(id), dictionary.markerSize);
      std::uint64_t code = 0;
      for (int cell = 0; cell < int(bits.total()); ++cell) code |= std::uint64_t(bits.at<uchar>(cell) != 0) << cell;
      out << code << ",";
    }
    out << "};\n";
    // For this one OpenCV gives the distance between the codes, of which less than half can be corrected.
    const int correctable = number == cv::aruco::DICT_ARUCO_MIP_36h12 ? (12 - 1) / 2 : dictionary.maxCorrectionBits;
    table << "{\"" << name << "\"," << dictionary.markerSize << "," << correctable << "," << name << "},\n";
  }
  out << "constexpr Dictionary kAll[] = {" << table.str() << "};\n"
      << "std::span<const Dictionary> dictionaries() { return kAll; }\n}\n";
  return out.flush() ? 0 : 1;
}
