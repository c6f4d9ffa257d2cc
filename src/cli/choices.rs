//! Lets a flag take one of a plan's enumerated values, so that `plan/` needs no `clap`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantArray;

/// Parses a variant of `T` by its name, and lists the names in `--help` and in completions.
pub fn parser<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Into<&'static str> + Send + Sync + 'static,
{
    let names = T::VARIANTS.iter().map(|&variant| name(variant));

    PossibleValuesParser::new(names).map(|typed: String| {
        let mut variants = T::VARIANTS.iter().copied();
        variants
            .find(|&variant| name(variant).eq_ignore_ascii_case(&typed))
            .expect("clap accepts only the listed names")
    })
}

fn name(variant: impl Into<&'static str>) -> &'static str {
    variant.into()
}
