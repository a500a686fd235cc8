#pragma once

#include "core/pipeline/markers/module.h"
#include "core/simulate/scene/stage.h"

namespace rigfit::markers {

PoseOutcome run_pose(const PoseJob& job);
void run_simulation(const SimulationJob& job);
Evaluation run_evaluation(const EvaluationJob& job);
std::vector<StudyRow> run_study(const StudyJob& job);

// The robot of a file, or the example arm, checked for what a simulation needs.
Robot robot_to_simulate(const std::filesystem::path& file);
SceneKind scene_kind(const std::string& name);

}  // namespace rigfit::markers
