//! The attribute macros behind `cuda-ext` and the PTX builder.
//!
//! Stock rustc knows nothing of kernels or address spaces. These macros leave notes in the compiled
//! code, as statics and sections named `cuda_ext.*`, and the builder's link step acts on them.

mod kernel;

use proc_macro::TokenStream;
use quote::{quote, ToTokens};
use syn::punctuated::Punctuated;
use syn::{parse_macro_input, parse_quote, Error, Expr, ItemFn, Meta, NestedMeta, Token};

/// Promises that a kernel is launched with at most this many threads in a block, like CUDA C's
/// `__launch_bounds__`. A larger block is refused at launch.
///
/// The compiler can then give each thread as many registers as such a block leaves room for. A
/// second number asks it to leave room for that many blocks on one multiprocessor. Both may be any
/// integer constant: `#[launch_bounds(256)]`, `#[launch_bounds(TILE * TILE, 2)]`.
#[proc_macro_attribute]
pub fn launch_bounds(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let bounds = parse_macro_input!(arguments with Punctuated::<Expr, Token![,]>::parse_terminated);
    let mut kernel = parse_macro_input!(item as ItemFn);
    let (threads, blocks) = match bounds.iter().collect::<Vec<_>>()[..] {
        [threads] => (threads, quote!(0)),
        [threads, blocks] => (threads, quote!(#blocks)),
        _ => {
            let usage = "expected `launch_bounds(threads)` or `launch_bounds(threads, blocks)`";
            return Error::new_spanned(bounds, usage).to_compile_error().into();
        }
    };
    let note = format!("cuda_ext.bounds.{}", kernel::name(&kernel));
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
    kernel.block.stmts.insert(0, declaration);
    kernel.into_token_stream().into()
}

/// The attribute that `cuda_std`'s macros leave for their code generator. Not for direct use.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn nvvm_internal(arguments: TokenStream, item: TokenStream) -> TokenStream {
    match parse_macro_input!(arguments as Meta) {
        request if request.path().is_ident("kernel") => {
            kernel::expand(parse_macro_input!(item as ItemFn)).into()
        }
        Meta::List(request) if request.path.is_ident("addrspace") => {
            place_static(request.nested.first(), item)
        }
        // `used` keeps a function for other modules to link against, and ours are self-contained.
        _ => item,
    }
}

/// Notes a static's address space in its section name.
fn place_static(space: Option<&NestedMeta>, item: TokenStream) -> TokenStream {
    // The one static without a definition is dynamic shared memory, which the builder knows by name.
    let Ok(definition) = syn::parse::<syn::ItemStatic>(item.clone()) else {
        return item;
    };
    let number = space.to_token_stream().to_string();
    let section = format!("cuda_ext.space.{}", number.trim_end_matches("i32"));
    quote!(#[link_section = #section] #definition).into()
}
