//! A call as a whole, and what could not be read of it.

messages! { call:
    /// Words that are not ours, such as the reason in a person's own rule.
    verbatim(text) = "{text}", "{text}";

    cannot_be_judged(cause) = "cannot be judged: {cause}", "无法判断：{cause}";
}
