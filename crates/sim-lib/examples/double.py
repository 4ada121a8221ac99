"""A program written for NVIDIA's driver, which doubles eight numbers on whatever libcuda it finds."""

from ctypes import CDLL, addressof, byref, c_float, c_size_t, c_void_p, sizeof

PTX = b"""
.version 7.0
.target sm_60
.address_size 64
.entry double(.param .u64 numbers) {
    .reg .u32 thread;  .reg .u64 address;  .reg .f32 value;
    ld.param.u64 address, [numbers];
    mov.u32 thread, %tid.x;
    mad.wide.u32 address, thread, 4, address;
    ld.global.f32 value, [address];
    add.f32 value, value, value;
    st.global.f32 [address], value;
}
"""

cuda = CDLL("libcuda.so.1")


def call(name: str, *arguments: object) -> None:
    if status := cuda[name](*arguments):
        raise SystemExit(f"{name} returned {status}")


context, module, kernel, buffer = c_void_p(), c_void_p(), c_void_p(), c_void_p()
numbers = (c_float * 8)(*range(8))
size = c_size_t(sizeof(numbers))

call("cuInit", 0)
call("cuCtxCreate_v2", byref(context), 0, 0)
call("cuModuleLoadData", byref(module), PTX)
call("cuModuleGetFunction", byref(kernel), module, b"double")
call("cuMemAlloc_v2", byref(buffer), size)
call("cuMemcpyHtoD_v2", buffer, numbers, size)
call("cuLaunchKernel", kernel, 1, 1, 1, 8, 1, 1, 0, None, (c_void_p * 1)(addressof(buffer)), None)
call("cuMemcpyDtoH_v2", numbers, buffer, size)
print(*numbers)
