//! A quick look at git's index, which spares nearly every repository a run of `git ls-files`.
//! See gitformat-index(5).

/// An entry's times, ids and size, its SHA-1, and two bytes of flags.
const FIXED_BYTES: usize = 62;
const MODE_AT: usize = 24;
const GITLINK: u8 = 0b1110_0000;
const ASSUME_VALID: u16 = 0x8000;
/// Further flags follow, of which skip-worktree is one.
const EXTENDED: u16 = 0x4000;
const NAME_LENGTH: u16 = 0x0fff;

/// Whether every entry is surely an ordinary file that `git status` looks at.
/// False for whatever is not understood here, such as version 4, SHA-256 or a split index.
pub(crate) fn is_plain(index: &[u8]) -> bool {
    let Some(([b'D', b'I', b'R', b'C', 0, 0, 0, 2 | 3, count @ ..], entries)) =
        index.split_first_chunk::<12>()
    else {
        return false;
    };
    let extensions = (0..u32::from_be_bytes(*count)).try_fold(entries, |rest, _| after_plain_entry(rest));
    extensions.is_some_and(|extensions| !extensions.starts_with(b"link"))
}

fn after_plain_entry(bytes: &[u8]) -> Option<&[u8]> {
    let (fixed, name) = bytes.split_first_chunk::<FIXED_BYTES>()?;
    let flags = u16::from_be_bytes(*fixed.last_chunk()?);
    let length = usize::from(flags & NAME_LENGTH);
    let is_plain = flags & (ASSUME_VALID | EXTENDED) == 0
        && fixed.get(MODE_AT + 2)? & GITLINK != GITLINK
        && length > 0
        && name.iter().position(|&byte| byte == 0) == Some(length);
    // Each entry is padded to a multiple of eight bytes, with at least one.
    bytes.get((FIXED_BYTES + length + 1).next_multiple_of(8)..).filter(|_| is_plain)
}

#[cfg(test)]
mod tests {
    use kingsentry_testkit::World;

    use super::*;

    #[test]
    fn only_an_ordinary_index_is_plain() {
        let world = World::new();
        let index = world.path(".git/index");
        let ordinary = std::fs::read(&index).unwrap();
        assert!(is_plain(&ordinary) && !is_plain(&ordinary[..100]));
        let gitlink = format!("160000,{},inner", "1".repeat(40));
        let changes: [&[&str]; 5] = [
            &["--assume-unchanged", "src/util.js"],
            &["--skip-worktree", "src/util.js"],
            &["--add", "--cacheinfo", &gitlink],
            &["--index-version=4"],
            &["--split-index"],
        ];
        for change in changes {
            world.git(&[&["update-index"], change].concat());
            assert!(!is_plain(&std::fs::read(&index).unwrap()), "{change:?}");
            std::fs::write(&index, &ordinary).unwrap();
        }
    }
}
