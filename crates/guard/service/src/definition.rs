//! A program as each service manager wants it described.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::{Error, Identity};

/// How to start the program. The manager starts it again if it fails.
#[derive(Debug, Default)]
pub struct Launch {
    /// The program's full path, and its arguments.
    pub words: Vec<OsString>,
    /// A manager shows these to whoever asks, so none may be a secret.
    pub variables: Vec<(String, OsString)>,
    pub folder: Option<PathBuf>,
}

impl Launch {
    pub(crate) fn unit(&self, identity: &Identity) -> Result<String, Error> {
        let literal = |text: &str| text.replace('%', "%%");
        let quote = |text: &str| format!("\"{}\"", literal(text).replace('\\', "\\\\").replace('"', "\\\""));
        let command = self.each_word(quote)?.join(" ");
        let variables = self.each_variable(|name, value| quote(&format!("{name}={value}")))?.join(" ");
        // The dot keeps a final space or backslash from being read as layout.
        let folder = self.the_folder(|folder| format!("WorkingDirectory={}/.\n", literal(folder)))?;
        // The colon turns off the expansion of `$`. Standard output may hold a login link.
        Ok(format!(
            "# {}\n[Unit]\nDescription={}\n\n\
             [Service]\nExecStart=:{command}\nEnvironment={variables}\n{folder}\
             Restart=on-failure\nRestartSec=5\nKillMode=mixed\nStandardOutput=null\nStandardError=journal\n\n\
             [Install]\nWantedBy=default.target\n",
            identity.mark(),
            identity.description,
        ))
    }

    pub(crate) fn property_list(&self, identity: &Identity, error_log: &Path) -> Result<String, Error> {
        let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let string = |text: &str| format!("<string>{}</string>", escape(text));
        let entry = |key: &str, value: &str| format!("<key>{}</key>{}", escape(key), string(value));
        let words = self.each_word(string)?.concat();
        let variables = self.each_variable(entry)?.concat();
        let folder = self.the_folder(|folder| entry("WorkingDirectory", folder))?;
        let errors = entry("StandardErrorPath", plain_text(error_log.as_os_str())?);
        Ok(format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- {} -->
<plist version="1.0">
<dict>
  {}{folder}
  <key>ProgramArguments</key><array>{words}</array>
  <key>EnvironmentVariables</key><dict>{variables}</dict>
  {errors}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
"#,
            identity.mark(),
            entry("Label", &identity.label()),
        ))
    }

    fn each_word(&self, write: impl Fn(&str) -> String) -> Result<Vec<String>, Error> {
        self.words.iter().map(|word| plain_text(word).map(&write)).collect()
    }

    fn each_variable(&self, write: impl Fn(&str, &str) -> String) -> Result<Vec<String>, Error> {
        let each =
            |(name, value): &(String, OsString)| Ok(write(plain_text(name.as_ref())?, plain_text(value)?));
        self.variables.iter().map(each).collect()
    }

    fn the_folder(&self, write: impl Fn(&str) -> String) -> Result<String, Error> {
        self.folder.iter().map(|folder| plain_text(folder.as_os_str()).map(&write)).collect()
    }
}

fn plain_text(value: &OsStr) -> Result<&str, Error> {
    let text = value.to_str().filter(|text| !text.contains(char::is_control));
    text.ok_or_else(|| Error::Unwritable(value.to_owned()))
}
