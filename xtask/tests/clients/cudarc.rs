//! Compiles a kernel with NVRTC, and runs it through `cudarc`.

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

const SOURCE: &str = r#"
extern "C" __global__ void add(int *out, const int *numbers, int amount, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = numbers[i] + amount;
}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = CudaContext::new(0)?;
    let module = context.load_module(cudarc::nvrtc::compile_ptx(SOURCE)?)?;
    let add = module.load_function("add")?;
    let (uploads, kernels) = (context.default_stream(), context.new_stream()?);
    let numbers = uploads.clone_htod(&[0, 1, 2, 3])?;
    let mut out = kernels.alloc_zeros::<i32>(4)?;

    let mut launch = kernels.launch_builder(&add);
    launch.arg(&mut out).arg(&numbers).arg(&210).arg(&4);
    // SAFETY: the arguments are the kernel's, and both buffers have four elements.
    unsafe { launch.launch(LaunchConfig::for_num_elems(4))? };
    println!("{:?}", kernels.clone_dtoh(&out)?);
    Ok(())
}
