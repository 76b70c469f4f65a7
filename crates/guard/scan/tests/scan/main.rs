//! Tests of the public interface.

mod concerns;
mod properties;
mod secrets;
mod terminal;

/// Fills in `{RANDOM24}`, `{UPPER16}` and `{HEX32}`, so that no file holds what looks like a key.
fn fill(template: &str) -> String {
    const ALPHABETS: [(&str, &[u8]); 4] = [
        ("RANDOM", b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"),
        ("UPPER", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"),
        ("LOWER", b"abcdefghijklmnopqrstuvwxyz"),
        ("HEX", b"0123456789abcdef"),
    ];
    let mut state = template.len();
    let mut draw = |alphabet: &[u8]| {
        state = (state * 48_271 + 11) % 0x7fff_ffff;
        alphabet.get(state / 7 % alphabet.len()).copied().map(char::from)
    };
    let mut text = template.replace("{KEY}", "PRIVATE KEY");
    for (name, alphabet) in ALPHABETS {
        for length in 1..=70 {
            let hole = format!("{{{name}{length}}}");
            while text.contains(&hole) {
                text =
                    text.replacen(&hole, &(0..length).filter_map(|_| draw(alphabet)).collect::<String>(), 1);
            }
        }
    }
    text
}
