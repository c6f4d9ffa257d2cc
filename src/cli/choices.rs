//! Lets a flag take one of a plan's enumerated values, so that `plan/` needs no `clap`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::{EnumMessage, VariantArray};

/// Parses a variant of `T` by its name, and lists the names in `--help` and in completions.
pub fn parser<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Into<&'static str> + Send + Sync + 'static,
{
    let names = T::VARIANTS.iter().map(|&variant| name(variant));
    PossibleValuesParser::new(names).map(|typed| variant(&typed))
}

/// Like [`parser`], with each variant's doc comment as its help.
pub fn described<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + EnumMessage + Copy + Into<&'static str> + Send + Sync + 'static,
{
    let mut values = Vec::new();
    for &variant in T::VARIANTS {
        let help = variant.get_documentation().unwrap_or_default();
        values.push(PossibleValue::new(name(variant)).help(help));
    }
    PossibleValuesParser::new(values).map(|typed| variant(&typed))
}

fn variant<T: VariantArray + Copy + Into<&'static str>>(typed: &str) -> T {
    let mut variants = T::VARIANTS.iter().copied();
    variants
        .find(|&variant| name(variant).eq_ignore_ascii_case(typed))
        .expect("clap accepts only the listed names")
}

fn name(variant: impl Into<&'static str>) -> &'static str {
    variant.into()
}
