#pragma once

#include "core/io/dataset_format.h"
#include "core/io/export/exported_result.h"

namespace rigfit {

// Throws InputError if the input is unknown, gone, changed or unreadable.
RecordedRobot read_recorded_robot(const ExportedResult& result);

// CSV: each wrist camera's pose in the base frame, at the instant that it exposed each row. Empty if there is none.
std::string wrist_table(const ExportedResult& result, const RecordedRobot& robot);

// Gives the cameras of that name their root frame, from CAMERA=FRAME:x,y,z,qx,qy,qz,qw. Throws InputError if the text
// is not that, or no result has such a camera.
void set_root_frame(const std::string& text, std::vector<ExportedResult>& results);

// A ROS 2 launch file in YAML that publishes each camera's optical frame. Empty if there is no camera.
std::string ros_launch_text(const ExportedResult& result, const RecordedRobot& robot);
std::string ros_publishers(const ExportedResult& result);  // with which it ends

}  // namespace rigfit
