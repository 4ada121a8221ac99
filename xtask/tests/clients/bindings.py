"""Compiles kernels with NVRTC, and runs them through NVIDIA's `cuda-bindings`."""

from array import array
from ctypes import c_int, c_void_p
from typing import Any

from cuda.bindings import driver, nvrtc

SOURCE = b"""
extern "C" __global__ void nothing() {}
extern "C" __global__ void add(int *numbers, int amount) { numbers[threadIdx.x] += amount; }
"""


def ok(results: tuple[Any, ...]) -> Any:
    status, *values = results
    if status:
        raise SystemExit(repr(status))
    return values[0] if values else None


program = ok(nvrtc.nvrtcCreateProgram(SOURCE, b"add.cu", 0, [], []))
ok(nvrtc.nvrtcCompileProgram(program, 0, []))
ptx = b" " * ok(nvrtc.nvrtcGetPTXSize(program))
ok(nvrtc.nvrtcGetPTX(program, ptx))

ok(driver.cuInit(0))
context = ok(driver.cuCtxCreate(None, 0, ok(driver.cuDeviceGet(0))))
add = ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(ptx)), b"add"))
stream = ok(driver.cuStreamCreate(0))
numbers = array("i", range(4))
buffer = ok(driver.cuMemAlloc(16))
ok(driver.cuMemcpyHtoD(buffer, numbers, 16))


def launch(amount: int) -> None:
    arguments = (int(buffer), amount), (c_void_p, c_int)
    ok(driver.cuLaunchKernel(add, 1, 1, 1, 4, 1, 1, 0, stream, arguments, 0))


launch(10)
ok(driver.cuStreamBeginCapture(stream, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL))
launch(100)
graph = ok(driver.cuGraphInstantiate(ok(driver.cuStreamEndCapture(stream)), 0))
for _ in range(2):
    ok(driver.cuGraphLaunch(graph, stream))
ok(driver.cuCtxSynchronize())
ok(driver.cuMemcpyDtoH(numbers, buffer, 16))
ok(driver.cuCtxDestroy(context))
print(list(numbers))
