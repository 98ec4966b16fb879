//! Lists of flags, by name.

use std::fmt;
use std::marker::PhantomData;

use bitflags::Flags;
use carom_filter::parse_flag;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::message::unknown;

/// A set of flags, written as a list of names. Names may also be joined by `|`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FlagList<F>(pub(super) F);

impl<'de, F: Flags + Copy> Deserialize<'de> for FlagList<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ListVisitor<F>(PhantomData<F>);

        impl<'de, F: Flags + Copy> Visitor<'de> for ListVisitor<F> {
            type Value = FlagList<F>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a list of flag names")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut names: A) -> Result<Self::Value, A::Error> {
                let (mut flags, mut seen) = (F::empty(), Vec::new());
                while let Some(joined) = names.next_element::<String>()? {
                    for name in joined.split('|').map(str::trim) {
                        let known = F::FLAGS.iter().map(|flag| flag.name());
                        let flag: F = parse_flag(name).map_err(|_| de::Error::custom(unknown("flag", name, known)))?;
                        if seen.contains(&flag.bits()) {
                            return Err(de::Error::custom(format_args!("the flag {name:?} is given twice")));
                        }
                        seen.push(flag.bits());
                        flags.insert(flag);
                    }
                }
                Ok(FlagList(flags))
            }
        }

        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}
