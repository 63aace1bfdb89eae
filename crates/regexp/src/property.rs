//! The sets that `\p{…}` names. Looking a name up is cheap; only listing the members walks Unicode's data.

use crate::{charset::CharSet, text::LAST_CODE_POINT};
use icu_properties::{
    CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, EmojiSetData, PropertyParser,
    props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script},
    script::ScriptWithExtensions,
};
use std::{ops::RangeInclusive, sync::LazyLock};

const EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

#[derive(Clone, Copy)]
pub(crate) enum Property {
    UpTo(u32),
    Binary(CodePointSetDataBorrowed<'static>),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtensions(Script),
    /// The emoji of one kind, or of all.
    Emoji(Option<EmojiKind>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EmojiKind {
    Basic,
    Keycap,
    Flag,
    Modifier,
    Tag,
    Joined,
}

impl EmojiKind {
    fn of(emoji: &str) -> Self {
        match emoji.chars().next_back() {
            _ if emoji.contains('\u{200D}') => Self::Joined,
            Some('\u{20E3}') => Self::Keycap,
            Some('\u{1F1E6}'..='\u{1F1FF}') => Self::Flag,
            Some('\u{1F3FB}'..='\u{1F3FF}') => Self::Modifier,
            Some('\u{E007F}') => Self::Tag,
            _ => Self::Basic,
        }
    }
}

impl Property {
    /// Looks up what stands between the braces.
    pub fn named(text: &str) -> Option<Self> {
        let category = |name| PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).map(Self::Category);
        // ICU also knows the codes of scripts that Unicode has not encoded.
        let script = |name| {
            let is_encoded = |&script: &Script| script_ranges(script).next().is_some();
            PropertyParser::<Script>::new().get_strict(name).filter(is_encoded)
        };
        Some(match text.split_once('=') {
            Some(("General_Category" | "gc", value)) => category(value)?,
            Some(("Script" | "sc", value)) => Self::Script(script(value)?),
            Some(("Script_Extensions" | "scx", value)) => Self::ScriptExtensions(script(value)?),
            Some(_) => return None,
            None => match text {
                "Any" => Self::UpTo(LAST_CODE_POINT),
                "ASCII" => Self::UpTo(0x7F),
                "Assigned" => Self::Category(GeneralCategoryGroup::Unassigned.complement()),
                "space" => Self::Binary(CodePointSetData::new_for_ecma262(b"White_Space")?),
                "Basic_Emoji" => Self::Emoji(Some(EmojiKind::Basic)),
                "Emoji_Keycap_Sequence" => Self::Emoji(Some(EmojiKind::Keycap)),
                "RGI_Emoji_Flag_Sequence" => Self::Emoji(Some(EmojiKind::Flag)),
                "RGI_Emoji_Modifier_Sequence" => Self::Emoji(Some(EmojiKind::Modifier)),
                "RGI_Emoji_Tag_Sequence" => Self::Emoji(Some(EmojiKind::Tag)),
                "RGI_Emoji_ZWJ_Sequence" => Self::Emoji(Some(EmojiKind::Joined)),
                "RGI_Emoji" => Self::Emoji(None),
                _ => category(text).or_else(|| CodePointSetData::new_for_ecma262(text.as_bytes()).map(Self::Binary))?,
            },
        })
    }

    pub fn has_strings(self) -> bool {
        matches!(self, Self::Emoji(_))
    }

    /// The members that are one code point long.
    pub fn characters(self) -> CharSet {
        match self {
            Self::UpTo(last) => CharSet::range(0, last),
            Self::Binary(set) => collect(set.iter_ranges()),
            Self::Category(group) => {
                // Each walk of the whole table takes about a millisecond, so one serves all categories.
                static ALL: LazyLock<Vec<(RangeInclusive<u32>, GeneralCategory)>> = LazyLock::new(|| {
                    CodePointMapData::<GeneralCategory>::new().iter_ranges().map(|run| (run.range, run.value)).collect()
                });
                collect(ALL.iter().filter(|run| group.contains(run.1)).map(|run| run.0.clone()))
            }
            Self::Script(script) => collect(script_ranges(script)),
            Self::ScriptExtensions(script) => collect(ScriptWithExtensions::new().get_script_extensions_ranges(script)),
            Self::Emoji(None | Some(EmojiKind::Basic)) => {
                let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
                collect(basic.to_code_point_inversion_list_string_list().code_points().iter_ranges())
            }
            Self::Emoji(_) => CharSet::default(),
        }
    }

    /// The longer members.
    pub fn strings(self) -> Vec<Vec<u32>> {
        let Self::Emoji(kind) = self else { return Vec::new() };
        let wanted = EMOJI.lines().filter(|emoji| kind.is_none_or(|kind| kind == EmojiKind::of(emoji)));
        wanted.map(|emoji| emoji.chars().map(u32::from).collect::<Vec<_>>()).filter(|emoji| emoji.len() > 1).collect()
    }
}

fn script_ranges(script: Script) -> impl Iterator<Item = RangeInclusive<u32>> {
    CodePointMapData::<Script>::new().iter_ranges_for_value(script)
}

fn collect(ranges: impl Iterator<Item = RangeInclusive<u32>>) -> CharSet {
    ranges.map(RangeInclusive::into_inner).collect()
}
