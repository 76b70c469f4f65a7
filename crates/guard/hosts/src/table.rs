//! The one table of hosts.

use std::sync::LazyLock;

use kingsentry_judge::{Footprint, Hosts};

use crate::host::Adapter;
use crate::{AhpClient, team};

macro_rules! hosts {
    ($($name:ident => $adapter:expr,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Host {
            $($name,)*
            /// Not a CLI with hooks, and so not among [`Host::ALL`].
            Ahp(AhpClient),
        }

        impl Host {
            pub const ALL: [Self; [$(stringify!($name)),*].len()] = [$(Self::$name),*];

            pub(crate) fn adapter(self) -> &'static dyn Adapter {
                match self {
                    $(Self::$name => &$adapter,)*
                    Self::Ahp(client) => client.adapter(),
                }
            }
        }
    };
}

hosts! {
    KimiCli => crate::kimi::Kimi::Cli,
    KimiCode => crate::kimi::Kimi::Code,
    ClaudeCode => crate::claude::ClaudeCode,
    Codex => crate::codex::Codex,
    GeminiCli => crate::gemini::GeminiCli,
    Grok => crate::grok::Grok,
    CopilotCli => crate::copilot::CopilotCli,
    OpenCode => crate::opencode::OpenCode,
    QwenCode => crate::qwen::QwenCode,
    Pi => crate::pi::Pi,
}

/// What the judge is given. Each call is held to every row, whichever host it comes from.
pub fn footprints() -> Hosts<'static> {
    static ALL: LazyLock<Vec<&Footprint>> = LazyLock::new(|| {
        Host::ALL.into_iter().map(|host| &host.profile().footprint).chain([&team::FOOTPRINT]).collect()
    });
    &ALL
}
