"""Plays the WebGPU build in headless Chromium: check_webgpu.py SITE SHOTS.

The galaxy must be simulated by the kernels and drawn, with no error. Then the browser is made to refuse
one kernel, and the galaxy must move to the CPU and still be drawn.

With no arguments it only asks Chromium for an adapter, and exits with 3 if there is none.
"""

import sys
import tempfile
from pathlib import Path

from browser import WEBGPU, Tab, open_tab, shows_something

NO_ADAPTER = 3

COUNT_KERNELS = """
window.kernelsRun = 0;
const setPipeline = GPUComputePassEncoder.prototype.setPipeline;
GPUComputePassEncoder.prototype.setPipeline = function (pipeline) {
  window.kernelsRun += pipeline.label.startsWith("motes kernel");
  setPipeline.call(this, pipeline);
};
"""

SPOIL_A_KERNEL = """
const create = GPUDevice.prototype.createShaderModule;
GPUDevice.prototype.createShaderModule = function (module) {
  const isChosen = module.code.includes("fn plan_births(");
  return create.call(this, isChosen ? { ...module, code: module.code + "not WGSL" } : module);
};
"""


def has_adapter() -> bool:
    with tempfile.TemporaryDirectory() as empty, open_tab(empty, "", WEBGPU) as tab:
        return tab.page.evaluate("async () => Boolean(await navigator.gpu?.requestAdapter())")


def check_galaxy(tab: Tab, path: Path) -> None:
    tab.wait_for(path, "stars from the GPU", lambda it: shows_something(it) and tab.page.evaluate("kernelsRun") > 500)
    if tab.has_logged("runs on the CPU"):
        sys.exit("\n".join(["the galaxy fell back to the CPU", *tab.log]))


def check_fallback(tab: Tab, path: Path) -> None:
    reason = "runs on the CPU, since the GPU back end's kernels do not compile"
    tab.wait_for(path, "stars from the CPU", lambda it: shows_something(it) and tab.has_logged(reason), may_log_errors=True)
    if tab.has_logged("Quitting"):
        sys.exit("\n".join(["a refused kernel made the app quit", *tab.log]))


def main(site: str, shots: str) -> None:
    Path(shots).mkdir(exist_ok=True)
    with open_tab(site, "#galaxy", WEBGPU, COUNT_KERNELS) as tab:
        check_galaxy(tab, Path(shots) / "galaxy-webgpu.png")
    print(f"galaxy plays on WebGPU: {shots}/galaxy-webgpu.png", flush=True)
    with open_tab(site, "#galaxy", WEBGPU, SPOIL_A_KERNEL) as tab:
        check_fallback(tab, Path(shots) / "galaxy-fallback.png")
    print(f"galaxy moves to the CPU if a kernel is refused: {shots}/galaxy-fallback.png", flush=True)


if sys.argv[1:]:
    main(*sys.argv[1:])
elif not has_adapter():
    sys.exit(NO_ADAPTER)
