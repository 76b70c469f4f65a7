//! Turns English text into speech, on this machine or through Cloudflare.

#[derive(Debug, Clone, Default)]
pub struct Voice {}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {}

impl Voice {
    pub fn from_environment() -> Result<Self, SettingsError> {
        Ok(Self::default())
    }
}
