//! The Rust types and values behind an entity's key inputs.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, ext::IdentExt, spanned::Spanned};

use crate::{
    entity::model::{Entity, Key, Role},
    runtime::name_hash,
};

impl Entity<'_> {
    fn nested(&self, input: usize) -> &[Ident] {
        if let Role::Part(nested) = &self.inputs[input].role { nested } else { &[] }
    }

    /// Where a type that cannot be a key is reported. Using one span everywhere makes it one error.
    fn input_span(&self, input: usize) -> Span {
        self.fields[self.inputs[input].field].ty.span()
    }

    /// `<T as Reach<..>>` for each step inside the field, then the type reached.
    fn steps(&self, input: usize) -> (Vec<TokenStream>, TokenStream) {
        let ty = self.fields[self.inputs[input].field].ty;
        self.nested(input).iter().fold((Vec::new(), quote!(#ty)), |(mut steps, outer), inner| {
            let mut hash = Literal::u64_suffixed(name_hash(&inner.unraw().to_string()));
            hash.set_span(self.input_span(input));
            let step = quote_spanned!(self.input_span(input)=> <#outer as __p::Reach<#hash>>);
            steps.push(step.clone());
            (steps, quote_spanned!(self.input_span(input)=> #step::Field))
        })
    }

    /// `<T as KeyInput>`
    pub(super) fn key_input(&self, input: usize) -> TokenStream {
        let (_, ty) = self.steps(input);
        quote_spanned!(self.input_span(input)=> <#ty as __p::KeyInput>)
    }

    pub(super) fn is_optional(&self, input: usize) -> TokenStream {
        let (field, steps, key_input) =
            (&self.fields[self.inputs[input].field], self.steps(input).0, self.key_input(input));
        let ty = field.ty;
        match self.inputs[input].role {
            Role::Part(_) => quote!(#(#steps::OPTIONAL ||)* #key_input::OPTIONAL),
            Role::Own => quote!(__p::Probe::<#ty>::OPTIONAL),
            Role::When(_) => quote!(true),
        }
    }

    /// Sets the input in `__inputs` from `__value`, a reference to its field.
    pub(super) fn feed(&self, input: usize) -> Option<TokenStream> {
        let (steps, key_input) = (self.steps(input).0, self.key_input(input));
        match &self.inputs[input].role {
            Role::Part(_) => {
                let value = steps.iter().fold(quote!(__p::Some(__value)), |outer, step| {
                    quote!(if let __p::Some(__value) = #outer { #step::reach(__value) } else { __p::None })
                });
                Some(quote!(#key_input::feed(#value, #input, __inputs);))
            }
            Role::When(value) => {
                // The variables keep the derive's span, as `value` may come from another macro.
                let field = quote!(__value);
                let holds = quote_spanned!(value.span()=> *#field == (#value));
                Some(
                    quote!(#[allow(unused_parens, clippy::all, clippy::pedantic)] __inputs.when(#input, #holds);),
                )
            }
            Role::Own => None,
        }
    }

    /// What callers give for the input.
    pub(super) fn argument_type(&self, input: usize) -> TokenStream {
        let (field, key_input) = (self.inputs[input].field, self.key_input(input));
        match self.inputs[input].role {
            Role::Part(_) if !self.is_in_primary_key(field) || !self.nested(input).is_empty() => {
                quote_spanned!(self.input_span(input)=> #key_input::Part)
            }
            _ => self.steps(input).1,
        }
    }

    /// `<T as KeyInput>` for the type that callers give.
    pub(super) fn argument_input(&self, input: usize) -> TokenStream {
        let ty = self.argument_type(input);
        quote_spanned!(self.input_span(input)=> <#ty as __p::KeyInput>)
    }

    /// `owner_name`
    pub(super) fn argument_name(&self, input: usize) -> Ident {
        let field = self.fields[self.inputs[input].field].ident;
        if self.nested(input).is_empty() {
            field.clone()
        } else {
            format_ident!("{}", self.input_name(input).replace('.', "_"))
        }
    }

    pub(super) fn field_constant(&self, input: usize) -> TokenStream {
        let (name, constant) = (&self.input.ident, self.fields[self.inputs[input].field].constant());
        quote!(#name::#constant)
    }

    /// The inputs that `keys` take arguments for, in order. One argument gives all the inputs of a whole field.
    pub(super) fn arguments<'k>(&self, keys: impl Iterator<Item = &'k Key>) -> Vec<usize> {
        let mut arguments: Vec<usize> = Vec::new();
        for input in keys.flat_map(Key::inputs) {
            match arguments.iter_mut().find(|known| self.input_name(**known) == self.input_name(input)) {
                Some(known) if matches!(self.inputs[input].role, Role::Own) => *known = input,
                Some(_) => {}
                None => arguments.push(input),
            }
        }
        arguments
    }

    /// A function's parameters for `keys`, and the `KeyArgs` made from them.
    pub(super) fn parameters<'k>(&self, keys: impl Iterator<Item = &'k Key>) -> (TokenStream, TokenStream) {
        let (mut parameters, mut args) = (TokenStream::new(), quote!(__p::KeyArgs::none()));
        for input in self.arguments(keys) {
            let (name, ty, field) =
                (self.argument_name(input), self.argument_type(input), self.inputs[input].field);
            let constant = self.field_constant(input);
            parameters.extend(quote!(#name: impl __de::Arg<#ty>,));
            let needs_codec = self.fields[field].serde.is_custom()
                || self.inputs.iter().filter(|other| other.field == field).count() > 1;
            let is_whole_field = self.nested(input).is_empty() && self.is_in_primary_key(field);
            args.extend(if matches!(self.inputs[input].role, Role::Own) || needs_codec && is_whole_field {
                quote!(.whole(#constant, #name))
            } else if !self.nested(input).is_empty() {
                // With no bound of the runtime's in play, a path that leads nowhere is one error.
                let key_input = self.argument_input(input);
                quote!(.part(#input, #key_input::key_value(&__de::Arg::<#ty>::into_value(#name))))
            } else {
                let key_input = self.argument_input(input);
                quote!(.given(#input, #key_input::key_value, #name))
            });
        }
        (parameters, args)
    }
}
