//! MP3 files play as one when they are put end to end, once each has lost what it says of itself.

const TAG_HEADER_BYTES: usize = 10;
/// Above any frame of layer III.
const MAX_FRAME_BYTES: usize = 1_500;
/// The frame's header and its side information come before a summary's name.
const SUMMARY_NAME_WITHIN: usize = 42;

/// Whether a file that begins so is MP3.
pub(crate) fn is_start(file: &[u8]) -> bool {
    tag_length(file) > 0 || frame_length(file).is_some()
}

/// How much of a file [`sound_start`] must see, told from its first ten bytes.
pub(crate) fn preface_bound(file: &[u8]) -> usize {
    tag_length(file) + MAX_FRAME_BYTES
}

/// Past an `ID3v2` tag and a summary frame, whose duration would have a player stop at this file's end.
pub(crate) fn sound_start(file: &[u8]) -> usize {
    let tag = tag_length(file);
    let frame = file.get(tag..).unwrap_or_default();
    let mut names = frame.get(..SUMMARY_NAME_WITHIN).unwrap_or_default().windows(4);
    let is_summary = names.any(|name| matches!(name, b"Xing" | b"Info" | b"VBRI"));
    (tag + frame_length(frame).filter(|_| is_summary).unwrap_or(0)).min(file.len())
}

fn tag_length(file: &[u8]) -> usize {
    match file.first_chunk::<TAG_HEADER_BYTES>() {
        Some([b'I', b'D', b'3', _, _, _, size @ ..]) => {
            TAG_HEADER_BYTES + size.iter().fold(0, |sum, byte| (sum << 7) | usize::from(byte & 0x7F))
        }
        _ => 0,
    }
}

/// Of a frame of layer III.
fn frame_length(frame: &[u8]) -> Option<usize> {
    const MPEG_1_KBPS: [usize; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const MPEG_2_KBPS: [usize; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
    let &[0xFF, version, rates] = frame.first_chunk()? else { return None };
    // The last bit only says whether a checksum follows.
    let (bit_rates, samples, sample_rates) = match version | 1 {
        0xFB => (MPEG_1_KBPS, 1_152, [44_100, 48_000, 32_000]),
        0xF3 => (MPEG_2_KBPS, 576, [22_050, 24_000, 16_000]),
        0xE3 => (MPEG_2_KBPS, 576, [11_025, 12_000, 8_000]),
        _ => return None,
    };
    let rates = usize::from(rates);
    let bytes_a_second = bit_rates.get((rates >> 4).checked_sub(1)?)? * 1_000 / 8;
    let padding = (rates >> 1) & 1;
    Some(samples * bytes_a_second / sample_rates.get((rates >> 2) & 3)? + padding)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 24 kHz at 128 kbit/s, as the service makes them.
    fn frame(name: &[u8]) -> Vec<u8> {
        let mut frame = [&[0xFF, 0xF3, 0xC4, 0xC0], [0; 9].as_slice(), name].concat();
        frame.resize(384, 0);
        frame
    }

    #[test]
    fn a_tag_and_a_summary_are_passed_over_but_never_sound() {
        let tag = [b"ID3\x04\0\0\0\0\x01\x02".as_slice(), &[0; 130]].concat();
        for preface in [vec![], tag.clone(), frame(b"Xing"), [tag, frame(b"Info")].concat()] {
            let file = [preface.clone(), frame(b""), frame(b"")].concat();
            assert!(is_start(&file));
            assert_eq!(sound_start(&file), preface.len());
        }
    }

    #[test]
    fn frames_have_their_known_lengths() {
        assert_eq!(frame_length(&[0xFF, 0xFB, 0x90]), Some(417));
        assert_eq!(frame_length(&[0xFF, 0xFB, 0x92]), Some(418));
        assert_eq!(frame_length(&[0xFF, 0xFB, 0xF0]), None);
        assert!(!is_start(b"<html>"));
    }

    #[test]
    fn a_file_that_breaks_off_in_its_tag_has_no_sound() {
        let file = b"ID3\x04\0\0\0\0\x7F\x7F...";
        assert_eq!(sound_start(file), file.len());
    }
}
