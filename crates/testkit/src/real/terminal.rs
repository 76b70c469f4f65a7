//! Drives an interactive program as a person would: read the screen, type, press Enter.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use pty_process::Size;
use pty_process::blocking::Pty;

use super::process::{Group, eventually};

const ROWS: NonZeroU16 = NonZeroU16::new(100).unwrap();
const COLUMNS: NonZeroU16 = NonZeroU16::new(200).unwrap();
const ASK_CURSOR_POSITION: &[u8] = b"\x1b[6n";

/// A program on a pseudo-terminal. Dropping it kills the program's process group.
pub struct Terminal {
    group: Group,
    keyboard: Arc<Pty>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
}

impl Terminal {
    /// Starts `command` with only the variables that were set on it.
    pub fn start(command: &Command) -> Self {
        let (pty, device) = pty_process::blocking::open().expect("a pseudo-terminal can be opened");
        pty.resize(Size::new(ROWS.get(), COLUMNS.get())).expect("a pseudo-terminal has a size");
        let child = pty_process::blocking::Command::new(command.get_program())
            .args(command.get_args())
            .current_dir(command.get_current_dir().expect("the command starts in a throw-away folder"))
            .env_clear()
            .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .env("TERM", "xterm-256color")
            .spawn(device)
            .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));

        let keyboard = Arc::new(pty);
        let (sender, output) = mpsc::channel();
        let display = Arc::clone(&keyboard);
        thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = (&*display).read(&mut buffer) {
                if sender.send(buffer.iter().take(length).copied().collect()).is_err() {
                    break;
                }
            }
        });
        Self { group: Group(child), keyboard, output, emulator: vt100::Parser::new(ROWS, COLUMNS, 0) }
    }

    /// The text that a person would see now.
    pub fn screen(&mut self) -> String {
        while let Ok(bytes) = self.output.try_recv() {
            self.emulator.process(&bytes);
            if bytes.windows(ASK_CURSOR_POSITION.len()).any(|window| window == ASK_CURSOR_POSITION) {
                let (row, column) = self.emulator.screen().cursor_position();
                self.press(&format!("\x1b[{};{}R", row + 1, column + 1));
            }
        }
        self.emulator.screen().contents()
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        let ended_or_shown = eventually(|| self.screen().contains(text) || self.group.status().is_some());
        let screen = self.screen();
        assert!(ended_or_shown && screen.contains(text), "{text:?} did not appear on:\n{screen}");
    }

    /// Types `line`, and presses Enter once it shows: in one burst, a UI would take it for a paste.
    #[track_caller]
    pub fn enter(&mut self, line: &str) {
        self.press(line);
        self.wait_for(line);
        self.press("\r");
    }

    pub fn press(&self, keys: &str) {
        (&*self.keyboard).write_all(keys.as_bytes()).expect("the terminal is open");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::World;

    #[test]
    fn a_program_reads_what_is_typed_at_its_terminal() {
        let world = World::new();
        let script = r#"printf 'Name? '; read -r name </dev/tty; echo "Hello, $name"; read -r _"#;
        let mut terminal = Terminal::start(world.command("/bin/sh").args(["-c", script]));
        terminal.wait_for("Name?");
        terminal.enter("dev");
        terminal.wait_for("Hello, dev");
        assert_eq!(terminal.screen().trim_end(), "Name? dev\nHello, dev");
    }
}
