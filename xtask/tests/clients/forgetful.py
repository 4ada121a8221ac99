"""Launches a kernel that prints, and waits for it only if given an argument."""

import sys
from ctypes import CDLL, byref, c_size_t, c_void_p

PTX = b"""
.version 7.0
.target sm_60
.address_size 64
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.global .b8 text[3] = {104, 105, 0};
.entry greet() {
    .reg .u64 address;  .param .b64 format;  .param .b64 values;  .param .b32 count;
    cvta.global.u64 address, text;
    st.param.b64 [format], address;
    st.param.b64 [values], 0;
    call (count), vprintf, (format, values);
}
"""

cuda = CDLL("libcuda.so")
context, module, kernel = c_void_p(), c_void_p(), c_void_p()
cuda.cuInit(0)
cuda.cuCtxCreate_v2(byref(context), 0, 0)
cuda.cuModuleLoadData(byref(module), PTX)
cuda.cuModuleGetFunction(byref(kernel), module, b"greet")
cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None)
if sys.argv[1:]:
    cuda.cuCtxSynchronize()
else:
    cuda.cuMemAlloc_v2(byref(c_void_p()), c_size_t(0))
