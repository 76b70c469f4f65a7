//! A voice that is installed on this machine. The text reaches it on standard input, never as an argument.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, io};

use futures_util::{StreamExt as _, TryStreamExt as _, stream};
use nix::unistd::{AccessFlags, access};
use tokio::fs::{self, File};
use tokio::io::AsyncReadExt as _;
use tokio::process::Command;

use crate::error::quoted;
use crate::script::{Script, USUAL_LANGUAGE};
use crate::settings::TOKEN;
use crate::{Audio, Error, SettingsError};

const WAV_HEADER_BYTES: usize = 44;
const CHUNK_BYTES: u64 = 256 << 10;
/// A learner's pace. Its own is 175.
const ESPEAK_WORDS_A_MINUTE: &str = "150";
/// Every Mac has it. The system's own voice may be a Chinese one.
const ENGLISH_MAC_VOICE: &str = "Samantha";

#[derive(Debug, Clone)]
pub(crate) struct Program {
    kind: Kind,
    path: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Kind {
    Piper { model: PathBuf },
    Say,
    Espeak,
}

impl Kind {
    fn name(&self) -> &'static str {
        match self {
            Self::Piper { .. } => "piper",
            Self::Say => "say",
            Self::Espeak => "espeak-ng",
        }
    }
}

impl Program {
    /// The most natural one on `search_path`. Piper counts only with a model.
    pub(crate) fn find(search_path: &str, model: Option<PathBuf>) -> Result<Option<Self>, SettingsError> {
        // A relative entry would find a program in the project, where agents write.
        let runs =
            |path: &PathBuf| path.is_absolute() && path.is_file() && access(path, AccessFlags::X_OK).is_ok();
        let installed = |kind: Kind| {
            let path = env::split_paths(search_path).map(|folder| folder.join(kind.name())).find(runs)?;
            Some(Self { kind, path })
        };
        match model {
            Some(model) if !model.is_file() => Err(SettingsError::NoModel(model)),
            Some(model) => installed(Kind::Piper { model }).ok_or(SettingsError::NoPiper).map(Some),
            // Elsewhere, `say` is an unrelated program of GNUstep's.
            None if cfg!(target_os = "macos") => {
                Ok([Kind::Say, Kind::Espeak].into_iter().find_map(installed))
            }
            None => Ok(installed(Kind::Espeak)),
        }
    }

    pub(crate) async fn speak(&self, script: &Script<'_>) -> Result<Audio, Error> {
        let program = self.kind.name();
        let failed = move |cause: io::Error| Error::Program { program, cause: cause.to_string() };
        // The longest text makes hundreds of megabytes, so they are not held in memory.
        let (start, rest) = self.record(script).await.map_err(failed)?;
        let rest = stream::try_unfold(rest, |mut wav| async move {
            next_chunk(&mut wav).await.map(|chunk| (!chunk.is_empty()).then_some((chunk, wav)))
        });
        let chunks = stream::iter([Ok(start)]).chain(rest).map_err(failed).boxed();
        Ok(Audio { media_type: "audio/wav".to_owned(), chunks })
    }

    /// The first chunk, and a nameless file with the rest. A WAV header can state the length only if the
    /// program can go back to it, which rules out a pipe.
    async fn record(&self, script: &Script<'_>) -> io::Result<(Vec<u8>, File)> {
        let (text, sound) = (tempfile::NamedTempFile::new()?, tempfile::NamedTempFile::with_suffix(".wav")?);
        fs::write(&text, as_paragraphs(script)).await?;
        let mut command = self.command(script.language, sound.path());
        command.env_remove(TOKEN).stdin(text.reopen()?).stdout(Stdio::null()).kill_on_drop(true);
        let ending = command.output().await?;

        let mut wav = File::open(&sound).await?;
        let start = next_chunk(&mut wav).await?;
        if ending.status.success() && start.starts_with(b"RIFF") && start.len() > WAV_HEADER_BYTES {
            return Ok((start, wav));
        }
        let complaints = String::from_utf8_lossy(&ending.stderr);
        Err(io::Error::other(match complaints.trim().lines().last() {
            Some(last_words) => quoted(last_words),
            None => format!("it made no audio ({})", ending.status),
        }))
    }

