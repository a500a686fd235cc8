"""The sweep's sessions and scenes: a small one, a usual one, and the usual one with ten times of one thing."""

import json
import math
import re
from pathlib import Path
from typing import Any

EXAMPLE_ARM = Path(__file__).resolve().parent.parent / "config/example_arm.json"

# Options of `rigfit simulate session`.
SESSIONS = {
    "small": {"width": 320, "rows": 24, "every": 8},
    "usual": {"width": 1280, "rows": 160, "every": 16},
    "10× frames": {"width": 1280, "rows": 1600, "every": 16},
    "10× pixels": {"width": 4048, "rows": 160, "every": 16},
    "10× cameras": {"width": 1280, "rows": 160, "every": 16, "cameras": 30},
}
# Every row of a video is rendered, so these are smaller than DROID's.
VIDEOS = {
    "small": {"width": 320, "rows": 16},
    "usual": {"width": 640, "rows": 24},
    "10× frames": {"width": 640, "rows": 240},
    "10× pixels": {"width": 2024, "rows": 24},
    "10× cameras": {"width": 640, "rows": 24, "cameras": 30},
}
# Arguments of robot().
SCENES = {
    "small": {"width": 960, "cameras": 3},
    "usual": {},
    "10× pixels": {"width": 6072},
    "10× cameras": {"cameras": 60},
    "10× markers": {"board_side": 22},
}


def board_markers(side: int) -> list[dict[str, Any]]:
    """A grid over the example arm's table, around its foot."""
    pitch = 740 / side
    places = [pitch * (step - (side - 1) / 2) for step in range(side)]
    free = [(x, y) for x in places for y in places if max(abs(x), abs(y)) > 70]
    return [
        {"id": 100 + index, "position": [x, y, 0.2], "normal": [0, 0, 1], "size": 0.74 * pitch, "spin": 0}
        for index, (x, y) in enumerate(free)
    ]


def robot(width: int = 1920, cameras: int = 6, board_side: int = 0) -> str:
    """The example arm's robot.json, with a ring of cameras."""
    arm = json.loads(re.sub(r"//.*", "", EXAMPLE_ARM.read_text()))
    arm["renderingInfo"] = {"width": width, "height": round(width * 9 / 16)}
    angles = {f"c{index:02}": 2 * math.pi * index / cameras for index in range(cameras)}
    arm["test_camera_positions"] = {
        name: [1330 * math.cos(angle), 1330 * math.sin(angle), 950 + 150 * (index % 3)]
        for index, (name, angle) in enumerate(angles.items())
    }
    arm["test_camera_targets"] = {name: [0, 0, 260] for name in angles}
    if board_side:
        arm["vision_config"]["MarkerType"] = "DICT_5X5_1000"
        arm["links"]["Table"]["markers"] = board_markers(board_side)
    return json.dumps(arm)
