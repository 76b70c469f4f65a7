//! Another way to read a text, which remembers where each part came from.

use std::ops::Range;

#[derive(Default)]
pub(crate) struct Reading {
    text: String,
    /// Offsets here and in the original, before and after each change.
    anchors: Vec<(usize, usize)>,
}

impl Reading {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }

    /// The stretch of the original that `range` reads, without what was dropped at its two ends.
    pub(crate) fn original(&self, range: Range<usize>) -> Range<usize> {
        let at_end = self.anchors.get(self.anchors.partition_point(|&(here, _)| here < range.end));
        let end = at_end.filter(|(here, _)| *here == range.end).map(|&(_, there)| there);
        self.original_start(range.start)..end.unwrap_or_else(|| self.original_start(range.end))
    }

    fn original_start(&self, offset: usize) -> usize {
        let passed = self.anchors.partition_point(|&(here, _)| here <= offset);
        let anchor = passed.checked_sub(1).and_then(|last| self.anchors.get(last));
        anchor.map_or(offset, |(here, there)| there + offset - here)
    }
}

/// Makes a [`Reading`] from changes, which come in the order of the text.
pub(crate) struct Reader<'a> {
    original: &'a str,
    /// How much of the original has been read.
    done: usize,
    reading: Reading,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(original: &'a str) -> Self {
        Self { original, done: 0, reading: Reading::default() }
    }

    /// Reads `range` of the original as `meaning`, or as nothing.
    pub(crate) fn replace(&mut self, range: Range<usize>, meaning: Option<char>) {
        self.copy_up_to(range.start);
        self.put(range, meaning);
    }

    /// As [`Self::replace`], with `meaning` also taking the place of the `count` characters before it.
    pub(crate) fn overwrite(&mut self, range: Range<usize>, count: usize, meaning: Option<char>) {
        self.copy_up_to(range.start);
        let text = &self.reading.text;
        let on_line = text.char_indices().rev().take(count).take_while(|&(_, character)| character != '\n');
        let kept = on_line.last().map_or(text.len(), |(at, _)| at);
        let start = self.reading.original_start(kept);
        self.reading.text.truncate(kept);
        let anchors = &mut self.reading.anchors;
        anchors.truncate(anchors.partition_point(|&(here, _)| here <= kept));
        self.put(start..range.end, meaning);
    }

    /// `None` if nothing was changed.
    pub(crate) fn finish(mut self) -> Option<Reading> {
        (self.done > 0).then(|| {
            self.copy_up_to(self.original.len());
            self.reading
        })
    }

    fn copy_up_to(&mut self, end: usize) {
        self.reading.text.push_str(self.original.get(self.done..end).unwrap_or_default());
    }

    fn put(&mut self, range: Range<usize>, meaning: Option<char>) {
        let Reading { text, anchors } = &mut self.reading;
        if meaning.is_none() {
            anchors.push((text.len(), range.start));
        }
        text.extend(meaning);
        anchors.push((text.len(), range.end));
        self.done = range.end;
    }
}
