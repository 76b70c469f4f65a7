//! Cuts a text into messages.

/// Telegram allows 4,096 UTF-16 units, and ntfy as many bytes. The rest is room for the mark of a resend.
const MAX_UNITS: usize = 4000;

/// Cuts between paragraphs, or else lines, or else words. No part is blank, which Telegram would refuse.
pub(crate) fn split(text: &str, units_of: fn(char) -> usize) -> Vec<&str> {
    let (mut parts, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let (part, after) = rest.split_at(end_of_part(rest, units_of));
        parts.push(part.trim_end());
        rest = after.trim_start();
    }
    parts
}

fn end_of_part(text: &str, units_of: fn(char) -> usize) -> usize {
    let mut units = 0;
    let overflow = text.char_indices().find(|(_, character)| {
        units += units_of(*character);
        units > MAX_UNITS
    });
    let Some((limit, _)) = overflow else { return text.len() };
    let (fitting, _) = text.split_at(limit);
    let mut gaps = ["\n\n", "\n", " "].into_iter().filter_map(|gap| fitting.rfind(gap));
    gaps.find(|end| *end > limit / 2).unwrap_or(limit)
}
