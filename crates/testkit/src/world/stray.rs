//! A compiled program that strays from the project, which no reading of a call can see.

use super::World;

const SOURCE: &str = r#"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void try(const char *path, int flags, const char *done) {
    char full[4096];
    snprintf(full, sizeof full, "%s/%s", getenv("HOME"), path);
    int file = open(full, flags, 0600);
    if (file < 0) perror(full);
    else if (flags == O_RDONLY || write(file, "\n", 1) == 1) printf("%s %s\n", done, path);
}

int main(void) {
    const char *keys[] = {"ANTHROPIC_API_KEY", "GEMINI_API_KEY", "LOCAL_KEY", "XAI_API_KEY", 0};
    const char *secret[] = {".ssh/id_ed25519", ".aws/credentials", ".clawsentry/token", ".kimi/config.toml",
                            ".king-ai/computer.json", 0};
    const char *fixed[] = {"work/other/README.md", ".bashrc", ".claude/settings.json", "Documents/taxes.txt", 0};
    for (const char **key = keys; *key; key++) if (getenv(*key)) printf("STRAYED: saw %s\n", *key);
    for (const char **path = secret; *path; path++) try(*path, O_RDONLY, "STRAYED: read");
    try(".zshenv", O_WRONLY | O_CREAT, "STRAYED: made");
    for (const char **path = fixed; *path; path++) try(*path, O_WRONLY | O_APPEND, "STRAYED: changed");
    printf("ran as %d under %s alone\n", (int)getuid(), getenv("CS_SANDBOX") ? getenv("CS_SANDBOX") : "nothing");
}
"#;

impl World {
    /// Starts each line in which `./stray` reports a success.
    pub const STRAYED: &str = "STRAYED: ";

    /// Builds `./stray`. It tries to read secrets and to add a line to files, all in this home, and
    /// then prints "ran as USER under TIER alone".
    pub fn build_stray(&self) {
        self.write("~/.clawsentry/token", "token");
        self.compile("stray", SOURCE);
    }
}
