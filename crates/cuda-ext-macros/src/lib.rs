//! The attribute macros behind `cuda-ext` and the PTX builder.
//!
//! Stock rustc knows nothing of kernels or address spaces. These macros leave notes in the compiled
//! code, as statics and sections named `cuda_ext.*`, and the builder's link step acts on them.

mod kernel;

use proc_macro::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{parse_macro_input, parse_quote, Error, Expr, Ident, Token};

/// Promises that a kernel is launched with at most this many threads in a block, like CUDA C's
/// `__launch_bounds__`. A larger block is refused at launch.
///
/// The compiler can then give each thread as many registers as such a block leaves room for. A
/// second number asks it to leave room for that many blocks on one multiprocessor. Both may be any
/// integer constant: `#[launch_bounds(256)]`, `#[launch_bounds(TILE * TILE, 2)]`.
#[proc_macro_attribute]
pub fn launch_bounds(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let bounds = parse_macro_input!(arguments with Punctuated::<Expr, Token![,]>::parse_terminated);
    let mut kernel = match kernel::Function::parse(item.into()) {
        Ok(kernel) => kernel,
        Err(error) => return error.into_compile_error().into(),
    };
    let (threads, blocks) = match bounds.iter().collect::<Vec<_>>()[..] {
        [threads] => (threads, quote!(0)),
        [threads, blocks] => (threads, quote!(#blocks)),
        _ => {
            let usage = "expected `launch_bounds(threads)` or `launch_bounds(threads, blocks)`";
            return Error::new_spanned(bounds, usage).to_compile_error().into();
        }
    };
    let note = format!("cuda_ext.bounds.{}", kernel.name());
    let declaration = parse_quote! {
        const _: () = {
            #[cfg_attr(target_os = "cuda", export_name = #note)]
            static __LAUNCH_BOUNDS: [u32; 2] = [(#threads) as u32, (#blocks) as u32];
            ::core::assert!(
                ::core::matches!((#threads) as i128, 1..=1024),
                "a block has from 1 to 1024 threads"
            );
        };
    };
    kernel.head.block.stmts.push(declaration);
    kernel.into_tokens().into()
}

/// Takes the place of `cuda_std::kernel` on the GPU. Its hints are ignored there too.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn kernel(_hints: TokenStream, item: TokenStream) -> TokenStream {
    kernel::expand(item.into())
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

/// Takes the place of `cuda_std::address_space` on the GPU.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn address_space(space: TokenStream, item: TokenStream) -> TokenStream {
    let space = parse_macro_input!(space as Ident);
    let number = match space.to_string().as_str() {
        "global" => 1,
        "shared" => 3,
        "constant" => 4,
        "local" => 5,
        _ => {
            let known = "expected `global`, `shared` or `constant`";
            return Error::new_spanned(space, known).to_compile_error().into();
        }
    };
    let section = format!("cuda_ext.space.{number}");
    let mut placed = TokenStream::from(quote!(#[link_section = #section]));
    placed.extend(item);
    placed
}

/// Takes the place of `cuda_std::externally_visible`, which keeps a function for other modules to
/// link against. Ours are self-contained.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn externally_visible(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}

/// The attribute that `cuda_std` puts on dynamic shared memory, which the builder knows by name.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn nvvm_internal(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}