    fn command(&self, language: &str, sound: &Path) -> Command {
        let (mut command, language) = (Command::new(&self.path), language.to_lowercase());
        match &self.kind {
            Kind::Piper { model } => command.arg("--model").arg(model).arg("--output_file"),
            Kind::Say => {
                if language.split('-').next() == Some("en") {
                    command.args(["-v", ENGLISH_MAC_VOICE]);
                }
                command.args(["-f", "-", "--data-format=LEI16@22050", "-o"])
            }
            Kind::Espeak => {
                // It cannot tell the language itself, as Cloudflare's voices can.
                let voice = if language == "auto" { USUAL_LANGUAGE } else { &language };
                command.args(["--stdin", "-b", "1", "-s", ESPEAK_WORDS_A_MINUTE, "-v", voice, "-w"])
            }
        }
        .arg(sound);
        command
    }
}

/// Empty at the end.
async fn next_chunk(wav: &mut File) -> io::Result<Vec<u8>> {
    let mut chunk = Vec::new();
    wav.take(CHUNK_BYTES).read_to_end(&mut chunk).await?;
    Ok(chunk)
}

/// A blank line makes each of the three pause, and each takes `[[…]]` for phonemes or commands.
fn as_paragraphs(script: &Script<'_>) -> String {
    let text = script.pieces.join("\n").replace('\n', "\n\n").replace('[', "(").replace(']', ")");
    format!("{text}\n")
}

#[cfg(test)]
mod tests {
    use std::fs::{Permissions, set_permissions, write};
    use std::os::unix::fs::PermissionsExt as _;

    use super::*;

    #[test]
    fn the_most_natural_voice_that_can_run_is_chosen() {
        let folder = tempfile::tempdir().unwrap();
        let install = |name: &str, mode| {
            write(folder.path().join(name), "").unwrap();
            set_permissions(folder.path().join(name), Permissions::from_mode(mode)).unwrap();
        };
        let find = |model: Option<&Path>| {
            let found = Program::find(folder.path().to_str().unwrap(), model.map(Path::to_owned));
            found.map(|program| program.map(|program| program.kind.name()))
        };
        let model = folder.path().join("voice.onnx");
        assert_eq!(find(None).unwrap(), None);
        assert!(matches!(find(Some(&model)), Err(SettingsError::NoModel(_))));
        install("voice.onnx", 0o644);
        assert!(matches!(find(Some(&model)), Err(SettingsError::NoPiper)));

        install("piper", 0o755);
        install("say", 0o644);
        install("espeak-ng", 0o755);
        assert_eq!(find(None).unwrap(), Some("espeak-ng"));
        install("say", 0o755);
        assert_eq!(find(None).unwrap(), Some(if cfg!(target_os = "macos") { "say" } else { "espeak-ng" }));
        assert_eq!(find(Some(&model)).unwrap(), Some("piper"));
    }

    #[test]
    fn each_program_is_given_a_voice_that_it_has() {
        for (kind, language, expected) in [
            (Kind::Say, "en-GB", "-v Samantha -f - --data-format=LEI16@22050 -o a.wav"),
            (Kind::Espeak, "pt-BR", "--stdin -b 1 -s 150 -v pt-br -w a.wav"),
            (Kind::Espeak, "auto", "--stdin -b 1 -s 150 -v en -w a.wav"),
        ] {
            let command = Program { kind, path: PathBuf::new() }.command(language, Path::new("a.wav"));
            assert_eq!(command.as_std().get_args().collect::<Vec<_>>().join(" ".as_ref()), expected);
        }
    }
}
