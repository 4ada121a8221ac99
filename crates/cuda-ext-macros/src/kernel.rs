//! Turns a `#[kernel]` function into the entry point that `cust` expects to launch.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned, ToTokens};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    parse_quote, Error, FnArg, GenericArgument, GenericParam, ItemFn, Pat, PatType, PathArguments,
    Result, ReturnType, Stmt, Type,
};

/// A function whose body is left as tokens, so that it may use any of Rust's syntax.
pub struct Function {
    /// All but the body. Its statements will go before the body's.
    pub head: ItemFn,
    body: Group,
}

impl Function {
    pub fn parse(item: TokenStream) -> Result<Self> {
        let mut tokens: Vec<_> = item.into_iter().collect();
        match tokens.pop() {
            // A macro's `$body:block` or `$item:item` comes in invisible brackets.
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::None => {
                Self::parse(tokens.into_iter().chain(group.stream()).collect())
            }
            Some(TokenTree::Group(body)) => Ok(Self {
                head: syn::parse2(quote!(#(#tokens)* {}))?,
                body,
            }),
            other => Err(Error::new_spanned(other, "only a function can be a kernel")),
        }
    }

    /// Its name in the PTX.
    pub fn name(&self) -> String {
        self.head.sig.ident.unraw().to_string()
    }

    pub fn into_tokens(self) -> TokenStream {
        let ItemFn {
            attrs,
            vis,
            sig,
            block,
        } = self.head;
        let (first, rest) = (block.stmts, self.body.stream());
        let mut body = Group::new(Delimiter::Brace, quote!(#(#first)* #rest));
        body.set_span(self.body.span());
        quote!(#(#attrs)* #vis #sig #body)
    }
}

/// Exports the function, splits each slice, `Out` and `Atomics` into pointer and length, and notes
/// the signature as written.
pub fn expand(item: TokenStream) -> Result<TokenStream> {
    let mut function = Function::parse(item)?;
    let note = format!("cuda_ext.kernel.{}", function.name());
    let kernel = &mut function.head;
    if kernel.sig.unsafety.is_none() {
        return Err(Error::new_spanned(
            &kernel.sig.ident,
            "a kernel must be an `unsafe fn`",
        ));
    }
    if let ReturnType::Type(..) = kernel.sig.output {
        let advice =
            "a kernel returns nothing: write its results to a parameter of type `cuda_ext::Out<T>`";
        return Err(Error::new_spanned(&kernel.sig.output, advice));
    }
    let mut generics = kernel.sig.generics.params.iter();
    if let Some(generic) = generics.find(|generic| !matches!(generic, GenericParam::Lifetime(_))) {
        let advice = "a kernel cannot be generic: call a generic function from a plain kernel";
        return Err(Error::new_spanned(generic, advice));
    }

    let mut described = Vec::new();
    let mut prologue = Vec::new();
    for (position, input) in std::mem::take(&mut kernel.sig.inputs).iter().enumerate() {
        let FnArg::Typed(parameter) = input else {
            return Err(Error::new_spanned(input, "a kernel cannot be a method"));
        };
        if let Some(refusal) = refuse_exclusive_reference(parameter) {
            return Err(refusal);
        }
        described.push(describe(parameter));
        match split_slice(parameter, position).or_else(|| split_output(parameter, position)) {
            Some((halves, rejoin)) => {
                kernel.sig.inputs.extend(halves);
                prologue.push(rejoin);
            }
            None => {
                kernel.sig.inputs.push(input.clone());
                prologue.push(require_passable(parameter));
            }
        }
    }

    prologue.push(parse_quote! {
        #[export_name = #note]
        static __SIGNATURE: &[&str] = &[::core::module_path!(), #(#described),*];
    });
    kernel.block.stmts = prologue;
    kernel.sig.abi = Some(parse_quote!(extern "C"));
    let function = function.into_tokens();
    // The ABI, and the parameters that splitting adds, are not the author's.
    Ok(quote! {
        #[no_mangle]
        #[allow(clippy::too_many_arguments, improper_ctypes_definitions)]
        #function
    })
}

/// Every thread gets the same arguments, so none of them can be a `&mut`.
fn refuse_exclusive_reference(parameter: &PatType) -> Option<Error> {
    let Type::Reference(reference) = ungrouped(&parameter.ty) else {
        return None;
    };
    reference.mutability?;
    let (element, index) = match ungrouped(&reference.elem) {
        Type::Slice(slice) => (&*slice.elem, "i"),
        Type::Array(array) => (&*array.elem, "i"),
        other => (other, "0"),
    };
    let name = parameter.pat.to_token_stream();
    let advice = format!(
        "a kernel cannot take `&mut`, since all its threads would hold it at once: write \
         `{name}: Out<{}>`, with `use cuda_ext::Out`, and store with `{name}.write({index}, value)`",
        element.to_token_stream(),
    );
    Some(Error::new_spanned(&parameter.ty, advice))
}

/// Every thread gets a copy of the value. rustc would crash on one that is aligned too widely.
fn require_passable(parameter: &PatType) -> Stmt {
    let ty = without_lifetimes(parameter.ty.to_token_stream());
    let check = quote_spanned! {parameter.ty.span()=>
        const _: () = {
            const fn kernel_parameter_is_copy<T: Copy>() {}
            kernel_parameter_is_copy::<#ty>();
            ::core::assert!(
                ::core::mem::align_of::<#ty>() <= 16,
                "a kernel's parameter can be aligned to 16 bytes at most: pass a pointer to this one"
            );
        };
    };
    parse_quote!(#check)
}

/// Two string constants: the parameter's name, and its type with aliases resolved.
fn describe(parameter: &PatType) -> TokenStream {
    let name = match &*parameter.pat {
        Pat::Ident(binding) => binding.ident.unraw().to_string(),
        _ => "_".to_owned(),
    };
    let ty = without_lifetimes(parameter.ty.to_token_stream());
    quote!(#name, ::core::any::type_name::<#ty>())
}

/// Replaces every lifetime by `'_`, since a static cannot name those of its function.
fn without_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut after_quote = false;
    let erase = |token| {
        let is_quote = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\'');
        match (std::mem::replace(&mut after_quote, is_quote), token) {
            (true, lifetime) => Ident::new("_", lifetime.span()).into(),
            (_, TokenTree::Group(group)) => {
                Group::new(group.delimiter(), without_lifetimes(group.stream())).into()
            }
            (_, other) => other,
        }
    };
    tokens.into_iter().map(erase).collect::<TokenStream>()
}

/// For a slice: the two parameters that replace it, and the statement that makes it whole again.
///
/// Left alone, rustc would pass one 16-byte value, and LLVM would not know that the pointer inside
/// leads to global memory.
fn split_slice(parameter: &PatType, position: usize) -> Option<([FnArg; 2], Stmt)> {
    let PatType { pat, ty, .. } = parameter;
    let Type::Reference(reference) = ungrouped(ty) else {
        return None;
    };
    let Type::Slice(slice) = ungrouped(&reference.elem) else {
        return None;
    };
    let element = &slice.elem;
    let start = format_ident!("start_{position}", span = Span::mixed_site());
    let len = format_ident!("len_{position}", span = Span::mixed_site());
    // A reference to an empty array claims no bytes, yet rustc marks it read-only and unaliased
    // exactly when it would mark the slice so. That is what earns `ld.global.nc`.
    let halves = [
        parse_quote!(#start: &[#element; 0]),
        parse_quote!(#len: usize),
    ];
    let rejoin = parse_quote! {
        let #pat: #ty = unsafe { ::core::slice::from_raw_parts(#start.as_ptr(), #len) };
    };
    Some((halves, rejoin))
}

/// The same for an `Out<T>` or an `Atomics<T>`. A macro sees only names, so it goes by those.
fn split_output(parameter: &PatType, position: usize) -> Option<([FnArg; 2], Stmt)> {
    let PatType { pat, ty, .. } = parameter;
    let Type::Path(path) = ungrouped(ty) else {
        return None;
    };
    let last = path.path.segments.last();
    let last = last.filter(|last| last.ident == "Out" || last.ident == "Atomics")?;
    let PathArguments::AngleBracketed(generics) = &last.arguments else {
        return None;
    };
    let [GenericArgument::Type(element)] = generics.args.iter().collect::<Vec<_>>()[..] else {
        return None;
    };
    let start = format_ident!("start_{position}", span = Span::mixed_site());
    let len = format_ident!("len_{position}", span = Span::mixed_site());
    let halves = [
        parse_quote!(#start: *mut #element),
        parse_quote!(#len: usize),
    ];
    let rejoin = parse_quote! {
        let #pat: #ty = <#ty as ::cuda_ext::__private::Buffer<#element>>::from_elements(unsafe {
            ::cuda_ext::Out::from_raw_parts(#start, #len)
        });
    };
    Some((halves, rejoin))
}

/// Looks through parentheses, and the invisible ones around a macro's `$ty`.
fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(group) => ungrouped(&group.elem),
        other => other,
    }
}
