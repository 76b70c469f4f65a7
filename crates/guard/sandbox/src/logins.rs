//! Which program needs which key, login or service.
//!
//! The judge knows which files are secret. This table says who gets them back.

use std::path::{Path, PathBuf};

use crate::Machine;
use crate::machine::real;

pub(crate) struct Login {
    pub(crate) name: &'static str,
    /// The programs that use it.
    programs: &'static str,
    /// Its files, in the form of [`Machine::place`].
    files: &'static str,
    /// Sockets of services that act with the person's full rights. They are hidden without it.
    sockets: &'static str,
    /// They are removed without it.
    variables: &'static str,
}

const fn login(name: &'static str, programs: &'static str, files: &'static str) -> Login {
    Login { name, programs, files, sockets: "", variables: "" }
}

const SSH_CLIENTS: &str =
    "ssh scp sftp rsync ssh-add ssh-keygen ssh-copy-id gh glab git-lfs jj hg ansible ansible-playbook";
const CLOUD_CLIENTS: &str = "terraform tofu terragrunt pulumi packer kubectl helm docker sops rclone";

#[rustfmt::skip]
pub(crate) static LOGINS: &[Login] = &[
    login("ssh", SSH_CLIENTS, ".ssh"),
    Login { sockets: "$SSH_AUTH_SOCK", variables: "SSH_AUTH_SOCK", ..login("ssh-agent", SSH_CLIENTS, "") },
    Login { sockets: "$XDG_RUNTIME_DIR/gnupg", ..login("gpg", "gpg gpg2 gpgconf pass sops jj docker", ".gnupg") },
    login("git", "gh glab git-lfs jj", ".git-credentials .config/git/credentials .netrc .cache/git/credential"),
    Login {
        sockets: "$XDG_RUNTIME_DIR/bus $XDG_RUNTIME_DIR/keyring",
        ..login("keyring", "gh glab docker az op secret-tool notify-send", ".local/share/keyrings .local/share/kwalletd Library/Keychains")
    },
    Login {
        variables: "GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN",
        ..login("github", "gh hub", ".config/gh .config/hub")
    },
    Login { variables: "GITLAB_TOKEN", ..login("gitlab", "glab", ".config/glab-cli") },
    Login {
        variables: "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN",
        ..login("aws", "aws sam eksctl s3cmd $cloud", ".aws .s3cfg .boto")
    },
    Login {
        variables: "GOOGLE_CREDENTIALS CLOUDSDK_AUTH_ACCESS_TOKEN",
        ..login("google", "gcloud gsutil bq $cloud", ".config/gcloud .boto")
    },
    Login { variables: "AZURE_CLIENT_SECRET ARM_CLIENT_SECRET", ..login("azure", "az azd $cloud", ".azure") },
    login("kubernetes", "kubectx kubens k9s kind minikube oc eksctl aws gcloud az $cloud", ".kube"),
    Login {
        sockets: "/run/docker.sock /run/containerd /run/podman $XDG_RUNTIME_DIR/docker.sock \
                  $XDG_RUNTIME_DIR/podman .docker/run .docker/desktop",
        ..login("docker", "docker docker-compose kind minikube skopeo crane helm", ".docker .config/containers")
    },
    Login { sockets: "$TMUX_SOCKETS", ..login("tmux", "tmux", "") },
    Login { sockets: "$XDG_RUNTIME_DIR/systemd", ..login("systemd", "", "") },
    login("terraform", "terraform tofu terragrunt", ".terraform.d"),
    Login { variables: "PULUMI_ACCESS_TOKEN", ..login("pulumi", "pulumi", ".pulumi") },
    Login { variables: "VAULT_TOKEN", ..login("vault", "vault terraform tofu sops", ".vault-token") },
    Login { variables: "DIGITALOCEAN_ACCESS_TOKEN", ..login("digitalocean", "doctl", ".config/doctl") },
    Login { variables: "FLY_API_TOKEN", ..login("fly", "fly flyctl", ".fly") },
    login("oracle", "oci", ".oci"),
    login("netrc", "curl wget heroku", ".netrc"),
    login("postgres", "psql pg_dump pg_dumpall pg_restore createdb dropdb pg_isready", ".pgpass"),
    login("pass", "pass gopass", ".password-store"),
    login("1password", "op", ".config/op"),
    login("sops", "sops", ".config/sops"),
    login("rclone", "rclone", ".config/rclone"),
    login("huggingface", "hf huggingface-cli", ".cache/huggingface .huggingface"),
    login("kaggle", "kaggle", ".kaggle"),
    login("alibaba", "aliyun", ".aliyun"),
    login("cloudflare", "wrangler", ".wrangler .config/.wrangler Library/Preferences/.wrangler"),
    login("firebase", "firebase", ".config/configstore"),
    login("netlify", "netlify", ".config/netlify .netlify Library/Preferences/netlify"),
    login("railway", "railway", ".railway"),
    login("stripe", "stripe", ".config/stripe"),
    login("supabase", "supabase", ".supabase"),
    login("vercel", "vercel", ".local/share/com.vercel.cli"),
    login("poetry", "", ".config/pypoetry"),
    login("crates", "", ".cargo/credentials.toml .cargo/credentials"),
    login("rubygems", "", ".gem/credentials"),
];

impl Login {
    pub(crate) fn is_used_by(&self, program: &str) -> bool {
        let names = self.programs.split_ascii_whitespace();
        names
            .flat_map(|name| if name == "$cloud" { CLOUD_CLIENTS } else { name }.split_ascii_whitespace())
            .any(|name| name == program)
    }

    pub(crate) fn files(&self, machine: &Machine) -> impl Iterator<Item = PathBuf> {
        self.files.split_ascii_whitespace().filter_map(|place| machine.place(place))
    }

    pub(crate) fn sockets(&self, machine: &Machine) -> impl Iterator<Item = PathBuf> {
        self.sockets.split_ascii_whitespace().filter_map(|place| machine.place(place))
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &'static str> {
        self.variables.split_ascii_whitespace()
    }

    /// Whether a grant to read `path` is one of this whole login. Who may read the keys may use their agent.
    pub(crate) fn comes_with(&self, path: &Path, machine: &Machine) -> bool {
        let first_file =
            if self.name == "ssh-agent" { machine.place(".ssh") } else { self.files(machine).next() };
        first_file.into_iter().chain(self.sockets(machine)).any(|place| real(&place) == path)
    }
}
