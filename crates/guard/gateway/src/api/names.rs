//! Schemas for the enums of crates that know nothing of OpenAPI.

use kingsentry_journal as journal;
use kingsentry_judge as judge;
use kingsentry_undo as undo;
use serde_json::json;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

macro_rules! schemas {
    ($($source:ident::$name:ident { $($variant:ident),+ })+) => {$(
        pub(super) enum $name {}

        impl ToSchema for $name {}

        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                // Stops compiling when the enum gains a variant.
                let _ = |value| match value { $($source::$name::$variant)|+ => {} };
                let names = [$(json!($source::$name::$variant)),+];
                ObjectBuilder::new().schema_type(Type::String).enum_values(Some(names)).into()
            }
        }
    )+};
}

schemas! {
    judge::Risk { Low, Medium, High, Critical }
    judge::Verdict { Allow, Ask, Deny }
    judge::Reversible { Fully, Partly, No }
    undo::Kind { Created, Modified, Emptied, Deleted }
    journal::Decision { Allow, Modify, Defer, Block }
    journal::Waiver { Observed, Paused, Approved }
    journal::EventType { PreAction, PostAction, PrePrompt, PostResponse, Session, Guard }
    journal::Stage { Held, Offered, Lapsed, Approved, Refused, Used, Stopped }
}
