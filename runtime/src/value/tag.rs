//! Tags, and the sets of them that serve as types.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// How a value is represented. Related tags are adjacent, so a range check tests for a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Tag {
    Unbound = 1,
    Unit,
    Bool,
    Int,
    Float,
    ShortText,
    AsciiText,
    UnicodeText,
    /// A big integer, rational or complex number.
    Wide,
    Handle,
    Vector,
    /// The hash index in a large set's first slot. Programs never get hold of it.
    SetIndex,
    /// A list with no room for elements, so it may be read as any of the next three.
    EmptyList,
    IntList,
    FloatList,
    List,
    Set,
    Map,
    Closure,
}

impl Tag {
    pub const FIRST_HEAP: Tag = Tag::AsciiText;

    #[inline]
    pub fn is_heap(self) -> bool {
        self >= Tag::FIRST_HEAP
    }

    /// The name that `type_of` gives, if the tag alone decides it.
    pub fn type_name(self) -> Option<&'static str> {
        Some(match self {
            Tag::Unbound | Tag::Unit | Tag::SetIndex => "unit",
            Tag::Bool => "bool",
            Tag::Int => "int",
            Tag::Float => "float",
            Tag::ShortText | Tag::AsciiText | Tag::UnicodeText => "string",
            Tag::EmptyList | Tag::IntList | Tag::FloatList | Tag::List => "list",
            Tag::Set => "set",
            Tag::Map => "map",
            Tag::Closure => "closure",
            Tag::Vector => "vec",
            Tag::Wide | Tag::Handle => return None,
        })
    }

    /// Whether the payload points to an array of values.
    #[inline]
    pub fn has_slots(self) -> bool {
        self >= Tag::List
    }
}

/// A set of tags.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Types(u32);

impl Types {
    /// How many bits any set fits in.
    pub const BITS: u32 = Tag::Closure as u32 + 1;

    pub const NONE: Types = Types(0);
    pub const ALL: Types = Types::range(Tag::Unbound, Tag::Closure);
    /// Every value that a program can get hold of.
    pub const BOUND: Types = Types::range(Tag::Unit, Tag::Closure);
    pub const HEAP: Types = Types::range(Tag::FIRST_HEAP, Tag::Closure);
    pub const UNBOUND: Types = Types::of(Tag::Unbound);
    pub const UNIT: Types = Types::of(Tag::Unit);
    pub const BOOL: Types = Types::of(Tag::Bool);
    pub const INT: Types = Types::of(Tag::Int);
    pub const FLOAT: Types = Types::of(Tag::Float);
    pub const TEXT: Types = Types::range(Tag::ShortText, Tag::UnicodeText);
    pub const LIST: Types = Types::range(Tag::EmptyList, Tag::List);

    #[inline]
    pub const fn of(tag: Tag) -> Types {
        Types(1 << tag as u32)
    }

    pub const fn with(self, tag: Tag) -> Types {
        Types(self.0 | Types::of(tag).0)
    }

    pub const fn range(first: Tag, last: Tag) -> Types {
        Types((2 << last as u32) - (1 << first as u32))
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub const fn from_bits(bits: u32) -> Types {
        Types(bits & Types::ALL.0)
    }

    #[inline]
    pub fn contains(self, tag: Tag) -> bool {
        self.overlaps(Types::of(tag))
    }

    #[inline]
    pub fn overlaps(self, other: Types) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether there is some tag here, and every one is in `other`.
    pub fn is_within(self, other: Types) -> bool {
        !self.is_empty() && (self - other).is_empty()
    }

    /// The tag, if there is exactly one.
    pub fn single(self) -> Option<Tag> {
        self.tags().next().filter(|_| self.0.is_power_of_two())
    }

    pub fn tags(self) -> impl DoubleEndedIterator<Item = Tag> {
        let present = (1..Types::BITS as u8).filter(move |bit| self.0 >> bit & 1 == 1);
        // SAFETY: the tags are numbered from 1 without gaps, up to `BITS - 1`.
        present.map(|bit| unsafe { std::mem::transmute::<u8, Tag>(bit) })
    }
}

impl BitOr for Types {
    type Output = Types;

    #[inline]
    fn bitor(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }
}

impl BitOrAssign for Types {
    #[inline]
    fn bitor_assign(&mut self, other: Types) {
        self.0 |= other.0;
    }
}

impl BitAnd for Types {
    type Output = Types;

    fn bitand(self, other: Types) -> Types {
        Types(self.0 & other.0)
    }
}

impl Sub for Types {
    type Output = Types;

    fn sub(self, other: Types) -> Types {
        Types(self.0 & !other.0)
    }
}

impl fmt::Debug for Types {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.tags()).finish()
    }
}
