"""Times F3D on splats or points as `longshot bench` times itself. It needs F3D's wheel (`pip install f3d`) and a display.

    f3d_frames.py FILE points|sort|sort_cpu|stochastic EYE TARGET OUT.png|-
"""

import ctypes
import json
import math
import os
import resource
import statistics
import sys
import time

start = time.perf_counter()
import f3d  # noqa: E402

path, mode, eye, target, png = sys.argv[1:]
eye, target = ([float(number) for number in text.split(",")] for text in (eye, target))
f3d.Log.set_verbose_level(f3d.Log.QUIET)
f3d.Engine.autoload_plugins()
engine = f3d.Engine.create_glx(True)
up = 1
if mode != "points":
    engine.options["model.point_sprites.type"] = "gaussian"
    engine.options["model.point_sprites.size"] = 1.0
    engine.options["model.point_sprites.absolute_size"] = True
    engine.options["render.effect.blending.mode"] = mode
    # F3D leaves splats upside down, as they are stored.
    eye, target, up = [eye[0], -eye[1], -eye[2]], [target[0], -target[1], -target[2]], -1
engine.options["model.coloring"] = "direct"
engine.window.size = (1280, 720)
engine.scene.add(path)
gl = ctypes.CDLL("libGL.so.1")


def frame(number):
    turn = math.radians(math.sin(number / 2))
    x, z = target[0] - eye[0], target[2] - eye[2]
    ahead = (eye[0] + x * math.cos(turn) + z * math.sin(turn), target[1], eye[2] - x * math.sin(turn) + z * math.cos(turn))
    before = time.perf_counter(), time.process_time()
    engine.window.camera.state = f3d.CameraState(eye, ahead, (0, up, 0), 60)
    engine.window.render()
    gl.glFinish()
    return (time.perf_counter() - before[0]) * 1000, (time.process_time() - before[1]) * 1000


frame(0)
load = time.perf_counter() - start
wall, cpu = map(statistics.median, zip(*map(frame, [1, 2, 3]), strict=True))
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
if png != "-":
    engine.window.render_to_image().save(png)
tool = f"F3D {f3d.Engine.get_lib_info().version}"
print(json.dumps({"tool": tool, "load_s": load, "frame_ms": wall, "frame_cpu_ms": cpu, "peak_rss_mb": peak}), flush=True)
# Tearing a large scene down is slow.
os._exit(0)
